//! Reads a source line by line, whatever its compression, for what is read without workers.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read},
    path::Path,
};

use bytes::Bytes;

use super::{
    reading::{self, Opened, Watched},
    unpacking::{Sink, unpack},
};
use crate::{
    context::Context,
    error::{Error, Kind, Result},
    operations::source::{Location, Source},
};

const MAX_LINE_BYTES: usize = 16 << 20;
/// A frame of pzstd's is expanded this much at a time.
const PIECE_BYTES: usize = 1 << 20;

/// Takes the lines that are at hand, each with its number from 1 and without its end.
pub(crate) type Each<'a> = &'a mut dyn FnMut(&[(u64, &[u8])]) -> Result<()>;

/// Cuts text that arrives in pieces at each LF, CR or CRLF.
#[derive(Default)]
pub(crate) struct LineCutter {
    unfinished: Vec<u8>,
    lines: u64,
    is_after_cr: bool,
}

impl LineCutter {
    pub fn push(&mut self, piece: &[u8], each: Each<'_>) -> Result<()> {
        let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let (ended, rest) = piece.split_at(piece.iter().rposition(is_end).map_or(0, |end| end + 1));
        if !ended.is_empty() {
            self.unfinished.extend_from_slice(ended);
            let mut lines = Vec::new();
            for line in self.unfinished.split_inclusive(is_end) {
                if !(self.is_after_cr && line == b"\n") {
                    self.lines += 1;
                    let text = &line[..line.len() - 1];
                    lines.push((self.lines, text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text)));
                }
                self.is_after_cr = line.ends_with(b"\r");
            }
            each(&lines)?;
            self.unfinished.clear();
        }
        self.unfinished.extend_from_slice(rest);
        if self.unfinished.len() > MAX_LINE_BYTES {
            let (line, limit) = (self.lines + 1, MAX_LINE_BYTES >> 20);
            return Err(Kind::Limit.error(format!("line {line} is over the limit of {limit} MiB")));
        }
        Ok(())
    }

    /// The text stops here, perhaps with no line end.
    pub fn end(&mut self, each: Each<'_>) -> Result<()> {
        if self.unfinished.is_empty() { Ok(()) } else { self.push(b"\n", each) }
    }
}

/// Gives `each` the lines of `source`, and advances the current stage by the bytes that are read.
/// If the source is cut short or damaged, that is returned as a warning after the lines before it.
pub(crate) fn read_source(
    context: &Context,
    source: &Source,
    each: Each<'_>,
) -> Result<Option<String>> {
    let unreadable = |cause| match source.location {
        Location::Url(_) => {
            Kind::Unavailable.error(format!("cannot download {}: {cause}", source.name))
        }
        _ => Error::io("read", Path::new(&source.name), cause),
    };
    let Opened { input, length, .. } =
        reading::open_at(source, 0, |_| false, context).map_err(unreadable)?;
    context.progress.stage(format!("Reading {}", source.name), "bytes", length);
    let taken = Cell::new(0);
    let mut input = Watched { input, taken: &taken, failure: None };
    let damage = read(&mut input, context.store.folder(), &mut |lines| {
        context.progress.advance(taken.take());
        context.progress.check().and_then(|()| each(lines))
    });
    if let Some(cause) = input.failure {
        return Err(unreadable(cause));
    }
    Ok(damage?.map(|cause| format!("{} is truncated or damaged: {cause}", source.name)))
}

/// Gives `each` the lines of `input`, and returns the damage that ended them, if any did. A zip
/// archive is copied to `folder` while it is read.
pub(crate) fn read(input: &mut dyn Read, folder: &Path, each: Each<'_>) -> Result<Option<String>> {
    let mut sink = Cutting { cutter: LineCutter::default(), each, folder, failure: None };
    let damage = unpack(input, &mut sink, 0).err();
    sink.failure.map_or(Ok(()), Err)?;
    if damage.is_none() {
        sink.cutter.end(sink.each)?;
    }
    Ok(damage.map(|cause| cause.to_string()))
}

struct Cutting<'a> {
    cutter: LineCutter,
    each: Each<'a>,
    folder: &'a Path,
    /// The error of `each`, which is no damage to the source.
    failure: Option<Error>,
}

impl Cutting<'_> {
    fn push(&mut self, piece: &[u8]) -> io::Result<()> {
        self.failure = self.cutter.push(piece, self.each).err();
        if self.failure.is_some() { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }
}

impl Sink for Cutting<'_> {
    fn member(&mut self, _: &str) -> io::Result<()> {
        if self.cutter.unfinished.is_empty() { Ok(()) } else { self.push(b"\n") }
    }

    fn slice(&mut self, slice: Bytes, compressed: bool) -> io::Result<()> {
        if !compressed {
            return self.push(&slice);
        }
        let (mut text, mut piece) = (zstd::Decoder::new(&slice[..])?, vec![0; PIECE_BYTES]);
        while let length @ 1.. = text.read(&mut piece)? {
            self.push(&piece[..length])?;
        }
        Ok(())
    }

    fn openings(&mut self, table: Vec<u8>) -> io::Result<()> {
        self.push(&table)
    }

    fn spool(&mut self) -> io::Result<File> {
        tempfile::tempfile_in(self.folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_wherever_the_pieces_are_cut() {
        let text = b"\xEF\xBB\xBFa\r\n\r\nbc\rd\n\ne";
        for size in 1..=text.len() {
            let (mut cutter, mut found) = (LineCutter::default(), String::new());
            let mut each = |lines: &[(u64, &[u8])]| {
                found
                    .extend(lines.iter().map(|(at, line)| format!("{at}{} ", line.escape_ascii())));
                Ok(())
            };
            text.chunks(size).for_each(|piece| cutter.push(piece, &mut each).unwrap());
            cutter.end(&mut each).unwrap();
            assert_eq!(found, "1a 2 3bc 4d 5 6e ", "pieces of {size}");
        }
    }
}
