//! The records as they were at one moment, read from the journal with no lock.
//!
//! Entries are only ever added to a journal, each under a checksum, so another process may be
//! writing to it. sled could not be shared so.

use std::{collections::BTreeMap, ops::Range, path::Path};

use tabiya_shared::message;

use super::{
    database::Bytes,
    journal::{self, Change, Visit},
    seal::Seal,
};
use crate::{
    error::Result,
    store::folder::{self, DATABASE, JOURNAL},
};

#[derive(Default)]
pub struct View {
    /// All keys and values, end to end.
    bytes: Vec<u8>,
    /// Each table's rows, in the order of their keys.
    tables: BTreeMap<String, Vec<Row>>,
}

struct Row {
    key: Range<usize>,
    /// Where its value ends, which follows the key; `None` if it was deleted.
    end: Option<usize>,
}

impl View {
    /// Whether the last process to have the store closed it in order, and none has opened it since.
    pub fn is_at_rest(store: &Path) -> bool {
        let database = store.join(DATABASE);
        Seal::read(&database).is_some_and(|seal| seal.holds(&database, false))
    }

    /// Fails if the journal is damaged, or lacks anything that sled has.
    pub fn of(store: &Path) -> Result<View> {
        let (path, seal) = (store.join(JOURNAL), Seal::read(&store.join(DATABASE)));
        let View { mut bytes, mut tables } = View::default();
        let reading = journal::read(&path, 0..u64::MAX, &mut |Change { table, key, value }| {
            let place = bytes.len()..bytes.len() + key.len();
            bytes.extend_from_slice(key);
            bytes.extend_from_slice(value.unwrap_or_default());
            let row = Row { key: place, end: value.map(|_| bytes.len()) };
            tables.entry(table.to_owned()).or_default().push(row);
            Ok(())
        })?;
        reading.fault(&path).map_or(Ok(()), |fault| Err(folder::damage(fault)))?;
        if seal.is_some_and(|seal| seal.journal > reading.end) {
            return Err(folder::damage(message!("journal-out-of-date", path = path.display())));
        }
        for rows in tables.values_mut() {
            rows.reverse();
            rows.sort_by_key(|row| &bytes[row.key.clone()]);
            rows.dedup_by_key(|row| &bytes[row.key.clone()]);
        }
        Ok(View { bytes, tables })
    }

    pub fn get(&self, table: &str, key: &[u8]) -> Option<Bytes> {
        self.rows(table, key).next().filter(|row| row.0 == key).map(|(_, value)| value.into())
    }

    pub fn scan(&self, table: &str, prefix: &[u8]) -> Vec<(Bytes, Bytes)> {
        self.rows(table, prefix).map(|(key, value)| (key.into(), value.into())).collect()
    }

    pub fn read_all(&self, visit: Visit<'_>) -> Result<()> {
        self.tables.keys().try_for_each(|table| {
            let mut rows = self.rows(table, &[]);
            rows.try_for_each(|(key, value)| visit(Change { table, key, value: Some(value) }))
        })
    }

    fn rows(&self, table: &str, prefix: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
        let rows = self.tables.get(table).map_or(&[][..], Vec::as_slice);
        let key = |row: &Row| &self.bytes[row.key.clone()];
        let rows = &rows[rows.partition_point(|row| key(row) < prefix)..];
        let rows = rows.iter().take_while(move |row| key(row).starts_with(prefix));
        rows.filter_map(move |row| Some((key(row), &self.bytes[row.key.end..row.end?])))
    }
}
