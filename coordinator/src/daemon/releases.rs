//! Releases over HTTP.

use axum::{
    Router,
    extract::{Path, State},
    http::header,
    response::IntoResponse,
    routing::{get, post},
};

use crate::{
    daemon::Daemon,
    error::Result,
    operations::releases::{FetchRelease, ListReleases, PromoteRelease, ShowRelease},
};

/// The routes under `/api/releases`, guarded.
pub fn routes(daemon: &Daemon) -> Router {
    let list = get(|State(daemon)| Daemon::answer(daemon, || Ok(ListReleases::default())));
    let promote = post(|State(daemon), Path(id)| Daemon::answer(daemon, || Ok(PromoteRelease(id))));
    let show = get(|State(daemon), Path((recipe, number)): Path<(String, String)>| {
        Daemon::answer(daemon, move || release_named(recipe, &number))
    });
    let release = "/api/releases/{recipe}/{number}";
    daemon
        .route::<ListReleases>("/api/releases", list)
        .merge(daemon.route::<ShowRelease>(release, show))
        .merge(daemon.route::<FetchRelease>(&format!("{release}/files/{{name}}"), get(file)))
        .merge(daemon.route::<PromoteRelease>(&format!("{release}/promote"), promote))
}

/// The release that a path names.
pub fn release_named(recipe: String, number: &str) -> Result<ShowRelease> {
    let parsed = (number != "current").then(|| number.parse()).transpose();
    Ok(ShowRelease { recipe, number: parsed.map_err(|_| error!(Invalid, "release-number"))? })
}

async fn file(
    State(daemon): State<Daemon>,
    Path((recipe, number, name)): Path<(String, String, String)>,
) -> Result<impl IntoResponse> {
    let files = daemon.answer(move || release_named(recipe, &number).map(FetchRelease)).await?;
    let content = files.get(&name).ok_or_else(|| error!(NotFound, "release-no-such-file"))?;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    Ok((headers, content.to_vec()))
}
