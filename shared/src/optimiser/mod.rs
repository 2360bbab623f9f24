//! Chooses the entries of a book: the sound moves, within a budget, that add most to the device's
//! expected result against the people whom it will meet.
//!
//! It first explores, with searches of the lines that may turn out best. The budget solver then
//! chooses entries, the engine checks them, and the two take turns until every entry stands. Each
//! step depends only on what the engine answered, so the book does too.

mod asking;
mod averages;
mod check;
mod explore;
mod flows;
mod gains;
mod graph;
mod growth;
mod guesses;
mod learning;
mod model;
mod node;
mod noise;
mod opponent;
mod outlook;
mod prospects;
mod searches;
mod select;
mod terms;
#[cfg(test)]
mod tests;
mod variety;
mod walk;
mod worth;

use rayon::ThreadPool;
use shakmaty::{Chess, Move, Position};

use crate::{
    analysis::{Analysis, Centipawns, Effort, Eval, Search},
    line::Line,
    preferences::Rules,
    side::Side,
    threads,
};
use averages::Averages;
pub use graph::Fixed;
use graph::{Graph, RAREST_REPLY};
use guesses::Ahead;
pub use learning::{DeviceGame, LearningReport};
pub use model::{Fit, Model, ModelError, fit};
pub use noise::search_error;
pub use opponent::{MoveDistribution, MoveProbability, OpponentModel};
pub use outlook::{Forecast, Trap};
use searches::Question;
pub use searches::TOP_LEVEL;
use terms::Params;
pub use walk::{Cause, Exit, Gap, Played, Replies, Walk};
pub use worth::ELO_PER_CENTIPAWN;

/// The default worth of a book move in itself: a tenth of a point in a hundred games, for the
/// thinking that it saves.
pub const BONUS: f64 = 0.001;

/// Positions are expanded down to a reach of this over the book's size, which is several times
/// rarer than its least likely entries.
const FLOOR: f32 = 0.08;
/// With so many games, a book move that none of them leads to earns half of the bonus. Choosing the
/// longest of many lines favours those that the model overrates.
const PLENTY: f32 = 5_000.0;

/// What is wanted of a book.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Whom it plays.
    pub side: Side,
    /// Where games begin; each is as likely as the others.
    pub roots: Vec<Chess>,
    /// The shortest search that checks an entry. Others get up to 16 times the nodes.
    pub effort: Effort,
    /// The most that a move may lose against the engine's best.
    pub threshold: Centipawns,
    /// The score that playing a move from the book is worth in itself.
    pub bonus: f64,
    /// The part of the book's gain to give up for second moves.
    pub variety: f64,
}

/// Whoever runs searches, and perhaps a network and the device.
pub trait Engine {
    /// Why they might not.
    type Error;

    /// The analysis of each search, in order. About `later` more nodes will follow.
    fn analyse(&mut self, searches: &[Search], later: u64) -> Result<Vec<Analysis>, Self::Error>;

    /// As [`analyse`](Engine::analyse), for an engine that has room for more. While it waits, it may
    /// ask `guess` for the searches that will probably follow, the likeliest first.
    fn analyse_ahead(
        &mut self,
        searches: &[Search],
        later: u64,
        _guess: &dyn Fn() -> Vec<Search>,
    ) -> Result<Vec<Analysis>, Self::Error> {
        self.analyse(searches, later)
    }

    /// What a network expects people to play at the end of each line, if there is one.
    fn policies(&mut self, _lines: &[Line]) -> Result<Option<Vec<Policy>>, Self::Error> {
        Ok(None)
    }

    /// Whether there is a device to ask for [its moves](Engine::device_moves).
    fn has_device(&self) -> bool {
        false
    }

    /// What the device plays at the end of each line, unless it resigns.
    fn device_moves(&mut self, lines: &[Line]) -> Result<Vec<Option<Move>>, Self::Error> {
        Ok(vec![None; lines.len()])
    }
}

