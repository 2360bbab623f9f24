//! What a match found.

use std::fmt;

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    matches::{Hypothesis, Sprt},
    message::Message,
    side::Side,
};

use crate::table::{percent, table};

/// What each book is worth to one device against one opponent.
#[derive(Serialize, Deserialize)]
pub struct MatchReport {
    /// The device's own name, and its search.
    pub device: String,
    pub opponent: String,
    pub side: Side,
    pub seed: u64,
    /// Whether the games stopped at move 12, so that scores and Elo are estimates.
    pub quick: bool,
    pub stopped_by: StoppedBy,
    /// What ended it early, if something failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Message>,
    /// The games with no book.
    pub baseline: Results,
    /// The same against owners.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_owners: Option<OwnerScores>,
    /// The books, in the order given.
    pub books: Vec<BookResult>,
    pub sprt: Option<SprtResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoppedBy {
    Rounds,
    Precision,
    Sprt,
    Failure,
}

/// The games with one book, or with none.
#[derive(Serialize, Deserialize)]
pub struct Results {
    pub games: u32,
    /// The device's points a game.
    pub score: f64,
    /// A quick match has no wins, draws or losses.
    pub wins: Option<u32>,
    pub draws: Option<u32>,
    pub losses: Option<u32>,
    /// In a quick match, the engine's mean score for the device at move 12.
    pub centipawns: Option<f64>,
    /// How many different games there were after eight moves.
    pub different_games: usize,
    /// Where the device did best, the best first.
    pub best_openings: Vec<OpeningResult>,
    /// Where it did worst, the worst first.
    pub worst_openings: Vec<OpeningResult>,
}

/// One book against no book.
#[derive(Serialize, Deserialize)]
pub struct BookResult {
    pub book: String,
    /// What it adds.
    pub elo: f64,
    pub elo_interval: [f64; 2],
    /// In a quick match, what it adds at move 12.
    #[serde(flatten)]
    pub gain: Option<Gain>,
    #[serde(flatten)]
    pub owners: Option<OwnersResult>,
    /// The moves that a game took from it.
    pub book_moves_per_game: f64,
    /// The share of the device's nodes that those moves saved.
    pub thinking_saved: f64,
    #[serde(flatten)]
    pub results: Results,
}

/// What a book adds to the engine's score at move 12.
#[derive(Serialize, Deserialize)]
pub struct Gain {
    pub centipawn_gain: f64,
    pub centipawn_interval: [f64; 2],
}

/// The games that began alike.
#[derive(Serialize, Deserialize)]
pub struct OpeningResult {
    /// Their first moves, in SAN.
    pub line: String,
    /// The opening's name, if the store has one.
    pub name: Option<String>,
    pub side: Side,
    pub games: u32,
    /// The device's points a game.
    pub score: f64,
}

/// The first book against the second.
#[derive(Serialize, Deserialize)]
pub struct SprtResult {
    /// The two differences that were weighed.
    pub test: Sprt,
    /// The one that the games decided for, if they did.
    pub accepted: Option<Hypothesis>,
    /// The logarithm of the likelihood ratio, which decides at ±2.94, or a little beyond.
    pub llr: f64,
    /// How much stronger the first book was.
    pub elo: f64,
    pub elo_interval: [f64; 2],
}

/// A value with half the width of its interval, such as `+9 ± 11`.
pub fn with_margin(value: f64, [low, high]: [f64; 2]) -> String {
    // Adding zero turns -0 into 0.
    format!("{:+} ± {:.0}", value.round() + 0.0, (high - low) / 2.0)
}

impl MatchReport {
    fn summary(&self) -> String {
        let row = |name: &str, results: &Results, book: Option<&BookResult>| {
            let of_book = |cell: fn(&BookResult) -> String| book.map(cell).unwrap_or_default();
            let standing = match (book.and_then(|book| book.gain.as_ref()), results.centipawns) {
                (Some(gain), _) => {
                    with_margin(gain.centipawn_gain, gain.centipawn_interval) + " cp"
                }
                (None, Some(centipawns)) => format!("({centipawns:+.0} cp)"),
                (None, None) => percent(results.score),
            };
            [
                name.into(),
                standing,
                of_book(|book| with_margin(book.elo, book.elo_interval)),
                of_book(|book| format!("{:.2}", book.book_moves_per_game)),
                of_book(|book| percent(book.thinking_saved)),
                results.different_games.to_string(),
            ]
        };
        let books = self.books.iter().map(|book| row(&book.book, &book.results, Some(book)));
        let [standing, elo] = match self.quick {
            true => ["gain at move 12", "Elo, roughly"],
            false => ["score", "Elo (95%)"],
        };
        table(
            ["book", standing, elo, "book moves", "thinking saved", "different games"],
            [row("none", &self.baseline, None)].into_iter().chain(books),
        )
    }
}

impl fmt::Display for MatchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let MatchReport { device, opponent, side, baseline: Results { games, .. }, .. } = self;
        writeln!(f, "{device}, playing {side}, against {opponent}: {games} games a book")?;
        for BookResult { book, results, .. } in &self.books {
            let rows = [("best", &results.best_openings), ("worst", &results.worst_openings)];
            let rows = rows.into_iter().flat_map(|(rank, openings)| {
                openings.iter().map(move |opening| {
                    let OpeningResult { line, name, games, score, .. } = opening;
                    let rank = match side {
                        Side::Both => format!("{rank}, as {}", opening.side),
                        _ => rank.into(),
                    };
                    let name = name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
                    [rank, games.to_string(), percent(*score), format!("{line}{name}")]
                })
            });
            if !results.best_openings.is_empty() {
                writeln!(f, "\n{}", table([book, "games", "score", "opening"], rows))?;
            }
        }
        writeln!(f, "\n{}\n", self.summary())?;
        if let (Some(sprt), [first, second]) = (&self.sprt, &self.books[..]) {
            let (Sprt { elo0, elo1 }, llr) = (sprt.test, sprt.llr);
            let finding = match sprt.accepted {
                Some(Hypothesis::Elo1) => format!("favours {elo1:+} over {elo0:+}"),
                Some(Hypothesis::Elo0) => format!("favours {elo0:+} over {elo1:+}"),
                None => format!("has not decided between {elo0:+} and {elo1:+}"),
            };
            let elo = with_margin(sprt.elo, sprt.elo_interval);
            writeln!(f, "{} against {}: {elo} Elo.", first.book, second.book)?;
            writeln!(f, "The sequential test {finding} (LLR {llr:.2}, of ±{:.2}).", Sprt::bound())?;
        }
        for book in &self.books {
            let elo = with_margin(book.elo, book.elo_interval);
            let hedge = if self.quick { "roughly " } else { "" };
            let name = &book.book;
            writeln!(f, "{name} is worth {hedge}{elo} Elo to this device against this opponent.")?;
            book.owners.iter().try_for_each(|owners| write!(f, "{owners}"))?;
        }
        if let Some(scores) = &self.baseline_owners {
            writeln!(f, "With no book: {scores}")?;
        }
        Ok(())
    }
}

