//! Stores of earlier formats, which nothing else reads.
//!
//! A conversion reads an old store, changes nothing of it, and writes a present one. Its steps are
//! one for each version that changed something: `from_1`, and `from_3` with `analyses`, `edit_log`
//! and `games`. Format 3 only added to format 2.
//!
//! An upgrade first sets a whole copy aside, which is the way back. Then a marker is written, and
//! then the version, until which the earlier release can still use the store. It converts from the
//! copy, and last removes the marker. So after a kill at any moment it can start again.

mod analyses;
mod database;
mod edit_log;
mod from_1;
mod from_3;
mod games;
mod old_records;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use games::FormerIds;
pub use old_records::BACKED_UP_RECORDS;
use tabiya_shared::message::Message;

use self::old_records::DATABASE;
use super::{
    Store,
    folder::{self, FORMAT_VERSION, JOURNALS, OF_FILES, SET_ASIDE, UPGRADING, UPLOADS, VERSION},
    records::{Access, Copies, Map, Records, TemporaryCopy},
};
use crate::{
    error::{Error, Kind, Result},
    files,
    progress::Progress,
};

pub enum Format {
    /// Nothing has been stored yet.
    Missing,
    Earlier(Earlier),
    Present,
}

/// A store or an unpacked backup of an earlier format.
pub struct Earlier {
    pub folder: PathBuf,
    pub version: u32,
}

/// A store that says no version is taken for what its files are.
pub fn format(folder: &Path) -> Result<Format> {
    let version = match folder::version(folder)? {
        Some(version) => version,
        None => match Copies::read(folder)?.version() {
            Some(version) => folder::known(folder, version)?,
            None if folder.join(DATABASE).exists() => 1,
            None if folder.join(JOURNALS[0]).exists() => FORMAT_VERSION,
            None => return Ok(Format::Missing),
        },
    };
    if version < FORMAT_VERSION {
        return Ok(Format::Earlier(Earlier { folder: folder.into(), version }));
    }
    let Some(name) = files::read_if_present(&folder.join(UPGRADING))? else {
        return Ok(Format::Present);
    };
    let copy = folder.join(SET_ASIDE).join(&*String::from_utf8_lossy(&name));
    match folder::version(&copy)? {
        Some(version) => Ok(Format::Earlier(Earlier { folder: copy, version })),
        None => bail!(Store, "upgrade-copy-gone", copy = copy.display()),
    }
}

/// Gives the store in `folder`, which may be new, the present format. The caller has its lock.
pub fn upgrade(folder: &Path) -> Result<()> {
    let format = format(folder)?;
    folder::prepare(folder)?;
    match format {
        Format::Missing => {
            Records::new(folder, Access::Locked { _lock: None }, Map::default()).flush()?
        }
        Format::Earlier(earlier) => earlier.replace(folder)?,
        Format::Present => {}
    }
    if !folder.join(VERSION).exists() {
        folder::write_version(folder, FORMAT_VERSION)?;
    }
    Ok(())
}

impl Earlier {
    fn replace(mut self, store: &Path) -> Result<()> {
        let marker = store.join(UPGRADING);
        if self.folder == store {
            self.folder = self.set_copy_aside()?;
            files::write(&marker, self.folder.file_name().unwrap_or_default().as_encoded_bytes())?;
            folder::write_version(store, FORMAT_VERSION)?;
        }
        tracing::info!(
            "upgrading the store from format {} to {FORMAT_VERSION}; {} is the store as it was, for \
             the earlier Tabiya, and can be deleted once you will not go back",
            self.version,
            self.folder.display()
        );
        fs::remove_dir_all(store.join(DATABASE)).ok();
        // The copy has all that counts, and an earlier attempt may have left more.
        for entry in
            OF_FILES.iter().flat_map(|name| fs::read_dir(store.join(name))).flatten().flatten()
        {
            fs::remove_file(entry.path()).ok();
        }
        self.convert(store)?.iter().for_each(|fault| tracing::warn!("{fault}"));
        fs::remove_file(&marker)
            .and_then(|()| files::sync_folder(store))
            .map_err(|cause| Error::writing(&marker, cause))
    }

    fn set_copy_aside(&self) -> Result<PathBuf> {
        let (scratch, name) = (folder::scratch(&self.folder)?, format!("format-{}", self.version));
        self.copy([JOURNALS[0], DATABASE], scratch.path(), files::copy)?;
        self.copy(OF_FILES.into_iter().chain([UPLOADS]), scratch.path(), files::link)?;
        folder::write_version(scratch.path(), self.version)?;
        let rename = |from: &Path, to: &Path| fs::rename(from, to);
        Ok(folder::put_aside(&self.folder, scratch.path(), name.as_ref(), rename)?
            .unwrap_or_default())
    }

    /// Has `put` give `to` the files of `parts`.
    fn copy<'a>(
        &self,
        parts: impl IntoIterator<Item = &'a str>,
        to: &Path,
        put: fn(&Path, &Path) -> std::io::Result<()>,
    ) -> Result<()> {
        let mut parts = parts.into_iter().filter(|part| self.folder.join(part).exists());
        parts
            .try_for_each(|part| files::copy_tree(&self.folder, part, to, put))
            .map_err(|cause| Error::writing(to, cause))
    }

    /// A present store to read in the place of the one in `store`, and the faults of that.
    pub fn temporary_copy(&self, store: &Path) -> Result<(TemporaryCopy, Vec<Message>)> {
        let _unchanged = folder::lock_unchanged(store)?;
        let fill = |folder: tempfile::TempDir| {
            folder::prepare(folder.path())?;
            let (_lock, faults) = (folder::lock(folder.path())?, self.convert(folder.path())?);
            Ok((TemporaryCopy { version: self.version, _lock, folder }, faults))
        };
        // Within the store its files can be linked, but its disk may be full.
        folder::scratch(store).and_then(fill).or_else(|error: Error| match error.kind {
            Kind::Io | Kind::NotFound => fill(folder::scratch_outside(store).map_err(|_| error)?),
            _ => Err(error),
        })
    }

    /// Writes all of a present store but its version to the prepared folder `to`.
    /// Gives the damage that it has passed over. If that may have cost records, the new store asks
    /// for a repair.
    pub fn convert(&self, to: &Path) -> Result<Vec<Message>> {
        self.copy(OF_FILES, to, files::link)?;
        let records = Arc::new(Records::new(to, Access::Locked { _lock: None }, Map::default()));
        let store = Store::of(records.clone())?;
        let mut taken = from_3::Taken::new(&store);
        let fault =
            old_records::read(&self.folder, self.version, to, &mut |change| taken.take(change))?;
        taken.finish()?;

        if self.version == 1 {
            from_1::add_checksums(&store)?;
        }
        // Opened again, now that it has its catalog.
        let store = Store::of(records.clone())?;
        games::upgrade(&store, &Progress::on_stderr())?;

        from_1::fix_inputs(&store)?;
        from_3::upgrade(&store)?;
        records.rewrite().map(|()| Vec::from_iter(fault))
    }
}
