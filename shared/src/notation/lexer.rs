//! Cuts PGN into tokens. Only layout, move numbers and annotation signs are passed over: any other
//! text comes out as a token, so that a reader can refuse it.

use memchr::{memchr, memchr2, memchr3, memrchr2};
use shakmaty::Outcome;

use super::{
    Written,
    boundary::{self, BOM},
    characters::{self, latin},
    is_null, result,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    /// The value still has its escapes.
    Tag {
        name: &'a [u8],
        value: &'a [u8],
    },
    /// Text that opens like a tag and lacks its quotes or its bracket. See [`Lexer::tag_of`].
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

#[derive(Clone, Default)]
pub(crate) struct Lexer<'a> {
    pub text: &'a [u8],
    /// Where the last token began.
    pub start: usize,
    /// Where the next is looked for.
    pub at: usize,
    /// Whether `;` and `%` hide the rest of their line, as they do in a file.
    pub has_line_comments: bool,
    /// The offset from which a comment may hold another.
    nests_from: usize,
}

/// For each byte, whether it fits the pattern.
macro_rules! byte_table {
    ($pattern:pat) => {{
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = matches!(byte as u8, $pattern);
            byte += 1;
        }
        table
    }};
}

/// How nearly every move ends, and no annotator's sign that begins with a letter.
const ENDS_MOVE: [bool; 256] = byte_table!(b'1'..=b'8' | b'+' | b'#' | b'O');

/// Looking no further than this for a result keeps the work linear.
const LONGEST_MOVE: usize = 16;

