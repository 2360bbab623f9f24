//! Characters past ASCII, in UTF-8 or Windows' Latin-1, and the typography of moves.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;

/// Signs that stand before a move, such as "better is" and "with the idea". No other character is
/// dropped there, since it may be a piece in another alphabet or font.
const PREFIXES: [char; 7] = ['⌓', '∆', 'Δ', '∇', '≤', '≥', '>'];

/// The text as UTF-8 if it is that, and otherwise as Latin-1, which is PGN's own encoding.
/// Stored identities depend on this reading of moves, so it guesses no other.
fn decode(text: &[u8]) -> Cow<'_, str> {
    str::from_utf8(text)
        .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(text).0, Cow::from)
}

/// The first character of `text`, and its length in bytes.
pub(super) fn first(text: &[u8]) -> Option<(char, usize)> {
    let head = &text[..text.len().min(4)];
    if let Some(c) = head.utf8_chunks().next()?.valid().chars().next() {
        return Some((c, c.len_utf8()));
    }
    Some((decode(&head[..1]).chars().next()?, 1))
}

/// Whether `c` parts words, as a space or dots do.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '…' | '\u{FEFF}' | '\u{200B}'..='\u{200F}')
}

/// Whether `c` is a hyphen, or what a word processor makes of one.
pub(super) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '‐'..='―' | '−')
}

/// The move with Latin letters for the small Cyrillic ones that look the same, also where their
/// bytes in Windows-1251 were taken for Latin-1. Capitals stay, since the Cyrillic `К` is a knight.
/// This is no part of [`tidy`], which must go on reading the late moves of stored games as it did.
pub(super) fn latin(text: &[u8]) -> Cow<'_, [u8]> {
    let twin = |c| match c {
        '\u{430}' | 'à' => 'a',
        '\u{441}' | 'ñ' => 'c',
        '\u{435}' | 'å' => 'e',
        '\u{445}' | 'õ' => 'x',
        c => c,
    };
    let replaced = || String::from_iter(decode(text).chars().map(twin)).into_bytes();
    if text.is_ascii() { text.into() } else { replaced().into() }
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
    let text: String = decode(text).chars().filter_map(ascii).collect();
    let is_sign = |c: char| !c.is_ascii_alphanumeric();
    let mut rest = text.trim_start_matches(PREFIXES).trim_end_matches(is_sign);
    for remark in ["TN", "!N", "?N", "+N", "e.p", "ep"] {
        rest = rest.strip_suffix(remark).unwrap_or(rest).trim_end_matches(is_sign);
    }
    let castles = rest.starts_with(['O', '0']);
    rest.strip_suffix('N').filter(|_| castles).unwrap_or(rest).into()
}
