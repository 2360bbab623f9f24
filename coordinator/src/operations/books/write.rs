//! Puts files in place without ever losing one of the user's.
//!
//! Everything that takes space, backups included, is staged before the first rename. So a full
//! disk changes nothing, and the folder never holds parts of two books for longer than the renames.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tabiya_shared::{book::Layout, keys::Table, message, text};
use tempfile::NamedTempFile;

use super::{
    Files,
    firmware::{ENTRY_HEADER, TABLE_HEADER},
    note::{KEYS_NOTE, KeysNote},
};
use crate::{
    error::{Error, Result},
    files::{self, folder_of, read_if_present},
};

const LEDGER: &str = ".tabiya-files.json";

/// The hashes of the files that Tabiya wrote into a folder, which tells them from the user's.
#[derive(Serialize, Deserialize)]
struct Ledger {
    version: u32,
    files: BTreeMap<String, String>,
}

impl Ledger {
    /// A ledger that cannot be read vouches for nothing, which costs only backups.
    fn read(folder: &Path) -> Ledger {
        let bytes = fs::read(folder.join(LEDGER)).unwrap_or_default();
        let ledger = serde_json::from_slice::<Ledger>(&bytes).ok().filter(|one| one.version == 1);
        ledger.unwrap_or(Ledger { version: 1, files: BTreeMap::new() })
    }

    fn vouches_for(&self, name: &str, content: &[u8]) -> bool {
        self.files.get(name) == Some(&blake3::hash(content).to_string())
    }
}

/// Writes `files` into `folder`, all or none.
///
/// A file that Tabiya did not write, or that was changed since, is first copied to a free name
/// ending in `.bak`. The user's own `zobrist_table.h` and `polyglot.h` are left as they are.
pub fn write_files(folder: &Path, files: &Files) -> Result<()> {
    files::create_folder(folder).map_err(|cause| Error::writing(folder, cause))?;
    let mut ledger = Ledger::read(folder);
    let mut batch = Batch::default();
    for (name, content) in files.iter() {
        // The names may come from a daemon.
        if Path::new(name).file_name() != Some(name.as_ref()) {
            let name = text::excerpt(name.as_bytes());
            bail!(Invalid, "file-name-not-plain", name);
        }
        let path = folder.join(name);
        let old = read_if_present(&path)?;
        let foreign = old.as_deref().filter(|old| !ledger.vouches_for(name, old));
        if let Some(own) = foreign.filter(|_| [TABLE_HEADER, ENTRY_HEADER].contains(&name)) {
            if name == TABLE_HEADER
                && Table::parse(&text::decode(own)).ok().as_ref() != Some(Table::polyglot())
            {
                let warning = message!("table-kept", path = path.display());
                tracing::warn!("{warning}");
            }
            continue;
        }
        let back_up = foreign.is_some();
        batch.stage(&path, old, Some(content), back_up)?;
        ledger.files.insert(name.into(), blake3::hash(content).to_string());
    }

    // What an earlier book needed and this one does not would be compiled into the firmware.
    let note = files.get(KEYS_NOTE).and_then(|note| serde_json::from_slice::<KeysNote>(note).ok());
    let named = note.and_then(|note| note.name);
    let named: Vec<_> =
        Layout::all().filter_map(|one| Some(named.as_ref()?.file_name(one))).collect();
    let sources = Layout::all().map(Layout::file_name).chain([TABLE_HEADER]);
    for name in named.iter().map(String::as_str).chain(sources.map(|name| -> &str { name })) {
        if files.get(KEYS_NOTE).is_some() && files.get(name).is_none() {
            let path = folder.join(name);
            let old = read_if_present(&path)?;
            if old.as_ref().is_some_and(|old| ledger.vouches_for(name, old)) {
                batch.stage(&path, old, None, false)?;
                ledger.files.remove(name);
            }
        }
    }
    let path = folder.join(LEDGER);
    let content = serde_json::to_vec_pretty(&ledger).expect("a ledger is plain data");
    batch.stage(&path, read_if_present(&path)?, Some(&content), false)?;
    batch.commit()
}

