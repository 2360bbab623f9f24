//! Answers questions about a position.

use std::{panic, thread};

use serde::{Deserialize, Serialize, Serializer, ser::SerializeStruct};
use shakmaty::{Chess, Position};
use tabiya_shared::{
    analysis::{Analysis, Eval, Variation},
    games::{Counts, Filter, GameCounts, MoveCounts, openings::Opening},
    line::Line,
    notation::san,
    packed_move::PackedMove,
    position,
};
use tabiya_worker::slots::all_cores;

use super::Operation;
use crate::{
    context::Context,
    engines::{
        analyses,
        imported::{self, Imports},
    },
    error::{Error, Kind, Result},
    store::Store,
};

/// The most positions that one request may ask about.
pub(crate) const MAX_BATCH: usize = 1000;
/// The fewest of them that are worth a thread.
const LEAST_SHARE: usize = 100;

/// Asks what the store knows of a position. In JSON, `fen` and `moves` may stand in place of `line`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "WrittenQuery")]
pub struct Query {
    /// The moves that lead there.
    pub line: Line,
    /// Which games count.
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
            (Some(_), ..) => {
                return Err(Error::invalid("give `fen` and `moves`, or `line`, not both"));
            }
            (None, fen, moves) => Line::parse(fen.as_deref(), &moves.unwrap_or_default())?,
        };
        Ok(Query { line, filter, limit })
    }
}

/// Asks the same of several positions.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct QueryBatch {
    pub lines: Vec<Line>,
    pub filter: Filter,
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
    /// The deepest analysis, whether it was searched here or imported.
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

/// What an engine made of a position. In JSON it also has an `origin`: `searched` or `imported`.
#[derive(Clone, Debug, Deserialize)]
pub struct EngineAnswer {
    /// Its name, or `imported from` and the name of a source.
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
    /// The moves in UCI as engines speak it, with castling as e1g1.
    pub uci: Vec<String>,
    /// The moves in numbered SAN.
    pub line: String,
}

impl Query {
    /// Answers from the store as it is now.
    pub fn answer(&self, store: &Store) -> Result<Answer> {
        self.answer_with(store, &Imports::of(store)?)
    }

    fn answer_with(&self, store: &Store, imports: &Imports) -> Result<Answer> {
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
        let stored = imports.all(&position)?.into_iter().take(1);
        let stored = stored.chain(analyses::best_stored(store, &position)?);
        let deepest = stored.max_by_key(|one| (one.only.is_empty(), one.analysis.depth));
        let analysis = deepest.map(|stored| EngineAnswer {
            lines: EngineLine::all(&position, &stored.analysis),
            engine: stored.engine,
            depth: stored.analysis.depth,
            nodes: stored.analysis.nodes,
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

impl Serialize for EngineAnswer {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let is_imported = self.engine.starts_with(imported::ORIGIN);
        let mut out = out.serialize_struct("EngineAnswer", 5)?;
        out.serialize_field("engine", &self.engine)?;
        out.serialize_field("origin", if is_imported { "imported" } else { "searched" })?;
        out.serialize_field("depth", &self.depth)?;
        out.serialize_field("nodes", &self.nodes)?;
        out.serialize_field("lines", &self.lines)?;
        out.end()
    }
}

impl EngineLine {
    /// The variations of an analysis of `position`.
    pub(crate) fn all(position: &Chess, analysis: &Analysis) -> Vec<EngineLine> {
        analysis.variations.iter().map(|variation| engine_line(position, variation)).collect()
    }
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

impl Operation for QueryBatch {
    const NAME: &'static str = "query-batch";
    type Output = Vec<Answer>;

    fn check(&self) -> Result<()> {
        if self.lines.len() > MAX_BATCH {
            return Err(Kind::Limit.error(format!("a batch is limited to {MAX_BATCH} queries")));
        }
        Ok(())
    }

    fn run(self, Context { store, .. }: &Context) -> Result<Vec<Answer>> {
        let (QueryBatch { lines, filter, limit }, imports) = (self, Imports::of(store)?);
        let answer = |lines: &[Line]| -> Result<Vec<Answer>> {
            let query = |line: &Line| Query { line: line.clone(), filter: filter.clone(), limit };
            lines.iter().map(|line| query(line).answer_with(store, &imports)).collect()
        };
        let mut shares = lines.chunks(lines.len().div_ceil(all_cores()).max(LEAST_SHARE));
        thread::scope(|scope| {
            let own = shares.next().unwrap_or_default();
            let spawn = |share| thread::Builder::new().spawn_scoped(scope, move || answer(share));
            let others = shares.map(spawn).collect::<Result<Vec<_>, _>>();
            let mut answers = answer(own)?;
            for other in others.map_err(Error::no_thread)? {
                answers.extend(other.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?);
            }
            Ok(answers)
        })
    }
}
