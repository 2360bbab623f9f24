//! Cuts PGN into tokens. Only layout, move numbers and annotation signs are passed over: any other
//! text comes out as a token, so that a reader can refuse it.

use memchr::{memchr, memchr2, memchr3, memrchr2};
use shakmaty::{Color, KnownOutcome, Outcome};

use super::boundary::{self, BOM};
use crate::notation::Written;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// The value still has its escapes.
    Tag {
        name: &'a [u8],
        value: &'a [u8],
    },
    /// A line that opens like a tag and is none.
    BrokenTag,
    /// Text that stands where a move should.
    Word(&'a [u8]),
    Comment(&'a [u8]),
    /// A comment that the next game or the end of the text cuts off.
    Unclosed,
    Open,
    Close,
    Result(Outcome),
}

pub(super) struct Lexer<'a> {
    pub text: &'a [u8],
    /// Where the last token began.
    pub start: usize,
    /// Where the next is looked for.
    pub at: usize,
}

/// Typographic stand-ins for a space or dots.
const WIDE_SPACES: [&[u8]; 3] = [BOM, "\u{A0}".as_bytes(), "…".as_bytes()];

const ENDS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte as u8, 0..=b' ' | b'.' | b',' | b';' | b'$' | b'{' | b'(' | b')' | b'[' | 0x80..=0xFF);
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Lexer<'a> {
        Lexer { text, start: at, at }
    }

    /// Passes over blank lines and lines of prose, such as a title above a game.
    pub fn skip_prose(&mut self) {
        loop {
            let rest = self.text[self.at..].trim_ascii_start();
            self.at = self.text.len() - rest.len();
            if rest.starts_with(BOM) {
                self.at += BOM.len();
                continue;
            }
            if matches!(rest.first(), None | Some(b'[' | b'{' | b'(')) {
                return;
            }
            let digits = rest.iter().take_while(|c| c.is_ascii_digit()).count();
            let mut probe = Lexer::new(self.text, self.at);
            let is_play = match probe.word() {
                b"1" if rest.get(digits) == Some(&b'.') => true,
                _ if digits > 0 => {
                    matches!(Lexer::new(&rest[..rest.len().min(64)], 0).next(), Some(Token::Word(word)) if Written::read(word).is_ok())
                }
                word => Written::read(word).is_ok(),
            };
            if is_play {
                return;
            }
            let end = self.line_end();
            let line = &self.text[self.at..end];
            if !matches!(rest[0], b';' | b'%')
                && (boundary::ends_in_result(line) || memchr::memmem::find(line, b"\"]").is_some())
            {
                return;
            }
            self.at = end;
        }
    }

    /// Jumps to the end of a game whose remaining moves are all on this line, as in a Lichess dump.
    pub fn skip_to_result(&mut self) {
        let rest = &self.text[self.at..];
        let Some(end) = memchr3(b'\n', b'"', b'(', rest).filter(|&end| rest[end] == b'\n') else {
            return;
        };
        let line = rest[..end].trim_ascii_end();
        let in_comment = memrchr2(b'{', b'}', line).is_some_and(|brace| line[brace] == b'{');
        if boundary::ends_in_result(line) && !in_comment {
            self.at += line.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
        }
    }

    fn line_end(&self) -> usize {
        memchr2(b'\n', b'\r', &self.text[self.at..]).map_or(self.text.len(), |end| self.at + end)
    }

    #[inline]
    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        while self.text.get(self.at).is_some_and(|&c| test(c)) {
            self.at += 1;
        }
    }

    #[inline]
    fn wide_space(&self) -> Option<usize> {
        WIDE_SPACES
            .iter()
            .find(|space| self.text[self.at..].starts_with(space))
            .map(|space| space.len())
    }

    #[inline]
    fn word(&mut self) -> &'a [u8] {
        let start = self.at;
        loop {
            self.skip_while(|c| !ENDS_WORD[usize::from(c)]);
            match self.text.get(self.at) {
                Some(0x80..) if self.wide_space().is_none() => self.at += 1,
                Some(b'.')
                    if self.text[start..self.at].ends_with(b"e")
                        && self.text[self.at..].starts_with(b".p.") =>
                {
                    self.at += 3
                }
                _ => return &self.text[start..self.at],
            }
        }
    }

    /// A value runs to the first `"]`, since real files leave quotes and backslashes unescaped.
    #[inline]
    fn tag(&mut self) -> Token<'a> {
        self.at += 1;
        self.skip_while(|c| c == b' ');
        let name = self.at;
        self.skip_while(|c| {
            c.is_ascii_alphanumeric() || matches!(c, b'_' | b'-' | b'+' | b'#' | b'=' | b':')
        });
        let name = &self.text[name..self.at];
        self.skip_while(|c| c == b' ' || c == b'\t');
        let mut found = None;
        if !name.is_empty() && self.text.get(self.at) == Some(&b'"') {
            self.at += 1;
            let start = self.at;
            while let Some(offset) = memchr3(b'"', b'\n', b'\r', &self.text[self.at..])
                .filter(|offset| self.text[self.at + offset] == b'"')
            {
                let value = &self.text[start..self.at + offset];
                self.at += offset + 1;
                self.skip_while(|c| c == b' ');
                if self.text.get(self.at) == Some(&b']') {
                    found = Some((value, self.at + 1));
                    if value.iter().rev().take_while(|&&c| c == b'\\').count() % 2 == 0 {
                        break;
                    }
                }
            }
        }
        self.at = found.map_or_else(|| self.line_end(), |(_, end)| end);
        found.map_or(Token::BrokenTag, |(value, _)| Token::Tag { name, value })
    }

    #[inline]
    fn comment(&mut self) -> Token<'a> {
        while let Some(offset) = memchr2(b'}', b'\n', &self.text[self.at..]) {
            self.at += offset + 1;
            if self.text[self.at - 1] == b'}' {
                return Token::Comment(&self.text[self.start + 1..self.at - 1]);
            }
            if boundary::is_boundary(self.text, self.at) {
                return Token::Unclosed;
            }
        }
        self.at = self.text.len();
        Token::Unclosed
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            self.skip_while(|c| c <= b' ' || c == b'.' || c == b',');
            self.start = self.at;
            match *self.text.get(self.at)? {
                b'{' => return Some(self.comment()),
                b'[' => return Some(self.tag()),
                bracket @ (b'(' | b')') => {
                    self.at += 1;
                    return Some(if bracket == b'(' { Token::Open } else { Token::Close });
                }
                b';' => self.at = self.line_end(),
                b'%' if self.at == 0 || self.text[self.at - 1] == b'\n' => {
                    self.at = self.line_end()
                }
                b'$' => {
                    self.at += 1;
                    self.skip_while(|c| c.is_ascii_digit());
                }
                first => {
                    if first.is_ascii_digit() {
                        self.skip_while(|c| c.is_ascii_digit());
                        if self.text.get(self.at) == Some(&b'.') {
                            continue;
                        }
                        self.at = self.start;
                    }
                    let word = self.word();
                    if first.is_ascii_alphabetic() && !matches!(word, b"e.p." | b"ep") {
                        return Some(Token::Word(word));
                    } else if word.is_empty() {
                        self.at += self.wide_space().unwrap_or(1);
                    } else if let Some(token) = odd_word(word) {
                        return Some(token);
                    }
                }
            }
        }
    }
}

