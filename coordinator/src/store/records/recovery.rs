//! Opens the two copies of the records, and rebuilds either from the other.

use std::{
    fs,
    time::{Duration, Instant},
};

use tabiya_shared::message;

use super::{
    Access, Records, Writer,
    database::Database,
    journal::{self, Journal, Position},
    seal::Seal,
};
use crate::{
    error::{Error, Result},
    files,
    store::folder::{self, DATABASE, JOURNAL},
};

/// A journal of this length takes seconds to replay.
const SLOW_REBUILD: u64 = 32 << 20;
/// How long a failure to rebuild stands, so that a full disk is not tried at every request.
const RETRY_AFTER: Duration = Duration::from_millis(500);

impl Records {
    /// Opens or rebuilds whichever copy is not open.
    pub(super) fn recover(
        &self,
        writer: &mut Writer,
        database: &mut Option<Database>,
    ) -> Result<()> {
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

    pub(super) fn rewrite(&self, writer: &mut Writer, database: &Database) -> Result<()> {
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
