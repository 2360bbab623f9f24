//! Tells PGN by its content, from EPD above all.

use crate::{
    line::Line,
    notation::lexer::{Lexer, Token},
    text,
};

/// Whether `text` is PGN. It may be a whole file, the start of one, or a single line.
///
/// A line that opens with a tag settles it. With no tag, text is not PGN if a board comes before
/// the first result. Otherwise it is if it opens with a comment, or if a line holds an opening's
/// moves.
pub fn is_pgn(text: &[u8]) -> bool {
    let text = text::decode(text);
    let lines = || text.split(['\n', '\r']).map(str::trim);
    if lines().any(is_tag) {
        return true;
    }
    let decisive = Lexer::new(text.as_bytes(), 0).find(|token| match token {
        Token::Word(word) => word.split(|&c| c == b'/').count() == 8,
        token => matches!(token, Token::Result(_)),
    });
    let is_epd = matches!(decisive, Some(Token::Word(_)));
    !is_epd
        && (lines().find(|line| !line.is_empty()).is_some_and(is_comment) || lines().any(is_play))
}

fn is_tag(line: &str) -> bool {
    let Some((name, _)) =
        line.strip_prefix('[').and_then(|tag| tag.split_once(char::is_whitespace))
    else {
        return false;
    };
    name.starts_with(char::is_alphabetic)
        && name.chars().all(char::is_alphanumeric)
        && !line.contains('\0')
}

/// JSON opens with a brace too.
fn is_comment(line: &str) -> bool {
    line.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(|c| c != '"'))
}

fn is_play(line: &str) -> bool {
    line.starts_with("1.")
        || !line.contains('\0') && line.parse().is_ok_and(|line: Line| !line.moves.is_empty())
}
