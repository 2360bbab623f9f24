//! Who played the games of a file.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};

use super::tags;
use crate::{notation::lexer::Lexer, side::Side};

/// A person, as the `White` and `Black` tags name them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// The name; neither its spaces nor the case of its letters matter.
    pub name: String,
    /// The colour that they had.
    pub side: Side,
}

impl Player {
    /// Whether a tag that gives this `name` means the player.
    pub fn is_named(&self, name: &str) -> bool {
        folded(&self.name).eq(folded(name))
    }
}

/// What all spellings of one name have in common. Greek has two small letters for one capital.
fn folded(name: &str) -> impl Iterator<Item = char> {
    let letters = name.chars().filter(|c| !c.is_whitespace());
    letters.flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c })
}

/// The names in the `White` and `Black` tags, each with how often it stands there, commonest first.
/// Names that differ only in their spaces or the case of their letters are one.
pub fn players(pgn: &[u8]) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::<String, (String, usize)>::new();
    let mut lexer = Lexer::new(pgn, 0);
    while let Some(token) = lexer.next() {
        if let Some((name, value)) = lexer.tag_of(token)
            && (name.eq_ignore_ascii_case(b"White") || name.eq_ignore_ascii_case(b"Black"))
            && tags::is_known(value)
        {
            let name = tags::text(value);
            counts.entry(folded(&name).collect()).or_insert_with(|| (name.trim().into(), 0)).1 += 1;
        }
    }
    let mut players: Vec<_> = counts.into_values().collect();
    players.sort_by_key(|&(_, count)| Reverse(count));
    players
}
