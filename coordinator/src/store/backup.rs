//! Backups: a tar archive of a store's version, its journal, and every file that its records name.
//! All of those carry checksums. It holds nothing of sled's own format, and can be taken while the
//! store is in use.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::{Component, Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use tabiya_shared::{message, message::Message};

use super::{
    Store, check,
    contents::Contents,
    folder::{
        self, DATABASE, DESTINATION, FORMAT_VERSION, Holder, JOURNAL, LOCK, OF_FILES, OWNER,
        RESTORING, TEMPORARY, UPGRADING, VERSION,
    },
    records::{Change, Journal, RecordCopies, Visit},
    upgrade,
};
use crate::{
    error::{Error, Result},
    files,
};

/// The last file of a backup, which repeats its version.
const END: &str = "end";
/// In a backup of format 1: a line of JSON for each record.
const RECORDS: &str = "records.jsonl";

impl Store {
    /// Sets the present state aside in a folder within the store, for [`archive`].
    pub fn snapshot(&self) -> Result<PathBuf> {
        let scratch = self.scratch()?;
        let (snapshot, _frozen) =
            (scratch.path(), (self.0.saving.write(), self.game_store().freeze()));
        let contents = self.0.records.read_all(|all| {
            let mut contents = Contents::default();
            Journal::write(&snapshot.join(JOURNAL), 1, |write| {
                all(&mut |change| contents.take(change).and_then(|()| write(change)))
            })?;
            Ok(contents)
        })?;
        folder::write_version(snapshot, FORMAT_VERSION)?;
        let link = || {
            OF_FILES.iter().try_for_each(|name| fs::create_dir(snapshot.join(name)))?;
            // A file that is missing is reported with the rest of the damage, by the archive's
            // check.
            let mut present = contents.files().filter(|file| self.folder().join(file).exists());
            present
                .try_for_each(|file| files::link(&self.folder().join(&file), &snapshot.join(&file)))
        };
        link()
            .and_then(|()| std::path::absolute(scratch.keep()))
            .map_err(|cause| Error::writing(self.folder(), cause))
    }
}

/// Writes the folder of a [snapshot](Store::snapshot) to the file `to`, and deletes the folder.
/// `to` is replaced only by a backup that is whole and sound.
pub fn archive(snapshot: &Path, to: &Path) -> Result<()> {
    let written = folder::lock(snapshot, Holder::Writer).and_then(|_lock| write(snapshot, to));
    fs::remove_dir_all(snapshot).ok();
    written
}

fn write(snapshot: &Path, to: &Path) -> Result<()> {
    let unwritable = |cause| Error::writing(to, cause);
    // Should this process be killed, the store's next start deletes what it had written.
    let destination = std::path::absolute(files::folder_of(to)).map_err(unwritable)?;
    files::write(&snapshot.join(DESTINATION), destination.to_string_lossy().as_bytes())?;
    let mut file = files::beside(to).map_err(unwritable)?;
    pack(snapshot, file.as_file_mut()).map_err(unwritable)?;
    // Checked after the copy, so that damage cannot come between the two.
    if let Some(fault) = check::faults(snapshot)?.first() {
        let store = snapshot.ancestors().nth(2).unwrap_or(snapshot);
        let fault = check::relocated(fault, snapshot, &|file| {
            Message::Text(store.join(file).display().to_string())
        });
        bail!(Store, "backup-of-damage", fault);
    }
    files::replace(file, to).map_err(unwritable)
}

fn pack(snapshot: &Path, file: &mut File) -> io::Result<()> {
    let mut archive = tar::Builder::new(BufWriter::with_capacity(1 << 20, file));
    archive.sparse(false);
    for name in [VERSION, JOURNAL] {
        archive.append_path_with_name(snapshot.join(name), name)?;
    }
    for name in OF_FILES {
        archive.append_dir_all(name, snapshot.join(name))?;
    }
    // An archive cut between two files would otherwise look whole.
    archive.append_path_with_name(snapshot.join(VERSION), END)?;
    archive.into_inner()?.flush()
}

/// Makes a store in `folder` from the backup `from`, all or nothing. The folder must be missing or
/// empty, or hold only an empty store or an interrupted restore.
///
/// It may be a volume of its own, so nothing can be renamed onto it. Instead a marker says that a
/// restore is under way, and the file that gives the version is written last.
pub fn restore(from: &Path, folder: &Path) -> Result<()> {
    let unwritable = |cause| Error::writing(folder, cause);
    require_free(folder)?;
    let backup = File::open(from).map_err(|cause| Error::reading(from, cause))?;
    files::create_folder(folder).map_err(unwritable)?;
    let _lock = folder::lock(folder, folder::Holder::Writer)?;
    require_free(folder)?;
    let marker = folder.join(RESTORING);
    let begin = || {
        File::create(&marker).and_then(|_| files::sync_folder(folder))?;
        folder::clear(folder).and_then(|()| files::sync_folder(folder))
    };
    let outcome = begin().map_err(unwritable).and_then(|()| fill(folder, backup, from));
    if outcome.is_ok() {
        fs::remove_file(marker).ok();
    } else if folder::clear(folder).and_then(|()| files::sync_folder(folder)).is_ok() {
        for name in [RESTORING, OWNER, LOCK] {
            fs::remove_file(folder.join(name)).ok();
        }
    }
    outcome
}

