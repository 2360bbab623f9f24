//! A table's older results, in a buffer tree of sorted files that never change.
//!
//! Each result has a 64-bit hash, and each node of the tree is one file for the hashes that begin
//! with its digits in base 4. New results join the root. A node that grows too large hands the
//! fullest quarter of its range to its child. So a look-up reads one bucket at each of log₄ n
//! levels, and an addition rewrites about one file at each.

use xxhash_rust::xxh3::xxh3_64;

use crate::{
    error::Result,
    store::{
        folder,
        part::{Part, Row},
        records::Map,
        saved::Saved,
    },
};

/// The keys of this table begin with a position's identity, which serves as their hash.
pub const ANALYSES: &str = "analyses";
/// The rows of this table have no key besides that.
pub const IMPORTED: &str = "imported";
const NODE_BYTES: usize = if cfg!(test) { 16 << 10 } else { 8 << 20 };
/// Nodes so deep grow with no limit, but 4¹² full ones are more than a disk holds.
const MAX_DEPTH: usize = 12;

/// Makes one value of an older and a newer one for the same key.
pub type Combine = fn(&[u8], &[u8]) -> Result<Vec<u8>>;

pub struct Tree<'a> {
    pub saved: Saved,
    pub table: &'a str,
    /// How its files' names begin. Then come a node's digits, its count of results, and the rest.
    pub prefix: String,
    pub combine: Combine,
}

/// The digit of `hash` that chooses among the children of a node at `depth`.
fn digit(hash: u64, depth: usize) -> u64 {
    hash >> (62 - 2 * depth) & 3
}

/// The deepest node whose range has both hashes.
pub fn node_of(first: u64, last: u64) -> String {
    let shared = (0..MAX_DEPTH).take_while(|&depth| digit(first, depth) == digit(last, depth));
    shared.map(|depth| digit(first, depth).to_string()).collect()
}

fn size(rows: &[Row]) -> usize {
    rows.iter().map(|(_, bytes)| bytes.len()).sum()
}

impl Tree<'_> {
    /// One in which a newer value replaces an older.
    pub fn new(saved: Saved, table: &str) -> Tree<'_> {
        let folder = if table == IMPORTED { folder::ANALYSES } else { folder::RESULTS };
        let prefix = format!("{folder}/{table}.");
        Tree { saved, table, prefix, combine: |_, newer| Ok(newer.into()) }
    }

    pub fn hash(&self, key: &[u8]) -> u64 {
        let position = key.first_chunk().filter(|_| self.table == ANALYSES);
        position.map_or_else(|| xxh3_64(key), |&id| u64::from_be_bytes(id))
    }

    /// Its bytes are the length of its key, the key and the value.
    pub fn row(&self, key: impl AsRef<[u8]>, value: &[u8]) -> Row {
        let key = key.as_ref();
        (self.hash(key), [&[key.len() as u8], key, value].concat())
    }

    /// A row's key and value.
    pub fn split<'r>(&self, (_, bytes): &'r Row) -> (&'r [u8], &'r [u8]) {
        if self.table == IMPORTED { (&[], bytes) } else { bytes[1..].split_at(bytes[0].into()) }
    }

    /// This table's records whose keys begin with `prefix`.
    pub fn rows_in(&self, records: &Map, prefix: &[u8]) -> Vec<Row> {
        records.scan(self.table, prefix).iter().map(|(key, value)| self.row(key, value)).collect()
    }

    pub fn count(&self) -> u64 {
        self.parts("").iter().map(count).sum()
    }

    /// The rows from the hash `first` to `last`, in order.
    pub fn rows(&self, first: u64, last: u64) -> Result<Vec<Row>> {
        let (node, mut rows) = (node_of(first, last), Vec::new());
        let above = (0..node.len()).flat_map(|depth| self.parts(&format!("{}.", &node[..depth])));
        // A node's name sorts before its children's, and the nearer the root, the newer.
        for part in above.chain(self.parts(&node)).rev() {
            rows.extend(part.rows(self.saved.folder(), first, last)?);
        }
        self.merged(rows)
    }

    /// Sorts `rows`, in which the older come first, and leaves one for each key.
    pub fn merged(&self, mut rows: Vec<Row>) -> Result<Vec<Row>> {
        let order =
            |a: &Row, b: &Row| a.0.cmp(&b.0).then_with(|| self.split(a).0.cmp(self.split(b).0));
        rows.sort_by(order);
        let mut merged = Vec::<Row>::with_capacity(rows.len());
        for row in rows {
            match merged.last_mut().filter(|older| order(older, &row).is_eq()) {
                Some(older) => older.1 = (self.combine)(&older.1, &row.1)?,
                None => merged.push(row),
            }
        }
        Ok(merged)
    }

    /// Adds all of `rows` or none, for good.
    pub fn add(&self, rows: Vec<Row>) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let (mut old, mut new) = (Vec::new(), Vec::new());
        self.insert("", rows, &mut old, &mut new)?;
        self.saved.swap(&self.prefix, &old, &new)
    }

    /// Replaces a damaged file by its sound results, and says how many are lost.
    pub fn salvage(&self, part: Part) -> Result<u64> {
        let (rows, node) = (part.salvage(self.saved.folder()), part.name.split('.').nth(1));
        let lost = count(&part).saturating_sub(rows.len() as u64);
        let new = self.write(node.unwrap_or_default(), &rows)?;
        self.saved.swap(&self.prefix, &[part], new.as_slice()).map(|()| lost)
    }

    fn insert(
        &self,
        node: &str,
        newer: Vec<Row>,
        old: &mut Vec<Part>,
        new: &mut Vec<Part>,
    ) -> Result<()> {
        let (mut rows, depth) = (Vec::new(), node.len());
        for part in self.parts(&format!("{node}.")) {
            rows.extend(part.rows(self.saved.folder(), 0, u64::MAX)?);
            old.push(part);
        }
        rows.extend(newer);
        let mut rows = self.merged(rows)?;
        while depth < MAX_DEPTH && size(&rows) > NODE_BYTES {
            let quarters = rows.chunk_by(|a, b| digit(a.0, depth) == digit(b.0, depth));
            let fullest =
                quarters.max_by_key(|rows| size(rows)).map_or(0, |rows| digit(rows[0].0, depth));
            let moved = rows.extract_if(.., |row| digit(row.0, depth) == fullest).collect();
            self.insert(&format!("{node}{fullest}"), moved, old, new)?;
        }
        self.write(node, &rows).map(|part| new.extend(part))
    }

    /// The file counts once it has been [swapped](Saved::swap) in.
    fn write(&self, node: &str, rows: &[Row]) -> Result<Option<Part>> {
        if rows.is_empty() {
            return Ok(None);
        }
        let (part, bytes) = Part::of(&format!("{}{node}.{}.", self.prefix, rows.len()), rows);
        self.saved.write(&part.name, &bytes).map(|()| Some(part))
    }

    /// The files whose names go on from the prefix with `start`.
    fn parts(&self, start: &str) -> Vec<Part> {
        let names = self.saved.listed(&format!("{}{start}", self.prefix));
        names.iter().filter_map(|name| Part::named(name)).collect()
    }
}

fn count(part: &Part) -> u64 {
    part.name.split('.').nth(2).and_then(|count| count.parse().ok()).unwrap_or(0)
}
