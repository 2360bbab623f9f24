//! The store's records, which are kept twice.
//!
//! The journal, a write-ahead log (WAL), is what makes a write last, and sled is what finds a
//! record. Either is rebuilt from the other when it is damaged or a write to it fails, so no single
//! fault loses a record. sled is trusted only under a [`Seal`]: after a crash it is rebuilt as
//! well.

mod database;
mod journal;
mod salvage;
mod seal;
#[cfg(test)]
mod tests;
mod view;

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

pub use database::Bytes;
pub use journal::{Change, Journal, Visit, has_header};
use parking_lot::{Mutex, RwLock};
pub use salvage::{RecordCopies, read_database};
use tabiya_shared::{message, message::Message};
pub use view::View;

use self::{database::Database, journal::Position, seal::Seal};
use super::{
    folder::{self, DATABASE, JOURNAL},
    health::Health,
};
use crate::{
    error::{Error, Result},
    files,
};

/// A journal of this length takes seconds to replay.
const SLOW_REBUILD: u64 = 32 << 20;
/// How long a failure to rebuild stands, so that a full disk is not tried at every request.
const RETRY_AFTER: Duration = Duration::from_millis(500);

/// The journal is written anew when over half of it is garbage, and at least this much.
const LEAST_GARBAGE: u64 = 4 << 20;

pub struct Records {
    pub folder: PathBuf,
    pub health: Arc<Health>,
    /// Locked before `database`.
    writer: Mutex<Writer>,
    /// If it is there, it has every record.
    database: RwLock<Option<Database>>,
    pub access: Access,
}

pub enum Access {
    Locked {
        _lock: File,
    },
    /// Neither copy is ever opened, and every write fails.
    Viewing(View),
}

#[derive(Default)]
struct Writer {
    /// `None` if the file cannot be trusted to hold all that was written to it.
    journal: Option<Journal>,
    /// The latest generation that either copy has named.
    generation: u64,
    /// The seal that sled's files had when they were opened.
    seal: Seal,
    failure: Option<(Error, Instant)>,
}

impl Records {
    /// The files are opened when they are first needed, and the store stays locked until the drop.
    pub fn new(folder: &Path, access: Access) -> Records {
        Records {
            folder: folder.to_owned(),
            health: Arc::default(),
            writer: Mutex::default(),
            database: None.into(),
            access,
        }
    }

    pub fn get(&self, table: &str, key: &[u8]) -> Result<Option<Bytes>> {
        match &self.access {
            Access::Viewing(view) => Ok(view.get(table, key)),
            Access::Locked { .. } => self.read(|database| database.get(table, key)),
        }
    }

    pub fn scan(&self, table: &str, prefix: &[u8]) -> Result<Vec<(Bytes, Bytes)>> {
        match &self.access {
            Access::Viewing(view) => Ok(view.scan(table, prefix)),
            Access::Locked { .. } => self.read(|database| database.scan(table, prefix)),
        }
    }

