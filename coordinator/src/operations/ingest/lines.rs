//! Reads a source line by line, whatever its compression, for what is read without workers.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read},
    path::Path,
};

use bytes::Bytes;
use tabiya_shared::{book::Format, text::excerpt};

use super::{
    reading::{self, Opened, Watched},
    unpacking::{Sink, unpack},
};
use crate::{
    context::Context,
    error::{Error, Kind, Result},
    operations::source::{self, Location, Source, archive},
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
/// Returns a warning for each file of it that is not read, and one if it is cut short or damaged.
pub(crate) fn read_source(
    context: &Context,
    source: &Source,
    each: Each<'_>,
) -> Result<Vec<String>> {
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
    let lost = read(&source.name, &mut input, context.store.folder(), &mut |lines| {
        context.progress.advance(taken.take());
        context.progress.check().and_then(|()| each(lines))
    });
    if let Some(cause) = input.failure {
        return Err(unreadable(cause));
    }
    lost.map(|Lost { unread, damage }| unread.into_iter().chain(damage).collect())
}

/// Messages about the parts of a source that gave no lines.
pub(crate) struct Lost {
    /// For the source, or for files in it, that are of a kind that is not read.
    pub unread: Vec<String>,
    /// If it is cut short or damaged.
    pub damage: Option<String>,
}

/// Gives `each` the lines of `input`, which is called `name`. A zip archive is copied to `folder`
/// while it is read.
pub(crate) fn read(
    name: &str,
    input: &mut dyn Read,
    folder: &Path,
    each: Each<'_>,
) -> Result<Lost> {
    let (file, (cutter, is_archive, unread)) = (name.into(), Default::default());
    let mut sink = Cutting { cutter, each, folder, name, file, is_archive, unread, failure: None };
    let outcome = archive::refuse_database(Path::new(name))
        .and_then(|()| unpack(input, &mut sink))
        .or_else(|cause| match cause.kind() {
            io::ErrorKind::Unsupported => sink.unread(cause),
            _ => Err(cause),
        });
    sink.failure.map_or(Ok(()), Err)?;
    let damage = outcome.err().map(|cause| format!("{name} is truncated or damaged: {cause}"));
    if damage.is_none() {
        sink.cutter.end(sink.each)?;
    }
    if sink.is_archive.get() && sink.file == name {
        sink.unread.push(format!("{name} holds no file that ends in .pgn or .epd"));
    }
    Ok(Lost { unread: sink.unread, damage })
}

struct Cutting<'a> {
    cutter: LineCutter,
    each: Each<'a>,
    folder: &'a Path,
    name: &'a str,
    /// What to call the file that is being read.
    file: String,
    is_archive: Cell<bool>,
    unread: Vec<String>,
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
    fn wants(&self, name: &Path) -> bool {
        let is_epd = !source::is_hidden(name) && matches!(Format::of(name), Ok(Format::Epd));
        self.is_archive.set(true);
        source::is_wanted(name) || is_epd
    }

    fn unread(&mut self, cause: io::Error) -> io::Result<()> {
        self.unread.push(format!("{} is not read: {cause}", self.file));
        Ok(())
    }

    fn member(&mut self, member: &str) -> io::Result<()> {
        self.file = format!("{} ({})", self.name, excerpt(member.as_bytes()));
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
