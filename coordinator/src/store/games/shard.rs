//! One index file.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use bytes::Bytes;
use memmap2::Mmap;
use serde::{Deserialize, Serialize};
use tabiya_shared::games::{Digests, Index, SourceId};

use crate::error::{Error, Kind, Result};

/// Indexes a batch of digests.
pub type Indexer<'a> = &'a (dyn Fn(Digests) -> Result<Index<Bytes>> + Sync);

/// Begins the name of everything that Tabiya puts in the folder.
pub const PREFIX: &str = "games-";

/// A file's entry in the catalog.
#[derive(Clone, Serialize, Deserialize)]
pub struct ShardRecord {
    file: String,
    /// How many rows each source has there.
    pub sources: BTreeMap<SourceId, u64>,
}

pub struct Shard {
    pub record: ShardRecord,
    pub path: PathBuf,
    pub index: Index<Mmap>,
}

impl Shard {
    pub fn open(folder: &Path, record: ShardRecord) -> Result<Shard> {
        let path = folder.join(Path::new(&record.file).file_name().unwrap_or_default());
        Ok(Shard { index: map(&path)?, path, record })
    }

    /// Has `digests` indexed, and writes the index to a new file.
    pub fn create(folder: &Path, digests: Digests, indexer: Indexer<'_>) -> Result<Shard> {
        let mut sources = BTreeMap::new();
        digests.iter().for_each(|digest| *sources.entry(digest.source).or_default() += 1);
        let index = indexer(digests)?;
        let write = || -> io::Result<PathBuf> {
            let mut file = tempfile::Builder::new()
                .prefix(PREFIX)
                .suffix(".index")
                .rand_bytes(10)
                .make_in(folder, |path| File::create_new(path))?;
            file.write_all(index.as_bytes())?;
            file.as_file().sync_all()?;
            Ok(file.keep()?.1)
        };
        let path = write().map_err(|cause| Error::io("write games to", folder, cause))?;
        Shard::open(
            folder,
            ShardRecord {
                file: path.file_name().unwrap_or_default().to_string_lossy().into(),
                sources,
            },
        )
    }

    /// The index under a mapping of its own. Reading much of the lasting one would keep all those
    /// pages in the process's resident memory.
    pub fn for_scanning(&self) -> Result<Index<Mmap>> {
        map(&self.path)
    }

    pub fn check(&self) -> Result<()> {
        self.for_scanning()?.verify().map_err(|cause| unusable(&self.path, cause))
    }
}

fn map(path: &Path) -> Result<Index<Mmap>> {
    // SAFETY: the file is never written again, and the store's lock keeps other Tabiyas away.
    let bytes = File::open(path)
        .and_then(|file| unsafe { Mmap::map(&file) })
        .map_err(|cause| unusable(path, cause))?;
    Index::open(bytes).map_err(|cause| unusable(path, cause))
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Kind::Store
        .error(format!("cannot use {}: {cause}; restore the store from a backup", path.display()))
}
