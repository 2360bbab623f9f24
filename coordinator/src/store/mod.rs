//! All that Tabiya keeps between runs. No other module names sled.

pub mod backup;
pub(crate) mod games;
pub(crate) mod sources;
mod table;

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    sync::Arc,
};

use tabiya_shared::preferences::Preferences;

use crate::error::{Error, Kind, Result};
pub use crate::released::store::*;
pub use games::Games;
use games::Library;
pub use table::Table;

/// The newest layout that this release can open.
pub const FORMAT_VERSION: u32 = 1;

const VERSION_FILE: &str = "format";
const DB_FOLDER: &str = "db";
const OWNER_FILE: &str = "owner";

/// A handle on an open store. One process has a store at a time.
#[derive(Clone)]
pub struct Store(Arc<Open>);

struct Open {
    folder: PathBuf,
    db: sled::Db,
    library: Library,
    _lock: File,
}

impl Store {
    /// Opens the store in `folder`, or starts one there.
    pub fn open(folder: &Path) -> Result<Store> {
        fs::create_dir_all(folder).map_err(|cause| Error::io("create the store", folder, cause))?;
        let lock = lock(folder)?;
        check_version(folder)?;
        Store::with_db(folder, open_db(folder)?, lock)
    }

    fn with_db(folder: &Path, db: sled::Db, lock: File) -> Result<Store> {
        let library = Library::open(folder, Table::new(db.open_tree(games::TABLE)?))?;
        Ok(Store(Arc::new(Open { folder: folder.to_owned(), db, library, _lock: lock })))
    }

    /// The games that the store holds now.
    pub fn games(&self) -> Games {
        self.library().games()
    }

    pub(crate) fn library(&self) -> &Library {
        &self.0.library
    }

    /// Every table with its name, leaving out sled's own.
    pub(crate) fn trees(&self) -> Result<Vec<(String, sled::Tree)>> {
        let names = self.0.db.tree_names().into_iter().filter(|name| *name != self.0.db.name());
        names
            .map(|name| Ok((String::from_utf8_lossy(&name).into(), self.0.db.open_tree(&name)?)))
            .collect()
    }

    /// Where the store is.
    pub fn folder(&self) -> &Path {
        &self.0.folder
    }

    /// The table called `name`, which is empty at first.
    pub fn table<V>(&self, name: &str) -> Result<Table<V>> {
        Ok(Table::new(self.0.db.open_tree(name)?))
    }

    /// The pins and bans that the editor saved, by the id of their book.
    pub(crate) fn preferences(&self) -> Result<Table<Preferences>> {
        self.table("preferences")
    }

    /// Returns once every write so far would survive the death of this process. Without it, that
    /// takes up to half a second.
    pub fn flush(&self) -> Result<()> {
        Ok(self.0.db.flush().map(drop)?)
    }
}

impl Store {
    pub(crate) fn faults(&self) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        for (name, tree) in self.trees()? {
            let is_sound =
                |value: sled::IVec| serde_json::from_slice::<serde::de::IgnoredAny>(&value).is_ok();
            if !tree.iter().values().all(|value| value.is_ok_and(is_sound)) {
                faults.push(format!("the table `{name}` has a damaged record"));
            }
        }
        let _frozen = self.library().freeze();
        let games = self.games();
        faults.extend(games.faults());
        let listed: BTreeSet<_> =
            self.all_sources()?.into_iter().map(|(_, record)| record.id).collect();
        for (source, held) in
            games.held().into_iter().filter(|(source, _)| !listed.contains(source))
        {
            faults.push(format!(
                "{held} games belong to source number {}, which is not listed",
                source.0
            ));
        }
        Ok(faults)
    }
}

fn open_db(folder: &Path) -> Result<sled::Db> {
    Ok(sled::Config::new().path(folder.join(DB_FOLDER)).cache_capacity(64 << 20).open()?)
}

/// Takes the store for this process, or says who has it. The owner's name is in a file of its
/// own because Windows lets nobody read a locked one.
fn lock(folder: &Path) -> Result<File> {
    let (path, owner) = (folder.join("lock"), folder.join(OWNER_FILE));
    let file = File::create(&path).map_err(|cause| Error::io("create", &path, cause))?;
    match file.try_lock() {
        Ok(()) => {
            fs::write(&owner, format!("process {}", std::process::id())).map_err(|cause| Error::io("write", &owner, cause))?;
            Ok(file)
        }
        Err(TryLockError::WouldBlock) => Err(Kind::Conflict.error(format!(
            "the store {} is in use by {}; wait for it, choose another --store, or share it with `tabiya serve`",
            folder.display(),
            fs::read_to_string(owner).unwrap_or("another process".into()),
        ))),
        Err(TryLockError::Error(cause)) => Err(Error::io("lock", &path, cause)),
    }
}

fn check_version(folder: &Path) -> Result<()> {
    let path = folder.join(VERSION_FILE);
    if !path.exists() {
        return crate::files::write(&path, format!("{FORMAT_VERSION}\n").as_bytes());
    }
    match tabiya_shared::text::decode(&crate::files::read(&path)?).trim().parse::<u32>() {
        Ok(FORMAT_VERSION) => Ok(()),
        Ok(version @ FORMAT_VERSION..) => Err(Kind::Store.error(format!(
            "the store {} has format version {version}, and this Tabiya reads up to version {FORMAT_VERSION}; upgrade Tabiya",
            folder.display()
        ))),
        _ => Err(Kind::Store.error(format!("{} holds no format version; restore the store from a backup", path.display()))),
    }
}

impl From<sled::Error> for Error {
    fn from(error: sled::Error) -> Error {
        match error {
            sled::Error::Io(cause) => Error::io("use", Path::new("the store"), cause),
            other => Kind::Store
                .error(format!("the store is damaged: {other}; restore it from a backup")),
        }
    }
}
