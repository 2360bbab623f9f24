//! The strategy of `--level`: a book that opens as people of one rating do.
//!
//! It plays their moves about as often as they do, less those that lose more than the threshold. A move
//! has an entry if enough games would play it, and that `min_reach` is lowered until the budget is spent.

mod decision;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, Move, Position};
use tabiya_shared::{
    analysis::{Centipawns, Eval, Search},
    book::Entry,
    games::{Filter, GameCounts, RatingBand, Split},
    line::Line,
    message,
    message::Message,
    people::{OpponentModel, Policy},
    position::{PositionId, after},
};

use self::decision::Decision;
use super::{
    Build,
    searcher::Searcher,
    task::{Draft, Strategy, Task},
};
use crate::{error::Result, operations::books::starts};

/// At first min_reach = this / budget, which is too high to spend it.
const FIRST_MIN_REACH: f64 = 4.0;
/// No entry is made for fewer games than this.
const LOWEST_MIN_REACH: f64 = 1e-9;
const MAX_PLIES: usize = 100;
/// Games count if their players are within about so many points of the rating.
const WINDOW: u32 = 100;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub struct Level {
    /// Open as people of this rating do, with their variety and their small mistakes
    #[arg(id = "level", long, value_name = "RATING")]
    #[serde(rename = "level")]
    pub rating: Option<u32>,
}

impl Strategy for Level {
    fn check(&self, _: &Build) -> Result<()> {
        let (least, most) = (400, 3000);
        if self.rating.is_some_and(|rating| !(least..=most).contains(&rating)) {
            bail!(Limit, "level-range", least, most);
        }
        Ok(())
    }

    fn unused_settings(&self) -> Option<Message> {
        self.rating.map(|_| message!("level-unused"))
    }

    fn limiting_cause(&self) -> Message {
        message!("level-ran-out")
    }

    /// More than a pawn, but far less than a piece.
    fn threshold(&self) -> Centipawns {
        Centipawns(150)
    }

    fn choose(&self, task: &Task, searcher: &mut Searcher) -> Result<Draft> {
        let rating = self.rating.unwrap_or_default();
        let model = &task.opponent.model.clone().at_rating(rating);
        let Some(games) = task.games else {
            return Grower::new(task, OpponentModel { model, games: None }).fill(searcher);
        };
        let mut ratings = [rating.saturating_sub(WINDOW), rating, rating + WINDOW - 1]
            .map(RatingBand::from)
            .to_vec();
        ratings.dedup();
        let filter = Filter { ratings, ..task.build.filter.clone() };
        games.counting(&filter, |peers| {
            let peers = &Split::Training(peers);
            let count = peers.counts(&Chess::default()).games.total().games();
            searcher.context.progress.note(message!("level-games", count, rating));
            Grower::new(task, OpponentModel { model, games: Some(peers) }).fill(searcher)
        })
    }
}

struct Grower<'a> {
    task: &'a Task<'a>,
    /// People of the level's rating.
    peers: OpponentModel<'a>,
    turns: FxHashMap<PositionId, Decision>,
    replies: FxHashMap<PositionId, Policy>,
}

/// The games that come to a position.
struct Flow {
    position: Chess,
    reach: f64,
    /// The lowest score that our moves on the way may have led to, by the bound on a line.
    lowest: Option<i32>,
}

/// The book for one min_reach, as far as the engine's scores go.
#[derive(Default)]
struct Growth {
    entries: Vec<(PositionId, Move, u32)>,
    searches: Vec<Search>,
}

