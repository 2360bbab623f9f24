//! A table's older results, in a buffer tree of sorted files that never change.
//!
//! Each result has a 64-bit hash, and each node of the tree is one file for the hashes that begin
//! with its digits in base 4. New results join the root. A node that grows too large hands the
//! fullest quarter of its range to its child. So a look-up reads one bucket at each of log₄ n
//! levels, and an addition rewrites about one file at each.

use std::{collections::BTreeMap, path::Path};

use xxhash_rust::xxh3::xxh3_64;

use crate::{
    error::Result,
    store::{
        folder::RESULTS,
        part::{Part, Row},
        saved::Saved,
    },
};

/// The keys of this table begin with a position's identity, which serves as their hash.
pub const ANALYSES: &str = "analyses";
const NODE_BYTES: usize = if cfg!(test) { 16 << 10 } else { 8 << 20 };
/// Nodes so deep grow with no limit, but 4¹² full ones are more than a disk holds.
const MAX_DEPTH: usize = 12;

pub struct Tree<'a> {
    pub saved: Saved,
    pub store: &'a Path,
    pub table: &'a str,
}

/// The digit of `hash` that chooses among the children of a node at `depth`.
fn digit(hash: u64, depth: usize) -> u64 {
    hash >> (62 - 2 * depth) & 3
}

/// A row's bytes are the length of its key, the key and the value.
fn split((_, bytes): &Row) -> (&[u8], &[u8]) {
    bytes[1..].split_at(bytes[0].into())
}

fn size(rows: &[Row]) -> usize {
    rows.iter().map(|(_, bytes)| bytes.len()).sum()
}

impl Tree<'_> {
    /// How its files' names begin. Then come a node's digits, its count of results, and the rest.
    pub fn prefix(&self) -> String {
        format!("{RESULTS}/{}.", self.table)
    }

    pub fn count(&self) -> u64 {
        self.saved.parts(&self.prefix()).iter().map(count).sum()
    }

    /// The results whose keys begin with `prefix`. Only analyses are found by less than a whole key.
    pub fn scan(&self, prefix: &[u8]) -> Result<BTreeMap<Vec<u8>, Vec<u8>>> {
        let (first, last) = (self.hash(prefix, 0), self.hash(prefix, u8::MAX));
        let (mut parts, mut node) = (Vec::new(), self.prefix());
        for depth in 0..=MAX_DEPTH {
            if digit(first, depth) != digit(last, depth) {
                parts.extend(self.saved.parts(&node));
                break;
            }
            parts.extend(self.saved.parts(&format!("{node}.")));
            node += &digit(first, depth).to_string();
        }
        let mut found = BTreeMap::new();
        // The nearer the root, the newer.
        for part in parts.iter().rev() {
            for row in part.rows(self.store, first, last, usize::MAX)? {
                let (key, value) = split(&row);
                found.extend(key.starts_with(prefix).then(|| (key.to_vec(), value.to_vec())));
            }
        }
        Ok(found)
    }

    /// Adds all of `results` or none, for good.
    pub fn add<'r>(&self, results: impl Iterator<Item = (&'r [u8], &'r [u8])>) -> Result<()> {
        let row = |(key, value)| (self.hash(key, 0), [&[key.len() as u8], key, value].concat());
        let (rows, mut old, mut new) = (Vec::from_iter(results.map(row)), Vec::new(), Vec::new());
        if rows.is_empty() {
            return Ok(());
        }
        self.insert("", rows, &mut old, &mut new)?;
        self.saved.swap(&self.prefix(), &old, &new)
    }

    /// Replaces a damaged file by its sound results, and says how many are lost.
    pub fn salvage(&self, part: Part) -> Result<u64> {
        let (rows, node) =
            (part.salvage(self.store), part.name.split('.').nth(1).unwrap_or_default());
        let (lost, new) = (count(&part) - rows.len() as u64, self.write(node, &rows)?);
        self.saved.swap(&self.prefix(), &[part], new.as_slice()).map(|()| lost)
    }

    fn insert(
        &self,
        node: &str,
        mut rows: Vec<Row>,
        old: &mut Vec<Part>,
        new: &mut Vec<Part>,
    ) -> Result<()> {
        for part in self.saved.parts(&format!("{}{node}.", self.prefix())) {
            rows.extend(part.rows(self.store, 0, u64::MAX, usize::MAX)?);
            old.push(part);
        }
        rows.sort_by(|a, b| (a.0, split(a).0).cmp(&(b.0, split(b).0)));
        rows.dedup_by(|older, newer| split(older).0 == split(newer).0);
        let depth = node.len();
        while depth < MAX_DEPTH && size(&rows) > NODE_BYTES {
            let quarters = rows.chunk_by(|a, b| digit(a.0, depth) == digit(b.0, depth));
            let fullest =
                quarters.max_by_key(|rows| size(rows)).map_or(0, |rows| digit(rows[0].0, depth));
            let moved = rows.extract_if(.., |row| digit(row.0, depth) == fullest).collect();
            self.insert(&format!("{node}{fullest}"), moved, old, new)?;
        }
        self.write(node, &rows).map(|part| new.extend(part))
    }

    fn write(&self, node: &str, rows: &[Row]) -> Result<Option<Part>> {
        let prefix = format!("{}{node}.{}.", self.prefix(), rows.len());
        (!rows.is_empty()).then(|| self.saved.write_part(&prefix, rows)).transpose()
    }

    /// `padding` stands for the bytes of a position's identity that `key` lacks.
    fn hash(&self, key: &[u8], padding: u8) -> u64 {
        if self.table != ANALYSES {
            return xxh3_64(key);
        }
        u64::from_be_bytes(std::array::from_fn(|at| key.get(at).copied().unwrap_or(padding)))
    }
}

fn count(part: &Part) -> u64 {
    part.name.split('.').nth(2).and_then(|count| count.parse().ok()).unwrap_or(0)
}
