//! What came of reading some PGN.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use crate::games::Digests;

/// Why a game does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Skip {
    /// It is longer than [`MAX_GAME_BYTES`](super::MAX_GAME_BYTES).
    TooLarge,
    /// Its variations nest deeper than [`MAX_NESTING`](super::MAX_NESTING).
    TooDeep,
    /// It is not standard chess.
    Variant,
    /// It starts from a set-up position.
    FenStart,
    /// The input ends before its result.
    Truncated,
    /// A tag lacks its quotes or its bracket.
    BrokenTag,
    /// A `{` has no `}`.
    UnclosedComment,
    /// Its parentheses do not pair up.
    UnbalancedVariation,
    /// A move is in no known notation.
    UnreadableMove,
    /// A move is not legal.
    IllegalMove,
    /// A move fits two pieces.
    AmbiguousMove,
    /// A side passes.
    NullMove,
    /// It has no moves.
    NoMoves,
    /// Its result is `*`, or missing.
    NoResult,
    /// Its tag and its last word give different results.
    ConflictingResult,
    /// A bot played in it.
    Bot,
    /// The chosen player did not play it, or had the other colour.
    OtherPlayer,
}

/// The name that JSON has for it.
impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The games skipped for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// How many there are.
    pub games: u64,
    /// The first one's place among all games, from 1.
    pub game: u64,
    /// The line on which it begins, from 1.
    pub line: u64,
    /// The move at fault, if a move is.
    pub text: String,
}

/// The games in a stretch of PGN.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    /// Those that count, in order. Copies of a game with no Lichess id still share one id.
    pub digests: Digests,
    /// Those that do not.
    pub skipped: BTreeMap<Skip, Skipped>,
    /// Line ends in the stretch.
    pub lines: u64,
}

impl Parsed {
    /// No games yet, each to be kept to `plies` half-moves.
    pub fn new(plies: usize) -> Parsed {
        Parsed { digests: Digests::new(plies), skipped: BTreeMap::new(), lines: 0 }
    }

    /// Games read and games skipped.
    pub fn seen(&self) -> u64 {
        self.digests.len() as u64 + self.skipped.values().map(|skipped| skipped.games).sum::<u64>()
    }

    /// Adds the stretch that comes next.
    pub fn append(&mut self, next: Parsed) {
        let seen = self.seen();
        for (reason, skipped) in next.skipped {
            let first = Skipped {
                games: 0,
                game: skipped.game + seen,
                line: skipped.line + self.lines,
                text: skipped.text,
            };
            self.skipped.entry(reason).or_insert(first).games += skipped.games;
        }
        self.digests.append(next.digests);
        self.lines += next.lines;
    }
}
