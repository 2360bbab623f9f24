//! The records that some changes come to, in memory.

use std::{collections::BTreeMap, ops::Bound};

use super::journal::{self, Change};

#[derive(Default)]
pub struct Map {
    tables: BTreeMap<String, BTreeMap<Vec<u8>, Vec<u8>>>,
    /// The room that they would take in a new journal.
    pub size: usize,
}

impl Map {
    pub fn apply(&mut self, change @ Change { table, key, value }: Change<'_>) {
        if let Some(table) = str::from_utf8(key).ok().filter(|_| table.is_empty()) {
            for (key, value) in &self.tables.remove(table).unwrap_or_default() {
                self.size -= journal::size(Change { table, key, value: Some(value) });
            }
            return;
        }
        let rows = self.tables.entry(table.to_owned()).or_default();
        let old = match value {
            Some(value) => rows.insert(key.into(), value.into()),
            None => rows.remove(key),
        };
        self.size += value.map_or(0, |_| journal::size(change));
        self.size -= old.map_or(0, |old| journal::size(Change { value: Some(&old), ..change }));
    }

    pub fn count(&self, table: &str) -> usize {
        self.tables.get(table).map_or(0, BTreeMap::len)
    }

    pub fn get(&self, table: &str, key: &[u8]) -> Option<&[u8]> {
        self.tables.get(table)?.get(key).map(Vec::as_slice)
    }

    /// The keys that begin with `prefix`, in order, with their values.
    pub fn scan(&self, table: &str, prefix: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)> {
        let from = (Bound::Included(prefix), Bound::Unbounded);
        let rows = self.tables.get(table).into_iter().flat_map(|rows| rows.range::<[u8], _>(from));
        let rows = rows.take_while(|(key, _)| key.starts_with(prefix));
        rows.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = Change<'_>> {
        self.tables.iter().flat_map(|(table, rows)| {
            rows.iter().map(|(key, value)| Change { table, key, value: Some(value) })
        })
    }
}

impl<'a> FromIterator<Change<'a>> for Map {
    fn from_iter<I: IntoIterator<Item = Change<'a>>>(changes: I) -> Map {
        let mut map = Map::default();
        changes.into_iter().for_each(|change| map.apply(change));
        map
    }
}
