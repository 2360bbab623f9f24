//! What one book's games add up to.

use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{Color, Move};
use tabiya_shared::{
    line::Line,
    matches::{Comparison, Estimate, Game},
};

use super::{
    report::{BookResult, Gain, OpeningResult, Results},
    scoring::{MAX_CENTIPAWNS, Scored},
};
use crate::{error::Result, store::Store};

/// Games that agree for this many half-moves count as one for variety.
const VARIETY_PLIES: usize = 16;
/// Openings are told apart by at most this many half-moves.
const OPENING_PLIES: usize = 4;
/// How many of the best openings are named, and how many of the worst.
const OPENINGS: usize = 3;
/// An opening is named only with so many games, and is ranked as if it had so many more of the
/// book's mean score.
const OPENING_GAMES: u32 = 10;

#[derive(Default)]
pub struct Tally {
    /// Those of each game, in order.
    pub points: Vec<f64>,
    pub shortest_loss: Option<Game>,
    outcomes: [u32; 3],
    centipawns: Option<f64>,
    /// Against the games with no book: by points, and by centipawns scaled to lie from 0 to 1.
    versus: [Comparison; 2],
    /// By the number of the move.
    moves: Vec<MoveTally>,
    beginnings: FxHashSet<(Color, Vec<Move>)>,
    /// Games and points for each line of up to [`OPENING_PLIES`].
    openings: FxHashMap<(Color, Vec<Move>), (u32, f64)>,
}

#[derive(Clone, Copy, Default)]
struct MoveTally {
    from_book: u32,
    searched: u32,
    nodes: f64,
}

impl Tally {
    /// Counts a game, and the one of its round that had no book.
    pub fn add(&mut self, scored: &Scored, baseline: &Scored) {
        let Scored { game, points, centipawns } = scored;
        self.points.push(*points);
        let is_longer = |old: &Game| old.line.moves.len() > game.line.moves.len();
        if *points == 0.0 && self.shortest_loss.as_ref().is_none_or(is_longer) {
            self.shortest_loss = Some(game.clone());
        }
        self.outcomes[(2.0 - 2.0 * game.points()) as usize] += 1;
        self.versus[0].add(*points, baseline.points);
        if let Some((ours, theirs)) = centipawns.zip(baseline.centipawns) {
            *self.centipawns.get_or_insert(0.0) += ours;
            let [ours, theirs] = [ours, theirs].map(|cp| 0.5 + cp / (2.0 * MAX_CENTIPAWNS));
            self.versus[1].add(ours, theirs);
        }
        self.moves.resize(self.moves.len().max(game.nodes.len()), MoveTally::default());
        for (tally, &nodes) in self.moves.iter_mut().zip(&game.nodes) {
            tally.from_book += u32::from(nodes == 0);
            tally.searched += u32::from(nodes > 0);
            tally.nodes += nodes as f64;
        }
        let head = |plies| (game.color, game.line.moves.iter().copied().take(plies).collect());
        self.beginnings.insert(head(VARIETY_PLIES));
        for plies in 1..=OPENING_PLIES.min(game.line.moves.len()) {
            let (games, sum) = self.openings.entry(head(plies)).or_default();
            (*games, *sum) = (*games + 1, *sum + points);
        }
    }

    /// The Elo over no book.
    pub fn elo(&self) -> Estimate {
        self.versus[0].elo()
    }

    pub fn results(&self, store: &Store) -> Result<Results> {
        let games = self.points.len() as f64;
        let [wins, draws, losses] =
            self.outcomes.map(|count| self.centipawns.is_none().then_some(count));
        let mut best_openings = self.ranked_openings(store)?;
        let mut worst_openings = best_openings.split_off(best_openings.len().div_ceil(2));
        worst_openings.reverse();
        best_openings.truncate(OPENINGS);
        worst_openings.truncate(OPENINGS);
        Ok(Results {
            games: self.points.len() as u32,
            score: self.versus[0].scores()[0],
            wins,
            draws,
            losses,
            centipawns: self.centipawns.map(|sum| sum / games),
            different_games: self.beginnings.len(),
            best_openings,
            worst_openings,
        })
    }

