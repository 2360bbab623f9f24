//! One index file, and the file of its blocks' checksums.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant, SystemTime},
};

use bytes::Bytes;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tabiya_shared::{
    games::{GameRow, GameRows, Index, IndexHeader, SourceId},
    message,
    message::Message,
};

use super::mapping::Mapping;
use crate::{
    error::{Error, Result},
    files,
    store::folder::{self, CHECKSUMS, INDEXES},
};

/// A block that has passed is trusted this long. The system may by then have read it anew, from a
/// disk that can alter a file and leave its date.
const VERIFIED_FOR: Duration = Duration::from_secs(600);

/// An index's entry in the catalog.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct IndexRecord {
    pub file: String,
    /// How many rows each source has there.
    pub sources: BTreeMap<SourceId, u64>,
    /// `None` in a store of format 1, and if the index was damaged when that was migrated.
    pub header: Option<IndexHeader>,
    /// Indexes whose games were [sorted](super::sorting) together share this number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<u64>,
    /// If it is a [guide](tabiya_shared::games::GuideBuilder), the files of its members in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
}

/// An index and its checksums, within the store's folder.
pub fn paths(file: &str) -> [PathBuf; 2] {
    let name = Path::new(file).file_name().unwrap_or_default();
    [INDEXES, CHECKSUMS].map(|folder| Path::new(folder).join(name))
}

/// Its files are opened when they are first read.
pub struct IndexFile {
    pub record: IndexRecord,
    path: PathBuf,
    checksums: PathBuf,
    mapped: Mutex<Option<Arc<Mapped>>>,
    /// The files of an index that no catalog lists go with its last reader.
    is_listed: AtomicBool,
}

/// An index that verifies what is read of it.
pub struct Mapped {
    pub index: Index,
    failed: Arc<AtomicBool>,
    stamp: (u64, Option<SystemTime>),
    since: Instant,
}

impl IndexFile {
    pub fn listed(store: &Path, record: IndexRecord) -> IndexFile {
        let [path, checksums] = paths(&record.file).map(|path| store.join(path));
        IndexFile { record, path, checksums, mapped: None.into(), is_listed: true.into() }
    }

