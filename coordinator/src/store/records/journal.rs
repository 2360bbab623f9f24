//! The journal, a write-ahead log (WAL): every change to a record, in order, each with a checksum.
//!
//! A header says how long the file was when it was last synced. An entry that cannot be read before
//! that point is damage, and one after it is a write that a crash cut off. Numbers are
//! little-endian.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
};

use serde::{Deserialize, Serialize};
use tabiya_shared::{message, message::Message};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{
    error::{Error, Result},
    files,
    store::folder,
};

/// Ends in the version of the store, so that no earlier release takes it for its own and repairs
/// it.
const MAGIC: &[u8; 8] = b"TBYJ\x04\0\0\0";
/// Those of journals that have not been written to since formats 2 and 3, and are otherwise alike.
const EARLIER_MAGICS: [&[u8; 8]; 2] = [b"TBYJ\x02\0\0\0", b"TBYJ\x03\0\0\0"];
/// The magic, the generation, the synced length, the garbage, and a checksum of those.
pub const HEADER: u64 = 40;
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

/// Takes changes in their order.
pub type Visit<'a> = &'a mut dyn FnMut(Change<'_>) -> Result<()>;

/// A point in the store's history. The generation rises whenever the journal is written anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub generation: u64,
    pub length: u64,
}

/// A journal that is open for more entries.
pub struct Journal {
    file: File,
    pub end: Position,
    synced: u64,
    /// Bytes of records that were since replaced or deleted.
    pub garbage: u64,
}

impl Journal {
    /// Reads only the header. `None` if that is damaged, or the file is missing or cut short.
    pub fn open(path: &Path) -> io::Result<Option<Journal>> {
        let Some(mut file) = if_present(File::options().read(true).write(true).open(path))? else {
            return Ok(None);
        };
        let length = file.metadata()?.len();
        let header = read_header(&mut file)?.filter(|(synced, _)| synced.length <= length);
        Ok(header.map(|(synced, garbage)| Journal {
            file,
            end: Position { length, ..synced },
            synced: synced.length,
            garbage,
        }))
    }

