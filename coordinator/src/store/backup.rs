//! Backups: a tar archive of a store's version, its journal, and every file that its records name.
//! All of those carry checksums. Taking one writes nothing to the store, and needs no lock.

use std::{
    fs::{self, File},
    io::{self, BufReader, BufWriter, Read, Write},
    path::{Component, Path},
};

use rustc_hash::FxHashSet;
use tabiya_shared::{message, message::Message};

use super::{
    Store, check,
    folder::{
        self, FORMAT_VERSION, JOURNALS, LOCK, OF_FILES, OWNER, POSITIONS, RESERVE, RESTORING,
        TEMPORARY, VERSION,
    },
    games::{
        catalog::Catalog,
        index_file::{self, IndexFile},
    },
    migration::{self, Earlier, Format},
    records::{Access, Copies, journal},
};
use crate::{
    error::{Error, Kind, Result},
    files,
};

/// The last file of a backup, which repeats its version.
const END: &str = "end";

/// Writes the store in `folder` to the file `to`, which is replaced only by a whole and sound backup.
pub fn write(folder: &Path, to: &Path) -> Result<()> {
    folder::require_store(folder)?;
    let unwritable = |cause| Error::writing(to, cause);
    let mut file = files::beside(to).map_err(unwritable)?;
    let tar = tar::Builder::new(BufWriter::with_capacity(1 << 20, file.as_file_mut()));
    let mut archive = Archive { tar, to, packed: FxHashSet::default() };
    let version = format!("{FORMAT_VERSION}\n");
    archive.add(VERSION, version.as_bytes())?;
    // A writer may replace a file before its turn comes. The records are then read again, and what
    // is new is added, so a fault is believed only if it is met twice.
    let mut last_fault = None;
    let store = loop {
        let store = Store::open_to_read(folder)?;
        match archive.add_files(&store) {
            Err(error) if error.kind == Kind::Store => {
                let fault = store.as_in(folder, &check::fault(error)?);
                if last_fault.replace(fault.clone()).as_ref() == Some(&fault) {
                    bail!(Store, "backup-of-damage", fault);
                }
            }
            added => break added.map(|()| store)?,
        }
    };

    archive.add(JOURNALS[0], &journal::encode(1, store.0.records.read().all()))?;
    // An archive cut between two files would otherwise look whole.
    archive.add(END, version.as_bytes())?;
    archive.tar.finish().and_then(|()| archive.tar.get_mut().flush()).map_err(unwritable)?;
    drop(archive);
    files::replace(file, to).map_err(unwritable)
}

struct Archive<'a> {
    tar: tar::Builder<BufWriter<&'a mut File>>,
    to: &'a Path,
    /// The names of the sound files that it has, each with its checksum if a record holds that.
    packed: FxHashSet<(String, u64)>,
}

impl Archive<'_> {
    fn add(&mut self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_mode(0o644);
        header.set_size(bytes.len() as u64);
        self.tar
            .append_data(&mut header, name, bytes)
            .map_err(|cause| Error::writing(self.to, cause))
    }

    /// Adds the files that the records name, and that it lacks.
    fn add_files(&mut self, store: &Store) -> Result<()> {
        let (folder, saved) = (store.folder(), store.saved());
        for record in store.catalog()?.listed() {
            let index = (record.file.clone(), 0);
            if !self.packed.contains(&index) {
                for name in index_file::paths(&record.file) {
                    let path = folder.join(&name);
                    let bytes = fs::read(&path).map_err(|_| folder::damaged_or_missing(&path))?;
                    self.add(name, &bytes)?;
                }
                // Checked after the copy, so that damage cannot come between the two.
                IndexFile::listed(folder, record.clone()).check()?;
                self.packed.insert(index);
            }
        }
        for name in saved.listed("") {
            let file = (name.clone(), saved.checksums.get(&name)?.unwrap_or(0));
            if !self.packed.contains(&file) {
                self.add(&name, &saved.read(&name)?)?;
                self.packed.insert(file);
            }
        }
        Ok(())
    }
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
    let _lock = folder::lock(folder)?;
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
        [LOCK, OWNER, POSITIONS, RESERVE, RESTORING, TEMPORARY, VERSION].contains(&name)
            || JOURNALS.contains(&name)
            || files::is_temporary(name)
    };
    let is_hollow =
        |path: &Path| fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let has_records = || match migration::format(folder) {
        Ok(Format::Missing) => false,
        Ok(Format::Present) => !Copies::read(folder)
            .is_ok_and(|copies| copies.best().is_ok_and(|best| best.changes().next().is_none())),
        _ => true,
    };
    let is_empty = entries
        .all(|entry| is_ours(&entry.file_name().to_string_lossy()) || is_hollow(&entry.path()));
    if folder::is_half_restored(folder) || is_empty && !has_records() {
        return Ok(());
    }
    bail!(Conflict, "restore-not-empty", folder = folder.display())
}

