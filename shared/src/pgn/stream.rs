//! Reads PGN that arrives in pieces, in order or spread over workers. Where the pieces are cut
//! never changes the games.

use memchr::memchr_iter;

use super::{
    Details, Fault, Location, MAX_GAME_BYTES, Parsed, Selection, Skip,
    game::{Ending, Follows, Found, GameReader},
};
use crate::{
    notation::{boundary, characters::decode, lexer::Lexer},
    text::excerpt,
};

/// More than the lexer looks past the end of a token.
const LOOKAHEAD: usize = 32;

/// Turns PGN into digests, holding no more than one unfinished game.
///
/// ```
/// use tabiya_shared::pgn::{Ending, GameStream, Selection, Skip};
///
/// let mut stream = GameStream::new(Selection::default());
/// stream.push(b"1. e4 e5 1-0\n1. d4 ");
/// stream.push(b"d4 0-1\n");
/// stream.end(Ending::EndOfInput);
/// let parsed = stream.take();
/// assert_eq!(parsed.digests.len(), 1);
/// assert_eq!(parsed.first[&Skip::IllegalMove].line, 2);
/// ```
pub struct GameStream {
    reader: GameReader,
    parsed: Parsed,
    details: Details,
    /// Whether it stops before a game whose details a [`Slice`] has no room for.
    is_for_slice: bool,
    pending: Vec<u8>,
    /// The length of `pending` when it was last found unfinished.
    tried: usize,
    /// Within a game that is too large, on the way to the next boundary.
    discarding: bool,
}

impl GameStream {
    /// A stream at the start of a game.
    pub fn new(selection: Selection) -> GameStream {
        let parsed = Parsed::new(selection.plies);
        GameStream {
            reader: GameReader::new(selection),
            parsed,
            details: Details::default(),
            is_for_slice: false,
            pending: Vec::new(),
            tried: 0,
            discarding: false,
        }
    }

    /// Reads the next piece of text.
    pub fn push(&mut self, text: &[u8]) {
        // Small steps keep the text in the processor's cache.
        for step in text.chunks(128 << 10) {
            self.pending.extend_from_slice(step);
            // Waiting for twice the text keeps the work linear, however small the pieces are.
            if self.pending.len() >= 2 * self.tried {
                self.advance(Follows::More);
            }
        }
    }

    /// Reads all that is pending.
    pub fn end(&mut self, ending: Ending) {
        self.advance(Follows::End(ending));
    }

    /// Reads all that is pending of an input whose rest is known to be lost, as in a damaged archive.
    pub fn cut_off(&mut self) {
        self.advance(Follows::Loss);
    }

    /// The text that is yet to be read. A new stream that is given it goes on as this one would.
    /// There is none such within a game that is too large.
    pub fn pending(&self) -> Option<&[u8]> {
        (!self.discarding).then_some(&self.pending)
    }

    /// Continues with a slice that was read elsewhere.
    pub fn splice(&mut self, slice: Slice) {
        self.push(&slice.head);
        if let Some(body) = slice.body {
            self.end(Ending::NextGame);
            let mut first = body.first.clone();
            for (game, &reason) in
                (1..).zip(&body.skips).filter_map(|(at, skip)| Some((at, skip.as_ref()?)))
            {
                if let Some(location) = first.remove(&reason) {
                    let fault = Fault { game, reason, location };
                    self.details
                        .note(fault.after(self.parsed.skips.len() as u64, self.parsed.lines));
                }
            }
            self.parsed.append(body);
            self.discarding = slice.discarding;
            self.push(&slice.tail);
        }
    }

    /// Hands over the games read since the last call.
    pub fn take(&mut self) -> Parsed {
        self.take_with_details().0
    }

    /// The same, with what else is known of them.
    pub fn take_with_details(&mut self) -> (Parsed, Details) {
        let next = Parsed::new(self.reader.selection.plies);
        (std::mem::replace(&mut self.parsed, next), std::mem::take(&mut self.details))
    }

