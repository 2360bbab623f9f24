//! Cuts what a source holds into slices of PGN and tables of openings.

use std::{
    fs::File,
    io::{self, Cursor, Read},
    path::Path,
};

use bytes::Bytes;
use encoding_rs_io::DecodeReaderBytesBuilder;
use tabiya_shared::games::openings;

use crate::operations::source::{
    self,
    archive::{self, Visitor},
};

/// Ten times the table of all the openings that Lichess names.
const MAX_TABLE_BYTES: usize = 8 << 20;

/// Small enough to keep every worker busy on a small file, and large enough to be worth a job.
const SLICE_BYTES: u64 = 1 << 20;

/// A larger frame of pzstd's is expanded here instead.
const MAX_FRAME_BYTES: u32 = 16 << 20;

/// Enough of a frame to expand its first block, which has at most 128 KiB.
const FIRST_BLOCK_BYTES: u32 = 129 << 10;

/// pzstd puts this before each frame, followed by the frame's length.
const PZSTD_MARK: &[u8] = b"\x50\x2A\x4D\x18\x04\0\0\0";
const MARK_BYTES: u64 = 12;

/// Takes what a source holds. An error from it stops the reading.
pub trait Sink {
    /// Whether to read a file of an archive that is so named.
    fn wants(&self, name: &Path) -> bool {
        source::is_wanted(name)
    }
    /// A file of an archive begins.
    fn member(&mut self, name: &str) -> io::Result<()>;
    /// The next piece of PGN, plain or as a Zstandard frame.
    fn slice(&mut self, slice: Bytes, compressed: bool) -> io::Result<()>;
    /// A whole table of openings.
    fn openings(&mut self, table: Vec<u8>) -> io::Result<()>;
    /// Room for a zip archive, which is read from its end.
    fn spool(&mut self) -> io::Result<File>;
    /// A slice that is the source's next bytes as they are, so that reading could go on after it.
    fn verbatim(&mut self, slice: Bytes, compressed: bool) -> io::Result<()> {
        self.slice(slice, compressed)
    }
    /// The file that began last is of a kind that is not read.
    fn unread(&mut self, cause: io::Error) -> io::Result<()>;
}

/// Hands `sink` all that can be read of `input`, even if an error follows.
pub fn unpack(input: &mut dyn Read, sink: &mut dyn Sink) -> io::Result<()> {
    let mut start = Vec::new();
    input.take(MARK_BYTES).read_to_end(&mut start)?;
    let length = frame_length(&start);
    input.take(length.unwrap_or(0).min(FIRST_BLOCK_BYTES).into()).read_to_end(&mut start)?;
    let mut whole = start.as_slice().chain(input);
    if length.is_some() && expands_to_pgn(&start) {
        frames(&mut whole, sink)
    } else {
        archive::walk(&mut whole, &mut Slicer(sink), 0)
    }
}

fn frame_length(mark: &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(mark.strip_prefix(PZSTD_MARK)?.try_into().ok()?))
}

/// Whether workers can read these frames as they are. UTF-16 and other archives have zero bytes.
fn expands_to_pgn(frames: &[u8]) -> bool {
    let mut text = Vec::new();
    // Damage is for whoever expands the whole frame to report.
    zstd::Decoder::new(frames).and_then(|all| all.take(4096).read_to_end(&mut text)).ok();
    !text.contains(&0) && !openings::is_table(&text)
}

/// The same for the part of a source that follows a [verbatim](Sink::verbatim) slice.
pub fn unpack_rest(input: &mut dyn Read, sink: &mut dyn Sink, compressed: bool) -> io::Result<()> {
    if compressed { frames(input, sink) } else { slices(input, |text| sink.verbatim(text, false)) }
}

struct Slicer<'a>(&'a mut dyn Sink);

impl Visitor for Slicer<'_> {
    fn wants(&self, name: &Path) -> bool {
        self.0.wants(name)
    }

    fn member(&mut self, name: &str) -> io::Result<()> {
        self.0.member(name)
    }

    fn file(&mut self, start: &[u8], whole: &mut dyn Read, depth: usize) -> io::Result<()> {
        if openings::is_table(start) {
            let mut table = Vec::new();
            if whole.take(MAX_TABLE_BYTES as u64 + 1).read_to_end(&mut table)? > MAX_TABLE_BYTES {
                let limit = MAX_TABLE_BYTES >> 20;
                return Err(io::Error::other(format!(
                    "a table of openings is over the limit of {limit} MiB"
                )));
            }
            return self.0.openings(table);
        }
        let is_utf16 = matches!(start, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        if depth == 0 && !is_utf16 {
            return unpack_rest(whole, self.0, false);
        }
        let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(whole);
        slices(&mut text, |text| self.0.slice(text, false))
    }

    fn unread(&mut self, cause: io::Error) -> io::Result<()> {
        self.0.unread(cause)
    }

    fn spool(&mut self) -> io::Result<File> {
        self.0.spool()
    }
}

fn slices(text: &mut dyn Read, mut take: impl FnMut(Bytes) -> io::Result<()>) -> io::Result<()> {
    loop {
        let mut slice = Vec::with_capacity(SLICE_BYTES as usize);
        let outcome = text.take(SLICE_BYTES).read_to_end(&mut slice);
        if !slice.is_empty() {
            take(slice.into())?;
        }
        if outcome? < SLICE_BYTES as usize {
            return Ok(());
        }
    }
}

/// Hands on pzstd's frames as they are, so that workers share the expanding too.
fn frames(input: &mut dyn Read, sink: &mut dyn Sink) -> io::Result<()> {
    loop {
        let mut frame = Vec::new();
        input.take(MARK_BYTES).read_to_end(&mut frame)?;
        if let Some(length) = frame_length(&frame).filter(|&length| length <= MAX_FRAME_BYTES) {
            frame.reserve_exact(length as usize);
            let whole = input.take(length.into()).read_to_end(&mut frame)? == length as usize;
            // A frame holds four windows of text, and this byte gives a window of at most 8 MiB.
            if whole && frame.get(17).is_some_and(|&window| window <= 13 << 3) {
                sink.verbatim(frame.into(), true)?;
                continue;
            }
        }
        return if frame.is_empty() {
            Ok(())
        } else {
            let mut text = zstd::Decoder::new(Cursor::new(frame).chain(input))?;
            slices(&mut text, |text| sink.slice(text, false)).map_err(archive::explain_zstd)
        };
    }
}