fn fill(folder: &Path, backup: File, from: &Path) -> Result<()> {
    let from = from.display();
    let refused = |cause: Message| error!(Invalid, "backup-not-whole", from, cause);
    let failed = |cause: io::Error| match cause.raw_os_error() {
        Some(_) => Error::writing(folder, cause),
        None => refused(cause.downcast().unwrap_or_else(|other| Message::Text(other.to_string()))),
    };
    folder::prepare(folder)?;
    let unpacked = folder::scratch(folder)?;
    let mut faults = match unpack(backup, unpacked.path()).map_err(failed)? {
        0 => return Err(refused(message!("backup-no-records"))),
        FORMAT_VERSION => move_in(unpacked.path(), folder).map(|()| Vec::new()).map_err(failed)?,
        version @ ..FORMAT_VERSION => Earlier { folder: unpacked.path().into(), version }
            .convert(folder)
            .or_else(as_faults)?,
        version => bail!(Store, "backup-newer", from, version, newest = FORMAT_VERSION),
    };
    if faults.is_empty() {
        faults = faults_of_restored(folder).or_else(as_faults)?;
    }
    if let Some(fault) = faults.first() {
        let its = |file: &Path| message!("backup-file", file = file.display());
        let fault = check::relocated(fault, unpacked.path(), &its);
        return Err(refused(check::relocated(&fault, folder, &its)));
    }
    drop(unpacked);
    let sync = |name: &&str| files::sync_folder(&folder.join(name));
    OF_FILES.iter().chain(&[""]).try_for_each(sync).map_err(failed)?;
    folder::write_version(folder, FORMAT_VERSION)
}

fn as_faults(error: Error) -> Result<Vec<Message>> {
    if error.kind == Kind::Store { Ok(vec![check::fault(error)?]) } else { Err(error) }
}

fn move_in(unpacked: &Path, folder: &Path) -> io::Result<()> {
    if unpacked.join(JOURNALS[0]).exists() {
        files::copy(&unpacked.join(JOURNALS[0]), &folder.join(JOURNALS[1]))?;
    }
    files::copy_tree(unpacked, "", folder, |from, to| fs::rename(from, to))
}

/// A backup may have indexes that were replaced while it was taken, and those are deleted.
fn faults_of_restored(folder: &Path) -> Result<Vec<Message>> {
    let store = Store::with_access(folder, Access::Viewing(None.into()))?;
    Catalog { disposable: vec![String::new()], ..store.catalog()? }.dispose(folder);
    store.faults()
}

/// Gives the backup's version. The files of a later version than ours are not unpacked.
fn unpack(backup: File, folder: &Path) -> io::Result<u32> {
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
            [file] if [JOURNALS[0], migration::BACKED_UP_RECORDS].contains(&file) => {
                folder.join(&name)
            }
            [inner, file] if OF_FILES.contains(&inner) && !file.is_empty() => folder.join(&name),
            _ => Err(io::Error::other(message!("backup-strange-file", name = name.display())))?,
        };
        fs::create_dir_all(files::folder_of(&path))?;
        let mut file = File::create(path)?;
        io::copy(&mut entry, &mut file).and_then(|_| file.sync_data())?;
    }
    Err(io::Error::other(message!("backup-cut-short")))
}
