//! A sorted file of analyses or other results, which holds a stretch of the keys and never changes.
//!
//! The stretch is cut into equal buckets. The file begins with a slot for each: its offset, its
//! length and its checksum. A bucket is rows of a key, a length and a value. So a look-up reads
//! twice, and verifies just what it reads. Numbers are little-endian.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{
    error::{Error, Result},
    store::folder,
};

const SLOT_BYTES: usize = 16;
pub const ROWS_A_BUCKET: usize = 16;

pub type Row = (u64, Vec<u8>);

/// All that is needed to read a file, which its name says.
#[derive(Clone)]
pub struct Part {
    /// Its path within the store. Names with one prefix sort as their keys do.
    pub name: String,
    pub first: u64,
    pub last: u64,
    pub buckets: u64,
    pub checksum: u64,
}

pub fn encode(rows: &[Row]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (key, value) in rows {
        bytes.extend(key.to_le_bytes().into_iter().chain((value.len() as u32).to_le_bytes()));
        bytes.extend_from_slice(value);
    }
    bytes
}

pub fn decode(mut bytes: &[u8]) -> Vec<Row> {
    let next = || {
        let key = u64::from_le_bytes(*bytes.split_off(..8)?.first_chunk()?);
        let length = u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?);
        Some((key, bytes.split_off(..length as usize)?.to_vec()))
    };
    std::iter::from_fn(next).collect()
}

impl Part {
    /// The file for some rows, which are in the order of their keys. `prefix` ends in `/` or `.`.
    pub fn of(prefix: &str, rows: &[Row]) -> (Part, Vec<u8>) {
        let (first, last) = (rows[0].0, rows[rows.len() - 1].0);
        let buckets = rows.len().div_ceil(ROWS_A_BUCKET);
        let part = Part { name: String::new(), first, last, buckets: buckets as u64, checksum: 0 };
        let mut bytes = vec![0; buckets * SLOT_BYTES];
        let start_of = |bucket| rows.partition_point(|(key, _)| part.bucket(*key) < bucket);
        for bucket in 0..part.buckets {
            let start = bytes.len();
            bytes.extend(encode(&rows[start_of(bucket)..start_of(bucket + 1)]));
            let place = start as u64 | ((bytes.len() - start) as u64) << 32;
            let slot = [place, xxh3_64_with_seed(&bytes[start..], first ^ bucket)];
            bytes[bucket as usize * SLOT_BYTES..][..SLOT_BYTES]
                .copy_from_slice(slot.map(u64::to_le_bytes).as_flattened());
        }
        let checksum = xxh3_64(&bytes);
        let name = format!("{prefix}{first:016x}-{last:016x}-{buckets:x}-{checksum:016x}");
        (Part { name, checksum, ..part }, bytes)
    }

    pub fn named(name: &str) -> Option<Part> {
        let mut numbers = name.rsplit(['/', '.']).next()?.split('-');
        let mut next = || u64::from_str_radix(numbers.next()?, 16).ok();
        Some(Part {
            first: next()?,
            last: next()?,
            buckets: next()?,
            checksum: next()?,
            name: name.into(),
        })
    }

    /// The rows from `first` to `last`.
    pub fn rows(&self, store: &Path, first: u64, last: u64) -> Result<Vec<Row>> {
        if last < self.first || first > self.last {
            return Ok(Vec::new());
        }
        let path = store.join(&self.name);
        let failure = |cause: io::Error| match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => {
                folder::damaged_or_missing(&path)
            }
            _ => Error::reading(&path, cause),
        };
        let (mut file, mut rows) = (File::open(&path).map_err(failure)?, Vec::new());
        for bucket in self.bucket(first.max(self.first))..=self.bucket(last.min(self.last)) {
            let all = self.read_bucket(&mut file, bucket).map_err(failure)?;
            rows.extend(all.into_iter().filter(|(key, _)| (first..=last).contains(key)));
        }
        Ok(rows)
    }

    /// The rows of the buckets that are sound.
    pub fn salvage(&self, store: &Path) -> Vec<Row> {
        let Ok(mut file) = File::open(store.join(&self.name)) else { return Vec::new() };
        (0..self.buckets).flat_map(|bucket| self.read_bucket(&mut file, bucket)).flatten().collect()
    }

    fn bucket(&self, key: u64) -> u64 {
        let keys = u128::from(self.last - self.first) + 1;
        (u128::from(key - self.first) * u128::from(self.buckets) / keys) as u64
    }

    fn read_bucket(&self, file: &mut File, bucket: u64) -> io::Result<Vec<Row>> {
        let mut slot = [[0; 8]; 2];
        file.seek(SeekFrom::Start(bucket * SLOT_BYTES as u64))?;
        file.read_exact(slot.as_flattened_mut())?;
        let [place, checksum] = slot.map(u64::from_le_bytes);
        // The length is not verified yet, so it does not size the buffer.
        let mut bytes = Vec::with_capacity(8 << 10);
        file.seek(SeekFrom::Start(place & u64::from(u32::MAX)))?;
        file.take(place >> 32).read_to_end(&mut bytes)?;
        if xxh3_64_with_seed(&bytes, self.first ^ bucket) != checksum {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(decode(&bytes))
    }
}
