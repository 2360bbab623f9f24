//! The two files of the records' journal, as they lie on the disk.
//!
//! A flush returns once both are synced, so either has all that was reported as done.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use tabiya_shared::message::Message;

use super::{
    journal::{self, Reading},
    map::Map,
};
use crate::{
    error::{Error, Result},
    store::folder::JOURNALS,
};

pub struct Copies {
    paths: [PathBuf; 2],
    bytes: [Vec<u8>; 2],
}

impl Copies {
    pub fn read(folder: &Path) -> Result<Copies> {
        let paths = JOURNALS.map(|name| folder.join(name));
        let load = |path| match fs::read(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            bytes => bytes.map_err(|cause| Error::reading(path, cause)),
        };
        Ok(Copies { bytes: [load(&paths[0])?, load(&paths[1])?], paths })
    }

    /// The version of the store, if either has a sound header.
    pub fn version(&self) -> Option<u32> {
        self.bytes.iter().find_map(|bytes| journal::version(bytes))
    }

    pub fn are_alike(&self) -> bool {
        self.bytes[0] == self.bytes[1]
    }

    /// The later of the sound ones, or else what is wrong with the first.
    pub fn best(&self) -> Result<Reading<'_>, Message> {
        let distinct = self.bytes.iter().take(if self.are_alike() { 1 } else { 2 });
        let readings = distinct.map(|bytes| Reading::of(bytes));
        let best = readings.filter(|one| one.damage.is_empty()).max_by_key(|one| one.end);
        best.ok_or_else(|| self.faults().swap_remove(0).1)
    }

    /// Each damaged one's name, and its fault.
    pub fn faults(&self) -> Vec<(&'static str, Message)> {
        let fault =
            |at: usize| Some((JOURNALS[at], Reading::of(&self.bytes[at]).fault(&self.paths[at])?));
        (0..2).filter_map(fault).collect()
    }

    /// What can be read when both are damaged, and whether that is all. They were alike, so the
    /// gaps of the longer are filled from the other.
    pub fn salvage(mut self) -> (Map, bool) {
        self.bytes.sort_by_key(Vec::len);
        let [other, mut bytes] = self.bytes;
        for gap in Reading::of(&bytes).damage {
            if let Some((filling, gap)) = other.get(gap.clone()).zip(bytes.get_mut(gap)) {
                gap.copy_from_slice(filling);
            }
        }
        let reading = Reading::of(&bytes);
        (reading.changes().collect(), reading.damage.is_empty())
    }
}
