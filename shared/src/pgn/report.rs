//! What came of reading some PGN.

use std::collections::BTreeMap;

use crate::{
    games::{GameId, GameRows},
    message,
    message::Message,
    text::{at_line, choice},
};

choice! {
    /// Why a game does not count. A reason's place is its code in the protocol, so new ones go last.
    #[derive(PartialOrd, Ord)]
    Skip {
        TooLarge = "too_large",
        /// Its variations nest deeper than [`MAX_NESTING`](super::MAX_NESTING).
        TooDeep = "too_deep",
        Variant = "variant",
        /// It starts from a set-up position.
        FenStart = "fen_start",
        /// The input ends before its result.
        Truncated = "truncated",
        /// A `[` that opens no tag stands among its moves.
        BrokenTag = "broken_tag",
        UnclosedComment = "unclosed_comment",
        /// Its parentheses do not pair up.
        UnbalancedVariation = "unbalanced_variation",
        /// A move is in no known notation.
        UnreadableMove = "unreadable_move",
        IllegalMove = "illegal_move",
        AmbiguousMove = "ambiguous_move",
        NullMove = "null_move",
        NoMoves = "no_moves",
        /// Its result is `*`, or missing.
        NoResult = "no_result",
        /// Its tag and its last word give different results.
        ConflictingResult = "conflicting_result",
        Bot = "bot",
        /// The chosen player did not play it, or had the other colour.
        OtherPlayer = "other_player",
    }
}

impl Skip {
    /// Whether the game is written wrongly, so that its owner could mend it.
    pub fn is_fault(self) -> bool {
        use Skip::*;
        !matches!(self, Variant | FenStart | NoMoves | NoResult | Bot | OtherPlayer)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The line on which it begins, from 1.
    pub line: u64,
    /// The move or tag at fault, if one is.
    pub text: String,
}

/// A game that is skipped because it is [written wrongly](Skip::is_fault).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Its place among the games, from 1.
    pub game: u64,
    pub reason: Skip,
    pub location: Location,
}

impl Fault {
    pub fn message(&self) -> Message {
        let Fault { game, reason, location: Location { line, text } } = self;
        let skipped = message!("pgn-game-skipped-as", game, reason);
        if text.is_empty() {
            return at_line(*line, skipped);
        }
        at_line(*line, message!("pgn-culprit", skipped, text))
    }
}

/// The games in a stretch of PGN.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParsedGames {
    /// Those that count, in order. Copies of a game with no Lichess id still share one id.
    pub rows: GameRows,
    /// For each game in order, why it was skipped, if it was.
    pub skips: Vec<Option<Skip>>,
    /// The first game skipped for each reason.
    pub first: BTreeMap<Skip, Location>,
    /// The first [`MAX_FAULTS`](ParsedGames::MAX_FAULTS) faulty games, in order.
    pub faults: Vec<Fault>,
    /// The games that a store of format 1 or 2 knows by another id, by their places in `rows`.
    pub former_ids: BTreeMap<usize, GameId>,
    /// Line ends in the stretch.
    pub lines: u64,
}

impl ParsedGames {
    /// The most faults that are kept.
    pub const MAX_FAULTS: usize = 500;

    /// No games yet, each to be kept to `plies` half-moves.
    pub fn new(plies: usize) -> ParsedGames {
        ParsedGames { rows: GameRows::new(plies), ..ParsedGames::default() }
    }

    /// Notes where the latest of the `skips` is.
    pub(super) fn locate(&mut self, reason: Skip, location: Location) {
        self.first.entry(reason).or_insert_with(|| location.clone());
        if reason.is_fault() && self.faults.len() < ParsedGames::MAX_FAULTS {
            self.faults.push(Fault { game: self.skips.len() as u64, reason, location });
        }
    }

    /// Adds the body of the [`Slice`](super::Slice) that comes next.
    pub(super) fn append(&mut self, mut body: ParsedGames) {
        for skip in body.skips {
            self.skips.push(skip);
            if let Some((reason, first)) = skip.and_then(|reason| body.first.remove_entry(&reason))
            {
                let line = first.line.saturating_add(self.lines);
                self.locate(reason, Location { line, ..first });
            }
        }
        self.rows.append(body.rows);
        self.lines = self.lines.saturating_add(body.lines);
    }
}
