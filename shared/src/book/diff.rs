//! What changed between two books.

use serde::{Deserialize, Serialize};

use super::{Book, Entry, Offers, line_up};
use crate::{keys::Keys, position};

/// A move and its weight.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// The move in UCI.
    pub uci: String,
    /// The move in SAN.
    pub san: String,
    /// Its weight.
    pub weight: u32,
}

/// A position in which two books differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// The position, if it is known.
    pub fen: Option<String>,
    /// The way to it, or else its key.
    pub line: String,
    /// The moves of the first book.
    pub before: Vec<Choice>,
    /// The moves of the second.
    pub after: Vec<Choice>,
}

/// Two books compared position by position, the shortest lines first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diff {
    /// Positions that only the second has.
    pub added: Vec<Change>,
    /// Positions that only the first has.
    pub removed: Vec<Change>,
    /// Positions with other moves, or weights in other proportions.
    pub changed: Vec<Change>,
    /// How many positions are the same in both.
    pub same: usize,
}

impl Book {
    /// How `other` differs from this book. An entry of unknown position is compared by its key.
    pub fn diff(&self, other: &Book, keys: &Keys) -> Diff {
        let entries = self.entries.iter().map(|entry| (0, entry.clone()));
        let entries = entries.chain(other.entries.iter().map(|entry| (1, entry.clone())));
        let mut positions = line_up(entries.collect(), keys);
        let first = |offers: &Offers| offers.values().flatten().next().cloned();
        let plies = |offers: &Offers| Some(first(offers)?.line?.moves.len());
        positions.sort_by_cached_key(|offers| plies(offers).unwrap_or(usize::MAX));
        let mut diff = Diff::default();
        for offers in positions {
            let Some(entry) = first(&offers) else { continue };
            let [before, after] =
                [0, 1].map(|book| choices(offers.get(&book).into_iter().flatten()));
            let list = match (before.is_empty(), after.is_empty()) {
                (true, _) => &mut diff.added,
                (_, true) => &mut diff.removed,
                _ if plays_alike(&before, &after) => {
                    diff.same += 1;
                    continue;
                }
                _ => &mut diff.changed,
            };
            let fen = entry.position().as_ref().map(position::fen);
            list.push(Change { fen, line: entry.place(), before, after });
        }
        diff
    }
}

/// Each move once, with its greatest weight.
fn choices<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<Choice> {
    let spelt = entries.map(|entry| (entry.spellings(), entry.weight));
    let mut choices = Vec::from_iter(spelt.map(|((uci, san), weight)| Choice { uci, san, weight }));
    choices.sort_by(|a, b| (&a.uci, b.weight).cmp(&(&b.uci, a.weight)));
    choices.dedup_by(|a, b| a.uci == b.uci);
    choices
}

fn plays_alike(a: &[Choice], b: &[Choice]) -> bool {
    let total =
        |choices: &[Choice]| choices.iter().map(|c| u128::from(c.weight)).sum::<u128>().max(1);
    let (total_a, total_b) = (total(a), total(b));
    a.len() == b.len()
        && a.iter().zip(b).all(|(a, b)| {
            a.uci == b.uci && u128::from(a.weight) * total_b == u128::from(b.weight) * total_a
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::book::tests::book_of;

    #[test]
    fn positions_are_compared_whatever_their_lines_and_scale() {
        let old = book_of(&["e4 c5", "d4 d5 c4 e6", "Nf3 d5"]);
        let mut new = book_of(&["c4 d5 d4 e6", "e4 e5", "b3 e5"]);
        new.entries[0].weight = 9;
        let diff = old.diff(&new, &Keys::default());
        let lines = |changes: &[Change]| {
            changes.iter().map(|change| change.line.clone()).collect::<Vec<_>>()
        };
        assert_eq!(
            [lines(&diff.added), lines(&diff.removed), lines(&diff.changed)],
            [["1. b3"], ["1. Nf3"], ["1. e4"]]
        );
        assert_eq!((diff.same, &*diff.changed[0].after[0].san), (1, "e5"));
    }
}
