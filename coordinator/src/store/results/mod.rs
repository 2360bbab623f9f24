//! What can be worked out or fetched again, of which there may be many millions: analyses,
//! predictions, the games of matches, and imported analyses.
//!
//! The newest are in the journal, and move to sorted files when there are enough of them or the store
//! is closed. Those two are the durable copy, which any process can search with no lock. The writing
//! process reads and writes analyses through sled, in [`positions`].

mod positions;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use serde::{Serialize, de::DeserializeOwned};
use tabiya_shared::position::PositionId;
pub(super) use tree::node_of;
pub use tree::{ANALYSES, Combine, IMPORTED};

use self::{positions::Positions, tree::Tree};
use super::{
    folder::POSITIONS,
    part::{Part, Row},
    records::{Change, Records},
    saved::Saved,
    table::{decode, encode},
};
use crate::error::Result;

pub const PREDICTIONS: &str = "predictions";
pub const PLAYED_GAMES: &str = "played-games";
/// The results of jobs, which are kept as JSON under keys of up to 255 bytes.
pub(super) const TABLES: [&str; 3] = [ANALYSES, PREDICTIONS, PLAYED_GAMES];

/// So many of a table move from the journal to the sorted files.
const MOST_RECENT: usize = if cfg!(test) { 32 } else { 2048 };

pub struct Results {
    records: Arc<Records>,
    /// Held to read the durable copy or to change it, and taken before `positions`.
    durable: RwLock<()>,
    positions: Mutex<Positions>,
}

impl Results {
    pub(super) fn of(records: &Arc<Records>) -> Results {
        let positions = Positions::new(records.folder.join(POSITIONS)).into();
        Results { records: records.clone(), durable: RwLock::default(), positions }
    }

    pub fn get<V: DeserializeOwned>(&self, table: &str, key: &[u8]) -> Result<Option<V>> {
        let (_reading, tree) = (self.durable.read(), self.tree(table));
        let hash = tree.hash(key);
        let rows = if table == ANALYSES {
            self.position(hash)?
        } else {
            self.rows(&tree, key, hash, hash)?
        };
        let found = rows.iter().map(|row| tree.split(row)).find(|found| found.0 == key);
        found.map(|(_, value)| decode(value)).transpose()
    }

    /// The analyses of the positions from `first` to `last`, in order.
    pub fn analyses<V: DeserializeOwned>(
        &self,
        PositionId(first): PositionId,
        PositionId(last): PositionId,
    ) -> Result<Vec<(PositionId, V)>> {
        let (_reading, tree) = (self.durable.read(), self.tree(ANALYSES));
        let rows =
            if first == last { self.position(first)? } else { self.rows(&tree, &[], first, last)? };
        rows.iter().map(|row| Ok((PositionId(row.0), decode(tree.split(row).1)?))).collect()
    }

    /// Stores all of `results` or none. A store that is only read does without them.
    pub fn put<K: AsRef<[u8]>>(
        &self,
        table: &str,
        results: impl IntoIterator<Item = (K, impl Serialize)>,
    ) -> Result<()> {
        if self.records.is_viewing() {
            return Ok(());
        }
        let (_writing, tree) = (self.durable.write(), self.tree(table));
        let encoded = results.into_iter().map(|(key, result)| Ok(tree.row(key, &encode(&result)?)));
        let rows = encoded.collect::<Result<Vec<_>>>()?;
        let change = |(key, value)| Change { table, key, value: Some(value) };
        self.records.apply(&Vec::from_iter(rows.iter().map(|row| change(tree.split(row)))))?;
        for row in rows.into_iter().filter(|_| table == ANALYSES) {
            let mut all = self.position(row.0)?;
            all.push(row);
            self.positions.lock().set(all[0].0, &tree.merged(all)?);
        }
        if self.records.read().count(table) < MOST_RECENT { Ok(()) } else { self.settle(table) }
    }

