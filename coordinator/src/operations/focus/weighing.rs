//! Weighs a few games of particular opponents against the many of a store.

use tabiya_shared::{
    games::{Counts, Folded, MoveCounts, Tally},
    people::OpponentModel,
};

/// The moves of one position, where all that is known of `others`, the model of people's moves
/// included, weighs as much as `worth` games of the `focus`.
///
/// Only the shares of the moves change. Each move keeps the results that it really had, and the
/// games that it gains have those of the whole position.
pub(super) fn weighed(focus: &Counts, others: Counts, worth: f64) -> Counts {
    let games = |folded: &Folded| folded.total().games() as f64;
    let went_on = |counts: &Counts| counts.moves.iter().map(|one| games(&one.games)).sum::<f64>();
    let (few, many) = (went_on(focus), went_on(&others));
    if few == 0.0 {
        return others;
    }
    let weight = |others: f64| ((others + OpponentModel::MODEL_WEIGHT) / worth).max(1.0);
    // A position should not seem to be better known than it is, so the sum is scaled back.
    let scale = (many + weight(0.0) * few) / (many + weight(many) * few);

    let of = |counts: &Counts, one: &MoveCounts| {
        let same = counts.moves.iter().find(|other| other.play == one.play);
        same.map_or(Folded::default(), |same| same.games)
    };
    let usual = if many > 0.0 { &others.games } else { &focus.games };
    let new = focus.moves.iter().filter(|one| games(&of(&others, one)) == 0.0);
    let mut all = Counts::default();
    for one in others.moves.iter().chain(new) {
        let wanted = scale * (games(&of(&others, one)) + weight(many) * games(&of(focus, one)));
        let real = games(&one.games).min(wanted.round());
        let mut folded = resized(&one.games, real);
        folded += &resized(usual, wanted.round() - real);
        all.games += &folded;
        all.moves.extend((real > 0.0).then_some(MoveCounts { play: one.play, games: folded }));
    }
    all.moves.sort_by_key(MoveCounts::rank);
    all
}

/// So many `games` with the results and ratings of `folded`, in the same proportions.
fn resized(folded: &Folded, games: f64) -> Folded {
    let factor = games / folded.total().games().max(1) as f64;
    // What one count loses by rounding goes to the next, so that their sum is right.
    let mut owed = 0.0_f64;
    Folded(folded.0.map(|tally| {
        let [white, draws, black] = [tally.white, tally.draws, tally.black].map(|count| {
            owed += factor * count as f64;
            let whole = owed.round().max(0.0);
            owed -= whole;
            whole as u64
        });
        let part = |sum: u64| sum * (white + draws + black) / tally.games().max(1);
        let rated = part(tally.rated);
        let rating_sum = rated * tally.average_rating().unwrap_or(0);
        Tally { white, draws, black, rated, rating_sum, expected_milli: part(tally.expected_milli) }
    }))
}

#[cfg(test)]
mod tests {
    use shakmaty::Chess;
    use tabiya_shared::notation::{parse_move, uci};

    use super::*;

    /// Moves with the games that White won and lost.
    fn counts(moves: &[(&str, u64, u64)]) -> Counts {
        let mut counts = Counts::default();
        for &(san, white, black) in moves {
            let mut games = Folded::default();
            (games.0[0].white, games.0[1].black) = (white, black);
            counts.games += &games;
            let play = parse_move(&Chess::default(), san).unwrap();
            counts.moves.push(MoveCounts { play, games });
        }
        counts
    }

    #[test]
    fn a_few_games_change_the_shares_but_prove_nothing_of_the_results() {
        let all = weighed(&counts(&[("b3", 12, 0)]), counts(&[("e4", 5000, 5000)]), 4.0);
        let [b3, e4] = [0, 1].map(|at| all.moves[at].games.total());
        assert_eq!(uci(all.moves[0].play), "b2b3");
        assert!((b3.games() as f64 / e4.games() as f64 - 3.0).abs() < 0.01);
        assert!(b3.white.abs_diff(b3.black) <= 13 && e4.white.abs_diff(e4.black) <= 1);
        assert!(all.games.total().games().abs_diff(10_000) < 50);
    }
}
