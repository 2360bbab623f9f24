//! The seal: checksums of sled's files, as they were when it was closed.
//!
//! On opening, sled replays what it wrote last time, and passes over any damage there without a
//! word. So those parts are verified before it sees them. The older parts it reads on demand, under
//! checksums of its own, and opening a large store need not read them.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{
    database::{LOG, SEGMENT},
    journal::Position,
};
use crate::files;

const FILE: &str = "seal";
/// sled keeps each large record in a file there, which it never changes.
const BLOBS: &str = "blobs";

#[derive(Default, Serialize, Deserialize)]
pub struct Seal {
    /// The end of the journal, of which sled has every change.
    pub journal: Position,
    /// Each segment of the log and each other file, by name and offset.
    parts: BTreeMap<String, Sealed>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Sealed {
    stamp: Stamp,
    checksum: u64,
    is_recent: bool,
}

/// What can be seen of a part without reading it all. sled gives a segment a new header whenever
/// it starts to write there.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stamp {
    length: u64,
    header: Option<[u8; 20]>,
}

struct Part {
    path: PathBuf,
    offset: u64,
    stamp: Stamp,
}

impl Seal {
    /// `None` if sled was not closed in order.
    pub fn read(folder: &Path) -> Option<Seal> {
        let bytes = fs::read(folder.join(FILE)).ok()?;
        let (json, checksum) = bytes.split_last_chunk()?;
        (*checksum == xxh3_64(json).to_le_bytes()).then(|| serde_json::from_slice(json).ok())?
    }

    /// To be called before sled changes a file.
    pub fn remove(folder: &Path) -> io::Result<()> {
        let path = folder.join(FILE);
        if path.exists() {
            fs::remove_file(path).and_then(|()| files::sync_folder(folder))
        } else {
            Ok(())
        }
    }

    /// Whether the files are as they were sealed, reading all of them or only what sled will replay.
    pub fn holds(&self, folder: &Path, read_all: bool) -> bool {
        let Ok(parts) = parts(folder) else { return false };
        parts.keys().eq(self.parts.keys())
            && parts.values().zip(self.parts.values()).all(|(part, sealed)| {
                let is_read = read_all || sealed.is_recent;
                part.stamp == sealed.stamp
                    && (!is_read || part.checksum().is_ok_and(|sum| sum == sealed.checksum))
            })
    }

    /// Seals the files that sled has closed. `self` is the seal that they had when it opened them.
    pub fn renew(&self, folder: &Path, journal: Position) -> io::Result<()> {
        let was_newest = self.parts.values().filter_map(|sealed| sealed.stamp.sequence()).max();
        let mut seal = Seal { journal, parts: BTreeMap::new() };
        for (name, part) in parts(folder)? {
            let is_closed = name.starts_with(BLOBS)
                || part.stamp.header.is_some() && part.stamp.sequence() != was_newest;
            let sealed = match self.parts.get(&name) {
                Some(old) if is_closed && old.stamp == part.stamp => {
                    Sealed { is_recent: false, ..*old }
                }
                _ => {
                    // sled syncs its log and its snapshot, but not these.
                    if !name.starts_with("snap")
                        && part.stamp.header.is_none()
                        && !self.parts.contains_key(&name)
                    {
                        File::options().append(true).open(&part.path)?.sync_data()?;
                    }
                    Sealed { stamp: part.stamp, checksum: part.checksum()?, is_recent: true }
                }
            };
            seal.parts.insert(name, sealed);
        }
        let blobs = |seal: &Seal| {
            seal.parts.keys().filter(|name| name.starts_with(BLOBS)).cloned().collect::<Vec<_>>()
        };
        if blobs(&seal) != blobs(self) {
            files::sync_folder(&folder.join(BLOBS))?;
        }
        files::sync_folder(folder)?;
        let json = serde_json::to_vec(&seal)?;
        // A seal that a power cut takes costs only a rebuild, so it is not synced.
        fs::write(folder.join(FILE), [&json[..], &xxh3_64(&json).to_le_bytes()].concat())
    }
}

impl Stamp {
    /// A segment's place in the order of the log, unless sled has wiped it.
    fn sequence(&self) -> Option<i64> {
        let header = self.header.filter(|header| *header != [0; 20])?;
        Some(i64::from_le_bytes(*header[4..].first_chunk()?) ^ i64::MAX)
    }
}

impl Part {
    fn checksum(&self) -> io::Result<u64> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.offset))?;
        let (mut part, mut hash, mut piece) =
            (file.take(self.stamp.length), Xxh3::new(), [0; 32 << 10]);
        while let length @ 1.. = part.read(&mut piece)? {
            hash.update(&piece[..length]);
        }
        Ok(hash.digest())
    }
}

fn parts(folder: &Path) -> io::Result<BTreeMap<String, Part>> {
    let mut parts = BTreeMap::new();
    for (prefix, inner) in [("", folder), (BLOBS, &folder.join(BLOBS))] {
        for entry in fs::read_dir(inner)? {
            let entry = entry?;
            let (name, path) = (format!("{prefix}{}", entry.file_name().display()), entry.path());
            // The length that Windows lists in a folder may lag behind the file's own.
            let length = path.metadata()?.len();
            if name == LOG {
                let mut log = File::open(&path)?;
                for offset in (0..length).step_by(SEGMENT as usize) {
                    let (length, mut header) = (SEGMENT.min(length - offset), [0; 20]);
                    log.seek(SeekFrom::Start(offset))?;
                    log.read_exact(&mut header[..length.min(20) as usize])?;
                    let stamp = Stamp { length, header: Some(header) };
                    parts.insert(
                        format!("{name}@{offset}"),
                        Part { path: path.clone(), offset, stamp },
                    );
                }
            } else if name != FILE && name != BLOBS && !name.starts_with('.') {
                parts.insert(name, Part { path, offset: 0, stamp: Stamp { length, header: None } });
            }
        }
    }
    Ok(parts)
}
