//! Reads a source line by line, whatever its compression, for what is read without workers.

use std::{
    cell::Cell,
    io::{self, BufRead, Read},
    path::Path,
};

use tabiya_shared::{book::Format, message, message::Message, text::decode};

use super::input::{Input, narrowed, slices};
use crate::{
    context::Context,
    error::{Error, Result},
    operations::source::{
        self, Source,
        archive::{self, Part, Visitor},
    },
};

const MAX_LINE_BYTES: usize = 16 << 20;

/// Takes the lines that are at hand, each with its number from 1 and without its end.
pub type Each<'a> = &'a mut dyn FnMut(&[(u64, &[u8])]) -> Result<()>;

/// Cuts text that arrives in pieces at each LF, CR or CRLF, and decodes it.
#[derive(Default)]
pub struct LineCutter {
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
            let (text, mut lines) = (decode(&self.unfinished), Vec::new());
            for line in text.as_bytes().split_inclusive(is_end) {
                if !(self.is_after_cr && line == b"\n") {
                    self.lines += 1;
                    let text =
                        line.strip_suffix(b"\n").or(line.strip_suffix(b"\r")).unwrap_or(line);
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
            bail!(Limit, "source-line-too-long", line, limit);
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
pub fn read_source(context: &Context, source: &Source, each: Each<'_>) -> Result<Vec<Message>> {
    let Context { store, progress, .. } = context;
    let mut input = Input::open(source, 0, &|_| false, progress)?;
    let stage = message!("stage-reading-source", name = source.name);
    progress.stage(stage, "bytes", input.identity.length);
    let taken = input.taken.clone();
    let lost = read(&source.name, &mut input, store.folder(), &mut |lines| {
        progress.advance(taken.take());
        progress.check().and_then(|()| each(lines))
    });
    input.close()?;
    lost.map(|(unread, damage)| unread.into_iter().chain(damage).collect())
}

/// Gives `each` the lines of standard input. Nothing is read ahead, so that a program can wait for
/// each answer before it asks again.
pub fn read_stdin(each: Each<'_>) -> Result<()> {
    let unreadable = |cause| Error::reading(Path::new("-"), cause);
    let start = io::stdin().lock().fill_buf().map_err(unreadable)?.to_vec();
    let mut input = narrowed(&start, io::stdin());
    let (mut cutter, mut piece) = (LineCutter::default(), vec![0; 64 << 10]);
    while let length @ 1.. = input.read(&mut piece).map_err(unreadable)? {
        cutter.push(&piece[..length], each)?;
    }
    cutter.end(each)
}

/// A message for each file that is of a kind that is not read, and one for any damage.
type Lost = (Vec<Message>, Option<Message>);

/// Gives `each` the lines of `input`, which is called `name`. A zip archive is copied to `folder`
/// while it is read.
pub fn read(name: &str, input: &mut dyn Read, folder: &Path, each: Each<'_>) -> Result<Lost> {
    let (mut cutter, mut file, mut unread) = (LineCutter::default(), name.to_owned(), Vec::new());
    let is_archive = Cell::new(false);
    let wants = &|name: &Path| {
        is_archive.set(true);
        let is_epd = !source::is_hidden(name) && matches!(Format::of(name), Ok(Format::Epd));
        source::is_wanted(name) || is_epd
    };
    let take = &mut |part: Part<'_>| match part {
        Part::Member(member) => {
            file = archive::member_name(name, member);
            cutter.end(each).map_err(io::Error::other)
        }
        Part::File { start, whole, .. } => slices(&mut narrowed(start, whole), |text| {
            cutter.push(&text, each).map_err(io::Error::other)
        }),
        Part::Unread(cause) => {
            unread.push(archive::not_read(&file, cause));
            Ok(())
        }
    };
    let outcome = archive::open(name.as_ref(), Ok(input), &mut Visitor { wants, folder, take }, 0);
    let damage = match outcome.map_err(io::Error::downcast::<Error>) {
        Ok(()) => cutter.end(each).map(|()| None)?,
        // An error of `each` is no damage to the source.
        Err(Ok(failure)) => return Err(failure),
        Err(Err(cause)) => Some(message!("source-damaged", name, cause = archive::reason(cause))),
    };
    unread.extend((is_archive.get() && file == name).then(|| message!("source-no-lines", name)));
    Ok((unread, damage))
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
