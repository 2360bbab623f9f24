//! Takes the typography and the annotator's signs off a move. Only text that is no move as it
//! stands comes here.

use std::borrow::Cow;

use super::characters;

/// Signs that stand before a move, such as "better is" and "with the idea". No other character is
/// dropped there, since it may be a piece in another alphabet or font.
const PREFIXES: [char; 7] = ['⌓', '∆', 'Δ', '∇', '≤', '≥', '>'];

/// The move with Latin letters for the small Cyrillic ones that look the same. Capitals stay, since
/// the Cyrillic `К` is a knight. This is no part of [`tidy`], which also reads the late moves that
/// go into a stored game's identity, and so must go on reading them as it did.
pub(super) fn latin(text: &[u8]) -> Cow<'_, [u8]> {
    let twin = |c| match c {
        '\u{430}' => 'a',
        '\u{441}' => 'c',
        '\u{435}' => 'e',
        '\u{445}' => 'x',
        c => c,
    };
    match str::from_utf8(text) {
        Ok(text) if !text.is_ascii() => {
            String::from_iter(text.chars().map(twin)).into_bytes().into()
        }
        _ => text.into(),
    }
}

/// The move in ASCII, with nothing after its last square or its promotion.
pub(super) fn tidy(text: &[u8]) -> String {
    let ascii = |c: char| match c {
        '♔'..='♟' => Some(char::from(b"KQRBNP"[(c as usize - '♔' as usize) % 6])),
        '×' => Some('x'),
        '(' | ')' | '\u{FE0E}' | '\u{FE0F}' => None,
        c if characters::is_dash(c) => Some('-'),
        c => Some(c),
    };
    let text: String = characters::decode(text).chars().filter_map(ascii).collect();
    let is_sign = |c: char| !c.is_ascii_alphanumeric();
    let mut rest = text.trim_start_matches(PREFIXES).trim_end_matches(is_sign);
    for remark in ["TN", "!N", "?N", "+N", "e.p", "ep"] {
        rest = rest.strip_suffix(remark).unwrap_or(rest).trim_end_matches(is_sign);
    }
    let castles = rest.starts_with(['O', '0']);
    rest.strip_suffix('N').filter(|_| castles).unwrap_or(rest).into()
}