fn require_free(folder: &Path) -> Result<()> {
    let is_ours = |name: &str| {
        [LOCK, OWNER, RESTORING, TEMPORARY, UPGRADING, VERSION, JOURNAL, DATABASE].contains(&name)
            || files::is_temporary(name)
    };
    let is_hollow =
        |path: &Path| fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let has_records = || {
        [VERSION, JOURNAL, DATABASE].iter().any(|name| folder.join(name).exists())
            && !(folder::version(folder).is_ok_and(|version| version > 1)
                && RecordCopies::of(folder).is_ok_and(|copies| copies.is_empty()))
    };
    let is_empty = entries
        .all(|entry| is_ours(&entry.file_name().to_string_lossy()) || is_hollow(&entry.path()));
    if folder::is_half_restored(folder) || is_empty && !has_records() {
        return Ok(());
    }
    let folder = folder.display();
    bail!(Conflict, "restore-not-empty", folder)
}

fn fill(folder: &Path, backup: File, from: &Path) -> Result<()> {
    let from = from.display();
    let refused = |cause: Message| error!(Invalid, "backup-not-whole", from, cause);
    let failed = |cause: io::Error| match cause.raw_os_error() {
        Some(_) => Error::writing(folder, cause),
        None => refused(cause.downcast().unwrap_or_else(|other| Message::Text(other.to_string()))),
    };
    folder::prepare(folder)?;
    let records = folder.join(TEMPORARY).join(RECORDS);
    let version = unpack(backup, folder, &records).map_err(failed)?;
    match version {
        1 => {
            upgrade::migrate(folder, |visit| read_records(&records, visit, failed).map(|()| None))?
        }
        2..=FORMAT_VERSION if folder.join(JOURNAL).exists() => {}
        0 | 2..=FORMAT_VERSION => {
            return Err(refused(message!("backup-no-records")));
        }
        version => bail!(Store, "backup-newer", from, version, newest = FORMAT_VERSION),
    }
    fs::remove_file(records).ok();
    if let Some(fault) = check::current_faults(folder)?.first() {
        let its = |file: &Path| message!("backup-file", file = file.display());
        return Err(refused(check::relocated(fault, folder, &its)));
    }
    if version < FORMAT_VERSION {
        files::write(&folder.join(UPGRADING), b"")?;
    }
    let sync = |name: &&str| files::sync_folder(&folder.join(name));
    OF_FILES.iter().chain(&[""]).try_for_each(sync).map_err(failed)?;
    folder::write_version(folder, FORMAT_VERSION)
}

/// Gives the backup's version. The files of a later version than ours are not unpacked.
fn unpack(backup: File, folder: &Path, records: &Path) -> io::Result<u32> {
    let mut archive = tar::Archive::new(BufReader::with_capacity(1 << 20, backup));
    let mut first = None;
    for entry in archive.entries()? {
        let mut entry = entry?;
        let name = entry.path()?.into_owned();
        let parts: Vec<_> = name
            .components()
            .map(|part| match part {
                Component::Normal(part) => part.to_str().unwrap_or_default(),
                _ => "",
            })
            .collect();
        let path = match parts[..] {
            [part @ (VERSION | END)] => {
                let version = io::read_to_string(entry.take(16))?.trim().parse::<u32>().ok();
                if part == END {
                    let damaged = message!("backup-version-damaged");
                    return version.filter(|_| version == first).ok_or(io::Error::other(damaged));
                }
                first = version;
                continue;
            }
            _ if !entry.header().entry_type().is_file() || first > Some(FORMAT_VERSION) => continue,
            [RECORDS] => records.to_owned(),
            [JOURNAL] => folder.join(&name),
            [inner, file] if OF_FILES.contains(&inner) && !file.is_empty() => folder.join(&name),
            _ => {
                return Err(io::Error::other(message!(
                    "backup-strange-file",
                    name = name.display()
                )));
            }
        };
        let mut file = File::create(path)?;
        io::copy(&mut entry, &mut file).and_then(|_| file.sync_data())?;
    }
    Err(io::Error::other(message!("backup-cut-short")))
}

fn read_records(path: &Path, visit: Visit<'_>, failed: impl Fn(io::Error) -> Error) -> Result<()> {
    let parse = |line: io::Result<String>| {
        let (table, key, value): (String, String, String) = serde_json::from_str(&line?)?;
        serde_json::from_str::<serde::de::IgnoredAny>(&value)?;
        Ok((table, BASE64_STANDARD.decode(key).map_err(io::Error::other)?, value))
    };
    BufReader::new(File::open(path).map_err(&failed)?).lines().try_for_each(|line| {
        let (table, key, value) = parse(line).map_err(&failed)?;
        visit(Change { table: &table, key: &key, value: Some(value.as_bytes()) })
    })
}
