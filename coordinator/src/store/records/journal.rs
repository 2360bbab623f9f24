//! A journal, or write-ahead log (WAL): changes to records, in order, each with a checksum.
//!
//! A header says how long the file was when it was last synced. An entry that cannot be read before
//! that point is damage, and one after it is a write that a crash cut off. Numbers are
//! little-endian.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
};

use tabiya_shared::{message, message::Message};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::store::folder::{self, FORMAT_VERSION};

/// The store's version follows it, so that no earlier release takes the file for its own and
/// repairs it.
const MAGIC: [u8; 4] = *b"TBYJ";
/// The magic and version, the generation, the synced length, a spare number, and their checksum.
const HEADER: usize = 40;
/// An entry's length, a checksum of that and of its offset, and a checksum of its changes.
const ENTRY_HEADER: usize = 16;
/// In place of a value's length.
const DELETED: u32 = u32::MAX;

/// A record that is set, or deleted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change<'a> {
    pub table: &'a str,
    pub key: &'a [u8],
    pub value: Option<&'a [u8]>,
}

impl Change<'_> {
    /// Deletes every record of `table`.
    pub fn clearing(table: &str) -> Change<'_> {
        Change { table: "", key: table.as_bytes(), value: None }
    }
}

/// A point in a journal's history. The generation rises whenever it is written anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub generation: u64,
    pub length: u64,
}

/// A journal that is open for more entries.
pub struct Journal {
    file: File,
    pub end: Position,
    synced: u64,
}

impl Journal {
    /// Opens the file of which `synced` bytes are known to be on the disk, and drops all past `end`.
    pub fn open(path: &Path, end: Position, synced: u64) -> io::Result<Journal> {
        let mut journal = Journal { file: File::options().write(true).open(path)?, end, synced };
        if journal.file.metadata()?.len() > end.length {
            journal.cut(end.length)?;
        }
        Ok(journal)
    }

    /// Adds changes that will be read back all or none. After a failure, [`cut`](Journal::cut)
    /// removes what was written of them.
    pub fn append(&mut self, changes: &[Change<'_>]) -> io::Result<()> {
        let entry = entry(self.end.length, changes)?;
        self.file.seek(SeekFrom::Start(self.end.length))?;
        self.file.write_all(&entry)?;
        self.end.length += entry.len() as u64;
        Ok(())
    }

    /// Drops all that follows `length`.
    pub fn cut(&mut self, length: u64) -> io::Result<()> {
        self.end.length = length;
        self.file.set_len(length)
    }

    /// The entries are synced before the header, which so never promises more than the disk has.
    pub fn sync(&mut self) -> io::Result<()> {
        if self.synced != self.end.length {
            self.file.sync_data()?;
            self.file.rewind()?;
            self.file.write_all(&header(self.end))?;
            self.file.sync_data()?;
            self.synced = self.end.length;
        }
        Ok(())
    }
}

/// A whole journal of `changes`.
pub fn encode<'a>(generation: u64, changes: impl Iterator<Item = Change<'a>>) -> Vec<u8> {
    let mut bytes = vec![0; HEADER];
    for change in changes {
        bytes.extend(entry(bytes.len() as u64, &[change]).expect("it has been in a journal"));
    }
    let end = Position { generation, length: bytes.len() as u64 };
    bytes[..HEADER].copy_from_slice(&header(end));
    bytes
}

/// The room that a change takes in a journal.
pub fn size(Change { table, key, value }: Change<'_>) -> usize {
    ENTRY_HEADER + 3 * size_of::<u32>() + table.len() + key.len() + value.map_or(0, <[u8]>::len)
}

/// What can be read of a journal.
#[derive(Default)]
pub struct Reading<'a> {
    /// Where the last entry ends that could be read.
    pub end: Position,
    pub synced: u64,
    /// Bytes that were synced and cannot be read.
    pub damage: Vec<Range<usize>>,
    entries: Vec<&'a [u8]>,
}

impl<'a> Reading<'a> {
    /// Passes over damage.
    pub fn of(bytes: &'a [u8]) -> Reading<'a> {
        let header = read_header(bytes).map(|(_, synced)| synced);
        let synced = header.unwrap_or(Position { generation: 0, length: bytes.len() as u64 });
        let mut damage = Vec::from_iter(header.is_none().then_some(0..HEADER));
        let (mut offset, mut end, mut entries) = (HEADER, HEADER, Vec::new());
        while offset < bytes.len() {
            if let Some(body) = read_entry(bytes, offset) {
                damage.extend((end < offset).then_some(end..offset));
                entries.push(body);
                offset += ENTRY_HEADER + body.len();
                end = offset;
            } else if offset < synced.length as usize {
                offset += 1;
            } else {
                break;
            }
        }
        damage.extend(Some(end..synced.length as usize).filter(|lost| !lost.is_empty()));
        let end = Position { length: end as u64, ..synced };
        Reading { end, synced: synced.length, damage, entries }
    }

    pub fn changes(&self) -> impl Iterator<Item = Change<'a>> {
        self.entries
            .iter()
            .copied()
            .flat_map(|mut rest| std::iter::from_fn(move || change(&mut rest)))
    }

    /// The damage, in words.
    pub fn fault(&self, path: &Path) -> Option<Message> {
        let Range { start, end } = self.damage.first()?;
        Some(folder::damaged(path, message!("journal-bytes-damaged", start, end)))
    }
}