/// Moves with their probabilities.
pub type Policy = Vec<(Move, f64)>;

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
    graph: Graph<'a>,
    fixed: Fixed<'a>,
    threads: ThreadPool,
    /// The budget that entries have been chosen for.
    drafted: Option<usize>,
    /// The node, move and weight of each entry that was fixed for variety.
    settled: Vec<(usize, Move, u32)>,
    gain_before_variety: Option<f32>,
    games: Vec<DeviceGame>,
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
        let games: u64 = settings.roots.iter().map(|root| opponent.distribution(root).games).sum();
        let roots = settings.roots.len() * settings.side.colors().len();
        let floor = FLOOR / size.max(roots).max(1) as f32;
        let terms = Params {
            line_bound: Centipawns(settings.threshold.0.saturating_mul(2)),
            has_device: false,
            has_network: false,
            blind_trust: PLENTY / (PLENTY + games as f32 / settings.roots.len().max(1) as f32),
            rare_loss: worth::usual_loss(RAREST_REPLY as f32 / 2.0),
            floor,
            price: (settings.bonus as f32 + 0.02) * floor,
            haste: select::FIRST_HASTE,
            doubt: 1.0,
            averages: Averages::default(),
            settings,
        };
        Optimiser {
            graph: Graph::new(terms, opponent, rules),
            fixed,
            threads: threads::pool(1),
            drafted: None,
            settled: Vec::new(),
            gain_before_variety: None,
            games: Vec::new(),
        }
    }

    /// Lets so many threads value and grow the graph. The book is the same with any number.
    pub fn use_threads(&mut self, count: usize) {
        self.threads = threads::pool(count);
    }

    /// Bounds what the book's moves may lose together on one line, after taking off what the
    /// opponent has given back. By default that is twice the threshold.
    pub fn bound_lines(&mut self, bound: Centipawns) {
        self.graph.terms.line_bound = bound;
    }

    /// The best `budget` entries to add to the fixed ones; fewer only if no more would gain.
    pub fn choose<E: Engine>(
        &mut self,
        budget: usize,
        engine: &mut E,
    ) -> Result<Vec<Choice>, E::Error> {
        let mut choices = self.draft(budget, engine)?;
        if self.graph.terms.settings.variety > 0.0 && self.gain_before_variety.is_none() {
            self.gain_before_variety = Some(self.gain());
            self.vary(budget, self.graph.terms.settings.variety as f32, engine)?;
            choices = self.choices();
        }
        Ok(choices)
    }

    /// The same with no second moves yet, so that the optimiser can still [learn](Self::learn).
    pub fn draft<E: Engine>(
        &mut self,
        budget: usize,
        engine: &mut E,
    ) -> Result<Vec<Choice>, E::Error> {
        if self.drafted.replace(budget) != Some(budget) {
            self.graph.terms.has_device = engine.has_device();
            self.graph.terms.has_network = engine.policies(&[])?.is_some();
            let left = budget.saturating_sub(self.settled.len());
            self.explore(left, 1.0, engine)?;
            self.settle(left, engine)?;
        }
        Ok(self.choices())
    }

    fn choices(&self) -> Vec<Choice> {
        let chosen = self.chosen().into_iter().map(|(at, e)| (at, self.graph[at].edges[e].play, 1));
        let choice = |(at, play, weight): (usize, _, _)| Choice {
            position: self.graph.position(at),
            play,
            weight,
        };
        self.settled.iter().copied().chain(chosen).map(choice).collect()
    }

    /// The engine's score for each of `moves`, and the centipawns that it loses. Those that the
    /// optimiser chose need no search.
    pub fn assess<E: Engine>(
        &mut self,
        moves: &[(Chess, Move)],
        engine: &mut E,
    ) -> Result<Vec<(Eval, Centipawns)>, E::Error> {
        let place = |(position, play): &(Chess, Move)| {
            let at = self.graph.add(position, position.turn());
            self.expand(at);
            (at, self.graph[at].edge_for(*play))
        };
        let moves: Vec<_> = moves.iter().map(place).collect();
        loop {
            let score = |&(at, edge): &(usize, usize)| {
                self.graph[at].edges[edge].searched.as_ref().map(|one| (one.line.eval, one.loss))
            };
            let question = |&(at, edge): &(usize, usize)| match self.graph[at].longest {
                Some(_) => (at, Question::Move(0, edge)),
                None => (at, Question::Best(0)),
            };
            let pending: Vec<_> =
                moves.iter().filter(|m| score(m).is_none()).map(question).collect();
            if pending.is_empty() {
                return Ok(moves.iter().filter_map(score).collect());
            }
            self.ask(pending, Ahead::default(), engine)?;
        }
    }
}
