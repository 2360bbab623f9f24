//! Answers questions about a position.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};
use tabiya_shared::{
    analysis::{Eval, Variation},
    games::{Counts, Filter, GameCounts, MoveCounts, openings::Opening},
    line::Line,
    notation::san,
    packed_move::PackedMove,
    position,
};

use super::Operation;
use crate::{
    context::Context,
    engines::analyses,
    error::{Error, Result},
    store::Store,
};

/// Asks what the store knows of a position.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    /// The moves that lead there.
    pub line: Line,
    /// Which games count.
    pub filter: Filter,
    /// The most moves to list. The totals include the rest.
    pub limit: Option<usize>,
}

/// Whether the store has games for a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    /// Enough games reach it, though a filter may leave none.
    Known,
    /// Too few do.
    Unknown,
    /// The store keeps no moves this deep.
    PastPlyLimit,
}

/// What the store knows of a position, under the Lichess explorer's names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// The position.
    pub fen: String,
    /// Whether it has games.
    pub status: Coverage,
    /// Games that White won, including those that end here.
    pub white: u64,
    /// Games drawn.
    pub draws: u64,
    /// Games that Black won.
    pub black: u64,
    /// Most played first.
    pub moves: Vec<MoveAnswer>,
    /// The name of the position, or of the last one before it that has a name.
    pub opening: Option<Opening>,
    /// The deepest stored analysis.
    pub analysis: Option<EngineAnswer>,
}

/// The games that go on with one move.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MoveAnswer {
    /// The move, with castling as e1h1.
    pub uci: String,
    /// The move in SAN.
    pub san: String,
    /// Games that White won.
    pub white: u64,
    /// Games drawn.
    pub draws: u64,
    /// Games that Black won.
    pub black: u64,
    /// What they scored for the side that moves.
    pub score: f64,
    /// The mean rating of those who played it.
    pub average_rating: Option<u64>,
    /// The name of the position after it.
    pub opening: Option<Opening>,
}

/// What an engine made of a position.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EngineAnswer {
    /// Its name.
    pub engine: String,
    /// The depth that it completed.
    pub depth: u32,
    /// The nodes that it searched.
    pub nodes: u64,
    /// Best first.
    pub lines: Vec<EngineLine>,
}

/// One move's score and the play that the engine expects.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EngineLine {
    /// `cp` or `mate`, for the side to move.
    #[serde(flatten)]
    pub eval: Eval,
    /// The moves in UCI.
    pub uci: Vec<String>,
    /// The moves in numbered SAN.
    pub line: String,
}

impl Query {
    /// Answers from the store as it is now.
    pub fn answer(&self, store: &Store) -> Result<Answer> {
        self.check()?;
        let (games, position) = (store.games(), self.line.end());
        let is_known = |counts: &Counts| counts.games.total().games() >= games.min_games();
        let (mut counts, known) = games.counting(&self.filter, |counter| {
            let (counts, all) = (counter.counts(&position), Filter::default());
            let known = is_known(&counts)
                || self.filter != all && is_known(&counter.with(&all).counts(&position));
            Ok((counts, known))
        })?;
        if !known {
            counts = Counts::default();
        }
        let status = match position::ply(&position) {
            ply if !games.is_empty() && ply >= games.max_ply() && counts.moves.is_empty() => {
                Coverage::PastPlyLimit
            }
            _ if known => Coverage::Known,
            _ => Coverage::Unknown,
        };
        let total = counts.games.total();
        let moves = counts
            .moves
            .iter()
            .take(self.limit.unwrap_or(usize::MAX))
            .map(|counts| move_answer(store, &position, counts));
        let analysis = analyses::best_stored(store, &position)?.map(|stored| EngineAnswer {
            engine: stored.engine,
            depth: stored.analysis.depth,
            nodes: stored.analysis.nodes,
            lines: stored
                .analysis
                .variations
                .iter()
                .map(|variation| engine_line(&position, variation))
                .collect(),
        });
        Ok(Answer {
            fen: position::fen(&position),
            status,
            white: total.white,
            draws: total.draws,
            black: total.black,
            moves: moves.collect::<Result<_>>()?,
            opening: store.opening_along(&self.line)?,
            analysis,
        })
    }
}

fn move_answer(store: &Store, position: &Chess, counts: &MoveCounts) -> Result<MoveAnswer> {
    let (total, mut after) = (counts.games.total(), position.clone());
    after.play_unchecked(counts.play);
    Ok(MoveAnswer {
        uci: PackedMove::from(counts.play).to_uci().to_string(),
        san: san(position, counts.play),
        white: total.white,
        draws: total.draws,
        black: total.black,
        score: total.score(position.turn()).unwrap_or(0.5),
        average_rating: total.average_rating(),
        opening: store.opening(&after)?,
    })
}

fn engine_line(start: &Chess, variation: &Variation) -> EngineLine {
    let mut position = start.clone();
    let moves = variation
        .moves
        .iter()
        .map_while(|packed| packed.to_move(&position).inspect(|&m| position.play_unchecked(m)));
    let line = Line { start: start.clone(), moves: moves.collect() };
    EngineLine { eval: variation.eval, uci: line.uci(), line: line.to_string() }
}

impl Operation for Query {
    const NAME: &'static str = "query";
    type Output = Answer;

    fn check(&self) -> Result<()> {
        super::check_lines([&self.line])?;
        self.filter.check().map_err(Error::invalid)
    }

    fn run(self, context: &Context) -> Result<Answer> {
        self.answer(&context.store)
    }
}
