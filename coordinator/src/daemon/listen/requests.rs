//! Bounds the time and the memory that one request can hold.
//!
//! An ordinary request must arrive at a steady pace, and large ones take turns, since reading one
//! can take hundreds of megabytes. A body is read only as its handler asks for it, so a caller
//! who is refused never takes a turn.

use std::{io, sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, BodyDataStream, Bytes, HttpBody},
    response::Response,
};
use futures_util::{StreamExt, stream};
use http_body_util::BodyExt;
use hyper::{Request, body::Incoming};
use parking_lot::Mutex;
use tokio::time;
use tonic::{Status, codegen::Service};

use super::connections::{Busy, Connection, IDLE, PROGRESS};

/// A request of more bytes waits until no other such is being answered.
const LARGE: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// It arrives whole, and is answered.
    Ordinary,
    /// A worker's or follower's stream, or an upload from a pipe. It may be silent for hours, and
    /// HTTP/2's pings tell whether its client is still there.
    Session,
    /// A job's result, which is too frequent to take turns.
    Result,
    /// A stream that does no work, and that may be closed to make room.
    Watch,
}

impl Class {
    fn of(path: &str) -> Class {
        match path {
            "/tabiya.v1.Work/Join" | "/tabiya.v1.Runs/Follow" | "/tabiya.v1.Runs/Upload" => {
                Class::Session
            }
            "/tabiya.v1.Work/Deliver" => Class::Result,
            "/grpc.health.v1.Health/Watch" => Class::Watch,
            _ if path.starts_with("/grpc.reflection.") => Class::Watch,
            _ => Class::Ordinary,
        }
    }
}

pub async fn answer(
    request: Request<Incoming>,
    mut routes: Router,
    connection: Connection,
) -> Response {
    let class = Class::of(request.uri().path());
    let busy =
        if class == Class::Session { connection.session() } else { Some(connection.request()) };
    let Some(mut busy) = busy else {
        let full =
            "the coordinator has no room for another connection; raise its limit on open files";
        return Status::unavailable(full).into_http();
    };
    if class == Class::Session || class != Class::Watch && request.body().is_end_stream() {
        busy.at_work();
    }
    let (held, mut request) = (Arc::new(Mutex::new(busy)), request.map(Body::new));
    let is_stream = matches!(class, Class::Session | Class::Watch);
    if !is_stream && !request.body().is_end_stream() {
        let takes_turns = class == Class::Ordinary;
        request = request.map(|body| {
            let (chunks, held) = (body.into_data_stream(), held.clone());
            let paced =
                Paced { chunks, held, connection, takes_turns, received: 0, time_left: IDLE };
            Body::from_stream(stream::try_unfold(paced, Paced::next).fuse())
        });
    }
    let Ok(response) = routes.call(request).await;
    if !is_stream {
        return response;
    }
    response.map(|body| {
        Body::new(body.map_frame(move |frame| {
            let _until_its_end = &held;
            frame
        }))
    })
}

/// A request's body.
struct Paced {
    chunks: BodyDataStream,
    held: Arc<Mutex<Busy>>,
    connection: Connection,
    takes_turns: bool,
    received: usize,
    /// How much longer to wait for progress. Only time spent waiting for the client counts.
    time_left: Duration,
}

impl Paced {
    async fn next(mut self) -> io::Result<Option<(Bytes, Paced)>> {
        let began = time::Instant::now();
        let chunk = time::timeout(self.time_left, self.chunks.next()).await.map_err(|_| {
            io::Error::new(io::ErrorKind::TimedOut, "the request arrives too slowly")
        })?;
        let Some(chunk) = chunk.transpose().map_err(io::Error::other)? else {
            self.held.lock().at_work();
            return Ok(None);
        };
        self.time_left = self.time_left.saturating_sub(began.elapsed());
        if self.received % PROGRESS + chunk.len() >= PROGRESS {
            self.time_left = IDLE;
            self.connection.touch();
        }
        self.received += chunk.len();
        if self.received > LARGE && std::mem::take(&mut self.takes_turns) {
            let turn = self.connection.turn().await;
            self.held.lock().permit = turn;
        }
        Ok(Some((chunk, self)))
    }
}
