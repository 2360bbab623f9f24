//! The records that cannot be worked out again, such as edits, sources and the lists of files.
//!
//! They are few, so each process has them in memory. On the disk they are a journal that is written
//! twice, and no single fault loses one. Entries are only ever added, each under a checksum, so
//! other processes read the files with no lock.

mod copies;
pub mod journal;
mod map;
#[cfg(test)]
mod tests;

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use copies::Copies;
pub use journal::Change;
pub use map::Map;
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use tempfile::TempDir;

use self::journal::{Journal, Position};
use super::{
    folder::{self, JOURNALS},
    health::Health,
};
use crate::{
    error::{Error, Result},
    files,
};

/// The journal is written anew when it is twice as long as it need be, and this much more.
const LEAST_GARBAGE: usize = 128 << 10;

pub struct Records {
    pub folder: PathBuf,
    pub health: Arc<Health>,
    /// Shared by those who save or remove a file that a record names, and taken before the game
    /// store's lock by those who need all files to stay as they are.
    pub saving: RwLock<()>,
    /// Locked before `map`.
    writer: Mutex<Writer>,
    map: RwLock<Map>,
    pub access: Access,
}

pub enum Access {
    /// With no file, the lock is the caller's.
    Locked { _lock: Option<File> },
    /// Every write fails. The folder may be a temporary copy.
    Viewing(Mutex<Option<TemporaryCopy>>),
}

/// A store of an earlier `version`, brought to the present one to be read.
pub struct TemporaryCopy {
    pub version: u32,
    pub _lock: File,
    pub folder: TempDir,
}

#[derive(Default)]
struct Writer {
    /// `None` unless both files hold all that was written.
    journals: Option<[Journal; 2]>,
    generation: u64,
}

impl Records {
    /// Records that are not on the disk until they are flushed, and then replace what is there.
    pub fn new(folder: &Path, access: Access, map: Map) -> Records {
        let (health, saving, writer) = Default::default();
        Records { folder: folder.to_owned(), health, saving, writer, map: map.into(), access }
    }

    /// Needs no room on the disk. A damaged copy is mended as soon as there is some.
    pub fn open(folder: &Path, access: Access) -> Result<Records> {
        let copies = Copies::read(folder)?;
        let reading = copies.best().map_err(folder::damage)?;
        let mut records = Records::new(folder, access, reading.changes().collect());
        if records.is_viewing() {
            return Ok(records);
        }
        records.writer.get_mut().generation = reading.end.generation;
        if copies.are_alike() {
            records.writer.get_mut().journals = records.journals(reading.end, reading.synced).ok();
        } else {
            for (name, fault) in copies.faults() {
                tracing::warn!("{fault}; it is written anew from its other copy");
                folder::copy_aside(folder, name).ok();
            }
        }
        // What a killed process wrote is acted on from now on, so a power cut must not take it back.
        records.flush().ok();
        Ok(records)
    }

    pub fn is_viewing(&self) -> bool {
        matches!(self.access, Access::Viewing(_))
    }

    pub fn require_writer(&self) -> Result<()> {
        if self.is_viewing() {
            bail!(Denied, "store-read-only", folder = self.folder.display());
        }
        Ok(())
    }

    pub fn read(&self) -> RwLockReadGuard<'_, Map> {
        self.map.read()
    }

    /// Makes all the changes or none. They survive a kill at once, and a power cut after a flush.
    pub fn apply(&self, changes: &[Change<'_>]) -> Result<()> {
        let mut writer = self.writer.lock();
        let journals = self.ready(&mut writer)?;
        let end = journals[0].end.length;
        if let Err(cause) = journals.iter_mut().try_for_each(|journal| journal.append(changes)) {
            if journals.iter_mut().try_for_each(|journal| journal.cut(end)).is_err() {
                writer.journals = None;
            }
            return Err(self.failed(cause, end, changes.iter().copied().map(journal::size).sum()));
        }
        let mut map = self.map.write();
        changes.iter().for_each(|&change| map.apply(change));
        Ok(())
    }

    /// Returns once every change so far would survive a power cut.
    pub fn flush(&self) -> Result<()> {
        if self.is_viewing() {
            return Ok(());
        }
        let mut writer = self.writer.lock();
        let journals = self.ready(&mut writer)?;
        let end = journals[0].end.length;
        if let Err(cause) = journals.iter_mut().try_for_each(Journal::sync) {
            // The system may have dropped the pages, and would call the next sync a success.
            writer.journals = None;
            return Err(self.failed(cause, end, 0));
        }
        let is_wasteful = end as usize > 2 * self.read().size + LEAST_GARBAGE;
        if is_wasteful && let Err(error) = self.write(&mut writer) {
            tracing::warn!("cannot shorten the journal: {error}");
        }
        Ok(())
    }

    /// Writes both copies anew.
    pub fn rewrite(&self) -> Result<()> {
        self.write(&mut self.writer.lock())
    }

    /// The copies, while none is being written to.
    pub fn copies(&self) -> Result<Copies> {
        let _writer = self.writer.lock();
        Copies::read(&self.folder)
    }

    fn ready<'a>(&self, writer: &'a mut Writer) -> Result<&'a mut [Journal; 2]> {
        self.require_writer()?;
        if writer.journals.is_none() {
            self.write(writer)
                .map_err(|error| self.health.note(error, 0, self.read().size as u64))?;
        }
        Ok(writer.journals.as_mut().expect("they have been written"))
    }

    /// A disk with no room for the new files leaves the old ones in use.
    fn write(&self, writer: &mut Writer) -> Result<()> {
        let bytes = journal::encode(writer.generation + 1, self.read().all());
        let paths = JOURNALS.map(|name| self.folder.join(name));
        let staged = [files::staged(&paths[0], &bytes)?, files::staged(&paths[1], &bytes)?];
        // Closed first, since some file systems of Windows replace no file that is open.
        *writer = Writer { journals: None, generation: writer.generation + 1 };
        let end = Position { generation: writer.generation, length: bytes.len() as u64 };
        let mut replace = staged.into_iter().zip(&paths);
        let journals = replace
            .try_for_each(|(file, path)| files::rename(file, path))
            .and_then(|()| files::sync_folder(&self.folder))
            .and_then(|()| self.journals(end, end.length));
        writer.journals = Some(journals.map_err(|cause| Error::writing(&paths[0], cause))?);
        Ok(())
    }

    fn journals(&self, end: Position, synced: u64) -> io::Result<[Journal; 2]> {
        let open = |name| Journal::open(&self.folder.join(name), end, synced);
        Ok([open(JOURNALS[0])?, open(JOURNALS[1])?])
    }

    fn failed(&self, cause: io::Error, offset: u64, size: usize) -> Error {
        self.health.note(Error::writing(&self.folder.join(JOURNALS[0]), cause), offset, size as u64)
    }
}
