//! Where a game ends. Every reader of PGN takes its tokens from here.

use super::{MAX_NESTING, tags::Tags};
use crate::notation::{
    boundary,
    lexer::{Lexer, Token},
};

/// Hands out the tokens of one game, whatever its faults. A game ends at its result, or where the
/// tags of the next begin.
#[derive(Default)]
pub(super) struct Extent<'a> {
    /// Whether games may lack both tags and a result, as the lines of a repertoire do. A game then
    /// also ends before a line that begins again at `1.`, or before a second `Event` tag, and keeps
    /// the remark after its result.
    is_loose: bool,
    /// Whether more text may follow, and so change the last token.
    goes_on: bool,
    pub tags: Tags<'a>,
    pub has_tags: bool,
    /// Where its tags and the comments among them end, once something else has come.
    pub tags_end: Option<usize>,
    pub has_moves: bool,
    /// How many variations are open.
    pub depth: usize,
    /// Whether its result or the next game has come, so that no further text can belong to it.
    pub is_over: bool,
}

impl<'a> Extent<'a> {
    /// For a game that is to be counted.
    pub fn strict(goes_on: bool) -> Extent<'a> {
        Extent { goes_on, ..Extent::default() }
    }

    /// For a game that needs neither tags nor a result.
    pub fn loose() -> Extent<'a> {
        Extent { is_loose: true, ..Extent::default() }
    }

    /// The game's next token. After the last, the lexer stands where the next game may begin.
    #[inline(always)]
    pub fn next(&mut self, lexer: &mut Lexer<'a>) -> Option<Token<'a>> {
        let gap = lexer.at;
        if self.is_over {
            return if self.is_loose { remark(lexer) } else { None };
        }
        let token = lexer.next()?;
        if self.tags_end.is_none() {
            match lexer.tag_of(token) {
                Some((name, value)) if !self.is_next_games_tag(name, lexer, gap) => {
                    self.has_tags = true;
                    self.tags.add(name, value);
                    return Some(token);
                }
                None if matches!(token, Token::Comment(_)) => return Some(token),
                _ => self.tags_end = Some(gap),
            }
        }
        match token {
            Token::Word(_) => {
                if self.is_loose
                    && self.has_moves
                    && self.depth == 0
                    && let Some(offset) = first_move_number(&lexer.text[gap..lexer.start])
                {
                    return self.end_at(gap + offset, lexer);
                }
                self.has_moves = true;
            }
            Token::Open => self.depth = MAX_NESTING.min(self.depth + 1),
            Token::Close => self.depth = self.depth.saturating_sub(1),
            Token::Result(_) => self.is_over = self.depth == 0,
            Token::BrokenTag if !lexer.opens_line() => {}
            Token::Tag { .. } | Token::BrokenTag => return self.end_at(lexer.start, lexer),
            Token::Comment(_) | Token::Unclosed => {}
        }
        Some(token)
    }

    /// A game with no moves and no result ends where one of its tags comes again after a blank
    /// line.
    #[inline]
    fn is_next_games_tag(&self, name: &[u8], lexer: &Lexer<'_>, gap: usize) -> bool {
        self.has_tags && boundary::parts_tags(lexer.text, lexer.start)
            || self.tags.repeats(name)
                && (lexer.has_blank_line_since(gap) || self.is_loose && name == b"Event")
    }

    fn end_at(&mut self, next_game: usize, lexer: &mut Lexer<'_>) -> Option<Token<'a>> {
        if !self.goes_on || lexer.at < lexer.text.len() {
            lexer.at = next_game;
            self.is_over = true;
        }
        None
    }
}

/// A remark on the line of a result, as in `0-1 {White resigns}` or `1-0 (forfeit)`.
fn remark<'a>(lexer: &mut Lexer<'a>) -> Option<Token<'a>> {
    let start = lexer.at + lexer.text[lexer.at..].iter().take_while(|&&c| c == b' ').count();
    let mut ahead = lexer.clone();
    let remark = match &lexer.text[start..] {
        [b'{', ..] => ahead.next().filter(|token| *token != Token::Unclosed)?,
        [b'(', rest @ ..] => {
            let end =
                rest.iter().position(|c| b"()\r\n".contains(c)).filter(|&at| rest[at] == b')')?;
            (ahead.start, ahead.at) = (start, start + end + 2);
            Token::Comment(&rest[..end])
        }
        _ => return None,
    };
    *lexer = ahead;
    Some(remark)
}

/// Where `1.` stands in the text before a move, if it opens a line and makes that move White's
/// first.
fn first_move_number(gap: &[u8]) -> Option<usize> {
    let before = gap.trim_ascii_end().strip_suffix(b"1.")?;
    let opens_line = matches!(before.iter().rfind(|c| !b" \t".contains(c)), Some(b'\n' | b'\r'));
    opens_line.then_some(before.len())
}