/// The version of the store that wrote the journal that begins with `bytes`.
pub fn version(bytes: &[u8]) -> Option<u32> {
    read_header(bytes).map(|(version, _)| version)
}

/// The changes of the entry at `offset`, if a sound one is there.
fn read_entry(bytes: &[u8], offset: usize) -> Option<&[u8]> {
    let (head, rest) = bytes[offset..].split_first_chunk::<ENTRY_HEADER>()?;
    let length = u32::from_le_bytes(*head.first_chunk()?);
    let body = rest.get(..length as usize)?;
    let is_sound = head[4..8] == length_check(length, offset as u64)
        && head[8..] == xxh3_64(body).to_le_bytes();
    is_sound.then_some(body)
}

fn entry(offset: u64, changes: &[Change<'_>]) -> io::Result<Vec<u8>> {
    let length = |bytes: &[u8]| {
        let length = u32::try_from(bytes.len()).ok().filter(|&length| length != DELETED);
        length.ok_or_else(|| io::Error::other(message!("record-too-large")))
    };
    let mut entry = vec![0; ENTRY_HEADER];
    for change in changes {
        for part in [Some(change.table.as_bytes()), Some(change.key), change.value] {
            entry.extend(part.map_or(Ok(DELETED), length)?.to_le_bytes());
            entry.extend_from_slice(part.unwrap_or_default());
        }
    }
    let (head, body) = entry.split_at_mut(ENTRY_HEADER);
    let length = length(body)?;
    head[..4].copy_from_slice(&length.to_le_bytes());
    head[4..8].copy_from_slice(&length_check(length, offset));
    head[8..].copy_from_slice(&xxh3_64(body).to_le_bytes());
    Ok(entry)
}

/// Takes the next change off an entry.
fn change<'a>(rest: &mut &'a [u8]) -> Option<Change<'a>> {
    let mut part = || match u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?) {
        DELETED => None,
        length => rest.split_off(..length as usize),
    };
    Some(Change { table: str::from_utf8(part()?).ok()?, key: part()?, value: part() })
}

fn length_check(length: u32, offset: u64) -> [u8; 4] {
    (xxh3_64_with_seed(&length.to_le_bytes(), offset) as u32).to_le_bytes()
}

fn header(synced: Position) -> Vec<u8> {
    let numbers = [synced.generation, synced.length, 0].map(u64::to_le_bytes);
    let fields = [&MAGIC, &FORMAT_VERSION.to_le_bytes(), numbers.as_flattened()].concat();
    [&fields[..], &xxh3_64(&fields).to_le_bytes()].concat()
}

fn read_header(bytes: &[u8]) -> Option<(u32, Position)> {
    let &[magic, generation, length, _, checksum] = bytes.get(..HEADER)?.as_chunks().0 else {
        return None;
    };
    let [generation, length, checksum] = [generation, length, checksum].map(u64::from_le_bytes);
    let is_sound = magic.starts_with(&MAGIC) && checksum == xxh3_64(&bytes[..HEADER - 8]);
    is_sound.then_some((u32::from_le_bytes(*magic.last_chunk()?), Position { generation, length }))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const CHANGES: [Change; 3] = [
        Change { table: "t", key: b"a", value: Some(b"1") },
        Change { table: "t", key: b"b", value: None },
        Change { table: "u", key: b"", value: Some(b"") },
    ];

    /// Two entries that are synced, and one that is not.
    fn sample() -> Vec<u8> {
        let (file, bytes) =
            (tempfile::NamedTempFile::new().unwrap(), encode(7, CHANGES.into_iter().take(1)));
        fs::write(&file, &bytes).unwrap();
        let mut journal = Journal::open(file.path(), Reading::of(&bytes).end, 0).unwrap();
        journal.append(&CHANGES[1..2]).and_then(|()| journal.sync()).unwrap();
        journal.append(&CHANGES[2..]).unwrap();
        fs::read(&file).unwrap()
    }

    /// Which of the changes `bytes` give, and whether they are called damaged.
    fn found(bytes: &[u8]) -> (Vec<usize>, bool) {
        let reading = Reading::of(bytes);
        let place = |change| CHANGES.iter().position(|known| *known == change).unwrap();
        (reading.changes().map(place).collect(), !reading.damage.is_empty())
    }

    #[test]
    fn damage_costs_one_entry_and_is_reported_unless_it_was_never_synced() {
        let bytes = sample();
        assert_eq!(found(&bytes), (vec![0, 1, 2], false));
        for offset in 0..bytes.len() {
            let (flipped, cut) = match offset {
                0..40 => ((vec![0, 1, 2], true), (vec![], true)),
                40..71 => ((vec![1, 2], true), (vec![], true)),
                71..101 => ((vec![0, 2], true), (vec![0], true)),
                _ => ((vec![0, 1], false), (vec![0, 1], false)),
            };
            let mut altered = bytes.clone();
            altered[offset] ^= 1 << (offset % 8);
            assert_eq!(found(&altered), flipped, "a flip at {offset}");
            assert_eq!(found(&bytes[..offset]), cut, "a cut at {offset}");
        }
    }

    #[test]
    fn the_format_is_pinned() {
        let mut bytes = sample();
        assert_eq!(version(&bytes), Some(4));
        bytes[4] = 2;
        let checksum = xxh3_64(&bytes[..32]);
        bytes[32..40].copy_from_slice(&checksum.to_le_bytes());
        assert_eq!(xxh3_64(&bytes), 10874938315969690697, "but for its version");
    }
}
