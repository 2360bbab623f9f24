//! `GET /lichess`, as the Lichess opening explorer answers it.

use axum::{
    Json,
    extract::{self, State},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tabiya_shared::{games::Filter, line::Line};

use super::parse_all;
use crate::{
    daemon::{Daemon, blocking},
    error::Result,
    operations::query::Query,
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Parameters {
    variant: Option<String>,
    fen: Option<String>,
    play: String,
    speeds: String,
    ratings: String,
    since: Option<String>,
    until: Option<String>,
    moves: Option<usize>,
}

pub async fn lichess(
    State(Daemon { store, .. }): State<Daemon>,
    extract::Query(parameters): extract::Query<Parameters>,
) -> Result<Json<Value>> {
    let Parameters { variant, fen, play, speeds, ratings, since, until, moves } = parameters;
    if variant
        .is_some_and(|variant| !["standard", "chess", "fromPosition"].contains(&variant.as_str()))
    {
        bail!(Invalid, "lichess-variant");
    }
    // Clients write an open range as 0000-01, and a FEN's spaces as underscores.
    let since = since.filter(|month| !month.starts_with("0000"));
    let fen = fen.filter(|fen| !fen.is_empty()).map(|fen| fen.replace('_', " "));
    let filter = Filter {
        ratings: parse_all("ratings", ratings.split(','))?,
        speeds: parse_all("speeds", speeds.split(','))?,
        since: parse_all("since", since)?.pop(),
        until: parse_all("until", until)?.pop(),
    };
    let line = Line::parse(fen.as_deref(), &play)?;
    let query = Query { line, filter, limit: Some(moves.unwrap_or(12)) };
    let mut answer = blocking(move || query.answer(&store)).await?;
    // Lichess writes castling as the king taking its rook: e1h1 and e1a1.
    for castling in answer.moves.iter_mut().filter(|m| m.san.starts_with("O-O")) {
        castling.uci = castling.uci.replace('g', "h").replace('c', "a");
    }
    let mut answer = json!(answer);

    // Clients expect these fields, though the store keeps no whole games.
    for row in answer["moves"].as_array_mut().into_iter().flatten() {
        row["game"] = Value::Null;
    }
    answer["topGames"] = json!([]);
    answer["recentGames"] = json!([]);
    Ok(Json(answer))
}
