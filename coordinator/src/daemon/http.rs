//! The HTTP door: health, metrics, and operations, runs and status as JSON.

use axum::{
    Extension, Json, Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, Path, Query, Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures_util::TryStreamExt;
use http_body_util::{LengthLimitError, Limited};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabiya_proto::v1::OperationRequest;
use tabiya_shared::{
    book::{Format, FormatInfo},
    message::in_words,
};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::{
    Access, Caller, Daemon, MAX_REQUEST, PageArgs, blocking, explorer, metrics, registry, releases,
    runs::{Run, Runs, uploads},
    web::{archive, editor, explore},
};
use crate::{
    error::{Kind, Result},
    operations::edit::installed_devices,
};

const JSON: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

/// Every route, closed to other sites. The page holds no data, and needs no token.
pub fn routes(daemon: &Daemon, page: &PageArgs) -> Router {
    let status = |State(daemon)| Daemon::json(daemon, |daemon| daemon.hub.status());
    let schedules = |State(daemon)| Daemon::json(daemon, Daemon::schedules);
    let list = |State(daemon)| Daemon::json(daemon, |daemon| daemon.runs.overview());
    let of_run = |act: fn(&Runs, u64) -> Result<Run>| {
        move |State(daemon), Path(id)| Daemon::json(daemon, move |daemon| act(&daemon.runs, id))
    };
    let open = Router::new().route("/healthz", get("ok")).route("/readyz", get(ready));
    let read = Router::new()
        .route("/metrics", get(metrics::scrape))
        .route("/api/status", get(status))
        .route("/lichess", get(explorer::http::lichess))
        .route("/api/schedules", get(schedules))
        .route("/api/offer", get(offer))
        .route("/api/runs", get(list))
        .route("/api/runs/{id}", get(of_run(Runs::show)))
        .route("/api/runs/{id}/output", get(output))
        .route("/api/operations/{name}", post(operate).layer(DefaultBodyLimit::max(MAX_REQUEST)));
    let admin = Router::new()
        .route("/api/uploads", post(upload))
        .route("/api/runs/{id}/cancel", post(of_run(Runs::cancel)))
        .route("/api/runs/{id}/retry", post(of_run(Runs::retry)));
    open.with_state(daemon.clone())
        .merge(daemon.guard(Access::Read, read))
        .merge(daemon.guard(Access::Admin, admin))
        .merge(page.routes())
        .merge(explore::routes(daemon))
        .merge(editor::routes(daemon))
        .merge(archive::routes(daemon))
        .merge(releases::routes(daemon))
        .layer(cors(daemon))
        .layer(middleware::from_fn_with_state(daemon.clone(), keep_other_sites_out))
        .layer(middleware::from_fn(word_messages))
}

/// Tells browsers which other sites may read. The rest are refused before they come here.
fn cors(daemon: &Daemon) -> CorsLayer {
    let authoriser = daemon.authoriser.clone();
    let may_read = AllowOrigin::predicate(move |origin, _| {
        origin.to_str().is_ok_and(|origin| authoriser.may_read(origin))
    });
    CorsLayer::new()
        .allow_origin(may_read)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
}

async fn keep_other_sites_out(
    State(daemon): State<Daemon>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match daemon.authoriser.admit_site(&request) {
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

/// Puts an answer's messages into words, unless the caller does that itself, as the page does.
async fn word_messages(request: Request, next: Next) -> Result<Response> {
    let wants_codes = request.headers().get("tabiya-messages").is_some_and(|how| how == "coded");
    let response = next.run(request).await;
    if wants_codes || response.headers().get(JSON[0].0.clone()).is_none_or(|kind| kind != JSON[0].1)
    {
        return Ok(response);
    }
    let (mut head, body) = response.into_parts();
    let json = axum::body::to_bytes(body, usize::MAX).await;
    let json = json.map_err(|cause| error!(Io, "cannot-answer", cause))?;
    head.headers.remove(header::CONTENT_LENGTH);
    Ok(Response::from_parts(head, in_words(&json).into_owned().into()))
}

/// Open to all, so it names no file or address.
async fn ready(State(daemon): State<Daemon>) -> Result<&'static str> {
    let store = daemon.store.clone();
    blocking(move || store.writable()).await.map_err(|error| match error.kind {
        Kind::Store => error!(Unavailable, "unready-damaged"),
        _ => error!(Unavailable, "unready-unwritable"),
    })?;
    match blocking(move || daemon.hub.status()).await?.queue.error {
        None => Ok("ok"),
        Some(_) => Err(error!(Unavailable, "queue-down")),
    }
}

/// What this caller can ask for.
#[derive(Serialize)]
pub struct Offer {
    admin: bool,
    workers: usize,
    engine: Option<String>,
    devices: std::collections::BTreeSet<String>,
    games: u64,
    formats: Vec<FormatInfo>,
    /// The store's folder, if the caller is an admin.
    store: Option<String>,
}

async fn offer(
    State(daemon): State<Daemon>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Offer>> {
    let work = move |daemon: &Daemon| {
        let (status, admin) = (daemon.hub.status()?, caller.require(Access::Admin).is_ok());
        let folder = dunce::canonicalize(daemon.store.folder()).ok().filter(|_| admin);
        let jobs = daemon.context().jobs;
        Ok(Offer {
            admin,
            workers: status.workers.len(),
            engine: status.engine,
            devices: installed_devices(&jobs).map(|one| one.name).chain(jobs.devices()?).collect(),
            games: daemon.store.games().len(),
            formats: Format::list(),
            store: folder.map(|path| path.display().to_string()),
        })
    };
    daemon.json(work).await
}

/// Spools a source for an operation to name.
async fn upload(State(daemon): State<Daemon>, body: Body) -> Result<Json<Value>> {
    let limit = daemon.max_upload;
    let body = Body::new(Limited::new(body, limit.try_into().unwrap_or(usize::MAX)));
    let pieces = body.into_data_stream().map_err(|cause| {
        if cause.into_inner().is::<LengthLimitError>() {
            error!(Limit, "upload-too-large", limit)
        } else {
            error!(Cancelled, "upload-broke-off")
        }
    });
    Ok(Json(json!({"id": uploads::spool(&daemon.store, pieces).await?})))
}

#[derive(Deserialize)]
struct Uploaded {
    /// The uploads that stand for the operation's first sources, with commas between them.
    upload: Option<String>,
}

async fn output(State(daemon): State<Daemon>, Path(id): Path<u64>) -> Result<Response> {
    Ok((JSON, blocking(move || daemon.runs.output(id)).await?).into_response())
}

/// A run is answered with 202.
async fn operate(
    State(daemon): State<Daemon>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    Query(Uploaded { upload }): Query<Uploaded>,
    json: Bytes,
) -> Result<Response> {
    let is_run = registry::find(&name)?.is_run;
    let json =
        String::from_utf8(json.into()).map_err(|cause| error!(Invalid, "bad-json", cause))?;
    let uploads = upload.iter().flat_map(|all| all.split(',')).map(String::from);
    let asked = OperationRequest { name, json, uploads: (0..).zip(uploads).collect() };
    let status = if is_run { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, JSON, daemon.operate(caller, asked, is_run).await?).into_response())
}
