//! A book's files as downloads: one by one, or all in a zip archive.

use std::io::{Cursor, Write};

use axum::{
    Router,
    extract::{Path, Query, State},
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use chrono::{Datelike, Local, Timelike};
use serde::Deserialize;
use tabiya_shared::book::Layout;
use zip::{DateTime, ZipWriter, result::ZipError, write::FullFileOptions};

use crate::{
    daemon::{Access, Daemon, blocking, releases::release_named},
    error::Result,
    operations::{books::Files, edit::ExportFirmware, from_json, releases::FetchRelease},
};

/// A report has styles of its own, and may do nothing else.
const REPORT_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'";

pub fn routes(daemon: &Daemon) -> Router {
    let runs = Router::new()
        .route("/api/runs/{id}/zip", get(of_run))
        .route("/api/runs/{id}/files/{name}", get(file_of_run));
    daemon
        .guard(Access::Read, runs)
        .merge(daemon.route::<ExportFirmware>("/api/books/{id}/zip", get(of_book)))
        .merge(daemon.route::<FetchRelease>("/api/releases/{recipe}/{number}/zip", get(of_release)))
}

async fn run_files(daemon: Daemon, id: u64) -> Result<Files> {
    #[derive(Deserialize)]
    struct Output {
        files: Files,
    }
    blocking(move || {
        let output = from_json::<Output>(&daemon.runs.output(id)?);
        let none = |_| error!(NotFound, "run-no-files", id);
        Ok(output.map_err(none)?.files)
    })
    .await
}

async fn of_run(State(daemon): State<Daemon>, Path(id): Path<u64>) -> Result<Response> {
    zipped(run_files(daemon, id).await?).await
}

async fn file_of_run(
    State(daemon): State<Daemon>,
    Path((id, name)): Path<(u64, String)>,
) -> Result<Response> {
    let files = run_files(daemon, id).await?;
    let missing = || error!(NotFound, "run-no-such-file");
    let content = files.get(&name).ok_or_else(missing)?;
    if name != "report.html" {
        return Ok(attachment("application/octet-stream", content.to_vec()));
    }
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, REPORT_POLICY),
    ];
    Ok((headers, content.to_vec()).into_response())
}

#[derive(Deserialize)]
struct InLayout {
    #[serde(default)]
    layout: Layout,
}

async fn of_book(
    State(daemon): State<Daemon>,
    Path(book): Path<String>,
    Query(InLayout { layout }): Query<InLayout>,
) -> Result<Response> {
    zipped(daemon.answer(move || Ok(ExportFirmware { book, layout })).await?.0).await
}

async fn of_release(
    State(daemon): State<Daemon>,
    Path((recipe, number)): Path<(String, String)>,
) -> Result<Response> {
    let release = release_named(recipe, &number)?;
    zipped(daemon.answer(|| Ok(FetchRelease(release))).await?.0).await
}

/// Dated now, so that `make` takes the files for new.
fn dated_now() -> Result<FullFileOptions<'static>, ZipError> {
    /// The field that has the time in UTC, for those who unpack in another time zone.
    const UNIX_TIME: u16 = 0x5455;
    let now = Local::now();
    let [month, day, hour, minute, second] =
        [now.month(), now.day(), now.hour(), now.minute(), now.second()].map(|part| part as u8);
    let time = DateTime::from_date_and_time(now.year() as u16, month, day, hour, minute, second);
    let mut options = FullFileOptions::default().last_modified_time(time.unwrap_or_default());
    // Rounded up, or a file that was compiled within this second would look newer.
    let [a, b, c, d] = (now.timestamp() as u32 + 1).to_le_bytes();
    options.add_extra_data(UNIX_TIME, Box::new([1, a, b, c, d]), false)?;
    Ok(options)
}

async fn zipped(files: Files) -> Result<Response> {
    let files = files.for_unpacking();
    let write = move || -> Result<Vec<u8>, ZipError> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in files.iter() {
            zip.start_file(name, dated_now()?)?;
            zip.write_all(content)?;
        }
        Ok(zip.finish()?.into_inner())
    };
    let failed = |cause: ZipError| error!(Io, "zip-failed", cause);
    let archive = blocking(move || write().map_err(failed)).await?;
    Ok(attachment("application/zip", archive))
}

pub fn attachment(media: &'static str, content: Vec<u8>) -> Response {
    ([(header::CONTENT_TYPE, media), (header::CONTENT_DISPOSITION, "attachment")], content)
        .into_response()
}
