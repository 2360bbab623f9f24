//! Where a game ends, when games need neither tags nor a result.

use super::tags::Tags;
use crate::notation::lexer::{Lexer, Token};

/// Hands out the tokens of one game, whatever its faults.
#[derive(Default)]
pub(super) struct Extent<'a> {
    /// Where its first token begins, not counting comments and results.
    pub first: Option<usize>,
    pub has_moves: bool,
    /// Whether its result or the next game has come, so that no further text can belong to it.
    pub is_over: bool,
    tags: Tags<'a>,
    depth: usize,
}

impl<'a> Extent<'a> {
    /// The game's next token. After the last, the lexer stands where the next game may begin.
    pub fn next(&mut self, lexer: &mut Lexer<'a>) -> Option<Token<'a>> {
        let gap = lexer.at;
        if self.is_over {
            return remark(lexer);
        }
        let token = lexer.next()?;
        if let Some(start) = self.next_game(token, lexer, gap) {
            (lexer.at, self.is_over) = (start, true);
            return None;
        }
        match token {
            Token::Word(_) => self.has_moves = true,
            Token::Open => self.depth += 1,
            Token::Close => self.depth = self.depth.saturating_sub(1),
            Token::Result(_) => self.is_over = self.depth == 0,
            _ => {
                lexer.tag_of(token).into_iter().for_each(|(name, value)| self.tags.add(name, value))
            }
        }
        if !matches!(token, Token::Comment(_) | Token::Result(_)) {
            self.first.get_or_insert(lexer.start);
        }
        Some(token)
    }

    /// Where the next game begins, if `token`, which follows the layout from `gap` on, is of it.
    fn next_game(&self, token: Token<'_>, lexer: &Lexer<'_>, gap: usize) -> Option<usize> {
        let is_next = match token {
            Token::Tag { .. } if self.has_moves => true,
            Token::Tag { name, .. } => {
                self.tags.repeats(name) && (name == b"Event" || lexer.has_blank_line_since(gap))
            }
            Token::BrokenTag => self.has_moves && lexer.opens_line(),
            Token::Word(_) if self.has_moves && self.depth == 0 => {
                return first_move_number(&lexer.text[gap..lexer.start]).map(|at| gap + at);
            }
            _ => false,
        };
        is_next.then_some(lexer.start)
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

/// Where `1.` stands in the text before a move, if it opens a line and makes that move White's first.
fn first_move_number(gap: &[u8]) -> Option<usize> {
    let before = gap.trim_ascii_end().strip_suffix(b"1.")?;
    let opens_line = matches!(before.iter().rfind(|c| !b" \t".contains(c)), Some(b'\n' | b'\r'));
    opens_line.then_some(before.len())
}
