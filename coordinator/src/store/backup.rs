//! Backups: a tar archive of a store's version, its journal, and every file that its records name.
//! All of those carry checksums. It holds nothing of sled's own format, and can be taken while the
//! store is in use.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use tabiya_shared::message::Message;

pub use super::restore::restore;
use super::{
    Store, check,
    contents::Contents,
    folder::{self, DESTINATION, FORMAT_VERSION, Holder, JOURNAL, OF_FILES, VERSION},
    records::Journal,
    restore::END,
};
use crate::{
    error::{Error, Result},
    files,
};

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
