//! The editor's routes, under `/api/books`. Each only spells an operation of `operations::edit`.

use std::collections::HashMap;

use axum::{
    Extension, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, FromRequestParts, Path, Query, State},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
    routing::{delete, get, post},
};
use serde::Deserialize;
use tabiya_shared::{line::Line, side::Side};

use super::archive::attachment;
use crate::{
    daemon::{Daemon, MAX_REQUEST},
    error::{Error, Result},
    operations::{
        Operation, check_size,
        edit::{
            CheckBook, CloseBook, ConfigureBook, EditBook, ExportBook, ListBooks, OpenBooks,
            RedoEdit, RereadBook, SaveBook, ShowBook, UndoEdit, UploadBook, View,
        },
        from_json,
    },
};

pub fn routes(daemon: &Daemon) -> Router {
    let at = |path: &str| format!("/api/books/{{id}}{path}");
    let view = |path, handler| daemon.route::<ShowBook>(&at(path), handler);
    let list = get(|State(daemon): State<Daemon>| daemon.answer(|| Ok(ListBooks {})));
    let upload = post(|State(daemon): State<Daemon>, json: Bytes| {
        daemon.answer(move || from_json::<UploadBook>(&json))
    });
    let reread = post(|Book(daemon, book)| daemon.answer(|| Ok(RereadBook { book })));
    let routes = [
        daemon.route::<ListBooks>("/api/books", list),
        daemon.route::<UploadBook>("/api/books", upload),
        view("", get(|book: Book| book.show(View::Summary))),
        view("/entries", get(|book: Book, Query(window)| book.show(View::Entries(window)))),
        view("/lines", get(|book: Book, Query(window)| book.show(View::Lines(window)))),
        view("/marks", get(|book: Book, Query(window)| book.show(View::Marks(window)))),
        view("/probe", get(probe)),
        view("/verify", get(|book: Book| book.show(View::Verify))),
        view("/size", get(|book: Book| book.show(View::Size))),
        view("/worth", get(|book: Book| book.show(View::Worth))),
        view("/repertoire", get(|book: Book| book.show(View::Repertoire))),
        view("/gaps", get(|book: Book, Query(ForSide { side })| book.show(View::Gaps(side)))),
        daemon.route::<ExportBook>(&at("/files/{name}"), get(download)),
        posted::<EditBook>(daemon, &at("/edits"), |edit| &mut edit.book),
        posted::<UndoEdit>(daemon, &at("/undo"), |undo| &mut undo.0.book),
        posted::<RedoEdit>(daemon, &at("/redo"), |redo| &mut redo.0.book),
        posted::<SaveBook>(daemon, &at("/save"), |save| &mut save.book),
        posted::<CheckBook>(daemon, &at("/check"), |check| &mut check.book),
        posted::<ConfigureBook>(daemon, &at("/configure"), |settings| &mut settings.book),
        daemon.route::<RereadBook>(&at("/reread"), reread),
        daemon.route::<CloseBook>(&at(""), delete(close)),
    ];
    let routes = routes.into_iter().fold(Router::new(), Router::merge);
    // The handle keeps books in memory from one request to the next.
    routes.layer(DefaultBodyLimit::max(MAX_REQUEST)).layer(Extension(OpenBooks::of(&daemon.store)))
}

/// The book that a path names.
struct Book(Daemon, String);

impl FromRequestParts<Daemon> for Book {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, daemon: &Daemon) -> Result<Book> {
        let path = Path::<HashMap<String, String>>::from_request_parts(parts, daemon).await;
        let path = path.map_err(|cause| error!(Invalid, "editor-path", cause))?;
        Ok(Book(daemon.clone(), path["id"].clone()))
    }
}

impl Book {
    async fn show(self, view: View) -> Result<Response> {
        let Book(daemon, book) = self;
        Ok(daemon.answer(|| Ok(ShowBook { book, view })).await?.into_response())
    }
}

/// A route whose body is the operation, less its `book`. One with no other field may be left out.
fn posted<O: Operation>(daemon: &Daemon, path: &str, book: fn(&mut O) -> &mut String) -> Router {
    let handler = move |Book(daemon, id), json: Bytes| {
        daemon.answer(move || {
            check_size(&json)?;
            let mut operation: O = from_json(if json.is_empty() { b"{}" } else { &json })?;
            *book(&mut operation) = id;
            Ok(operation)
        })
    };
    daemon.route::<O>(path, post(handler))
}

#[derive(Deserialize)]
struct ForSide {
    side: Option<Side>,
}

#[derive(Deserialize)]
struct At {
    fen: Option<String>,
    #[serde(default)]
    moves: String,
}

async fn probe(book: Book, Query(at): Query<At>) -> Result<Response> {
    book.show(View::Probe(Line::parse(at.fen.as_deref(), &at.moves).map_err(Error::invalid)?)).await
}

async fn download(
    Book(daemon, book): Book,
    Path((_, name)): Path<(String, String)>,
) -> Result<Response> {
    let export = ExportBook { book, name: name.clone() };
    let exported = daemon.answer(|| Ok(export)).await?;
    let content = exported.files.get(&name).unwrap_or_default().to_vec();
    let lost = [("tabiya-lost", exported.lost.to_string())];
    Ok((lost, attachment("application/octet-stream", content)).into_response())
}

async fn close(Book(daemon, book): Book) -> Result<StatusCode> {
    daemon.answer(|| Ok(CloseBook { book })).await.map(|_| StatusCode::NO_CONTENT)
}
