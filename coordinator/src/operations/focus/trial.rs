//! Finds by cross-validation how far particular opponents' games should outweigh the store's.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, Move, Position};
use tabiya_shared::{games::Counts, line::Line, people::OpponentModel, position::PositionId};

use super::{games::FocusGames, weighing::weighed};

/// What the store may be worth, in games of the focus.
const WORTHS: [f64; 10] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0];
/// What it is worth until games show otherwise. Each doubling away from that must save a bit.
const USUAL_WORTH: f64 = 4.0;
/// The trial predicts the first half-moves of so many games with each colour.
const GAMES: usize = 400;
const PLIES: usize = 12;

/// How well the games of a [`Focus`](super::Focus) predict their own players' moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FocusReport {
    /// The one player whose moves count.
    pub player: Option<String>,
    pub games: usize,
    /// In each position, the store weighs as much as this many of those games.
    pub store_worth: f64,
    /// The moves that were predicted, each without the fifth of the games that it is in.
    pub held_out_moves: usize,
    /// By the focus and the store together.
    pub both: Prediction,
    /// By the focus alone, with only the model of people's moves to fill in.
    pub focus_alone: Prediction,
    /// By the store alone.
    pub store_alone: Prediction,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The mean surprise at a move; fewer bits are better.
    pub bits_per_move: f64,
    /// How often the likeliest move was played.
    pub first_guess: f64,
}

/// Tries each worth on the moves that the opponents made with `colors`, and reports on the best.
pub(super) fn run(focus: &FocusGames, others: OpponentModel, colors: &[Color]) -> FocusReport {
    // The moves that one fold has in one position.
    let (mut cases, mut places) = (Vec::<(Chess, usize, Vec<Move>)>::new(), FxHashMap::default());
    for &color in colors {
        let games = focus.rows(color);
        for game in games.iter().step_by(games.len().div_ceil(GAMES).max(1)) {
            let line = Line::unpack(Chess::default(), game.moves().take(PLIES));
            for (position, play) in line.steps().filter(|(at, _)| at.turn() == color) {
                let fold = game.id.fold();
                let place = *places.entry((PositionId::of(&position), fold)).or_insert_with(|| {
                    cases.push((position, fold, Vec::new()));
                    cases.len() - 1
                });
                cases[place].2.push(play);
            }
        }
    }
    let moves: usize = cases.iter().map(|case| case.2.len()).sum();

    let mut store_alone = Prediction::default();
    let [mut both, mut focus_alone] = [[Prediction::default(); WORTHS.len()]; 2];
    for (position, fold, played) in &cases {
        // The store may hold these very games, and has them in the same fold.
        let many = others.games.map(|games| games.counts(position)).unwrap_or_default();
        let many = many.without(|one| one == *fold);
        let few = focus.counts(position, position.turn()).without(|one| one == *fold);
        let score = |counts: Counts, sum: &mut Prediction| {
            let counts = move |_: &Chess| counts.clone();
            let opponent = OpponentModel { games: Some(&counts), ..others };
            let replies = opponent.forecast_policy(position);
            for (place, (play, share)) in replies.into_iter().enumerate() {
                let part = played.iter().filter(|&&one| one == play).count() as f64 / moves as f64;
                sum.bits_per_move -= part * libm::log2(share.max(f64::MIN_POSITIVE));
                sum.first_guess += if place == 0 { part } else { 0.0 };
            }
        };
        for (at, worth) in WORTHS.into_iter().enumerate() {
            score(weighed(&few, many.clone(), worth), &mut both[at]);
            score(weighed(&few, Counts::default(), worth), &mut focus_alone[at]);
        }
        score(many, &mut store_alone);
    }
    let cost = |(worth, prediction): &(f64, Prediction)| {
        prediction.bits_per_move * moves as f64 + libm::log2(worth / USUAL_WORTH).abs()
    };
    let [(store_worth, both), (_, focus_alone)] = [both, focus_alone].map(|tried| {
        let best = WORTHS.into_iter().zip(tried).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        best.expect("there are worths to try")
    });
    let counted = if focus.player.is_some() { colors } else { &colors[..1] };
    FocusReport {
        player: focus.player.clone(),
        games: counted.iter().map(|&color| focus.rows(color).len()).sum(),
        store_worth,
        held_out_moves: moves,
        both,
        focus_alone,
        store_alone,
    }
}

impl fmt::Display for FocusReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FocusReport { games, store_worth, held_out_moves, .. } = self;
        let of = self.player.as_ref().map_or(String::new(), |name| format!(" of {name:?}"));
        let [both, focus, store] =
            [self.both, self.focus_alone, self.store_alone].map(|one| 100.0 * one.first_guess);
        write!(
            f,
            "The focus is {games} games{of}, and the store weighs as much as {store_worth} of them. \
             Of {held_out_moves} held-out moves, the two together guess {both:.1}%, the focus alone \
             {focus:.1}% and the store alone {store:.1}%."
        )
    }
}