    pub fn book_result(&self, book: String, baseline: &Tally, store: &Store) -> Result<BookResult> {
        let gain = self.centipawns.map(|_| {
            let Estimate { value, error } = self.versus[1].difference();
            let [value, error] = [value, error].map(|share| share * 2.0 * MAX_CENTIPAWNS);
            Gain { centipawn_gain: value, centipawn_interval: Estimate { value, error }.interval() }
        });
        let book_moves: f64 = self.moves.iter().map(|tally| f64::from(tally.from_book)).sum();
        Ok(BookResult {
            book,
            elo: self.elo().value,
            elo_interval: self.elo().interval(),
            gain,
            owners: None,
            book_moves_per_game: book_moves / self.points.len() as f64,
            thinking_saved: self.thinking_saved(baseline),
            results: self.results(store)?,
        })
    }

    /// A book move saves the nodes that the device spends on that move of a game with no book.
    /// Comparing whole games would mostly measure how long they happened to be.
    fn thinking_saved(&self, baseline: &Tally) -> f64 {
        let saved = self.moves.iter().zip(&baseline.moves).map(|(ours, theirs)| {
            f64::from(ours.from_book) * theirs.nodes / f64::from(theirs.searched)
        });
        let (saved, spent): (f64, f64) = (saved.sum(), self.moves.iter().map(|m| m.nodes).sum());
        if saved > 0.0 { saved / (saved + spent) } else { 0.0 }
    }

    /// The longest lines of which at least two have enough games, the best first.
    fn ranked_openings(&self, store: &Store) -> Result<Vec<OpeningResult>> {
        let lines = |plies: usize| {
            let all = self.openings.iter();
            all.filter(move |((_, moves), (games, _))| {
                moves.len() == plies && *games >= OPENING_GAMES
            })
        };
        let plies = (1..=OPENING_PLIES).rfind(|&plies| lines(plies).count() > 1).unwrap_or(1);
        let (mean, prior) = (self.versus[0].scores()[0], f64::from(OPENING_GAMES));
        let mut ranked = Vec::new();
        for ((color, moves), &(games, points)) in lines(plies) {
            let line = Line { moves: moves.clone(), ..Line::default() };
            let opening = OpeningResult {
                name: store.opening_along(&line)?.map(|opening| opening.name),
                line: line.to_string(),
                side: (*color).into(),
                games,
                score: points / f64::from(games),
            };
            ranked.push((
                (points + prior * mean) / (f64::from(games) + prior),
                color.is_white(),
                opening,
            ));
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then((&a.2.line, a.1).cmp(&(&b.2.line, b.1))));
        Ok(ranked.into_iter().map(|(_, _, opening)| opening).collect())
    }
}

#[cfg(test)]
mod tests {
    use tabiya_shared::matches::Termination;

    use super::*;

    fn scored(moves: &str, nodes: &[u64], winner: Color) -> Scored {
        let (line, nodes, termination) =
            (moves.parse().unwrap(), nodes.into(), Termination::Length);
        let game = Game { color: Color::Black, line, nodes, termination, winner: Some(winner) };
        Scored { points: game.points(), game, centipawns: None }
    }

    #[test]
    fn the_figures_of_a_small_match() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let (mut book, mut baseline) = (Tally::default(), Tally::default());
        let plain = scored("e4 e5 Nf3 Nc6", &[100, 200], Color::White);
        for (count, game) in [
            (30, scored("e4 c5 Nf3 d6", &[0, 300], Color::Black)),
            (10, scored("d4 d5 c4 e6", &[0, 300], Color::White)),
            (2, scored("b3 e5 Bb2 d6", &[0, 300], Color::White)),
        ] {
            for _ in 0..count {
                book.add(&game, &plain);
                baseline.add(&plain, &plain);
            }
        }
        let found = book.book_result("a".into(), &baseline, &store).unwrap();
        assert_eq!((found.book_moves_per_game, found.thinking_saved), (1.0, 0.25));
        let Results { wins, losses, different_games, best_openings, worst_openings, .. } =
            found.results;
        assert_eq!((wins, losses, different_games), (Some(30), Some(12), 3));
        let shown = |all: Vec<OpeningResult>| Vec::from_iter(all.into_iter().map(|o| o.line));
        assert_eq!(shown(best_openings), ["1. e4 c5 2. Nf3 d6"]);
        assert_eq!(shown(worst_openings), ["1. d4 d5 2. c4 e6"]);
    }
}