const ENDS_WORD: [bool; 256] =
    byte_table!(0..=b' ' | b'.' | b',' | b';' | b'$' | b'{' | b'(' | b')' | b'[' | 0x80..=0xFF);

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Lexer<'a> {
        Lexer { text, start: at, at, has_line_comments: true, ..Lexer::default() }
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
                    // The next line may not have come yet, so it has no say.
                    let head = rest.iter().take(64).take_while(|c| !b"\r\n".contains(c)).count();
                    matches!(Lexer::new(&rest[..head], 0).next(), Some(Token::Word(word)) if Written::read(&latin(word)).is_ok())
                }
                word => Written::read_bare(&latin(word)).is_ok(),
            };
            if is_play {
                return;
            }
            let end = self.line_end();
            let line = &self.text[self.at..end];
            if (boundary::ends_in_result(line) || memchr::memmem::find(line, b"\"]").is_some())
                && Lexer::new(line, 0).next().is_some()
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

    /// Whether the last token is the first on its line.
    pub fn opens_line(&self) -> bool {
        let before = &self.text[..self.start];
        matches!(before.strip_suffix(BOM).unwrap_or(before).last(), Some(b'\n' | b'\r'))
    }

    /// Whether a blank line lies between `offset` and the last token.
    pub fn has_blank_line_since(&self, offset: usize) -> bool {
        self.text[offset..self.start].iter().filter(|&&c| c == b'\n').count() > 1
    }

    /// The name and value in `token`, which must be the last one. For a broken tag they are what
    /// its writer meant by `[Elo 1500]`, `[Result “1-0”]` or `[Site "Riga]`.
    #[inline]
    pub fn tag_of(&self, token: Token<'a>) -> Option<(&'a [u8], &'a [u8])> {
        match token {
            Token::Tag { name, value } => Some((name, value)),
            Token::BrokenTag => {
                let text = unquoted(&self.text[self.start + 1..self.at]);
                let word = text.iter().take_while(|c| c.is_ascii_alphanumeric()).count();
                // `[White Elo "2000"]` names no player.
                let words = text.iter().take_while(|c| c.is_ascii_alphanumeric() || **c == b' ');
                let words = text[..words.count()].trim_ascii_end().len();
                let name = if text[words..].starts_with(b" \"") { words } else { word };
                Some((&text[..name], unquoted(&text[name..])))
            }
            _ => None,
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
    fn word(&mut self) -> &'a [u8] {
        let start = self.at;
        loop {
            self.skip_while(|c| !ENDS_WORD[usize::from(c)]);
            let word = &self.text[start..self.at];
            if self.text.get(self.at).is_none_or(|&c| c <= b' ') {
                return word;
            }
            match continuation(word, &self.text[self.at..]) {
                Some(length) => self.at += length,
                None => return word,
            }
        }
    }

    /// What to make of a `word` that is no plain move: a result, a move with more to it, or nothing.
    #[inline(never)]
    fn odd_word(&mut self, word: &'a [u8]) -> Option<Token<'a>> {
        let (before, rest) = self.text.split_at(self.start);
        if let Some((outcome, length)) = result::leading(rest).or_else(|| result::worded(rest)) {
            self.at = self.start + length;
            return Some(Token::Result(outcome));
        }
        if word.is_empty() {
            self.at += characters::first(rest).map_or(1, |(_, length)| length);
            return None;
        }
        let is_joined = |&length: &usize| {
            result::leading(&rest[length..]).is_some() && Written::read(&word[..length]).is_ok()
        };
        if let Some(length) = (2..word.len().min(LONGEST_MOVE)).find(is_joined) {
            self.at = self.start + length;
            return Some(Token::Word(&word[..length]));
        }
        let is_letter = |c: &u8| c.is_ascii_alphanumeric();
        let letters = word.iter().position(is_letter).zip(word.iter().rposition(is_letter));
        let is_sign = match letters.map(|(first, last)| &word[first..=last]) {
            _ if String::from_utf8_lossy(word).contains(characters::may_spell_move) => false,
            // Castling with no hyphen, and the numeric notation of correspondence players.
            Some(b"00" | b"000" | [b'1'..=b'8', b'1'..=b'8', b'1'..=b'8', b'1'..=b'8']) => false,
            None | Some(b"e.p" | b"ep" | b"TN" | b"RR") => true,
            // A novelty or a diagram, unless it stands where a piece's letter would.
            Some(b"N" | b"D") => !before.trim_ascii_end().ends_with(b"."),
            _ => word.iter().all(u8::is_ascii_digit),
        };
        (!is_sign || is_null(word)).then_some(Token::Word(word))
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
        self.at = found.map_or_else(|| self.end_of_broken_tag(), |(_, end)| end);
        found.map_or(Token::BrokenTag, |(value, _)| Token::Tag { name, value })
    }

    /// After its first `]`, unless that is within quotes; or else at the end of its line.
    #[cold]
    fn end_of_broken_tag(&self) -> usize {
        let mut is_quoted = false;
        for (at, &c) in (self.start..).zip(&self.text[self.start..]) {
            match c {
                b'"' => is_quoted = !is_quoted,
                b']' if !is_quoted && at >= self.at => return at + 1,
                b'\n' | b'\r' => return at,
                _ => {}
            }
        }
        self.text.len()
    }

    #[inline]
    fn comment(&mut self) -> Token<'a> {
        let mut inner = 0;
        self.at += 1;
        while let Some(offset) = memchr3(b'}', b'{', b'\n', &self.text[self.at..]) {
            self.at += offset + 1;
            match self.text[self.at - 1] {
                b'}' => {
                    while inner > 0 && self.pass_stray_brace() {
                        inner -= 1;
                    }
                    return Token::Comment(&self.text[self.start + 1..self.at - 1]);
                }
                b'{' => inner += 1,
                _ if boundary::is_boundary(self.text, self.at) => return Token::Unclosed,
                _ => {}
            }
        }
        self.at = self.text.len();
        Token::Unclosed
    }

    /// Goes past the game's next `}` that closes nothing, if it has one. By the standard, the first
    /// `}` ends a comment, so only such a brace shows that the writer meant comments to nest.
    #[cold]
    fn pass_stray_brace(&mut self) -> bool {
        let mut ahead = Lexer { nests_from: usize::MAX, ..self.clone() };
        while self.at >= self.nests_from {
            let (gap, token) = (ahead.at, ahead.next());
            let end = if let Some(Token::Word(_)) = token { ahead.at } else { ahead.start };
            if let Some(offset) = memchr(b'}', &self.text[gap..end]) {
                self.at = gap + offset + 1;
                return true;
            }
            if !matches!(
                token,
                Some(Token::Word(_) | Token::Comment(_) | Token::Open | Token::Close)
            ) {
                // Not to look through the same text again keeps the work linear.
                self.nests_from = ahead.start + 1;
            }
        }
        false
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
                b';' | b'%' if !self.has_line_comments => self.at += 1,
                b';' => self.at = self.line_end(),
                b'%' if self.at == 0 || self.text[self.at - 1] == b'\n' => {
                    self.at = self.line_end()
                }
                b'$' => {
                    self.at += 1;
                    self.skip_while(|c| c.is_ascii_digit());
                }
                first => {
                    if matches!(first, b'1'..=b'9') {
                        self.skip_while(|c| c.is_ascii_digit());
                        if self.text.get(self.at) == Some(&b'.') {
                            continue;
                        }
                        self.at = self.start;
                    }
                    let word = self.word();
                    // No move is so short that has a result joined to it, as in `Qh5#1-0`.
                    if first.is_ascii_alphabetic()
                        && (word.len() < 6) & ENDS_MOVE[usize::from(self.text[self.at - 1])]
                    {
                        return Some(Token::Word(word));
                    } else if let Some(token) = self.odd_word(word) {
                        return Some(token);
                    }
                }
            }
        }
    }
}

/// How many bytes of `rest` belong to `word`, though their first would end most words.
fn continuation(word: &[u8], rest: &[u8]) -> Option<usize> {
    match (word.last(), rest) {
        (Some(b'e'), [b'.', b'p', b'.', ..]) => Some(3),
        (Some(b'e'), [b'.', b'p', ..]) => Some(2),
        (Some(b'1' | b'8'), [b'(', b'Q' | b'R' | b'B' | b'N', b')', ..]) => Some(3),
        (_, [0x80..=0xFF, ..]) => {
            characters::first(rest).filter(|&(c, _)| !characters::is_space(c)).map(|(_, size)| size)
        }
        _ => None,
    }
}

/// `text` without the spaces, quotes of any kind and bracket around it.
fn unquoted(text: &[u8]) -> &[u8] {
    let is_padding = |c: char| characters::is_space(c) || "]=:\"'‘’“”„«»".contains(c);
    str::from_utf8(text).map_or(text, |text| text.trim_matches(is_padding).as_bytes())
}
