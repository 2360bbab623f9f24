//! Answers questions about a position.

use std::io;

use rayon::{ThreadPoolBuilder, prelude::*};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};
use tabiya_shared::{
    analysis::{Analysis, Eval, Variation},
    games::{Counts, Filter, GameCounts, MoveCounts, openings::Opening},
    line::Line,
    notation::{san, uci},
    position,
};
use tabiya_worker::slots::all_cores;

use super::Operation;
use crate::{
    cache::{analyses, imported},
    context::Context,
    error::{Error, Result},
    store::Store,
};

/// The most positions that one request may ask about.
pub const MAX_BATCH: usize = 1000;
/// The fewest of them that are worth a thread.
const LEAST_SHARE: usize = 100;

/// Asks what the store knows of a position. In JSON, `fen` and `moves` may stand in place of `line`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "WrittenQuery")]
pub struct Query {
    pub line: Line,
    pub filter: Filter,
    /// The most moves to list. The totals include the rest.
    pub limit: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenQuery {
    line: Option<Line>,
    fen: Option<String>,
    moves: Option<String>,
    filter: Filter,
    limit: Option<usize>,
}

impl TryFrom<WrittenQuery> for Query {
    type Error = Error;

    fn try_from(WrittenQuery { line, fen, moves, filter, limit }: WrittenQuery) -> Result<Query> {
        let line = match (line, fen, moves) {
            (Some(line), None, None) => line,
            (Some(_), ..) => bail!(Invalid, "query-both"),
            (None, fen, moves) => Line::parse(fen.as_deref(), &moves.unwrap_or_default())?,
        };
        Ok(Query { line, filter, limit })
    }
}

/// Asks the same of several positions.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QueryBatch {
    pub lines: Vec<Line>,
    pub filter: Filter,
    pub limit: Option<usize>,
}

/// Whether the store has games for a position.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    /// Enough games reach it, though a filter may leave none.
    Known,
    /// Too few do.
    Unknown,
    /// The store keeps no moves this deep.
    PastPlyLimit,
}

/// What the store knows of a position, under the Lichess explorer's names. Castling is e1g1.
#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub fen: String,
    pub status: Coverage,
    /// Games that White won, including those that end here.
    pub white: u64,
    pub draws: u64,
    pub black: u64,
    /// Most played first.
    pub moves: Vec<MoveAnswer>,
    /// The name of the position, or of the last one before it that has a name.
    pub opening: Option<Opening>,
    /// The deepest analysis, whether it was searched here or imported.
    pub analysis: Option<EngineAnswer>,
}

/// The games that go on with one move.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MoveAnswer {
    pub uci: String,
    pub san: String,
    pub white: u64,
    pub draws: u64,
    pub black: u64,
    /// What they scored for the side that moves.
    pub score: f64,
    /// The mean rating of those who played it.
    pub average_rating: Option<u64>,
    /// The name of the position after it.
    pub opening: Option<Opening>,
}

/// What an engine made of a position.
#[derive(Serialize, Deserialize)]
pub struct EngineAnswer {
    /// Its name, or `imported from` and the name of a source.
    pub engine: String,
    pub origin: Origin,
    pub depth: u32,
    pub nodes: u64,
    /// Best first.
    pub lines: Vec<EngineLine>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Searched,
    Imported,
}

/// One move's score and the play that the engine expects.
#[derive(Serialize, Deserialize)]
pub struct EngineLine {
    /// `cp` or `mate`, for the side to move.
    #[serde(flatten)]
    pub eval: Eval,
    pub uci: Vec<String>,
    /// The moves in numbered SAN.
    pub line: String,
}

impl Query {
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
        let moves = counts.moves.iter().take(self.limit.unwrap_or(usize::MAX));
        let moves = moves.map(|counts| move_answer(store, &position, counts));
        Ok(Answer {
            fen: position::fen(&position),
            status,
            white: total.white,
            draws: total.draws,
            black: total.black,
            moves: moves.collect::<Result<_>>()?,
            opening: store.opening_along(&self.line)?,
            analysis: deepest_analysis(store, &position)?,
        })
    }
}

/// A search of all moves comes before one of some, and the store's own before an import as deep.
fn deepest_analysis(store: &Store, position: &Chess) -> Result<Option<EngineAnswer>> {
    let answer = |engine, origin, analysis: Analysis| EngineAnswer {
        engine,
        origin,
        depth: analysis.depth,
        nodes: analysis.nodes,
        lines: EngineLine::all(position, &analysis),
    };
    let searched = analyses::best_stored(store, position)?;
    let own_depth =
        searched.as_ref().filter(|own| own.only.is_empty()).map(|own| own.analysis.depth);
    if let Some((source, imported)) = imported::deepest(store, position)?
        && own_depth < Some(imported.depth)
    {
        return Ok(Some(answer(format!("imported from {source}"), Origin::Imported, imported)));
    }
    Ok(searched.map(|own| answer(own.engine, Origin::Searched, own.analysis)))
}

fn move_answer(store: &Store, position: &Chess, counts: &MoveCounts) -> Result<MoveAnswer> {
    let total = counts.games.total();
    Ok(MoveAnswer {
        uci: uci(counts.play),
        san: san(position, counts.play),
        white: total.white,
        draws: total.draws,
        black: total.black,
        score: total.score(position.turn()).unwrap_or(0.5),
        average_rating: total.average_rating(),
        opening: store.opening(&position::after(position, counts.play))?,
    })
}

impl EngineLine {
    /// The variations of an analysis of `position`.
    pub fn all(position: &Chess, analysis: &Analysis) -> Vec<EngineLine> {
        let written = |variation: &Variation| {
            let line = Line::unpack(position.clone(), variation.moves.iter().copied());
            EngineLine { eval: variation.eval, uci: line.uci(), line: line.to_string() }
        };
        analysis.variations.iter().map(written).collect()
    }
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

impl Operation for QueryBatch {
    const NAME: &'static str = "query-batch";
    type Output = Vec<Answer>;

    fn check(&self) -> Result<()> {
        check_batch(self.lines.len())
    }

    fn run(self, Context { store, .. }: &Context) -> Result<Vec<Answer>> {
        let QueryBatch { lines, filter, limit } = self;
        let threads = all_cores().min(lines.len().div_ceil(LEAST_SHARE));
        let answer = |line| Query { line, filter: filter.clone(), limit }.answer(store);
        if threads <= 1 {
            return lines.into_iter().map(answer).collect();
        }
        // Rayon's global pool would panic if the system refused it a thread.
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|cause| Error::no_thread(io::Error::other(cause)))?;
        // The error is that of the first bad line, whichever thread is quickest.
        let answers: Vec<_> = pool.install(|| lines.into_par_iter().map(answer).collect());
        answers.into_iter().collect()
    }
}

pub fn check_batch(queries: usize) -> Result<()> {
    if queries > MAX_BATCH {
        bail!(Limit, "too-many-queries", most = MAX_BATCH);
    }
    Ok(())
}
