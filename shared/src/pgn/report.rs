//! What came of reading some PGN.

use crate::{
    games::GameRows,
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

/// A game that does not count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkippedGame {
    /// Its place among the games, from 1.
    pub game: u64,
    pub reason: Skip,
    /// The line on which it begins, from 1.
    pub line: u64,
    /// The move or tag at fault, if one is.
    pub text: String,
}

impl SkippedGame {
    pub fn message(&self) -> Message {
        let SkippedGame { game, reason, line, text } = self;
        let skipped = message!("pgn-game-skipped-as", game, reason);
        if text.is_empty() {
            return at_line(line, skipped);
        }
        at_line(line, message!("pgn-culprit", skipped, text))
    }

    /// The same game, in a text that has so many `games` and `lines` more in front.
    pub fn after(self, games: u64, lines: u64) -> SkippedGame {
        SkippedGame { game: games + self.game, line: lines.saturating_add(self.line), ..self }
    }
}

/// The games in a stretch of PGN.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParsedGames {
    /// Those that count, in order. Copies of a game with no Lichess id still share one id.
    pub rows: GameRows,
    /// The others, in order.
    pub skipped: Vec<SkippedGame>,
    /// Line ends in the stretch.
    pub lines: u64,
}

impl ParsedGames {
    /// The most [faulty](Skip::is_fault) games that a command names.
    pub const MAX_FAULTS: usize = 500;

    /// No games yet, each to be kept to `plies` half-moves.
    pub fn new(plies: usize) -> ParsedGames {
        ParsedGames { rows: GameRows::new(plies), ..ParsedGames::default() }
    }

    /// How many there are, whether they count or not.
    pub fn games(&self) -> u64 {
        (self.rows.len() + self.skipped.len()) as u64
    }

    /// Adds the body of the [`Slice`](super::Slice) that comes next.
    pub(super) fn append(&mut self, body: ParsedGames) {
        let (games, lines) = (self.games(), self.lines);
        self.skipped.extend(body.skipped.into_iter().map(|game| game.after(games, lines)));
        self.rows.append(body.rows);
        self.lines = lines.saturating_add(body.lines);
    }
}
