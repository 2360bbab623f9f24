//! Gives a store of format 1 the journal and the checksums that later formats have.
//!
//! No file of format 1 is changed until the new version is written, which comes after this. So a
//! migration that is interrupted starts again. A new store is the migration of an empty folder.

use std::{fs, path::Path};

use tabiya_shared::{message, message::Message};

use super::{
    contents::Contents,
    folder::{self, DATABASE, INDEXES, JOURNAL, RUNS, TEMPORARY, VERSION},
    games::{
        catalog::{self, CATALOG, DOUBT},
        index_file,
    },
    records::{self, Change, Journal, Visit},
    saved,
    table::encode,
};
use crate::{
    error::{Error, Kind, Result},
    files,
};

/// Migrates the store in `folder`, whose records are in sled.
pub fn migrate(folder: &Path) -> Result<()> {
    let database = folder.join(DATABASE);
    // Without it, a journal that a kill left would pass for a finished one.
    if database.exists() && !folder.join(VERSION).exists() {
        folder::write_version(folder, 1)?;
    }
    migrate_from(folder, |visit| records::read_database(&database, &folder.join(TEMPORARY), visit))
}

/// Writes the journal and the checksums, but not the version. `read` visits the records, and says
/// what is wrong with them.
pub fn migrate_from(
    folder: &Path,
    read: impl FnOnce(Visit<'_>) -> Result<Option<Message>>,
) -> Result<()> {
    let journal = Journal::write(&folder.join(JOURNAL), 1, |write| {
        let mut contents = Contents::default();
        let mut doubt = read(&mut |change| contents.take(change).and_then(|()| write(change)))?;
        let mut put = |table: &str, key: &str, value: Vec<u8>| {
            write(Change { table, key: key.as_bytes(), value: Some(&value) })
        };

        let (mut catalog, indexes) = (contents.catalog, folder.join(INDEXES));
        if !catalog.indexes.is_empty() {
            tracing::info!("adding checksums to the store, which reads all of it once");
        }
        for record in catalog.indexes.iter_mut().filter(|record| record.header.is_none()) {
            match index_file::read_whole(&indexes.join(&record.file)) {
                Ok(index) => {
                    index_file::write_checksums(folder, &record.file, &index)?;
                    record.header = Some(index.header());
                }
                // With no header, the index gives an error wherever it is needed.
                Err(error) if error.kind == Kind::Store => {}
                Err(error) => return Err(error),
            }
        }
        // Format 1 deleted these at each start. A part of one is what a kill leaves, but a whole
        // one most likely means that sled has gone back to an older catalog.
        for name in catalog.strays(folder) {
            let path = indexes.join(&name);
            if path.is_file() && index_file::read_whole(&path).is_ok() {
                doubt.get_or_insert(message!("store-lost-index", path = path.display()));
            } else {
                folder::move_aside(folder, Path::new(INDEXES).join(name))?;
            }
        }
        if !catalog.indexes.is_empty() {
            put(catalog::TABLE, CATALOG, encode(&catalog)?)?;
        }
        if let Some(doubt) = doubt {
            keep_database(folder)?;
            put(catalog::TABLE, DOUBT, encode(&doubt.to_string())?)?;
        }

        for entry in fs::read_dir(folder.join(RUNS)).into_iter().flatten().flatten() {
            let (name, path) = (format!("{RUNS}/{}", entry.file_name().display()), entry.path());
            if name.ends_with(".json") && !contents.saved.contains_key(&name) {
                let bytes = fs::read(&path).map_err(|cause| Error::reading(&path, cause))?;
                put(saved::TABLE, &name, encode(&saved::checksum(&bytes))?)?;
            }
        }
        Ok(())
    });
    journal.map(drop)
}

/// sled's files are about to be rebuilt from what could be read of them.
fn keep_database(folder: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(folder.join(DATABASE)).into_iter().flatten() {
        if let Ok(name) = entry.path().strip_prefix(folder)
            && entry.file_type().is_file()
        {
            folder::copy_aside(folder, name)?;
        }
    }
    files::sync_folder(folder).map_err(|cause| Error::writing(folder, cause))
}
