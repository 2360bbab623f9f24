//! Reads the records of a store that is not open, as far as they can be read, and changes nothing.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use tabiya_shared::{message, message::Message};

use super::{
    database::Database,
    journal::{self, Change, Reading, Visit},
    seal::Seal,
};
use crate::{
    error::{Error, Kind, Result},
    files,
    store::folder::{DATABASE, JOURNAL, damaged},
};

/// sled can loop for ever on damaged files. It is given this long for each record, and a second
/// more for each ten megabytes.
const TIMEOUT: Duration = Duration::from_secs(10);

/// The state of the two copies.
pub struct RecordCopies {
    folder: PathBuf,
    journal: Reading,
    /// sled's seal, and whether its files match that.
    seal: Option<(Seal, bool)>,
}

impl RecordCopies {
    pub fn of(folder: &Path) -> Result<RecordCopies> {
        let database = folder.join(DATABASE);
        Ok(RecordCopies {
            folder: folder.to_owned(),
            journal: journal::read(&folder.join(JOURNAL), 0..0, &mut |_| Ok(()))?,
            seal: Seal::read(&database).map(|seal| {
                let holds = seal.holds(&database, true);
                (seal, holds)
            }),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.journal.end.length == journal::HEADER && self.journal_fault().is_none()
    }

    /// A generation that is later than both copies'.
    pub fn next_generation(&self) -> u64 {
        let sealed = self.seal.as_ref().map_or(0, |(seal, _)| seal.journal.generation);
        self.journal.end.generation.max(sealed) + 1
    }

    pub fn journal_fault(&self) -> Option<Message> {
        let path = self.folder.join(JOURNAL);
        let is_old = self.seal.as_ref().is_some_and(|(seal, _)| seal.journal > self.journal.end);
        let old = || damaged(&path, message!("journal-behind"));
        self.journal.fault(&path).or_else(|| is_old.then(old))
    }

    /// Files that were never sealed are no fault: they are what a crash leaves.
    pub fn database_fault(&self) -> Option<Message> {
        let path = self.folder.join(DATABASE);
        let how = message!("sled-seal-broken");
        matches!(self.seal, Some((_, false))).then(|| damaged(&path, how))
    }

    /// Visits changes that lead to the latest records, and says whether those are surely all.
    /// `scratch` is a folder with room for a copy of sled's files.
    pub fn read(&self, scratch: &Path, visit: Visit<'_>) -> Result<bool> {
        let (path, database) = (self.folder.join(JOURNAL), self.folder.join(DATABASE));
        if self.journal_fault().is_none() {
            return journal::read(&path, 0..u64::MAX, visit).map(|_| true);
        }
        if matches!(&self.seal, Some((seal, true)) if seal.journal >= self.journal.end)
            && read_database(&database, scratch, visit)?.is_none()
        {
            return Ok(true);
        }
        // sled is flushed with the journal, so it most likely has what the damaged part held.
        let split = self.journal.damage.last().map_or(u64::MAX, |damage| damage.end);
        journal::read(&path, 0..split, visit)?;
        read_database(&database, scratch, visit)?;
        journal::read(&path, split..u64::MAX, visit).map(|_| false)
    }
}

/// Visits the records in sled's `folder`, and says what is wrong if it cannot read them all. sled
/// writes to whatever it opens, so it is given a copy in `scratch`.
pub fn read_database(folder: &Path, scratch: &Path, visit: Visit<'_>) -> Result<Option<Message>> {
    if !folder.is_dir() {
        return Ok(None);
    }
    let is_made = fs::create_dir(scratch).is_ok();
    let outcome = read_copies(folder, scratch, visit);
    if is_made {
        fs::remove_dir(scratch).ok();
    }
    outcome
}

fn read_copies(folder: &Path, scratch: &Path, visit: Visit<'_>) -> Result<Option<Message>> {
    // Without its settings and its snapshot, sled starts from the log alone.
    let is_log = |name: &str| name != "conf" && !name.starts_with("snap.");
    if read_copy(folder, scratch, &|_| true, visit)? {
        return Ok(None);
    }
    read_copy(folder, scratch, &is_log, visit)?;
    read_copy(folder, scratch, &|_| true, visit)?;
    Ok(Some(damaged(folder, message!("sled-unreadable"))))
}

fn read_copy(
    folder: &Path,
    scratch: &Path,
    is_wanted: &dyn Fn(&str) -> bool,
    visit: Visit<'_>,
) -> Result<bool> {
    let uncopied = |cause| Error::writing(scratch, cause);
    let copy = tempfile::tempdir_in(scratch).map_err(uncopied)?;
    let mut bytes = 0;
    let put = |from: &Path, to: &Path| {
        if is_wanted(&from.file_name().unwrap_or_default().to_string_lossy()) {
            bytes += io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?)?;
        }
        Ok(())
    };
    files::copy_tree(folder, "", copy.path(), put).map_err(uncopied)?;
    let (sender, records) = mpsc::sync_channel(16);
    let path = copy.path().to_owned();
    let reader = thread::Builder::new().spawn(move || {
        Database::open(&path)?.read_all(&mut |Change { table, key, value }| {
            let record = (table.to_owned(), key.to_vec(), value.map(<[u8]>::to_vec));
            sender.send(record).map_err(|_| error!(Cancelled, "sled-abandoned"))
        })?
    });
    let reader = reader.map_err(Error::no_thread)?;
    loop {
        match records.recv_timeout(TIMEOUT + Duration::from_secs(bytes / 10_000_000)) {
            Ok((table, key, value)) => {
                visit(Change { table: &table, key: &key, value: value.as_deref() })?
            }
            Err(RecvTimeoutError::Timeout) => return Ok(false),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    match reader.join() {
        // A full disk says nothing of the records.
        Ok(Err(error)) if error.kind == Kind::Io => Err(error),
        outcome => Ok(matches!(outcome, Ok(Ok(())))),
    }
}
