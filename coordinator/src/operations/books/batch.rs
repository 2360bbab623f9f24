//! Replaces several files, all or none.
//!
//! Everything that takes space, backups included, is staged before the first rename. So a full
//! disk changes nothing, and the folder never holds parts of two books for longer than the renames.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashSet;
use tempfile::NamedTempFile;

use crate::{
    error::{Error, Result},
    files::{self, folder_of, staged},
};

/// A file that is about to be replaced, or removed.
struct Change {
    path: PathBuf,
    old: Option<Vec<u8>>,
    new: Option<NamedTempFile>,
}

/// Changes that are ready on disk. Dropping it leaves no trace.
#[derive(Default)]
pub struct Batch {
    backups: Vec<(NamedTempFile, PathBuf)>,
    changes: Vec<Change>,
}

impl Batch {
    pub fn stage(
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

    pub fn commit(self) -> Result<()> {
        for (file, path) in self.backups {
            let kept = file.persist_noclobber(&path);
            kept.map_err(|failure| Error::writing(&path, failure.error))?;
            tracing::info!("backed up the old file as {}", path.display());
        }
        let mut done: Vec<(PathBuf, Option<Vec<u8>>)> = Vec::new();
        for Change { path, old, new } in self.changes {
            let outcome = match new {
                Some(file) => files::rename(file, &path),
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
        let folders: FxHashSet<_> = done.iter().map(|(path, _)| folder_of(path)).collect();
        folders.into_iter().try_for_each(|folder| {
            files::sync_folder(folder).map_err(|cause| Error::writing(folder, cause))
        })
    }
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
