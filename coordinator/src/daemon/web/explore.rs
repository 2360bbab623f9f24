//! What the page asks about a position. Nothing here is recorded as a run, and work stops when its
//! client leaves, so the page can ask again at every move.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use axum::{
    Extension, Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    routing::post,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shakmaty::{Chess, Move, Position};
use tabiya_shared::{
    almanac::Prior,
    analysis::{Centipawns, Effort, Eval, Search},
    book::{Document, Entry, Format},
    line::Line,
    notation,
    packed_move::PackedMove,
    people::Model,
    position::after,
};
use tokio::sync::Semaphore;

use super::{MAX_PLIES, pgn};
use crate::{
    cache::analyses,
    context::Context,
    daemon::{Access, Caller, Daemon, blocking},
    error::Result,
    operations::{
        Operation,
        almanac::{Almanac, Report},
        check_lines, from_json,
        query::{Answer, EngineLine, Query},
        source::Unpacked,
    },
    store::Store,
};

const MAX_BUDGET: usize = 1000;
/// An almanac takes a core and much memory, so further ones wait.
const ALMANACS_AT_ONCE: usize = 2;
const NODES: u64 = 1_000_000;
const BEST_LINES: u32 = 4;
const PLAYED_LINES: usize = 12;

pub fn routes(daemon: &Daemon) -> Router {
    let read_pgn = |pgn: Bytes| blocking(move || pgn::read(&pgn).map(Json));
    let read = Router::new()
        .route("/api/pgn", post(read_pgn))
        .route("/api/repertoire", post(|pgn: Bytes| blocking(move || repertoire(&pgn))))
        .layer(DefaultBodyLimit::max(pgn::MAX_BYTES))
        .route("/api/position", post(position))
        .route("/api/almanac", post(almanac))
        .layer(Extension(Arc::new(Semaphore::new(ALMANACS_AT_ONCE))));
    let admin = Router::new().route("/api/analyse", post(analyse));
    daemon.guard(Access::Read, read).merge(daemon.guard(Access::Admin, admin))
}

#[derive(Serialize)]
struct Explored {
    #[serde(flatten)]
    answer: Answer,
    /// All the store's games, whatever the position and the filter.
    stored_games: u64,
    /// By move in SAN.
    scores: BTreeMap<String, Score>,
    /// The lines of the deepest search that has several, which the deepest of all may not.
    alternatives: Vec<EngineLine>,
    /// Where no game goes on, how likely the built-in model thinks each move, by its SAN.
    model_shares: BTreeMap<String, f64>,
}

/// The engine's score of a move, for the side that plays it.
#[derive(Serialize)]
struct Score {
    #[serde(flatten)]
    eval: Eval,
    depth: u32,
}

async fn position(State(daemon): State<Daemon>, json: Bytes) -> Result<Json<Explored>> {
    blocking(move || {
        let (query, store): (Query, _) = (from_json(&json)?, &daemon.store);
        let (answer, position) = (query.answer(store)?, query.line.end());
        let mut stored = analyses::all_stored(store, &position)?.into_iter();
        let wide = stored.find(|one| one.only.is_empty() && one.analysis.variations.len() > 1);
        let alternatives = wide.map_or(Vec::new(), |one| EngineLine::all(&position, &one.analysis));
        let model = answer.moves.is_empty().then(|| Model::default().for_games(&query.filter));
        let policy = model.iter().flat_map(|model| model.predict(&position));
        let model_shares = policy.map(|(m, share)| (notation::san(&position, m), share)).collect();
        let (stored_games, scores) = (store.games().len(), scores(store, &position)?);
        Ok(Json(Explored { answer, stored_games, scores, alternatives, model_shares }))
    })
    .await
}