/// Writes one file, with a backup as [`write_files`] makes. It counts as the user's work, so a
/// later build backs it up in turn.
pub fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    let folder = folder_of(path);
    files::create_folder(folder).map_err(|cause| Error::writing(folder, cause))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let old = read_if_present(path)?;
    let back_up = old.as_ref().is_some_and(|old| !Ledger::read(folder).vouches_for(&name, old));
    let mut batch = Batch::default();
    batch.stage(path, old, Some(content), back_up)?;
    batch.commit()
}

/// A file that is about to be replaced, or removed.
struct Change {
    path: PathBuf,
    old: Option<Vec<u8>>,
    new: Option<NamedTempFile>,
}

/// Changes that are ready on disk. Dropping it leaves no trace.
#[derive(Default)]
struct Batch {
    backups: Vec<(NamedTempFile, PathBuf)>,
    changes: Vec<Change>,
}

impl Batch {
    fn stage(
        &mut self,
        path: &Path,
        old: Option<Vec<u8>>,
        new: Option<&[u8]>,
        back_up: bool,
    ) -> Result<()> {
        if old.as_deref() == new {
            return Ok(());
        }
        if let Some(old) = old.as_deref().filter(|_| back_up)
            && let Some(backup) = backup_path(path, old)
        {
            self.backups.push((staged(&backup, old)?, backup));
        }
        // A link into the firmware's folder stays a link.
        let is_link = path.is_symlink() && new.is_some();
        let path = dunce::canonicalize(path).ok().filter(|_| is_link).unwrap_or(path.to_owned());
        let new = new.map(|new| staged(&path, new)).transpose()?;
        self.changes.push(Change { path, old, new });
        Ok(())
    }

    fn commit(self) -> Result<()> {
        for (staged, path) in self.backups {
            let kept = staged.persist_noclobber(&path);
            kept.map_err(|failure| Error::writing(&path, failure.error))?;
            tracing::info!("backed up the old file as {}", path.display());
        }
        let mut done: Vec<(PathBuf, Option<Vec<u8>>)> = Vec::new();
        for Change { path, old, new } in self.changes {
            let outcome = match new {
                Some(staged) => files::rename(staged, &path),
                None => fs::remove_file(&path),
            };
            // Windows refuses to replace a file that an editor holds open.
            if let Err(cause) = outcome {
                for (path, old) in done {
                    let is_undone = old.map_or_else(
                        || fs::remove_file(&path).is_ok(),
                        |old| files::write(&path, &old).is_ok(),
                    );
                    if !is_undone {
                        tracing::warn!("{} is already from the new book", path.display());
                    }
                }
                return Err(Error::writing(&path, cause));
            }
            done.push((path, old));
        }
        let folders: BTreeSet<_> = done.iter().map(|(path, _)| folder_of(path)).collect();
        folders.into_iter().try_for_each(|folder| {
            files::sync_folder(folder).map_err(|cause| Error::writing(folder, cause))
        })
    }
}

fn staged(path: &Path, content: &[u8]) -> Result<NamedTempFile> {
    let write = || -> io::Result<NamedTempFile> {
        let mut file = files::beside(path)?;
        file.as_file_mut().write_all(content)?;
        file.as_file().sync_all()?;
        Ok(file)
    };
    write().map_err(|cause| Error::writing(path, cause))
}

/// The first free one of `NAME.bak`, `NAME.2.bak`, …, or none if one of them has `content` already.
fn backup_path(path: &Path, content: &[u8]) -> Option<PathBuf> {
    let name = |number: u32| {
        path.with_added_extension(if number == 1 { "bak".into() } else { format!("{number}.bak") })
    };
    (1..)
        .map(name)
        .take_while(|backup| fs::read(backup).ok().as_deref() != Some(content))
        .find(|backup| backup.symlink_metadata().is_err())
}
