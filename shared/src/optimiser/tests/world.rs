//! A game of chess whose every score is known, and an engine that sees it through known noise.
//!
//! Only pawn moves can lose anything here. They cannot be taken back, so a position's score is the
//! same by every way into it.

use std::convert::Infallible;

use shakmaty::{Chess, Color, Move, Position, Square};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    analysis::{Analysis, Centipawns, Eval, Search, Variation},
    optimiser::{Answers, Engine, Questions, search_error},
    packed_move::PackedMove,
    people::Policy,
    position::PositionId,
};

#[derive(Clone, Default)]
pub struct World {
    pub seed: u64,
    /// The engine's errors, as a multiple of those that the optimiser expects.
    pub noise: f64,
    /// What the device plays, if there is one.
    pub device: Option<fn(&Chess) -> Move>,
    /// What a network expects, if there is one.
    pub network: Option<fn(&World, &Chess) -> Policy>,
    pub asked: Vec<Search>,
    /// A cluster of so many slots, which take their searches in order.
    pub slots: Vec<u64>,
    /// The time on that cluster, in the nodes of one slot.
    pub now: u64,
}

impl World {
    /// A number between 0 and 1 that belongs to `facts`.
    fn chance(&self, facts: &[u64]) -> f64 {
        let bytes: Vec<u8> = facts.iter().flat_map(|fact| fact.to_le_bytes()).collect();
        ((xxh3_64_with_seed(&bytes, self.seed) >> 11) as f64 + 0.5) / (1_u64 << 53) as f64
    }

    /// What the pawns of `color` have lost: nothing with half of their steps, and a mean of 120
    /// centipawns with the others.
    fn weakness(&self, position: &Chess, color: Color) -> f64 {
        let steps = |at: Square| {
            let step = move |rank| self.chance(&[color as u64, at.file() as u64, rank]);
            (2..=color.relative_rank(at.rank()) as u64).map(step)
        };
        let pawns = position.board().by_piece(color.pawn()).into_iter();
        pawns.flat_map(steps).map(|chance| -120.0 * libm::log((2.0 * chance).min(1.0))).sum()
    }

    pub fn score(&self, position: &Chess, color: Color) -> f64 {
        self.weakness(position, !color) - self.weakness(position, color)
    }

    /// What a move truly loses.
    pub fn loss(&self, position: &Chess, play: Move) -> f64 {
        let (color, after) = (position.turn(), position.clone().play(play).unwrap());
        (self.score(position, color) - self.score(&after, color)).max(0.0)
    }

    /// What a search that gives a move `nodes` says of it.
    pub fn seen(&self, position: &Chess, play: Move, nodes: f64) -> f64 {
        let cp = self.score(position, position.turn()) - self.loss(position, play);
        let facts = |draw| {
            [PositionId::of(position).0, PackedMove::from(play).0.into(), nodes.to_bits(), draw]
        };
        let [length, angle] = [0, 1].map(|draw| self.chance(&facts(draw)));
        // Student's t with four degrees of freedom, by Bailey's method. Its tails are heavier than
        // those that the optimiser assumes, as a real engine's are.
        let t =
            (4.0 * (1.0 / length.sqrt() - 1.0)).sqrt() * libm::cos(std::f64::consts::TAU * angle);
        cp + self.noise * f64::from(search_error(cp as f32, nodes as f32)) * t / 2.0_f64.sqrt()
    }
}

impl Engine for World {
    type Error = Infallible;
    /// With the time at which they are all done.
    type Pending = (Questions, u64);

    fn ask(&mut self, questions: Questions, _: u64) -> Result<Self::Pending, Infallible> {
        self.asked.extend_from_slice(&questions.searches);
        let mut done = self.now;
        for search in &questions.searches {
            if let Some(free) = self.slots.iter_mut().min() {
                *free = self.now.max(*free) + search.effort.work();
                done = done.max(*free);
            }
        }
        Ok((questions, done))
    }

    fn wait(&mut self, (questions, done): Self::Pending) -> Result<Answers, Infallible> {
        self.now = self.now.max(done);
        let answer = |Search { position, only, effort, lines }: &Search| {
            let nodes = 2.0 * effort.work() as f64 / f64::from(lines + u32::from(only.is_empty()));
            let mut moves = position.legal_moves();
            moves.retain(|&mut play| only.is_empty() || only.contains(&play.into()));
            // An engine's best line is off by its error, and not by the luckiest of thirty.
            moves.sort_by_cached_key(|&play| self.loss(position, play) as i64);
            moves.truncate(*lines as usize);
            let line = |&play: &Move| Variation {
                eval: Eval::Cp(Centipawns(self.seen(position, play, nodes).round() as i32)),
                moves: vec![play.into()],
            };
            let mut variations: Vec<_> = moves.iter().map(line).collect();
            variations.sort_by_key(|line| -line.eval.centipawns().0);
            Analysis { depth: 1, nodes: effort.work(), variations }
        };
        let (network, device) = (questions.network.iter(), questions.device.iter());
        Ok(Answers {
            analyses: questions.searches.iter().map(answer).collect(),
            network: network.map(|line| self.network.unwrap()(self, &line.end())).collect(),
            device: device.map(|line| vec![(self.device.unwrap()(&line.end()), 1.0)]).collect(),
        })
    }
}
