//! Reads PGN that arrives in pieces, in order or spread over workers. Where the pieces are cut
//! never changes the games.

use std::borrow::Cow;

use memchr::{memchr_iter, memrchr2};

use super::{
    MAX_GAME_BYTES, ParsedGames, Selection, Skip, SkippedGame,
    game::{Ending, Found, GameReader},
};
use crate::{
    notation::{boundary, lexer::Lexer},
    text::{decode, excerpt},
};

/// More than the lexer looks past the end of a token.
const LOOKAHEAD: usize = 32;

/// Turns PGN into rows of games, holding no more than one unfinished game.
#[derive(Default)]
pub struct GameStream {
    reader: GameReader,
    parsed: ParsedGames,
    pending: Vec<u8>,
    /// The length of `pending` when it was last found unfinished.
    tried: usize,
    /// Within a game that is too large, on the way to the next boundary.
    discarding: bool,
}

impl GameStream {
    /// A stream at the start of a game.
    pub fn new(selection: Selection) -> GameStream {
        let parsed = ParsedGames::new(selection.plies);
        let reader = GameReader { selection, ..GameReader::default() };
        GameStream { reader, parsed, ..GameStream::default() }
    }

    /// Reads the next piece of text.
    pub fn push(&mut self, text: &[u8]) {
        // Small steps keep the text in the processor's cache.
        for step in text.chunks(128 << 10) {
            self.pending.extend_from_slice(step);
            // Waiting for twice the text keeps the work linear, however small the pieces are.
            if self.pending.len() >= 2 * self.tried {
                self.advance(None);
            }
        }
    }

    /// Reads all that is pending.
    pub fn end(&mut self, ending: Ending) {
        self.advance(Some(ending));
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
            self.parsed.append(body);
            self.discarding = slice.discarding;
            self.push(&slice.tail);
        }
    }

    /// Hands over the games read since the last call.
    pub fn take(&mut self) -> ParsedGames {
        std::mem::replace(&mut self.parsed, ParsedGames::new(self.reader.selection.plies))
    }

    fn advance(&mut self, ending: Option<Ending>) {
        let goes_on = ending.is_none();
        let mut text = std::mem::take(&mut self.pending);
        // A piece may end within a letter, so the last line waits for its end.
        let ended = if goes_on { last_line(&text, 0) } else { text.len() };
        if let Cow::Owned(decoded) = decode(&text[..ended]) {
            text.splice(..ended, decoded.into_bytes());
        }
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
            let found = self.reader.read(&mut lexer, ending);
            // Whether a word is a result, and how long, may depend on the bytes after it.
            let is_settled = !goes_on
                || text[lexer.at..].iter().take(LOOKAHEAD).any(|&c| c == b'\n')
                || text.len() - lexer.at >= LOOKAHEAD;
            let too_large = lexer.at - start > MAX_GAME_BYTES;
            let (reason, culprit) = match found {
                _ if too_large => (Skip::TooLarge, &[][..]),
                Found::Skipped(reason, culprit) if is_settled => (reason, culprit),
                Found::Game { id, meta } if is_settled => {
                    self.parsed.rows.push(id, meta, &self.reader.moves);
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

            self.count_lines(&text[counted..start]);
            counted = start;
            let (game, line) = (self.parsed.games() + 1, self.parsed.lines.saturating_add(1));
            self.parsed.skipped.push(SkippedGame { game, reason, line, text: excerpt(culprit) });
            self.discarding = too_large;
            at = if too_large { start } else { lexer.at };
        }
        self.count_lines(&text[counted..at]);
        self.pending = text;
        self.pending.drain(..at);
        self.tried = self.pending.len();
        self.discarding &= goes_on;
    }

    fn count_lines(&mut self, text: &[u8]) {
        self.parsed.lines += memchr_iter(b'\n', text).count() as u64;
    }
}

/// The start of the last line of `text`, or `earliest`. What looks like prose there may be the
/// beginning of something else.
fn last_line(text: &[u8], earliest: usize) -> usize {
    memrchr2(b'\n', b'\r', &text[earliest..]).map_or(earliest, |end| earliest + end + 1)
}

/// A piece cut from anywhere in a file, read as far as it can be without its neighbours.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    /// The text before the first place where a game surely begins.
    pub head: Vec<u8>,
    /// The whole games from there, if there is such a place.
    pub body: Option<ParsedGames>,
    /// The text after them.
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
            stream: GameStream::new(selection),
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

    pub fn finish(mut self) -> Slice {
        Slice {
            head: self.head,
            body: self.in_body.then(|| self.stream.take()),
            tail: self.stream.pending,
            discarding: self.stream.discarding,
        }
    }
}
