//! Characters past ASCII, in text that may be UTF-8 or Windows' Latin-1.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;

/// The text as UTF-8 if it is that, and otherwise as Latin-1, which is PGN's own encoding.
pub(crate) fn decode(text: &[u8]) -> Cow<'_, str> {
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
