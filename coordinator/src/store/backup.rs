//! Backups: a tar archive of the format version, the index files, and every table's records as
//! lines of JSON. It holds nothing of sled's own format, and can be taken while the store is in use.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::{Component, Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{Store, VERSION_FILE, games};
pub use crate::released::backup::*;
use crate::{
    error::{Error, Kind, Result},
    files,
};

const RECORDS_FILE: &str = "records.jsonl";
const END_FILE: &str = "end";

impl Store {
    /// Sets the present state aside in a folder within the store, for [`archive`].
    pub(crate) fn snapshot(&self) -> Result<PathBuf> {
        let store = self;
        let folder = store.library().scratch_folder()?;
        let _frozen = store.library().freeze();
        let trees = store.trees()?;
        let take = || -> io::Result<PathBuf> {
            fs::copy(store.folder().join(VERSION_FILE), folder.path().join(VERSION_FILE))?;
            let indexes = folder.path().join(games::FOLDER);
            fs::create_dir(&indexes)?;
            for file in store.games().files() {
                let link = indexes.join(file.file_name().unwrap_or_default());
                fs::hard_link(file, &link).or_else(|_| fs::copy(file, &link).map(drop))?;
            }
            let mut records = BufWriter::new(File::create(folder.path().join(RECORDS_FILE))?);
            for (name, tree) in trees {
                for row in tree.iter() {
                    let (key, value) = row?;
                    serde_json::to_writer(
                        &mut records,
                        &(&name, BASE64_STANDARD.encode(key), String::from_utf8_lossy(&value)),
                    )?;
                    records.write_all(b"\n")?;
                }
            }
            records.flush()?;
            std::path::absolute(folder.keep())
        };
        take().map_err(|cause| Error::io("take a snapshot of", store.folder(), cause))
    }
}

/// Writes the folder of a [`Snapshot`] to the file `to`, and deletes the folder.
pub fn archive(snapshot: &Path, to: &Path) -> Result<()> {
    let written = files::write_with(to, |file| {
        let mut archive = tar::Builder::new(BufWriter::with_capacity(1 << 20, file));
        archive.sparse(false);
        archive.append_path_with_name(snapshot.join(VERSION_FILE), VERSION_FILE)?;
        archive.append_path_with_name(snapshot.join(RECORDS_FILE), RECORDS_FILE)?;
        archive.append_dir_all(games::FOLDER, snapshot.join(games::FOLDER))?;
        // An archive cut between two files would otherwise look whole.
        archive.append_path_with_name(snapshot.join(VERSION_FILE), END_FILE)?;
        archive.into_inner()?.flush()
    });
    fs::remove_dir_all(snapshot).ok();
    written
}

/// Makes a store in `folder`, which must be empty or missing, from the backup `from`.
pub fn restore(from: &Path, folder: &Path) -> Result<()> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Kind::Conflict.error(format!(
            "{} is not empty; move it away, or restore to another --store",
            folder.display()
        )));
    }
    let file = File::open(from).map_err(|cause| Error::io("read", from, cause))?;
    let unwritable = |cause| Error::io("write", folder, cause);
    fs::create_dir_all(folder).map_err(unwritable)?;
    let staging = tempfile::tempdir_in(folder).map_err(unwritable)?;
    let damaged = |cause: io::Error| match cause.kind() {
        io::ErrorKind::StorageFull => unwritable(cause),
        _ => {
            Error::invalid(format!("{} is not a whole backup of a store: {cause}", from.display()))
        }
    };
    unpack(file, staging.path()).map_err(damaged)?;
    super::check_version(staging.path()).map_err(|error| error.at(from.display()))?;
    let db = super::open_db(staging.path())?;
    load_records(&db, &staging.path().join(RECORDS_FILE)).map_err(damaged)?;
    if let Some(fault) =
        Store::with_db(staging.path(), db, super::lock(staging.path())?)?.faults()?.first()
    {
        return Err(damaged(io::Error::other(fault.clone())));
    }
    for name in [games::FOLDER, super::DB_FOLDER, VERSION_FILE] {
        fs::rename(staging.path().join(name), folder.join(name)).map_err(unwritable)?;
    }
    Ok(())
}

fn unpack(file: File, into: &Path) -> io::Result<()> {
    let mut archive = tar::Archive::new(BufReader::with_capacity(1 << 20, file));
    for entry in archive.entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        let known = [VERSION_FILE, RECORDS_FILE, END_FILE, games::FOLDER]
            .iter()
            .any(|name| path.starts_with(name));
        if !known || !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::Error::other(format!("it holds {}", path.display())));
        }
        if entry.header().entry_type().is_file() {
            entry.unpack_in(into)?;
        }
    }
    if [VERSION_FILE, END_FILE].iter().all(|name| into.join(name).exists()) {
        Ok(())
    } else {
        Err(io::Error::other("it is cut short"))
    }
}

fn load_records(db: &sled::Db, path: &Path) -> io::Result<()> {
    for line in BufReader::new(File::open(path)?).lines() {
        let (table, key, value): (String, String, String) = serde_json::from_str(&line?)?;
        db.open_tree(table)?
            .insert(BASE64_STANDARD.decode(key).map_err(io::Error::other)?, value.as_bytes())?;
    }
    db.flush()?;
    Ok(())
}
