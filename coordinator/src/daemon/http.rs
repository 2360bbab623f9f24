//! The HTTP door: health, metrics, and operations, runs and status as JSON.

use axum::{
    Extension, Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};

use super::{
    Access, Caller, Daemon, MAX_REQUEST, blocking, explorer, handle::Asked, metrics, registry,
    runs::Run,
};
use crate::{
    error::{Kind, Result},
    jobs::status::Status,
};

const JSON: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

/// The daemon's own routes and `more`, all closed to other sites.
pub fn routes(daemon: &Daemon, more: Router) -> Router {
    let open = Router::new().route("/healthz", get("ok")).route("/readyz", get(ready));
    let read = Router::new()
        .route("/metrics", get(metrics::scrape))
        .route("/api/status", get(status))
        .route("/api/runs", get(list))
        .route("/api/runs/{id}", get(show))
        .route("/api/runs/{id}/output", get(output))
        .route("/api/operations/{name}", post(operate).layer(DefaultBodyLimit::max(MAX_REQUEST)));
    let admin = Router::new()
        .route("/api/runs/{id}/cancel", post(cancel))
        .route("/api/runs/{id}/retry", post(retry));
    open.with_state(daemon.clone())
        .merge(daemon.guard(Access::Read, read.with_state(daemon.clone())))
        .merge(daemon.guard(Access::Read, explorer::http::routes(daemon.context())))
        .merge(daemon.guard(Access::Admin, admin.with_state(daemon.clone())))
        .merge(more)
        .layer(middleware::from_fn_with_state(daemon.clone(), keep_other_sites_out))
}

async fn keep_other_sites_out(
    State(daemon): State<Daemon>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match daemon.gate.check_site(&request) {
        Ok(()) => next.run(request).await,
        Err(error) => error.into_response(),
    };
    let challenge =
        (response.status() == StatusCode::UNAUTHORIZED).then_some(("www-authenticate", "Bearer"));
    let always = [
        ("x-frame-options", "DENY"),
        ("x-content-type-options", "nosniff"),
        ("cross-origin-resource-policy", "same-origin"),
    ];
    for (name, value) in always.into_iter().chain(challenge) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Open to all, so it names no file or address.
async fn ready(State(daemon): State<Daemon>) -> Result<&'static str> {
    let store = daemon.store.clone();
    blocking(move || store.writable()).await.map_err(|error| {
        let state = if error.kind == Kind::Store { "is damaged" } else { "cannot be written to" };
        Kind::Unavailable
            .error(format!("the store {state}; see `tabiya runs list` and the daemon's log"))
    })?;
    match blocking(move || daemon.status()).await?.queue.error {
        None => Ok("ok"),
        Some(_) => Err(Kind::Unavailable
            .error("the queue is down, and the daemon waits for Redis; see `tabiya status`")),
    }
}

async fn status(State(daemon): State<Daemon>) -> Result<Json<Status>> {
    blocking(move || daemon.status()).await.map(Json)
}

async fn list(State(daemon): State<Daemon>) -> Result<Json<Vec<Run>>> {
    blocking(move || daemon.runs.list()).await.map(Json)
}

async fn show(State(daemon): State<Daemon>, Path(id): Path<u64>) -> Result<Json<Run>> {
    blocking(move || daemon.runs.show(id)).await.map(Json)
}

async fn output(State(daemon): State<Daemon>, Path(id): Path<u64>) -> Result<Response> {
    Ok((JSON, blocking(move || daemon.runs.output(id)).await?).into_response())
}

async fn cancel(State(daemon): State<Daemon>, Path(id): Path<u64>) -> Result<Json<Run>> {
    blocking(move || daemon.runs.cancel(id)).await.map(Json)
}

async fn retry(State(daemon): State<Daemon>, Path(id): Path<u64>) -> Result<Json<Run>> {
    blocking(move || daemon.runs.retry(id)).await.map(Json)
}

/// Answers a quick operation with its output, and any other with 202 and its run.
async fn operate(
    State(daemon): State<Daemon>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    json: Bytes,
) -> Result<Response> {
    let is_run = registry::find(&name)?.is_run;
    let asked = Asked { name, json: json.into(), uploads: Default::default() };
    Ok(if is_run {
        (StatusCode::ACCEPTED, Json(daemon.submit(caller, asked).await?)).into_response()
    } else {
        (JSON, daemon.call(caller, asked).await?).into_response()
    })
}
