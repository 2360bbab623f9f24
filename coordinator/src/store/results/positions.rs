//! The position store: a sled database with one entry for each position, which holds all of its
//! analyses. The writing process reads and writes through it.
//!
//! sled 0.34 may pass over damage, or panic or loop on files that a crash has left. So it opens only
//! files that a clean close has sealed, and any doubt discards them. It is then filled again from
//! the durable copy, a position at a time.
//!
//! A database that is not temporary syncs its files when it is dropped, and panics if that fails. So
//! it is a temporary one in a folder of its own, which a clean close renames before sled deletes it.

use std::{
    fs::{self, File},
    io,
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
};

use crate::store::part::{self, Row};

const SEAL: &str = "seal";
const SEALED: &str = "sealed";
const CACHE_BYTES: u64 = 8 << 20;
/// A seal is checked by reading every file, so a larger database is not kept for the next start.
const MOST_SEALED_BYTES: u64 = 32 << 20;

pub struct Positions {
    folder: PathBuf,
    /// Where the database is while it is open.
    live: PathBuf,
    /// `None` until its first use, and `Some(None)` once it has failed.
    database: Option<Option<sled::Db>>,
}

impl Positions {
    pub fn new(folder: PathBuf) -> Positions {
        Positions { folder, live: PathBuf::new(), database: None }
    }

    /// Opens sled at its first use. `durable` describes the durable copy as it is now.
    pub fn open(&mut self, durable: impl FnOnce() -> String) -> &mut Positions {
        if self.database.is_none() {
            let path = self.folder.join(SEAL);
            let seal = fs::read(&path).ok().filter(|_| fs::remove_file(&path).is_ok());
            self.live = self.folder.join(format!("open-{:016x}", fastrand::u64(..)));
            if seal.is_none()
                || seal != self.seal(&durable()).ok()
                || fs::rename(self.folder.join(SEALED), &self.live).is_err()
            {
                fs::remove_dir_all(&self.folder).ok();
            }
            // The journal makes writes last, so sled needs no thread that flushes.
            let config = sled::Config::new().cache_capacity(CACHE_BYTES).flush_every_ms(None);
            self.database = Some(attempt(|| config.path(&self.live).temporary(true).open()));
        }
        self
    }

    pub fn get(&mut self, position: u64) -> Option<Vec<Row>> {
        self.with(|sled| sled.get(position.to_be_bytes()))?.map(|entry| part::decode(&entry))
    }

    pub fn set(&mut self, position: u64, analyses: &[Row]) {
        self.with(|sled| sled.insert(position.to_be_bytes(), part::encode(analyses)));
    }

    /// Closes sled and seals its files. With no seal they are discarded, so nothing needs a sync.
    pub fn close(&mut self, durable: &str) -> Option<()> {
        let bytes = self.with(|sled| sled.flush().and_then(|_| sled.size_on_disk()))?;
        let moved =
            (bytes <= MOST_SEALED_BYTES).then(|| fs::rename(&self.live, self.folder.join(SEALED)));
        self.database = None;
        moved?.ok()?;
        fs::write(self.folder.join(SEAL), self.seal(durable).ok()?).ok()
    }

    pub fn discard(&mut self) {
        self.database = None;
        fs::remove_dir_all(&self.folder).ok();
    }

    /// Any failure is a miss, and this process does without sled from then on.
    fn with<T>(&mut self, work: impl FnOnce(&sled::Db) -> sled::Result<T>) -> Option<T> {
        let sled = self.database.as_ref()?.as_ref()?;
        let outcome = attempt(|| work(sled));
        if outcome.is_none() {
            self.discard();
            self.database = Some(None);
        }
        outcome
    }

    fn seal(&self, durable: &str) -> io::Result<Vec<u8>> {
        let mut hash = blake3::Hasher::new();
        for entry in walkdir::WalkDir::new(&self.folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                hash.update(entry.file_name().as_encoded_bytes());
                hash.update_reader(File::open(entry.path())?)?;
            }
        }
        Ok(hash.update(durable.as_bytes()).finalize().as_bytes().into())
    }
}

fn attempt<T>(work: impl FnOnce() -> sled::Result<T>) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()?.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_small_database_is_kept_for_the_next_start() {
        for (megabytes, is_kept) in [(1, true), (40, false)] {
            let folder = tempfile::tempdir().unwrap();
            let mut positions = Positions::new(folder.path().join("positions"));
            for id in 0..megabytes {
                positions.open(String::new).set(id, &[(id, vec![7; 1 << 20])]);
            }
            positions.close("");
            assert_eq!(positions.open(String::new).get(0).is_some(), is_kept);
        }
    }
}
