//! Who played the games of a file.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::notation::{characters, lexer::Lexer};

/// The names in the `White` and `Black` tags, each with how often it stands there, commonest first.
/// Names that differ only in the case of their ASCII letters are one.
///
/// ```
/// let pgn = b"[White \"Ann\"][Black \"Max\"] 1. e4 1-0 [White \"MAX\"][Black \"?\"] 1. d4 0-1";
/// assert_eq!(tabiya_shared::pgn::players(pgn), [("Max".into(), 2), ("Ann".into(), 1)]);
/// ```
pub fn players(pgn: &[u8]) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::<Vec<u8>, (&[u8], usize)>::new();
    let mut lexer = Lexer::new(pgn, 0);
    while let Some(token) = lexer.next() {
        if let Some((name, value)) = lexer.tag_of(token)
            && (name.eq_ignore_ascii_case(b"White") || name.eq_ignore_ascii_case(b"Black"))
            && !matches!(value.trim_ascii(), b"" | b"?")
        {
            let name = value.trim_ascii();
            counts.entry(name.to_ascii_lowercase()).or_insert((name, 0)).1 += 1;
        }
    }
    let named = |(name, count)| (characters::decode(name).into_owned(), count);
    let mut players: Vec<_> = counts.into_values().map(named).collect();
    players.sort_by_key(|&(_, count)| Reverse(count));
    players
}