    /// Writes `index` to a new file. The folders are left for the catalog's writer to sync.
    pub fn create(store: &Path, record: IndexRecord, index: &Index) -> Result<IndexFile> {
        let new = IndexFile::listed(store, record);
        new.set_listed(false);
        let checksums = index.block_checksums();
        for (path, bytes) in [(&new.path, index.as_bytes()), (&new.checksums, &checksums)] {
            File::create_new(path)
                .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_data()))
                .map_err(|cause| Error::writing(path, cause))?;
        }
        Ok(new)
    }

    pub fn set_listed(&self, is_listed: bool) {
        self.is_listed.store(is_listed, Ordering::Relaxed);
    }

    pub fn is_guide(&self) -> bool {
        !self.record.members.is_empty()
    }

    pub fn rows(&self) -> usize {
        self.record.sources.values().sum::<u64>() as usize
    }

    /// How many rows count; all of them if that is not known.
    pub fn counted(&self) -> usize {
        self.record.header.map_or(self.rows(), |header| header.counted())
    }

    /// The index for look-ups, which share the work of verifying it.
    /// [`confirm`](IndexFile::confirm) what they find.
    pub fn mapped(&self) -> Result<Arc<Mapped>> {
        let mut shared = self.mapped.lock();
        let is_fresh = |mapped: &Arc<Mapped>| {
            mapped.since.elapsed() < VERIFIED_FOR && self.confirm(mapped, true).is_ok()
        };
        let mapped = shared.take().filter(is_fresh).map_or_else(|| self.map().map(Arc::new), Ok)?;
        Ok(shared.insert(mapped).clone())
    }

    /// Fails unless all that was read of `mapped` is what was written. With `look_at_file`, also if
    /// the file has been written to since it was mapped.
    pub fn confirm(&self, mapped: &Mapped, look_at_file: bool) -> Result<()> {
        if mapped.failed.load(Ordering::SeqCst) || look_at_file && self.stamp()? != mapped.stamp {
            return Err(self.damage(message!("index-changed")));
        }
        let Some(offset) = mapped.index.damage() else { return Ok(()) };
        Err(self.damage(message!("index-block", offset)))
    }

    /// Reads the index under a mapping of its own. Reading much of the shared one would keep all
    /// those pages in the process's resident memory.
    pub fn scan<T>(&self, read: impl FnOnce(&Index) -> T) -> Result<T> {
        let mapped = self.map()?;
        let found = read(&mapped.index);
        self.confirm(&mapped, true).map(|()| found)
    }

    /// What `take` makes of each row.
    pub fn games(&self, take: impl Fn(GameRow<'_>) -> Option<GameRow<'_>>) -> Result<GameRows> {
        self.scan(|index| GameRows::of(index.plies(), index.games().filter_map(take)))
    }

    /// Reads every block.
    pub fn check(&self) -> Result<()> {
        self.scan(|index| index.verify_blocks()).map(drop)
    }

    /// The rows that can still be trusted, if it is known how long a row is.
    pub fn salvage(&self) -> Option<GameRows> {
        let whole = read_whole(&self.path).ok();
        let index = match (whole, self.record.header) {
            (Some(index), header) if header.is_none_or(|own| own == index.header()) => index,
            (_, header) => {
                let [mut bytes, checksums] =
                    [&self.path, &self.checksums].map(|path| fs::read(path).unwrap_or_default());
                bytes.resize(header?.index_len(), 0);
                Index::open_checked(&header?, bytes.into(), checksums.into()).ok()?
            }
        };
        Some(GameRows::of(index.plies(), index.games()))
    }

    fn map(&self) -> Result<Mapped> {
        let header = self.record.header.ok_or_else(|| self.damage(message!("index-unverified")))?;
        let (stamp, failed) = (self.stamp()?, Arc::default());
        let map = |path| match Mapping::of(path, &failed) {
            Ok(mapping) => Ok(Bytes::from_owner(mapping)),
            Err(cause) => Err(unreadable(path, cause)),
        };
        let index = Index::open_checked(&header, map(&self.path)?, map(&self.checksums)?);
        let index = index.map_err(|_| self.damage(message!("index-resized")))?;
        Ok(Mapped { index, failed, stamp, since: Instant::now() })
    }

    fn stamp(&self) -> Result<(u64, Option<SystemTime>)> {
        let file = self.path.metadata().map_err(|cause| unreadable(&self.path, cause))?;
        Ok((file.len(), file.modified().ok()))
    }

    fn damage(&self, how: Message) -> Error {
        folder::damage(folder::damaged(&self.path, how))
    }
}

impl Drop for IndexFile {
    fn drop(&mut self) {
        if !*self.is_listed.get_mut() {
            *self.mapped.get_mut() = None;
            fs::remove_file(&self.path).ok();
            fs::remove_file(&self.checksums).ok();
        }
    }
}

/// An index that passes its own checksum, of the whole file.
pub fn read_whole(path: &Path) -> Result<Index> {
    let bytes = fs::read(path).map_err(|cause| unreadable(path, cause))?;
    let index = Index::open(bytes).and_then(|index| index.verify().map(|()| index));
    index.map_err(|cause| folder::damage(cause.at(path.display())))
}

/// Writes the checksums of an index that is known to be sound.
pub fn write_checksums(store: &Path, file: &str, index: &Index) -> Result<()> {
    files::write(&store.join(&paths(file)[1]), &index.block_checksums())
}

fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    match cause.kind() {
        std::io::ErrorKind::NotFound => {
            folder::damage(message!("index-missing", path = path.display()))
        }
        _ => Error::reading(path, cause),
    }
}
