//! The `Explorer` service.

use tabiya_proto::v1::{self, explorer_server::Explorer, query_reply as reply};
use tabiya_shared::{
    analysis::Eval,
    games::{Filter, openings::Opening},
    line::Line,
    message,
};
use tonic::{Request, Response, Status};

use super::parse_all;
use crate::{
    daemon::blocking,
    error::{Error, Result},
    operations::query::{Answer, Coverage, EngineLine, MoveAnswer, Query, check_batch},
    store::Store,
};

#[tonic::async_trait]
impl Explorer for Store {
    async fn query(
        &self,
        request: Request<v1::QueryRequest>,
    ) -> Result<Response<v1::QueryReply>, Status> {
        let store = self.clone();
        Ok(Response::new(blocking(move || answer(&store, request.into_inner())).await?))
    }

    async fn query_batch(
        &self,
        request: Request<v1::QueryBatchRequest>,
    ) -> Result<Response<v1::QueryBatchReply>, Status> {
        let (store, queries) = (self.clone(), request.into_inner().queries);
        check_batch(queries.len())?;
        let each = move |(query, number): (_, u32)| {
            answer(&store, query).map_err(|Error { kind, message }| {
                kind.error(message!("in-query", number, message))
            })
        };
        let replies = blocking(move || queries.into_iter().zip(1..).map(each).collect()).await?;
        Ok(Response::new(v1::QueryBatchReply { replies }))
    }
}

fn answer(store: &Store, request: v1::QueryRequest) -> Result<v1::QueryReply> {
    let filter = Filter {
        ratings: parse_all("ratings", request.ratings.iter().map(u32::to_string))?,
        speeds: parse_all("speeds", request.speeds)?,
        since: parse_all("since", request.since)?.pop(),
        until: parse_all("until", request.until)?.pop(),
    };
    let line = Line::parse(request.fen.as_deref(), &request.moves)?;
    let query = Query { line, filter, limit: request.limit.map(|limit| limit as usize) };
    let Answer { fen, status, white, draws, black, moves, opening, analysis } =
        query.answer(store)?;
    let status = match status {
        Coverage::Known => reply::Coverage::Known,
        Coverage::Unknown => reply::Coverage::Unknown,
        Coverage::PastPlyLimit => reply::Coverage::PastPlyLimit,
    };
    let analysis = analysis.map(|analysis| reply::EngineAnalysis {
        engine: analysis.engine,
        depth: analysis.depth,
        nodes: analysis.nodes,
        lines: analysis.lines.into_iter().map(engine_line).collect(),
    });
    let moves = moves.into_iter().map(move_reply).collect();
    Ok(v1::QueryReply {
        fen,
        status: status.into(),
        white,
        draws,
        black,
        moves,
        opening: opening.map(opening_reply),
        analysis,
    })
}

fn move_reply(answer: MoveAnswer) -> reply::Move {
    let MoveAnswer { uci, san, white, draws, black, score, average_rating, opening } = answer;
    let opening = opening.map(opening_reply);
    reply::Move { uci, san, white, draws, black, score, average_rating, opening }
}

fn opening_reply(Opening { eco, name }: Opening) -> reply::Opening {
    reply::Opening { eco, name }
}

fn engine_line(EngineLine { eval, uci, line }: EngineLine) -> reply::EngineLine {
    let eval = match eval {
        Eval::Cp(cp) => reply::engine_line::Eval::Cp(cp.0),
        Eval::Mate(moves) => reply::engine_line::Eval::Mate(moves),
    };
    reply::EngineLine { eval: Some(eval), uci, line }
}