    /// The values that were imported for the positions from `first` to `last`, in order.
    pub fn imported(&self, first: u64, last: u64, combine: Combine) -> Result<Vec<Row>> {
        let _reading = self.durable.read();
        Tree { combine, ..self.tree(IMPORTED) }.rows(first, last)
    }

    /// Adds values by position, for good.
    pub fn import(&self, rows: Vec<Row>, combine: Combine) -> Result<()> {
        let _writing = self.durable.write();
        Tree { combine, ..self.tree(IMPORTED) }.add(rows)
    }

    /// One that has been replaced counts until its files are merged.
    pub fn count(&self, table: &str) -> u64 {
        self.tree(table).count() + self.records.read().count(table) as u64
    }

    /// Forgets all of a table, unless this is a `dry_run`, and gives the bytes of their files.
    pub fn clear(&self, table: &str, dry_run: bool) -> Result<u64> {
        let (_writing, Tree { saved, prefix, .. }) = (self.durable.write(), self.tree(table));
        let (files, sled) = (saved.all(&prefix), (table == ANALYSES).then_some(POSITIONS));
        let bytes = saved.size(&files) + saved.size(sled);
        if !dry_run {
            sled.inspect(|_| self.positions.lock().discard());
            self.records.apply(&[Change::clearing(table)]).and_then(|()| saved.remove(&files))?;
        }
        Ok(bytes)
    }

    /// Results that a full disk leaves in the journal are as safe there.
    pub(super) fn close(&self) {
        let _writing = self.durable.write();
        TABLES.iter().for_each(|table| _ = self.settle(table));
        self.positions.lock().close(&self.durable_analyses());
    }

    /// If the damaged file `name` is a sorted one, keeps its sound results and counts the others.
    pub(super) fn salvage(&self, name: &str) -> Result<Option<u64>> {
        let _writing = self.durable.write();
        let mut trees = TABLES.into_iter().chain([IMPORTED]).map(|table| self.tree(table));
        let found = trees.find(|tree| name.starts_with(&tree.prefix)).zip(Part::named(name));
        self.positions.lock().discard();
        found.map(|(tree, part)| tree.salvage(part)).transpose()
    }

    /// A position's entry in sled, which a miss fills.
    fn position(&self, id: u64) -> Result<Vec<Row>> {
        let durable = || self.rows(&self.tree(ANALYSES), &id.to_be_bytes(), id, id);
        if self.records.is_viewing() {
            return durable();
        }
        let mut positions = self.positions.lock();
        if let Some(entry) = positions.open(|| self.durable_analyses()).get(id) {
            return Ok(entry);
        }
        durable().inspect(|rows| rows.first().map_or((), |_| positions.set(id, rows)))
    }

    /// Changes whenever the stored analyses do.
    fn durable_analyses(&self) -> String {
        let tree = self.tree(ANALYSES);
        format!("{:?}", (tree.saved.listed(&tree.prefix), self.records.read().scan(ANALYSES, &[])))
    }

    /// The durable rows from the hash `first` to `last`, whose keys all begin with `prefix`.
    fn rows(&self, tree: &Tree<'_>, prefix: &[u8], first: u64, last: u64) -> Result<Vec<Row>> {
        let mut rows = tree.rows(first, last)?;
        let recent = tree.rows_in(&self.records.read(), prefix);
        rows.extend(recent.into_iter().filter(|row| (first..=last).contains(&row.0)));
        tree.merged(rows)
    }

    fn settle(&self, table: &str) -> Result<()> {
        let tree = self.tree(table);
        let rows = tree.rows_in(&self.records.read(), &[]);
        if rows.is_empty() {
            return Ok(());
        }
        tree.add(rows).and_then(|()| self.records.apply(&[Change::clearing(table)]))
    }

    pub(super) fn tree<'a>(&self, table: &'a str) -> Tree<'a> {
        Tree::new(Saved::of(&self.records), table)
    }
}