impl<'a> Grower<'a> {
    fn new(task: &'a Task, peers: OpponentModel<'a>) -> Grower<'a> {
        Grower { task, peers, turns: FxHashMap::default(), replies: FxHashMap::default() }
    }

    fn fill(mut self, searcher: &mut Searcher) -> Result<Draft> {
        searcher.stage(message!("stage-checking-peoples-moves"));
        let budget = self.task.budget();
        let (mut min_reach, mut growth) =
            ((FIRST_MIN_REACH / budget as f64).min(1.0), Growth::default());
        while budget > 0 && min_reach > LOWEST_MIN_REACH {
            growth = Growth::default();
            for &color in self.task.build.side.colors() {
                self.grow(color, min_reach, &mut growth);
            }
            if !growth.searches.is_empty() {
                let left = budget.saturating_sub(growth.entries.len()) as u64;
                let later = 3 * left * self.task.build.least_effort().work();
                let analyses = searcher.analyse(&growth.searches, later)?;
                for (search, analysis) in growth.searches.iter().zip(analyses) {
                    let turn = self.turns.get_mut(&PositionId::of(&search.position));
                    turn.expect("only turns are searched").record(search, analysis);
                }
            } else if growth.entries.len() < budget {
                min_reach *= (growth.entries.len() as f64 / budget as f64).clamp(0.5, 0.97);
            } else {
                break;
            }
        }
        let mut draft = Draft { replies: self.replies, ..Draft::default() };
        for (id, play, weight) in growth.entries {
            let turn = &self.turns[&id];
            draft.scores.extend(turn.score(play).map(|score| ((id, play), score)));
            draft.entries.push(Entry::new(Line::at(turn.position.clone()), play, weight));
        }
        Ok(draft)
    }

    /// Follows the games in which the book has `color`, one half-move at a time.
    fn grow(&mut self, color: Color, min_reach: f64, growth: &mut Growth) {
        let Task { build, given, .. } = self.task;
        let device_moves = given.book.roots.by_position();
        let roots = starts(&build.roots);
        let reach = 1.0 / (roots.len() * build.side.colors().len()) as f64;
        let mut layer: Vec<_> =
            roots.into_iter().map(|position| Flow { position, reach, lowest: None }).collect();
        let mut seen = FxHashSet::default();
        for _ in 0..MAX_PLIES {
            let (mut next, mut places) = (Vec::<Flow>::new(), FxHashMap::default());
            for mut flow in layer {
                if flow.reach < min_reach || !seen.insert(PositionId::of(&flow.position)) {
                    continue;
                }
                let moves: Policy = if flow.position.turn() != color {
                    self.replies(&flow.position).to_vec()
                } else {
                    let mut moves = given.lookup.moves(&flow.position);
                    let left = device_moves.get(&flow.position).filter(|_| moves.is_empty());
                    moves.extend(left.map(|play| (play, 1)));
                    match moves.is_empty() {
                        true => moves = self.play(&mut flow, min_reach, growth),
                        // What a pinned or kept move loses is not the level's doing.
                        false => flow.lowest = None,
                    }
                    let total: f64 = moves.iter().map(|&(_, weight)| f64::from(weight)).sum();
                    moves.into_iter().map(|(m, weight)| (m, f64::from(weight) / total)).collect()
                };
                for (play, share) in moves {
                    let position = after(&flow.position, play);
                    let place = *places.entry(PositionId::of(&position)).or_insert_with(|| {
                        next.push(Flow { position, reach: 0.0, lowest: None });
                        next.len() - 1
                    });
                    next[place].reach += flow.reach * share;
                    next[place].lowest = next[place].lowest.max(flow.lowest);
                }
            }
            layer = next;
        }
    }

    fn replies(&mut self, position: &Chess) -> &Policy {
        let forecast = || self.task.opponent.forecast_policy(position);
        self.replies.entry(PositionId::of(position)).or_insert_with(forecast)
    }

    /// Makes the entries of a turn of ours, or asks for the searches that it needs first.
    fn play(&mut self, flow: &mut Flow, min_reach: f64, growth: &mut Growth) -> Vec<(Move, u32)> {
        let (Task { build, given, .. }, position) = (self.task, &flow.position);
        let id = PositionId::of(position);
        let turn = self.turns.entry(id).or_insert_with(|| {
            let mut candidates = self.peers.distribution(position).moves;
            candidates.retain(|one| !given.rules.forbids(position, one.play));
            Decision::new(position.clone(), candidates)
        });
        let least = min_reach / flow.reach;
        let searches = turn.searches(least, build.least_effort());
        let Some(best) = turn.best.map(Eval::centipawns).filter(|_| searches.is_empty()) else {
            growth.searches.extend(searches);
            return Vec::new();
        };
        // The line's losses, less what the opponent gave back, are how far the score has fallen
        // from its highest.
        let line_bound = build.line_threshold().0;
        let lowest = flow.lowest.unwrap_or(i32::MIN).max(best.0.saturating_sub(line_bound));
        flow.lowest = Some(lowest);
        let bound = Centipawns((best.0 - lowest).clamp(0, build.threshold().0));
        let moves = turn.choose(least, bound);
        growth.entries.extend(moves.iter().map(|&(play, weight)| (id, play, weight)));
        moves
    }
}
