//! Opens whatever compression a source has, known by its first bytes and not by its name.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek},
    path::Path,
};

use bytes::Bytes;
use tabiya_shared::games::openings;

use crate::operations::source;

/// Archives within archives.
const MAX_DEPTH: usize = 4;

/// Ten times the table of all the openings that Lichess names.
const MAX_TABLE_BYTES: usize = 8 << 20;

/// Small enough to keep every worker busy on a small file, and large enough to be worth a job.
const SLICE_BYTES: u64 = 1 << 20;

/// A larger frame of pzstd's is expanded here instead.
const MAX_FRAME_BYTES: u32 = 16 << 20;

/// pzstd puts this before each frame, followed by the frame's length.
const PZSTD_MARK: &[u8] = b"\x50\x2A\x4D\x18\x04\0\0\0";

/// Takes what a source holds. An error from it stops the reading.
pub trait Sink {
    /// A file of a zip archive begins.
    fn member(&mut self, name: &str) -> io::Result<()>;
    /// The next piece of PGN, plain or as a Zstandard frame.
    fn slice(&mut self, slice: Bytes, compressed: bool) -> io::Result<()>;
    /// A whole table of openings.
    fn openings(&mut self, table: Vec<u8>) -> io::Result<()>;
    /// Room for a zip archive, which is read from its end.
    fn spool(&mut self) -> io::Result<File>;
}

/// Hands `sink` all that can be read of `input`, even if an error follows.
pub fn unpack(input: &mut dyn Read, sink: &mut dyn Sink, depth: usize) -> io::Result<()> {
    if depth > MAX_DEPTH {
        return Err(io::Error::other(format!("archives nest past the limit of {MAX_DEPTH}")));
    }
    let mut start = Vec::new();
    if let Err(cause) = input.take(4096).read_to_end(&mut start) {
        sink.slice(start.into(), false)?;
        return Err(cause);
    }
    let mut whole = BufReader::with_capacity(64 << 10, start.as_slice().chain(input));
    match start.as_slice() {
        start if start.starts_with(PZSTD_MARK) && depth == 0 => frames(&mut whole, sink),
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            unpack(&mut zstd::Decoder::with_buffer(whole)?, sink, depth + 1)
        }
        [0x1F, 0x8B, ..] => {
            unpack(&mut flate2::bufread::MultiGzDecoder::new(whole), sink, depth + 1)
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
            unpack(&mut bzip2::bufread::MultiBzDecoder::new(whole), sink, depth + 1)
        }
        [b'P', b'K', 3, 4, ..] => {
            let mut file = sink.spool()?;
            io::copy(&mut whole, &mut file)?;
            members(file, sink, depth + 1)
        }
        [0xFD, b'7', b'z', b'X', b'Z', ..]
        | [b'7', b'z', 0xBC, 0xAF, ..]
        | [b'R', b'a', b'r', b'!', 0x1A, ..] => {
            Err(io::Error::other("xz, 7z and rar archives are not read; unpack it first"))
        }
        start if openings::is_table(start) => {
            let mut table = Vec::new();
            if whole.take(MAX_TABLE_BYTES as u64 + 1).read_to_end(&mut table)? > MAX_TABLE_BYTES {
                let limit = MAX_TABLE_BYTES >> 20;
                return Err(io::Error::other(format!(
                    "a table of openings is over the limit of {limit} MiB"
                )));
            }
            sink.openings(table)
        }
        _ => slices(
            &mut encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).build(whole),
            sink,
        ),
    }
}

fn slices(text: &mut dyn Read, sink: &mut dyn Sink) -> io::Result<()> {
    loop {
        let mut slice = Vec::with_capacity(SLICE_BYTES as usize);
        let outcome = text.take(SLICE_BYTES).read_to_end(&mut slice);
        if !slice.is_empty() {
            sink.slice(slice.into(), false)?;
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
        input.take(12).read_to_end(&mut frame)?;
        let length = frame
            .strip_prefix(PZSTD_MARK)
            .and_then(|length| Some(u32::from_le_bytes(length.try_into().ok()?)));
        if let Some(length) = length.filter(|&length| length <= MAX_FRAME_BYTES) {
            frame.reserve_exact(length as usize);
            let whole = input.take(length.into()).read_to_end(&mut frame)? == length as usize;
            // A frame holds four windows of text, and this byte gives a window of at most 8 MiB.
            if whole && frame.get(17).is_some_and(|&window| window <= 13 << 3) {
                sink.slice(frame.into(), true)?;
                continue;
            }
        }
        return if frame.is_empty() {
            Ok(())
        } else {
            slices(&mut zstd::Decoder::new(Cursor::new(frame).chain(input))?, sink)
        };
    }
}

fn members(mut file: File, sink: &mut dyn Sink, depth: usize) -> io::Result<()> {
    let mut read = |name: String, member: &mut dyn Read| {
        if !source::is_wanted(Path::new(&name)) {
            return Ok(());
        }
        sink.member(&name)?;
        unpack(member, sink, depth)
    };
    if let Ok(mut archive) = zip::ZipArchive::new(BufReader::new(&file)) {
        for place in 0..archive.len() {
            let mut member = archive.by_index(place)?;
            read(member.name().to_owned(), &mut member)?;
        }
        return Ok(());
    }
    // The list of files is at the end, so a cut archive can only be read from the front.
    file.rewind()?;
    let mut front = BufReader::new(file);
    while let Some(mut member) = zip::read::read_zipfile_from_stream(&mut front)? {
        read(member.name().to_owned(), &mut member)?;
    }
    Err(io::Error::other("the zip archive's list of files is missing"))
}
