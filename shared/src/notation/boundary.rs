//! Places where a game surely begins, whatever came before.
//!
//! A result at the end of a line, followed by a line that opens with a tag, always parts two games,
//! even inside a comment. That one rule lets a worker start in the middle of a file, and keeps an
//! unclosed `{` from swallowing the games after it.

use memchr::{memchr, memrchr};

use super::result;

pub(super) const BOM: &[u8] = b"\xEF\xBB\xBF";

/// The most bytes that a result takes, with the space before it.
const LONGEST_RESULT: usize = 16;

/// Whether `text` ends in a result that is a word of its own.
pub(super) fn ends_in_result(text: &[u8]) -> bool {
    let text = text.trim_ascii_end();
    let end = &text[text.len().saturating_sub(LONGEST_RESULT)..];
    let space = end.iter().rposition(u8::is_ascii_whitespace);
    space.is_some_and(|space| result::parse(&end[space + 1..]).is_some())
}

/// Whether a game begins with the line at `start`.
pub(crate) fn is_boundary(text: &[u8], start: usize) -> bool {
    let line = &text[start..];
    let Some(tag) = line.strip_prefix(BOM).unwrap_or(line).strip_prefix(b"[") else { return false };
    let name = tag.iter().take_while(|c| c.is_ascii_alphanumeric()).count();
    name > 0 && tag[name..].starts_with(b" \"") && ends_in_result(&text[..start])
}

/// Only lines with a bracket are looked at, so that a run of short lines costs no more than a long one.
fn all(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut at = 0;
    let brackets = std::iter::from_fn(move || {
        at += memchr(b'\n', &text[at..])?;
        at += memchr(b'[', &text[at..])?;
        Some(at)
    });
    brackets
        .map(|bracket| text[..bracket].strip_suffix(BOM).map_or(bracket, <[u8]>::len))
        .filter(|&start| text[..start].ends_with(b"\n") && is_boundary(text, start))
}

/// Passes over the rest of the game that `at` lies in. Gives the next boundary and `false`, or else
/// the place from which to look again if the text `goes_on`, and `true`.
pub(crate) fn pass_over(text: &[u8], at: usize, goes_on: bool) -> (usize, bool) {
    // A boundary may straddle the end of the text.
    let kept = if goes_on { 4096 } else { 0 };
    let found = all(&text[at..]).next().map(|offset| at + offset);
    (found.unwrap_or(text.len().saturating_sub(kept).max(at)), found.is_none())
}

/// The first boundary in `text`, which may begin anywhere, even among a game's tags.
pub(crate) fn find_from_anywhere(text: &[u8]) -> Option<usize> {
    let first_line = memchr(b'\n', text)? + 1;
    let lines = &text[first_line..];
    all(lines).find(|&start| !follows_remark(lines, start)).map(|start| first_line + start)
}

/// Whether the tag at `start`, which follows other tags, begins another game.
#[inline]
pub(crate) fn parts_tags(text: &[u8], start: usize) -> bool {
    let before = &text[..start];
    let before = before.strip_suffix(BOM).unwrap_or(before);
    before.ends_with(b"\n")
        && !before.ends_with(b"]\n")
        && is_boundary(text, before.len())
        && !follows_remark(text, before.len())
}

/// A remark among a game's tags may end in a result, and makes no boundary there.
fn follows_remark(text: &[u8], start: usize) -> bool {
    let before = text[..start].trim_ascii_end();
    matches!(before.get(memrchr(b'\n', before).map_or(0, |end| end + 1)), Some(b';' | b'%'))
}