/// Each move's deepest score, from a search of this position or of the one that it leads to.
fn scores(store: &Store, position: &Chess) -> Result<BTreeMap<String, Score>> {
    let mut found: Vec<(Move, Score)> = Vec::new();
    for m in position.legal_moves() {
        let next = after(position, m);
        let stored = analyses::best_stored(store, &next)?.filter(|stored| stored.only.is_empty());
        found.extend(stored.and_then(|stored| {
            let eval = match stored.analysis.variations.first()?.eval {
                Eval::Cp(Centipawns(cp)) => Eval::Cp(Centipawns(cp.saturating_neg())),
                Eval::Mate(moves @ 1..) => Eval::Mate(-moves),
                Eval::Mate(moves) => Eval::Mate(1i32.saturating_sub(moves)),
            };
            Some((m, Score { eval, depth: stored.analysis.depth }))
        }));
    }
    for stored in analyses::all_stored(store, position)? {
        found.extend(stored.analysis.variations.iter().filter_map(|variation| {
            let score = Score { eval: variation.eval, depth: stored.analysis.depth };
            Some((variation.moves.first()?.to_move(position)?, score))
        }));
    }
    found.sort_by_key(|(_, score)| score.depth);
    Ok(found.into_iter().map(|(m, score)| (notation::san(position, m), score)).collect())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Analyse {
    #[serde(default)]
    line: Line,
    nodes: Option<u64>,
}

/// Scores the engine's best moves and people's commonest.
async fn analyse(State(daemon): State<Daemon>, json: Bytes) -> Result<Json<analyses::Analysed>> {
    let work = move |context: &Context| {
        context.jobs.require_workers()?;
        let Analyse { line, nodes } = from_json(&json)?;
        let (position, effort) = (line.end(), Effort::Nodes(nodes.unwrap_or(NODES)));
        let played = context.store.games().counts(&position)?.moves;
        let played: Vec<PackedMove> =
            played.iter().take(PLAYED_LINES).map(|m| m.play.into()).collect();
        let search = |lines, only| Search { position: position.clone(), effort, lines, only };
        let mut searches = vec![search(BEST_LINES, Vec::new())];
        searches.extend((!played.is_empty()).then(|| search(played.len() as u32, played)));
        analyses::analyse(context, &searches)
    };
    daemon.run_cancellable(work).await.map(Json)
}

async fn almanac(
    State(daemon): State<Daemon>,
    Extension(caller): Extension<Caller>,
    Extension(room): Extension<Arc<Semaphore>>,
    json: Bytes,
) -> Result<Json<Report>> {
    let mut almanac: Almanac = blocking(move || from_json(&json)).await?;
    almanac.check()?;
    if !almanac.sources.is_empty() {
        bail!(Invalid, "almanac-route-sources");
    }
    if almanac.budget > Some(MAX_BUDGET) || almanac.line.moves.len() > MAX_PLIES {
        bail!(Limit, "almanac-route-limits", budget = MAX_BUDGET, plies = MAX_PLIES);
    }
    let settings = &mut almanac.settings;
    let is_by_default = settings.smoothing.is_none() && settings.toward.is_empty();
    if almanac.vet.is_some() || settings.toward.contains(&Prior::Engine) {
        caller.require(Access::Admin)?;
        daemon.run_cancellable(|context| context.jobs.require_workers()).await?;
    } else if is_by_default && caller.require(Access::Admin).is_err() {
        // The default would ask the engine, and reading starts no search.
        settings.toward = vec![Prior::Parent, Prior::Even];
    }
    let turn = room.acquire_owned().await.expect("the semaphore is never closed");
    let work = move |context: &Context| {
        let _turn = turn;
        almanac.run(context)
    };
    daemon.run_cancellable(work).await.map(Json)
}

/// The line to each move of a book in PGN, and to each that it leaves to a device.
fn repertoire(pgn: &[u8]) -> Result<Json<Value>> {
    let file = Unpacked::of(Path::new("PGN"), pgn.to_vec(), pgn::MAX_BYTES as u64)?;
    let document = Document::parse(Format::Pgn, &file.bytes)?;
    let taught = document.book.entries.iter().filter(|entry| entry.weight > 0);
    let mut lines = Vec::from_iter(taught.filter_map(Entry::played));
    lines.extend_from_slice(&document.book.roots.device_moves);
    check_lines(&lines)?;
    Ok(Json(json!({"lines": lines, "skipped": file.warnings(document.skipped())})))
}