    /// Replaces the file at `path` by a journal of what `fill` gives, or leaves it as it was.
    pub fn write(
        path: &Path,
        generation: u64,
        fill: impl FnOnce(Visit<'_>) -> Result<()>,
    ) -> Result<()> {
        let failure = |cause| Error::writing(path, cause);
        let mut file = files::beside(path).map_err(failure)?;
        let mut out = BufWriter::with_capacity(1 << 18, file.as_file_mut());
        let mut end = Position { generation, length: HEADER };
        out.write_all(&[0; HEADER as usize]).map_err(failure)?;
        fill(&mut |change| {
            let entry = entry(end.length, &[change]).map_err(failure)?;
            end.length += entry.len() as u64;
            out.write_all(&entry).map_err(failure)
        })?;
        let whole = out
            .rewind()
            .and_then(|()| out.write_all(&header(MAGIC, end, 0)))
            .and_then(|()| out.flush());
        drop(out);
        whole.and_then(|()| files::replace(file, path)).map_err(failure)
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

    pub fn is_synced(&self) -> bool {
        self.synced == self.end.length
    }

    /// The entries are synced before the header, which so never promises more than the disk has.
    pub fn sync(&mut self) -> io::Result<()> {
        self.file.sync_data()?;
        self.file.rewind()?;
        self.file.write_all(&header(MAGIC, self.end, self.garbage))?;
        self.file.sync_data()?;
        self.synced = self.end.length;
        Ok(())
    }
}

#[derive(Debug, Default)]
pub struct Reading {
    /// Where the last entry ends that could be read.
    pub end: Position,
    /// Bytes that were synced and cannot be read.
    pub damage: Vec<Range<u64>>,
}

impl Reading {
    /// The damage, in words.
    pub fn fault(&self, path: &Path) -> Option<Message> {
        let Range { start, end } = self.damage.first()?;
        let how = message!("journal-bytes-damaged", start, end);
        Some(folder::damaged(path, how))
    }
}

/// Whether `path` begins with a sound header of a version that is known.
pub fn has_header(path: &Path) -> bool {
    File::open(path).and_then(|mut file| read_header(&mut file)).is_ok_and(|found| found.is_some())
}

/// Reads the whole journal, passing over damage, and visits the changes of the entries that begin
/// in `part`.
pub fn read(path: &Path, part: Range<u64>, visit: Visit<'_>) -> Result<Reading> {
    let failure = |cause| Error::reading(path, cause);
    let mut reading = Reading::default();
    let Some(mut file) = if_present(File::open(path)).map_err(failure)? else {
        reading.damage.push(0..HEADER);
        return Ok(reading);
    };
    let header = read_header(&mut file).map_err(failure)?;
    let length = file.metadata().map_err(failure)?.len();
    let synced = header.map_or(Position { generation: 0, length }, |(synced, _)| synced);
    reading.damage.extend(header.is_none().then_some(0..HEADER));
    reading.end = Position { length: HEADER, ..synced };

    let (mut input, mut offset, mut body) =
        (BufReader::with_capacity(1 << 18, file), HEADER, vec![]);
    while offset + ENTRY_HEADER as u64 <= length {
        if !read_entry(&mut input, offset, length, &mut body).map_err(failure)? {
            if offset >= synced.length {
                break;
            }
            offset += 1;
            continue;
        }
        reading.damage.extend((reading.end.length < offset).then_some(reading.end.length..offset));
        if part.contains(&offset) {
            let mut rest = &body[..];
            std::iter::from_fn(|| change(&mut rest)).try_for_each(&mut *visit)?;
        }
        offset += (ENTRY_HEADER + body.len()) as u64;
        reading.end.length = offset;
    }
    let lost = reading.end.length..synced.length;
    reading.damage.extend((!lost.is_empty()).then_some(lost));
    Ok(reading)
}

/// Reads the entry at `offset` if a sound one is there, and otherwise moves on by one byte.
fn read_entry(
    input: &mut BufReader<File>,
    offset: u64,
    end: u64,
    body: &mut Vec<u8>,
) -> io::Result<bool> {
    let mut head = [0; ENTRY_HEADER];
    input.read_exact(&mut head)?;
    let length = u32::from_le_bytes(head.as_chunks().0[0]);
    let fits = head[4..8] == length_check(length, offset)
        && offset + ENTRY_HEADER as u64 + u64::from(length) <= end;
    body.resize(if fits { length as usize } else { 0 }, 0);
    input.read_exact(body)?;
    let is_sound = fits && head[8..] == xxh3_64(body).to_le_bytes();
    if !is_sound {
        input.seek_relative(1 - (ENTRY_HEADER + body.len()) as i64)?;
    }
    Ok(is_sound)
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

fn header(magic: &[u8; 8], synced: Position, garbage: u64) -> Vec<u8> {
    let [generation, length, garbage] =
        [synced.generation, synced.length, garbage].map(u64::to_le_bytes);
    let fields = [*magic, generation, length, garbage].concat();
    [&fields[..], &xxh3_64(&fields).to_le_bytes()].concat()
}

fn read_header(file: &mut File) -> io::Result<Option<(Position, u64)>> {
    let mut bytes = Vec::with_capacity(HEADER as usize);
    file.take(HEADER).read_to_end(&mut bytes)?;
    let &[_, generation, length, garbage, _] = bytes.as_chunks().0 else { return Ok(None) };
    let [generation, length, garbage] = [generation, length, garbage].map(u64::from_le_bytes);
    let synced = Position { generation, length };
    let mut magics = EARLIER_MAGICS.iter().chain([&MAGIC]);
    let is_sound = magics.any(|magic| bytes == header(magic, synced, garbage));
    Ok(is_sound.then_some((synced, garbage)))
}

fn if_present(file: io::Result<File>) -> io::Result<Option<File>> {
    match file {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        file => file.map(Some),
    }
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
    fn sample(path: &Path) -> Vec<u8> {
        Journal::write(path, 7, |visit| visit(CHANGES[0])).unwrap();
        let mut journal = Journal::open(path).unwrap().unwrap();
        journal.append(&CHANGES[1..2]).and_then(|()| journal.sync()).unwrap();
        journal.append(&CHANGES[2..]).unwrap();
        fs::read(path).unwrap()
    }

    /// Which of the changes `bytes` give, and whether they are called damaged.
    fn found(path: &Path, bytes: &[u8]) -> (Vec<usize>, bool) {
        fs::write(path, bytes).unwrap();
        let mut found = Vec::new();
        let reading = read(path, 0..u64::MAX, &mut |change| {
            found.push(CHANGES.iter().position(|known| *known == change).unwrap());
            Ok(())
        });
        (found, !reading.unwrap().damage.is_empty())
    }

    #[test]
    fn damage_costs_one_entry_and_is_reported_unless_it_was_never_synced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let bytes = sample(&path);
        assert_eq!(found(&path, &bytes), (vec![0, 1, 2], false));
        for offset in 0..bytes.len() {
            let (flipped, cut) = match offset {
                0..40 => ((vec![0, 1, 2], true), (vec![], true)),
                40..71 => ((vec![1, 2], true), (vec![], true)),
                71..101 => ((vec![0, 2], true), (vec![0], true)),
                _ => ((vec![0, 1], false), (vec![0, 1], false)),
            };
            let mut altered = bytes.clone();
            altered[offset] ^= 1 << (offset % 8);
            assert_eq!(found(&path, &altered), flipped, "a flip at {offset}");
            assert_eq!(found(&path, &bytes[..offset]), cut, "a cut at {offset}");
        }
    }

    #[test]
    fn the_format_is_pinned() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let mut bytes = sample(&path);
        assert!(bytes.starts_with(b"TBYJ\x04"));
        let earlier = header(EARLIER_MAGICS[0], Position { generation: 7, length: 101 }, 0);
        bytes[..earlier.len()].copy_from_slice(&earlier);
        assert_eq!(xxh3_64(&bytes), 10874938315969690697, "as format 2 wrote it");
        assert_eq!(found(&path, &bytes), (vec![0, 1, 2], false));
    }
}
