//! A book's files as downloads: one by one, or all in a zip archive.

use std::io::{Cursor, Write};

use axum::{
    Router,
    extract::{Path, Query, State},
    http::header,
    response::{Html, IntoResponse, Response},
    routing::get,
};
use chrono::{Datelike, Local, Timelike};
use serde::Deserialize;
use zip::{DateTime, ZipWriter, result::ZipError, write::FullFileOptions};

use crate::{
    daemon::{Access, Daemon, blocking, releases::release_named},
    error::Result,
    operations::{books::Files, edit::ExportFirmware, from_json, releases::FetchRelease},
};

/// A report has styles and a script of its own. It reaches neither the page nor any server.
const REPORT_POLICY: &str = "sandbox allow-scripts; default-src 'none'; img-src data:; \
    style-src 'unsafe-inline'; script-src 'unsafe-inline'; frame-ancestors 'self'";
/// Shows the report that the page hands it, since a frame's own request could carry no token.
const FRAME: &str = "<script>onmessage = ({ source, data }) => \
    source === parent && (document.write(data), document.close())</script>";

pub fn routes(daemon: &Daemon) -> Router {
    let of_run = async |State(daemon), Path(id)| zipped(run_files(daemon, id).await?).await;
    let runs = Router::new()
        .route("/api/runs/{id}/zip", get(of_run))
        .route("/api/runs/{id}/files/{name}", get(file_of_run));
    daemon
        .guard(Access::Read, runs)
        .route("/frame", get(async || report(FRAME.into())))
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

async fn file_of_run(
    State(daemon): State<Daemon>,
    Path((id, name)): Path<(u64, String)>,
) -> Result<Response> {
    let files = run_files(daemon, id).await?;
    let content = files.get(&name).ok_or_else(|| error!(NotFound, "run-no-such-file"))?.to_vec();
    let is_report = name == "report.html";
    Ok(if is_report { report(content) } else { attachment("application/octet-stream", content) })
}

fn report(html: Vec<u8>) -> Response {
    ([(header::CONTENT_SECURITY_POLICY, REPORT_POLICY)], Html(html)).into_response()
}

async fn of_book(
    State(daemon): State<Daemon>,
    Path(book): Path<String>,
    Query(export): Query<ExportFirmware>,
) -> Result<Response> {
    zipped(daemon.answer(move || Ok(ExportFirmware { book, ..export })).await?.0).await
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