/// One book against owners. Its own scores are those of a device with the memory of losses.
#[derive(Serialize, Deserialize)]
pub struct OwnersResult {
    #[serde(flatten)]
    pub scores: OwnerScores,
    pub without_memory: OwnerScores,
    /// The shortest game that an owner won against the device without the memory, in SAN.
    pub shortest_win: Option<String>,
    /// The chance that the book gives its moves of that game again.
    pub shortest_win_chance: Option<f64>,
}

/// The device's points a game.
#[derive(Serialize, Deserialize)]
pub struct OwnerScores {
    pub score_when_fresh: f64,
    /// In every second game, where an owner repeats a win if they have one.
    pub score_when_repeating: f64,
    /// The 95% interval of the first less the second.
    pub gap_interval: [f64; 2],
}

impl fmt::Display for OwnerScores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [fresh, repeating] =
            [self.score_when_fresh, self.score_when_repeating].map(|s| 100.0 * s);
        let margin = 50.0 * (self.gap_interval[1] - self.gap_interval[0]);
        write!(
            f,
            "{fresh:.1}% in fresh games, and {repeating:.1}% when owners repeat (gap ± {margin:.1})"
        )
    }
}

impl fmt::Display for OwnersResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  with the memory of losses: {}", self.scores)?;
        writeln!(f, "  without it: {}", self.without_memory)?;
        if let (Some(line), Some(chance)) = (&self.shortest_win, self.shortest_win_chance) {
            let percent = 100.0 * chance;
            writeln!(
                f,
                "  the shortest win, which then works again in {percent:.0}% of tries: {line}"
            )?;
        }
        Ok(())
    }
}
