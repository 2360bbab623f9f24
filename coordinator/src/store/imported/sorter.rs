//! Sorts more rows than memory holds: each batch goes to the disk in order, and all are merged.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    ops::Range,
};

use crate::store::part::{Row, read_row, write_row};

/// What is buffered of each batch while they are merged.
const READ_BYTES: usize = 16 << 10;

/// What a row takes in memory.
pub fn size((_, value): &Row) -> usize {
    value.capacity() + 2 * size_of::<Row>()
}

pub struct Sorter {
    file: File,
    batches: Vec<Range<u64>>,
    rows: Vec<Row>,
    bytes: usize,
    pub batch_bytes: usize,
}

/// The rows in the order of their keys, and those of one key in the order in which they came.
pub struct Sorted<'a> {
    batches: Vec<BufReader<Batch<'a>>>,
    /// The next row of each batch.
    heads: BinaryHeap<Reverse<(u64, usize, Vec<u8>)>>,
}

struct Batch<'a>(&'a File, Range<u64>);

impl Sorter {
    pub fn new(file: File, batch_bytes: usize) -> Sorter {
        Sorter { file, batches: Vec::new(), rows: Vec::new(), bytes: 0, batch_bytes }
    }

    pub fn push(&mut self, row: Row) -> io::Result<()> {
        self.bytes += size(&row);
        self.rows.push(row);
        if self.bytes < self.batch_bytes { Ok(()) } else { self.spill() }
    }

    pub fn finish(&mut self) -> io::Result<Sorted<'_>> {
        self.spill()?;
        let open = |bytes: &Range<u64>| {
            BufReader::with_capacity(READ_BYTES, Batch(&self.file, bytes.clone()))
        };
        let batches = self.batches.iter().map(open).collect();
        let mut sorted = Sorted { batches, heads: BinaryHeap::new() };
        (0..self.batches.len()).try_for_each(|batch| sorted.advance(batch)).map(|()| sorted)
    }

    fn spill(&mut self) -> io::Result<()> {
        self.rows.sort_by_key(|&(key, _)| key);
        let start = self.batches.last().map_or(0, |batch| batch.end);
        self.file.seek(SeekFrom::Start(start))?;
        let mut out = BufWriter::with_capacity(1 << 20, &self.file);
        self.rows.iter().try_for_each(|row| write_row(&mut out, row)).and_then(|()| out.flush())?;
        self.batches.push(start..out.stream_position()?);
        (self.rows, self.bytes) = (Vec::new(), 0);
        Ok(())
    }
}

impl Sorted<'_> {
    pub fn next_key(&self) -> Option<u64> {
        self.heads.peek().map(|Reverse((key, ..))| *key)
    }

    /// The next row's value, if it has `key`.
    pub fn take(&mut self, key: u64) -> io::Result<Option<Vec<u8>>> {
        let head = (self.next_key() == Some(key)).then(|| self.heads.pop()).flatten();
        head.map(|Reverse((_, batch, value))| self.advance(batch).map(|()| value)).transpose()
    }

    fn advance(&mut self, batch: usize) -> io::Result<()> {
        if !self.batches[batch].fill_buf()?.is_empty() {
            let (key, value) = read_row(&mut self.batches[batch])?;
            self.heads.push(Reverse((key, batch, value)));
        }
        Ok(())
    }
}

impl Read for Batch<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Batch(file, rest) = self;
        file.seek(SeekFrom::Start(rest.start))?;
        let length = file.take(rest.end - rest.start).read(buffer)?;
        rest.start += length as u64;
        Ok(length)
    }
}
