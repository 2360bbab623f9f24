//! Chooses the entries of a book: the connected set of sound moves, within a budget, that gains
//! most in score and in book moves played.
//!
//! The engine is asked lazily. A round solves as if unchecked moves were sound, checks the
//! likeliest entries of the answer, and solves again, so a move that cannot make the book is never
//! searched. Rounds depend only on what the engine answered, so the book does too.

mod check;
mod depths;
mod evals;
mod graph;
mod model;
mod node;
mod opponent;
mod price;
mod select;
#[cfg(test)]
mod tests;
mod variety;
mod walk;

use shakmaty::{Chess, Move, Position};

pub use crate::released::optimiser::*;
use crate::{
    analysis::{Analysis, Centipawns, Effort, Eval, Search},
    preferences::Rules,
    side::Side,
};
use depths::Depths;
pub use evals::TOP_LEVEL;
pub use graph::Fixed;
use graph::Graph;
pub use model::{Fit, Model, ModelError, fit};
pub use opponent::{MoveDistribution, MoveProbability, OpponentModel};
pub use walk::{Cause, Exit, Gap, Played, Replies, Walk};

/// The default worth of a book move, in score.
pub const BONUS: f64 = 0.2;

/// Positions are considered down to a reach of this over the book's size, which is about where its
/// least likely entries lie.
const FLOOR: f64 = 0.35;
/// While the budget is not spent the floor is halved, until so many halvings have added nothing.
const STALLS: u32 = 3;
/// Each round checks entries this many times less likely than the round before.
const DESCENT: f64 = 3.0;
/// The checks stop once the entries already checked gain all but this part of the most that any
/// could.
const TOLERANCE: f64 = 0.002;

/// What is wanted of a book.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Whom it plays.
    pub side: Side,
    /// Where games begin; each is as likely as the others.
    pub roots: Vec<Chess>,
    /// The search for the least likely entries. Others get up to 16 times the nodes.
    pub effort: Effort,
    /// The most that a move may lose against the engine's best.
    pub threshold: Centipawns,
    /// The score that playing a move from the book is worth in itself.
    pub bonus: f64,
    /// The part of the budget for second moves and what follows them.
    pub variety: f64,
}

/// Whoever runs searches.
pub trait Engine {
    /// Why they might not.
    type Error;

    /// The analysis of each search, in order. About `later` more nodes will follow.
    fn analyse(&mut self, searches: &[Search], later: u64) -> Result<Vec<Analysis>, Self::Error>;
}

/// An entry that the optimiser chose.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The position.
    pub position: Chess,
    /// The move.
    pub play: Move,
    /// Its weight among the position's moves.
    pub weight: u32,
}

/// The search for one book.
pub struct Optimiser<'a> {
    settings: Settings,
    graph: Graph<'a>,
    /// The size of the book, against which reach is judged.
    scale: f64,
    /// What the least useful entry gains, as last estimated.
    price: f64,
    depths: Depths,
}

impl<'a> Optimiser<'a> {
    /// Plans for a book of about `size` entries in all. `fixed` gives those that are settled
    /// already, and `rules` the bans.
    pub fn new(
        settings: Settings,
        size: usize,
        opponent: OpponentModel<'a>,
        fixed: Fixed<'a>,
        rules: &'a Rules,
    ) -> Optimiser<'a> {
        let graph = Graph::new(&settings.roots, settings.side, opponent, fixed, rules);
        let scale = size.max(1) as f64;
        let price = (settings.bonus + 0.01) * FLOOR / scale;
        Optimiser { settings, graph, scale, price, depths: Depths::default() }
    }

    /// The best `budget` entries to add to the fixed ones; fewer only if no more would gain.
    pub fn choose<E: Engine>(
        &mut self,
        budget: usize,
        engine: &mut E,
    ) -> Result<Vec<Choice>, E::Error> {
        let for_variety = (budget as f64 * self.settings.variety).round() as usize;
        self.converge(budget - for_variety, engine)?;
        let mut entries = Vec::new();
        if for_variety > 0 {
            entries = self.fork(for_variety, engine)?;
            self.converge(budget - entries.len(), engine)?;
        }
        entries.extend(self.chosen().into_iter().map(|(at, play)| (at, play, 1)));
        let choice = |(at, play, weight): (usize, _, _)| Choice {
            position: self.graph.nodes[at].position.clone(),
            play,
            weight,
        };
        Ok(entries.into_iter().map(choice).collect())
    }

    /// Solves and checks in turn until every entry chosen has been checked.
    fn converge<E: Engine>(&mut self, budget: usize, engine: &mut E) -> Result<(), E::Error> {
        let starts = self.graph.roots.len() as f64;
        let mut floor = FLOOR / self.scale.max(starts);
        let (mut horizon, mut tolerance) = (1.0 / starts, TOLERANCE);
        let (mut most, mut stalls) = (0, 0);
        loop {
            let settings = &self.settings;
            let more = self.graph.grow(floor, |node, edge| settings.gain(node, edge).is_some());
            let hoped = self.select(budget, false);
            let chosen = self.chosen();
            if chosen.len() < budget && more && stalls < STALLS {
                stalls = if chosen.len() > most { 0 } else { stalls + 1 };
                (floor, most) = (floor / 2.0, most.max(chosen.len()));
                continue;
            }
            let reach = |at: usize| self.graph.nodes[at].reach;
            let mut pending = chosen.clone();
            pending.retain(|&(at, play)| self.next_search(&self.graph.nodes[at], play).is_some());
            let Some(likeliest) = pending.iter().map(|one| reach(one.0)).reduce(f64::max) else {
                return Ok(());
            };
            horizon = horizon.min(likeliest) / DESCENT;
            let (now, later): (Vec<_>, Vec<_>) =
                pending.iter().partition(|one| reach(one.0) >= horizon);
            self.check(&now, self.work(&later), engine)?;
            self.look_ahead(&chosen);
            if later.is_empty() && now.len() * 20 <= budget {
                let sure = self.select(budget, true);
                let settled = self.chosen();
                let checked = settled
                    .iter()
                    .all(|&(at, play)| self.next_search(&self.graph.nodes[at], play).is_none());
                if checked && settled.len() >= chosen.len() && sure >= hoped * (1.0 - tolerance) {
                    return Ok(());
                }
                tolerance *= 1.5;
            }
        }
    }

    /// The engine's score for each of `moves`, and the centipawns that it loses. Those that the
    /// optimiser chose need no search.
    pub fn assess<E: Engine>(
        &mut self,
        moves: &[(Chess, Move)],
        engine: &mut E,
    ) -> Result<Vec<(Eval, Centipawns)>, E::Error> {
        let place = |(position, play): &(Chess, Move)| {
            (self.graph.node(position.clone(), position.turn()), *play)
        };
        let moves: Vec<_> = moves.iter().map(place).collect();
        loop {
            let scored = |&(at, play): &(usize, Move)| self.graph.nodes[at].evals.score(play);
            let pending: Vec<_> =
                moves.iter().filter(|one| scored(one).is_none()).copied().collect();
            if pending.is_empty() {
                return Ok(moves.iter().filter_map(scored).collect());
            }
            self.check(&pending, 0, engine)?;
        }
    }
}