    /// Has `work` read all the records as they are at one moment, through the function that it is
    /// given. It starts again if sled has to be rebuilt.
    pub fn read_all<T>(
        &self,
        mut work: impl FnMut(&mut dyn FnMut(Visit<'_>) -> Result<()>) -> Result<T>,
    ) -> Result<T> {
        if let Access::Viewing(view) = &self.access {
            return work(&mut |visit| view.read_all(visit));
        }
        self.read(|database| {
            let mut in_sled = Ok(());
            let outcome = work(&mut |visit| {
                in_sled = database.read_all(visit)?;
                in_sled.clone()
            });
            in_sled.map(|()| outcome)
        })?
    }

    fn read<T>(&self, mut look: impl FnMut(&Database) -> Result<T>) -> Result<T> {
        if let Some(Ok(found)) = self.database.read().as_ref().map(&mut look) {
            return Ok(found);
        }
        let (mut writer, mut database) = (self.writer.lock(), self.database.write());
        loop {
            let is_rebuilt =
                database.is_none() && Seal::read(&self.folder.join(DATABASE)).is_none();
            let recovered = self.recover(&mut writer, &mut database);
            match database.as_ref().map(&mut look) {
                None => return Err(recovered.expect_err("it opens the database or fails")),
                Some(Err(error)) if !is_rebuilt => discard(&mut database, &error),
                Some(outcome) => return outcome,
            }
        }
    }

    /// Makes all the changes or none. They survive a kill at once, and a power cut after a flush.
    pub fn apply(&self, changes: &[Change<'_>]) -> Result<()> {
        let (mut writer, mut database) = (self.writer.lock(), self.database.write());
        self.recover(&mut writer, &mut database)?;
        let (Some(journal), Some(open)) = (&mut writer.journal, &mut *database) else {
            unreachable!("both are recovered")
        };
        let end = journal.end.length;
        if let Err(cause) = journal.append(changes) {
            if journal.cut(end).is_err() {
                writer.journal = None;
            }
            let size = changes.iter().map(|change| change.value.map_or(0, <[u8]>::len) as u64);
            return Err(self.failed(cause, end, size.sum()));
        }
        match changes.iter().map(|&change| open.apply(change)).sum::<Result<u64>>() {
            Ok(replaced) => journal.garbage += replaced,
            Err(error) => discard(&mut database, &error),
        }
        self.recover(&mut writer, &mut database)
    }

    /// Returns once every change so far would survive a power cut.
    pub fn flush(&self) -> Result<()> {
        let mut writer = self.writer.lock();
        if writer.journal.is_none() {
            return self.recover(&mut writer, &mut self.database.write());
        }
        let Some(journal) = writer.journal.as_mut().filter(|journal| !journal.is_synced()) else {
            return Ok(());
        };
        if let Err(cause) = journal.sync() {
            // The system may have dropped the pages, and would call the next sync a success.
            let end = journal.end.length;
            writer.journal = None;
            return Err(self.failed(cause, end, 0));
        }
        let is_wasteful = journal.garbage > LEAST_GARBAGE.max(journal.end.length / 2);
        // Flushing sled too leaves a repair something to draw on, should the journal be damaged
        // after a crash.
        let flushed = self.database.read().as_ref().map(Database::flush);
        match flushed {
            Some(Err(error)) => discard(&mut self.database.write(), &error),
            Some(Ok(())) if is_wasteful => self.compact(&mut writer),
            _ => {}
        }
        Ok(())
    }

    /// A failure leaves the journal as it was, and the next try waits for as much garbage again.
    fn compact(&self, writer: &mut Writer) {
        let Some(all) = &*self.database.read() else { return };
        // Closed first, since some file systems of Windows replace no file that is open.
        let generation = writer.journal.take().map(|journal| journal.end.generation);
        if let Err(error) = self.rewrite(writer, all) {
            tracing::warn!("cannot shorten the journal: {error}");
            let on_disk = Journal::open(&self.folder.join(JOURNAL)).ok().flatten();
            writer.journal = on_disk.filter(|journal| Some(journal.end.generation) == generation);
            writer.journal.iter_mut().for_each(|journal| journal.garbage = 0);
        }
    }

    /// Flushes, and seals sled's files. A later use opens them again.
    pub fn close(&self) -> Result<()> {
        if self.database.read().is_none() && self.writer.lock().journal.is_none() {
            return Ok(());
        }
        self.flush()?;
        let (mut writer, mut database) = (self.writer.lock(), self.database.write());
        if let (Some(journal), Some(database)) = (writer.journal.take(), database.take())
            && journal.is_synced()
            && database.close().is_ok()
        {
            // With no seal, the next start rebuilds sled.
            writer.seal.renew(&self.folder.join(DATABASE), journal.end).ok();
        }
        Ok(())
    }

    /// Fails unless both copies can be written to, as far as is known.
    pub fn ready(&self) -> Result<()> {
        self.recover(&mut self.writer.lock(), &mut self.database.write())
    }

    /// What is wrong with the journal, which is not read while sled is sound.
    pub fn journal_fault(&self) -> Result<Option<Message>> {
        let (_writer, path) = (self.writer.lock(), self.folder.join(JOURNAL));
        Ok(journal::read(&path, 0..0, &mut |_| Ok(()))?.fault(&path))
    }

    /// Sets the journal aside, and writes it anew from sled.
    pub fn replace_journal(&self) -> Result<Option<PathBuf>> {
        let aside = folder::copy_aside(&self.folder, JOURNAL)?;
        let (mut writer, mut database) = (self.writer.lock(), self.database.write());
        writer.journal = None;
        self.recover(&mut writer, &mut database).map(|()| aside)
    }

    fn failed(&self, cause: io::Error, offset: u64, size: u64) -> Error {
        self.health.note(Error::writing(&self.folder.join(JOURNAL), cause), offset, size)
    }

    /// Opens or rebuilds whichever copy is not open.
    fn recover(&self, writer: &mut Writer, database: &mut Option<Database>) -> Result<()> {
        if writer.journal.is_some() && database.is_some() {
            return Ok(());
        }
        if let Access::Viewing(_) = self.access {
            bail!(Denied, "store-read-only");
        }
        if let Some((error, _)) =
            writer.failure.as_ref().filter(|(_, at)| at.elapsed() < RETRY_AFTER)
        {
            return Err(error.clone());
        }
        let mut recover = || {
            let open = match database {
                Some(open) => open,
                None => database.insert(self.open(writer)?),
            };
            if writer.journal.is_none() { self.rewrite(writer, open) } else { Ok(()) }
        };
        let outcome = recover();
        writer.failure = outcome.clone().err().map(|error| (error, Instant::now()));
        outcome
    }

    /// Opens sled, and the journal too unless it lacks something that sled has.
    fn open(&self, writer: &mut Writer) -> Result<Database> {
        let (path, folder) = (self.folder.join(JOURNAL), self.folder.join(DATABASE));
        let unwritable = |cause| Error::writing(&folder, cause);
        writer.journal = None;
        let journal = self.open_journal()?;
        let end = journal.as_ref().map_or(Position::default(), |journal| journal.end);
        if let Some(seal) = Seal::read(&folder).filter(|seal| seal.journal >= end) {
            if seal.holds(&folder, false) {
                if seal.journal != end {
                    let (path, folder) = (path.display(), folder.display());
                    tracing::warn!("{path} is damaged, and is written anew from {folder}");
                    folder::copy_aside(&self.folder, JOURNAL)?;
                }
                Seal::remove(&folder).map_err(unwritable)?;
                if let Ok(database) = Database::open(&folder) {
                    writer.journal = journal.filter(|_| seal.journal == end);
                    (writer.generation, writer.seal) = (seal.journal.generation, seal);
                    return Ok(database);
                }
            } else {
                let (path, folder) = (path.display(), folder.display());
                tracing::warn!("{folder} is damaged, and is rebuilt from {path}");
            }
        }

        let reading = journal::read(&path, 0..0, &mut |_| Ok(()))?;
        if let Some(fault) = reading.fault(&path) {
            return Err(folder::damage(fault));
        }
        if reading.end.length > SLOW_REBUILD {
            tracing::info!("rebuilding {} from the journal, which takes a while", folder.display());
        }
        if folder.exists() {
            Seal::remove(&folder).and_then(|()| fs::remove_dir_all(&folder)).map_err(unwritable)?;
        }
        let mut database = Database::open(&folder)?;
        journal::read(&path, 0..u64::MAX, &mut |change| database.apply(change).map(drop))?;
        database.flush()?;
        files::sync_folder(&self.folder).map_err(unwritable)?;
        (writer.generation, writer.seal) = (reading.end.generation, Seal::default());
        writer.journal = self.open_journal()?;
        if let Some(journal) = writer.journal.as_mut().filter(|journal| journal.end != reading.end)
            && journal.cut(reading.end.length).is_err()
        {
            writer.journal = None;
        }
        Ok(database)
    }

    fn rewrite(&self, writer: &mut Writer, database: &Database) -> Result<()> {
        writer.generation += 1;
        Journal::write(&self.folder.join(JOURNAL), writer.generation, |visit| {
            database.read_all(visit)?.map_err(|error| folder::damage(error.message))
        })?;
        writer.journal = self.open_journal()?;
        writer.journal.as_ref().map(drop).ok_or_else(|| folder::damage(message!("journal-gone")))
    }

    fn open_journal(&self) -> Result<Option<Journal>> {
        let path = self.folder.join(JOURNAL);
        Journal::open(&path).map_err(|cause| Error::reading(&path, cause))
    }
}

impl Drop for Records {
    fn drop(&mut self) {
        if let Err(error) = self.close() {
            tracing::error!(%error, "cannot close the store");
        }
    }
}

fn discard(database: &mut Option<Database>, cause: &Error) {
    tracing::warn!("{cause}; it is rebuilt from the journal");
    *database = None;
}
