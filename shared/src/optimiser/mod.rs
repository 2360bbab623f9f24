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
mod node;
mod noise;
mod outlook;
mod params;
mod searches;
mod select;
mod subtree_values;
#[cfg(test)]
mod tests;
mod variety;
mod worth;

use averages::Averages;
pub use graph::FixedMoves;
use graph::{Graph, RAREST_REPLY};
use guesses::Ahead;
pub use learning::{DeviceGame, LearningReport};
pub use noise::search_error;
pub use outlook::{Forecast, Trap};
use params::Params;
use rayon::ThreadPool;
use searches::SearchRequest;
pub use searches::TOP_LEVEL;
use shakmaty::{Chess, Move, Position};
pub use worth::{ELO_PER_CENTIPAWN, book_move_cp};

use crate::{
    analysis::{Analysis, Centipawns, Effort, Eval, Search},
    line::Line,
    people::{OpponentModel, Policy},
    preferences::Rules,
    side::Side,
    threads,
};

/// The default worth of a book move in itself: a tenth of a point in a hundred games, for the
/// thinking that it saves.
pub const BONUS: f64 = 0.001;

/// min_reach = this / entries. Positions are expanded down to that reach, which is several times
/// rarer than the least likely entries.
const MIN_REACH: f32 = 0.08;
/// bonus_without_games = this / (this + games): the part of the bonus for a move that no game leads
/// to. Choosing the longest of many lines favours those that the model overrates.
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
    /// The most that the book's moves may lose together on one line, less what the opponent has
    /// given back.
    pub line_bound: Centipawns,
    /// The score that playing a move from the book is worth in itself.
    pub bonus: f64,
    /// The part of the book's gain to give up for second moves.
    pub variety: f64,
    /// How many threads value and grow the graph. The book is the same with any number.
    pub threads: usize,
}

/// Whoever runs searches, and perhaps a network and the device.
pub trait Engine {
    /// Why they might not.
    type Error;

    /// The analysis of each search, in order. About `later` more nodes will follow. An engine with
    /// room for more may ask `guess` for the searches that will probably follow, the likeliest first.
    fn analyse(
        &mut self,
        searches: &[Search],
        later: u64,
        guess: &dyn Fn() -> Vec<Search>,
    ) -> Result<Vec<Analysis>, Self::Error>;

    /// Whether there is a network to ask for [its policies](Engine::policies).
    fn has_network(&self) -> bool;

    /// What the network expects people to play at the end of each line; nothing if there is none.
    fn policies(&mut self, lines: &[Line]) -> Result<Vec<Policy>, Self::Error>;

    /// Whether there is a device to ask for [its moves](Engine::device_moves).
    fn has_device(&self) -> bool;

    /// What the device plays at the end of each line, unless it resigns.
    fn device_moves(&mut self, lines: &[Line]) -> Result<Vec<Option<Move>>, Self::Error>;
}

/// An entry that the optimiser chose.
#[derive(Clone, Debug)]
pub struct Choice {
    pub position: Chess,
    pub play: Move,
    /// Its weight among the position's moves.
    pub weight: u32,
}

/// The search for one book.
pub struct Optimiser<'a> {
    graph: Graph<'a>,
    fixed: FixedMoves<'a>,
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
        fixed: FixedMoves<'a>,
        rules: &'a Rules,
    ) -> Optimiser<'a> {
        let games: u64 = settings.roots.iter().map(|root| opponent.distribution(root).games).sum();
        let roots = settings.roots.len() * settings.side.colors().len();
        let min_reach = MIN_REACH / size.max(roots).max(1) as f32;
        let threads = threads::pool(settings.threads);
        let params = Params {
            has_device: false,
            has_network: false,
            bonus_without_games: PLENTY
                / (PLENTY + games as f32 / settings.roots.len().max(1) as f32),
            rare_loss: worth::usual_loss(RAREST_REPLY as f32 / 2.0),
            min_reach,
            price: (settings.bonus as f32 + 0.02) * min_reach,
            check_penalty: select::FIRST_CHECK_PENALTY,
            uncertainty_left: 1.0,
            averages: Averages::default(),
            settings,
        };
        Optimiser {
            graph: Graph::new(params, opponent, rules),
            fixed,
            threads,
            drafted: None,
            settled: Vec::new(),
            gain_before_variety: None,
            games: Vec::new(),
        }
    }

    /// The best `budget` entries to add to the fixed ones; fewer only if no more would gain.
    pub fn choose<E: Engine>(
        &mut self,
        budget: usize,
        engine: &mut E,
    ) -> Result<Vec<Choice>, E::Error> {
        let mut choices = self.draft(budget, engine)?;
        if self.graph.params.settings.variety > 0.0 && self.gain_before_variety.is_none() {
            self.gain_before_variety = Some(self.gain());
            self.vary(budget, self.graph.params.settings.variety as f32, engine)?;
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
            self.graph.params.has_device = engine.has_device();
            self.graph.params.has_network = engine.has_network();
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
            let request = |&(at, edge): &(usize, usize)| match self.graph[at].longest {
                Some(_) => (at, SearchRequest::Move(0, edge)),
                None => (at, SearchRequest::Best(0)),
            };
            let pending: Vec<_> =
                moves.iter().filter(|m| score(m).is_none()).map(request).collect();
            if pending.is_empty() {
                return Ok(moves.iter().filter_map(score).collect());
            }
            self.ask(pending, Ahead::default(), engine)?;
        }
    }
}
