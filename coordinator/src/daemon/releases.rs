//! Schedules and releases over HTTP.

use axum::{
    Json, Router,
    extract::{Path, State},
    http::header,
    response::IntoResponse,
    routing::{get, post},
};

use super::scheduler::Scheduler;
use crate::{
    daemon::{Access, Daemon, blocking},
    error::Result,
    operations::{
        Operation,
        releases::{FetchRelease, ListReleases, PromoteRelease, ReleaseId, ShowRelease},
    },
};

/// The routes under `/api/schedules` and `/api/releases`, guarded. They keep `scheduler` going.
pub fn routes(daemon: &Daemon, scheduler: Scheduler) -> Router {
    let schedules = get(|| async move { blocking(move || scheduler.list()).await.map(Json) });
    let list = get(|daemon| answer(daemon, ListReleases::default()));
    let promote = post(|daemon, Path(id): Path<ReleaseId>| answer(daemon, PromoteRelease(id)));
    let release = "/api/releases/{recipe}/{number}";
    daemon
        .guard(Access::Read, Router::new().route("/api/schedules", schedules))
        .merge(daemon.route::<ListReleases>("/api/releases", list))
        .merge(daemon.route::<ShowRelease>(release, get(show)))
        .merge(daemon.route::<FetchRelease>(&format!("{release}/files/{{name}}"), get(file)))
        .merge(daemon.route::<PromoteRelease>(&format!("{release}/promote"), promote))
}

async fn answer<O: Operation>(
    State(daemon): State<Daemon>,
    operation: O,
) -> Result<Json<O::Output>> {
    daemon.answer(|| Ok(operation)).await
}

/// The release that a path names.
pub fn release_named(recipe: String, number: &str) -> Result<ShowRelease> {
    let parsed = (number != "current").then(|| number.parse()).transpose();
    Ok(ShowRelease { recipe, number: parsed.map_err(|_| error!(Invalid, "release-number"))? })
}

async fn show(
    daemon: State<Daemon>,
    Path((recipe, number)): Path<(String, String)>,
) -> Result<impl IntoResponse> {
    answer(daemon, release_named(recipe, &number)?).await
}

async fn file(
    daemon: State<Daemon>,
    Path((recipe, number, name)): Path<(String, String, String)>,
) -> Result<impl IntoResponse> {
    let files = answer(daemon, FetchRelease(release_named(recipe, &number)?)).await?;
    let content = files.get(&name).ok_or_else(|| error!(NotFound, "release-no-such-file"))?;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    Ok((headers, content.to_vec()))
}
