//! Characters past ASCII, and the typography of moves.

use std::borrow::Cow;

/// Signs that stand before a move, such as "better is" and "with the idea". No other character is
/// dropped there, since it may be a piece in another alphabet or font.
const PREFIXES: [char; 7] = ['⌓', '∆', 'Δ', '∇', '≤', '≥', '>'];

/// The first character of `text`, and its length in bytes.
pub(super) fn first(text: &[u8]) -> Option<(char, usize)> {
    let c = text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next();
    Some(c.map_or((char::REPLACEMENT_CHARACTER, 1), |c| (c, c.len_utf8())))
}

/// Whether `c` is a figurine or a letter past ASCII, other than those that annotators use as signs.
pub(super) fn may_spell_move(c: char) -> bool {
    !c.is_ascii() && c.is_alphabetic() && !"Δµƒ".contains(c) || ('♔'..='♟').contains(&c)
}

/// Whether `c` parts words, as a space or dots do.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '…' | '\u{FEFF}' | '\u{200B}'..='\u{200F}')
}

/// Whether `c` is a hyphen, or what a word processor makes of one.
pub(super) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '‐'..='―' | '−')
}

/// The move with Latin letters for the Cyrillic and Greek ones that look the same, also where too
/// few of them told Windows-1251 from Latin-1. `К` and `С` stay, being a knight and a bishop.
/// This is no part of [`tidy`], by which the late moves of a game go into its id.
pub(super) fn latin(text: &[u8]) -> Cow<'_, [u8]> {
    let twin = |c| match c {
        '\u{430}' | 'à' => 'a',
        '\u{441}' | 'ñ' => 'c',
        '\u{435}' | 'å' => 'e',
        '\u{445}' | 'õ' => 'x',
        '\u{412}' => 'B',
        '\u{41E}' | '\u{43E}' | '\u{39F}' | '\u{3BF}' | 'Î' | 'î' => 'O',
        c => c,
    };
    let replaced = || String::from_iter(String::from_utf8_lossy(text).chars().map(twin));
    if text.is_ascii() { text.into() } else { replaced().into_bytes().into() }
}

/// The move in ASCII, with nothing after its last square or its promotion. Only text that is no
/// move as it stands comes here.
pub(super) fn tidy(text: &[u8]) -> String {
    let ascii = |c: char| match c {
        '♔'..='♟' => Some(char::from(b"KQRBNP"[(c as usize - '♔' as usize) % 6])),
        '×' => Some('x'),
        '(' | ')' | '\u{FE0E}' | '\u{FE0F}' => None,
        c if is_dash(c) => Some('-'),
        c => Some(c),
    };
    let text: String = String::from_utf8_lossy(text).chars().filter_map(ascii).collect();
    let is_sign = |c: char| !c.is_ascii_alphanumeric();
    let mut rest = text.trim_start_matches(PREFIXES).trim_end_matches(is_sign);
    for remark in ["TN", "!N", "?N", "+N", "e.p", "ep"] {
        rest = rest.strip_suffix(remark).unwrap_or(rest).trim_end_matches(is_sign);
    }
    let castles = rest.starts_with(['O', '0']);
    rest.strip_suffix('N').filter(|_| castles).unwrap_or(rest).into()
}