/// A word that is no plain move: a result, a null move, or nothing of note.
fn odd_word(word: &[u8]) -> Option<Token<'_>> {
    if let Some(outcome) = outcome(word) {
        return Some(Token::Result(outcome));
    }
    let is_sign = matches!(word, b"e.p." | b"ep")
        || word.iter().all(u8::is_ascii_digit)
        || !word.iter().any(u8::is_ascii_alphanumeric);
    (!is_sign || matches!(word, b"--" | b"0000" | b"@@@@")).then_some(Token::Word(word))
}

/// Reads a result, with the dashes and halves of word processors too.
pub(super) fn outcome(text: &[u8]) -> Option<Outcome> {
    let won = |winner: Color| Some(Outcome::Known(KnownOutcome::Decisive { winner }));
    let draw = Some(Outcome::Known(KnownOutcome::Draw));
    match text {
        b"1-0" => won(Color::White),
        b"0-1" => won(Color::Black),
        b"1/2-1/2" => draw,
        b"*" => Some(Outcome::Unknown),
        _ => match str::from_utf8(text)
            .ok()?
            .split_once(['-', '–', '—', ':'])
            .map(|(white, black)| (white.trim(), black.trim()))?
        {
            ("1", "0") => won(Color::White),
            ("0", "1") => won(Color::Black),
            ("½" | "1/2", "½" | "1/2") => draw,
            _ => None,
        },
    }
}

/// The number of the line that holds the byte at `offset`, from 1.
pub(super) fn line_of(text: &[u8], offset: usize) -> u64 {
    let newline = if memchr(b'\n', text).is_some() { b'\n' } else { b'\r' };
    1 + memchr::memchr_iter(newline, &text[..offset]).count() as u64
}
