//! What the games against owners add up to.

use shakmaty::Position;
use tabiya_shared::{
    book::DeviceBook,
    matches::{Comparison, Estimate, GAMES_PER_OWNER, Game},
};

use super::{
    report::{OwnerScores, OwnersResult},
    tally::Tally,
};

impl Tally {
    /// Each owner's mean, in fresh games and when repeating. One owner's games depend on each other,
    /// so intervals are taken over these.
    fn means(&self) -> impl Iterator<Item = [f64; 2]> {
        self.points.chunks(GAMES_PER_OWNER as usize).map(|games| {
            [0, 1].map(|first| {
                2.0 * games[first..].iter().step_by(2).sum::<f64>() / games.len() as f64
            })
        })
    }

    /// The 95% interval of the Elo over `other`.
    pub fn owners_elo_interval(&self, other: &Tally) -> [f64; 2] {
        let pairs = self.means().zip(other.means());
        interval(compare(pairs.map(|([a, b], [c, d])| [a.midpoint(b), c.midpoint(d)])).elo())
    }

    pub fn owner_scores(&self) -> OwnerScores {
        let gap = compare(self.means());
        let [score_when_fresh, score_when_repeating] = gap.scores();
        OwnerScores {
            score_when_fresh,
            score_when_repeating,
            gap_interval: interval(gap.difference()),
        }
    }

    pub fn owners_result(&self, without_memory: &Tally, book: &DeviceBook) -> OwnersResult {
        let lost = without_memory.shortest_loss.as_ref();
        OwnersResult {
            scores: self.owner_scores(),
            without_memory: without_memory.owner_scores(),
            shortest_win: lost.map(|game| game.line.to_string()),
            shortest_win_chance: lost.map(|game| chance(game, book)),
        }
    }
}

/// A comparison's prior is worth two games, not two owners, so each owner is added once a game.
fn compare(owners: impl Iterator<Item = [f64; 2]>) -> Comparison {
    let mut comparison = Comparison::default();
    for [first, second] in owners {
        (0..GAMES_PER_OWNER).for_each(|_| comparison.add(first, second));
    }
    comparison
}

/// That of an estimate from [`compare`], in which only the owners are independent.
fn interval(Estimate { value, error }: Estimate) -> [f64; 2] {
    Estimate { value, error: error * f64::from(GAMES_PER_OWNER).sqrt() }.interval()
}

/// The product of the shares of the game's book moves.
fn chance(game: &Game, book: &DeviceBook) -> f64 {
    let ours = game.line.steps().filter(|(position, _)| position.turn() == game.color);
    let shares = ours.filter_map(|(position, played)| {
        let moves = book.moves(&position);
        let total: u32 = moves.iter().map(|(_, weight)| weight).sum();
        let &(_, weight) = moves.iter().find(|(m, _)| *m == played)?;
        Some(f64::from(weight) / f64::from(total))
    });
    shares.product()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fresh_and_repeated_games_take_turns_and_each_owner_counts_once() {
        let points = [[1.0, 0.5].repeat(15), [0.5, 0.0].repeat(15)].concat();
        let mut tally = Tally::default();
        tally.points = points;
        let OwnerScores { score_when_fresh, score_when_repeating, gap_interval } =
            tally.owner_scores();
        assert_eq!((score_when_fresh, score_when_repeating), (0.75, 0.25));
        assert!(gap_interval[0] < 0.35 && gap_interval[1] > 0.65, "two owners prove little");
    }
}