    fn advance(&mut self, follows: Follows) {
        let goes_on = follows == Follows::More;
        let text = std::mem::take(&mut self.pending);
        let (mut at, mut counted) = (0, 0);
        while at < text.len() {
            if self.discarding {
                (at, self.discarding) = boundary::pass_over(&text, at, goes_on);
                if self.discarding {
                    break;
                }
            }
            let mut lexer = Lexer::new(&text, at);
            lexer.skip_prose();
            let start =
                if lexer.at == text.len() && goes_on { last_line(&text, at) } else { lexer.at };
            let found = self.reader.read(&mut lexer, follows);
            // Whether a word is a result, and how long, may depend on the bytes after it.
            let is_settled = !goes_on
                || text[lexer.at..].iter().take(LOOKAHEAD).any(|&c| c == b'\n')
                || text.len() - lexer.at >= LOOKAHEAD;
            let too_large = lexer.at - start > MAX_GAME_BYTES;
            let (reason, culprit) = match found {
                _ if too_large => (Skip::TooLarge, &[][..]),
                Found::Skipped(reason, culprit) if is_settled => (reason, culprit),
                Found::Game { id, former_id, meta }
                    if is_settled && !(self.is_for_slice && former_id.is_some()) =>
                {
                    let row = self.parsed.digests.len();
                    self.details.former_ids.extend(former_id.map(|id| (row, id)));
                    self.parsed.digests.push(id, meta, &self.reader.moves);
                    self.parsed.skips.push(None);
                    at = lexer.at;
                    continue;
                }
                Found::Nothing if is_settled => {
                    at = lexer.at;
                    continue;
                }
                _ => {
                    at = start;
                    break;
                }
            };
            if self.is_for_slice && reason.is_fault() && self.parsed.first.contains_key(&reason) {
                at = start;
                break;
            }
            self.count_lines(&text[counted..start]);
            counted = start;
            self.skip(reason, culprit);
            self.discarding = too_large;
            at = if too_large { start } else { lexer.at };
        }
        self.count_lines(&text[counted..at]);
        self.pending = text;
        self.pending.drain(..at);
        self.tried = self.pending.len();
        self.discarding &= goes_on;
    }

    /// Counts a skipped game that begins on the current line.
    fn skip(&mut self, reason: Skip, culprit: &[u8]) {
        let line = self.parsed.lines.saturating_add(1);
        let location = Location { line, text: excerpt(decode(culprit).as_bytes()) };
        self.parsed.skips.push(Some(reason));
        self.parsed.first.entry(reason).or_insert_with(|| location.clone());
        self.details.note(Fault { game: self.parsed.skips.len() as u64, reason, location });
    }

    fn count_lines(&mut self, text: &[u8]) {
        self.parsed.lines += memchr_iter(b'\n', text).count() as u64;
    }
}

/// The start of the last line of `text`, or `earliest`. What looks like prose there may be the
/// beginning of something else.
fn last_line(text: &[u8], earliest: usize) -> usize {
    memchr::memrchr(b'\n', &text[earliest..]).map_or(earliest, |end| earliest + end + 1)
}

/// A piece cut from anywhere in a file, read as far as it can be without its neighbours.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slice {
    /// The text before the first place where a game surely begins.
    pub head: Vec<u8>,
    /// The whole games from there, if there is such a place.
    pub body: Option<Parsed>,
    /// The text after them. The body ends early at a game that has [`Details`] which it cannot
    /// hold: a former id, or a second fault of one kind. Such games are rare.
    pub tail: Vec<u8>,
    /// Whether the tail lies in a game that has been counted as too large.
    pub discarding: bool,
}

/// Makes a [`Slice`], for [`GameStream::splice`].
pub struct SliceReader {
    head: Vec<u8>,
    searched: usize,
    in_body: bool,
    stream: GameStream,
}

impl SliceReader {
    /// A reader that does not know where in a file it is.
    pub fn new(selection: Selection) -> SliceReader {
        SliceReader {
            head: Vec::new(),
            searched: 0,
            in_body: false,
            stream: GameStream { is_for_slice: true, ..GameStream::new(selection) },
        }
    }

    /// Reads the next piece of the slice.
    pub fn push(&mut self, mut text: &[u8]) {
        while !self.in_body && !text.is_empty() {
            let (step, rest) = text.split_at(text.len().min(16 << 10));
            text = rest;
            self.head.extend_from_slice(step);
            if self.head.len() < 2 * self.searched {
                continue;
            }
            self.searched = self.head.len();
            if let Some(start) = boundary::find_from_anywhere(&self.head) {
                self.in_body = true;
                self.stream.push(&self.head.split_off(start));
            }
        }
        self.stream.push(text);
    }

    /// The slice.
    pub fn finish(mut self) -> Slice {
        let body = self.in_body.then(|| self.stream.take());
        Slice {
            head: self.head,
            body,
            tail: self.stream.pending,
            discarding: self.stream.discarding,
        }
    }
}
