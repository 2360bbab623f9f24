//! One turn of ours in a book for a level: what the engine must score there, and what is played.

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Move};
use tabiya_shared::{
    analysis::{Analysis, Centipawns, Effort, Eval, Search, centipawn_loss},
    people::MoveProbability,
    position::PositionId,
};

/// A move that so many people play is considered however rare its position is.
const PLAUSIBLE: f64 = 0.025;
/// A move may stand in for a commoner one if it has this part of the commonest's share.
const USUAL: f64 = 0.25;
/// The weights of a position's moves add up to about this.
const WEIGHTS: f64 = 100.0;

pub struct Decision {
    pub position: Chess,
    /// The moves that no ban rules out, likeliest first.
    candidates: Vec<MoveProbability>,
    /// The score of the best move, once the engine has been asked.
    pub best: Option<Eval>,
    /// The score of each move that it was asked about, if it gave one.
    evals: FxHashMap<Move, Option<Eval>>,
}

impl Decision {
    pub fn new(position: Chess, candidates: Vec<MoveProbability>) -> Decision {
        Decision { position, candidates, best: None, evals: FxHashMap::default() }
    }

    /// The moves to consider, if those with a share of `least` earn an entry.
    fn considered(&self, least: f64) -> impl Iterator<Item = MoveProbability> + '_ {
        let common = self.candidates.iter().filter(|one| one.share >= least.min(PLAUSIBLE));
        self.candidates.iter().copied().take(common.count().max(1))
    }

    /// The searches that must come before a choice.
    pub fn searches(&self, least: f64, effort: Effort) -> Vec<Search> {
        let unscored = self.considered(least).filter(|one| !self.evals.contains_key(&one.play));
        let only: Vec<_> = unscored.map(|one| one.play.into()).collect();
        if only.is_empty() {
            return Vec::new();
        }
        let search = |only: Vec<_>| {
            let lines = only.len().max(1) as u32;
            let effort = match effort {
                Effort::Nodes(nodes) => Effort::Nodes(nodes * u64::from(lines)),
                depth => depth,
            };
            Search { position: self.position.clone(), effort, lines, only }
        };
        self.best.is_none().then(Vec::new).into_iter().chain([only]).map(search).collect()
    }

    pub fn record(&mut self, search: &Search, analysis: Analysis) {
        let asked = search.only.iter().filter_map(|play| play.to_move(&self.position));
        self.evals.extend(asked.map(|play| (play, None)));
        for line in analysis.variations {
            self.best = self.best.into_iter().chain([line.eval]).max_by_key(|e| e.centipawns());
            if let Some(eval) =
                line.moves[0].to_move(&self.position).and_then(|play| self.evals.get_mut(&play))
            {
                eval.get_or_insert(line.eval);
            }
        }
    }

    /// The engine's score for `play`, and what that loses.
    pub fn score(&self, play: Move) -> Option<(Eval, Centipawns)> {
        let eval = (*self.evals.get(&play)?)?;
        Some((eval, centipawn_loss(self.best?, eval)))
    }

    /// The entries, with their weights: one for each move that has a share of `least` and loses no
    /// more than `bound`, but at least one.
    ///
    /// A position with room for one move would always get the commonest, and the book would make
    /// fewer mistakes than people do. So the first move is drawn by lot, and only the rest by rank.
    /// The lot falls the same in every game, so it is among the moves that many people play.
    pub fn choose(&self, least: f64, bound: Centipawns) -> Vec<(Move, u32)> {
        let loss = |play| self.score(play).map_or(Centipawns(i32::MAX), |(_, loss)| loss);
        let mut moves: Vec<_> =
            self.considered(least).filter(|one| loss(one.play) <= bound).collect();
        let room = moves.iter().filter(|one| one.share >= least).count().max(1);

        let total = |moves: &[MoveProbability]| moves.iter().map(|one| one.share).sum::<f64>();
        let mut rng = fastrand::Rng::with_seed(PositionId::of(&self.position).0);
        let usual = moves.partition_point(|one| one.share >= USUAL * moves[0].share);
        let mut lot = rng.f64() * total(&moves[..usual]);
        let drawn = moves.iter().position(|one| {
            lot -= one.share;
            lot < 0.0
        });
        if let Some(drawn) = drawn.filter(|&drawn| drawn >= room) {
            moves.swap(room - 1, drawn);
        }
        moves.truncate(room);
        let weight = |one: &MoveProbability| match room {
            1 => 1,
            _ => ((WEIGHTS * one.share / total(&moves)).round() as u32).max(1),
        };
        moves.iter().map(|one| (one.play, weight(one))).collect()
    }
}
