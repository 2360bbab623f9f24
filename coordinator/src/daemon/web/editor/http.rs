//! The editor's routes, under `/api/books`.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{delete, get, post},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;
use tabiya_shared::{line::Line, side::Side};
use tokio::sync::Semaphore;

use super::editing;
use crate::{
    daemon::{Access, Daemon, MAX_REQUEST, blocking},
    error::{Error, Kind, Result},
    operations::{
        build,
        edit::{
            draft::Draft,
            listing::{Page, Probe, Shown, Summary, Window},
            open::{self, Upload},
            output::{self, Snapshot},
            shelf::Shelf,
        },
        from_json,
    },
};

const GAPS: usize = 30;
/// Work on a whole book cannot be stopped, and the page asks again at each edit. Requests that
/// wait their turn are dropped when it does.
const STUDIES_AT_ONCE: usize = 2;

#[derive(Clone)]
pub struct Editor {
    pub daemon: Daemon,
    shelf: Shelf,
    studies: Arc<Semaphore>,
}

impl Editor {
    /// Does `work` with sole use of a book, on a thread that may block.
    pub async fn with<T: Send + 'static>(
        &self,
        id: &str,
        work: impl FnOnce(&mut Draft) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (shelf, id) = (self.shelf.clone(), id.to_owned());
        blocking(move || shelf.with(&id, work)).await
    }
}

/// The book that a path names.
struct Book(Editor, String);

impl axum::extract::FromRequestParts<Editor> for Book {
    type Rejection = Error;

    async fn from_request_parts(
        parts: &mut axum::http::request::Parts,
        editor: &Editor,
    ) -> Result<Book> {
        #[derive(Deserialize)]
        struct Named {
            id: String,
        }
        let Path(Named { id }) =
            Path::from_request_parts(parts, editor).await.map_err(Error::invalid)?;
        Ok(Book(editor.clone(), id))
    }
}

impl Book {
    async fn answer<T: Serialize + Send + 'static>(
        self,
        work: impl FnOnce(&mut Draft) -> Result<T> + Send + 'static,
    ) -> Result<Response> {
        Ok(Json(self.0.with(&self.1, work).await?).into_response())
    }

    /// For work on the whole book, during which it can be edited.
    async fn study<T: Send + 'static>(
        self,
        work: impl FnOnce(Snapshot) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.0.studies.clone().acquire_owned().await;
        let turn = turn.map_err(|cause| Kind::Unavailable.error(cause))?;
        let snapshot = self.0.with(&self.1, |draft| Ok(Snapshot::of(draft))).await?;
        blocking(move || {
            let _turn = turn;
            work(snapshot)
        })
        .await
    }
}

pub fn routes(daemon: &Daemon) -> Result<Router> {
    let (shelf, studies) = (Shelf::new(&daemon.store)?, Arc::new(Semaphore::new(STUDIES_AT_ONCE)));
    let editor = Editor { daemon: daemon.clone(), shelf, studies };
    let read = Router::new()
        .route("/api/books", get(list))
        .route("/api/books/{id}", get(|book: Book| book.answer(|draft| Ok(Summary::of(draft)))))
        .route("/api/books/{id}/entries", get(|book, window| page(book, window, Window::entries)))
        .route("/api/books/{id}/lines", get(|book, window| page(book, window, Window::lines)))
        .route("/api/books/{id}/marks", get(|book, window| page(book, window, Window::marks)))
        .route("/api/books/{id}/probe", get(probe))
        .route("/api/books/{id}/verify", get(|book: Book| book.study(|all| all.verify().map(Json))))
        .route("/api/books/{id}/size", get(|book: Book| book.study(|all| Ok(Json(all.size())))))
        .route("/api/books/{id}/gaps", get(gaps))
        .route("/api/books/{id}/files/{name}", get(download));
    let admin = Router::new()
        .route("/api/books", post(upload))
        .route("/api/books/{id}", delete(close))
        .route("/api/books/{id}/edits", post(edit))
        .route(
            "/api/books/{id}/undo",
            post(|book: Book, json: Bytes| step(book, json, Draft::undo)),
        )
        .route(
            "/api/books/{id}/redo",
            post(|book: Book, json: Bytes| step(book, json, Draft::redo)),
        )
        .route("/api/books/{id}/save", post(save))
        .route("/api/books/{id}/reread", post(reread))
        .layer(DefaultBodyLimit::max(MAX_REQUEST));
    Ok((daemon.guard(Access::Read, read.with_state(editor.clone())))
        .merge(daemon.guard(Access::Admin, admin.with_state(editor))))
}

/// A body whose fields are all optional may be left out.
fn or_default<T: Default + DeserializeOwned>(json: &[u8]) -> Result<T> {
    if json.is_empty() { Ok(T::default()) } else { from_json(json) }
}

async fn list(State(editor): State<Editor>) -> Result<Response> {
    blocking(move || {
        let books = editor.shelf.records.origins.scan([]).map(|row| {
            let (id, origin) = row?;
            let folder = origin.path.as_ref().and_then(|path| path.parent()?.file_name());
            let folder = folder.map(|name| name.to_string_lossy());
            Ok(json!({"id": String::from_utf8_lossy(&id), "name": origin.name, "folder": folder}))
        });
        Ok(Json(books.collect::<Result<Vec<_>>>()?).into_response())
    })
    .await
}

async fn page(
    book: Book,
    Query(window): Query<Window>,
    list: fn(&Window, &Draft) -> Page,
) -> Result<Response> {
    book.answer(move |draft| Ok(list(&window, draft))).await
}

async fn upload(State(editor): State<Editor>, json: Bytes) -> Result<Response> {
    let records = editor.shelf.records.clone();
    let id = blocking(move || from_json::<Upload>(&json)?.shelve(&records)).await?;
    Book(editor, id).answer(|draft| Ok(Summary::of(draft))).await
}

async fn close(Book(editor, id): Book) -> Result<StatusCode> {
    blocking(move || editor.shelf.close(&id)).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
struct At {
    fen: Option<String>,
    #[serde(default)]
    moves: String,
}

async fn probe(book: Book, Query(at): Query<At>) -> Result<Response> {
    let line = Line::parse(at.fen.as_deref(), &at.moves).map_err(Error::invalid)?;
    book.answer(move |draft| Ok(Probe::of(draft, &line))).await
}

#[derive(Deserialize)]
struct ForSide {
    side: Option<Side>,
}

async fn gaps(book: Book, Query(asked): Query<ForSide>) -> Result<Response> {
    #[derive(Serialize)]
    struct Gap {
        #[serde(flatten)]
        shown: Shown,
        reach: f64,
    }
    let store = book.0.daemon.store.clone();
    let own = book.0.with(&book.1, |draft| Ok(Summary::of(draft).side)).await?;
    book.study(move |all| {
        let gaps =
            build::gaps(&store, &all.document.book, &all.keys, asked.side.unwrap_or(own), GAPS);
        let gaps = gaps.iter().map(|gap| Gap { shown: Shown::new(&gap.line), reach: gap.reach });
        Ok(Json(gaps.collect::<Vec<_>>()).into_response())
    })
    .await
}

async fn download(book: Book, Path((_, name)): Path<(String, String)>) -> Result<Response> {
    let written = book.study(move |all| all.render(&name)).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::CONTENT_DISPOSITION, "attachment"),
    ];
    let lost = [("tabiya-lost", (written.unplaced + written.collided).to_string())];
    Ok((headers, lost, written.bytes).into_response())
}

async fn edit(Book(editor, id): Book, json: Bytes) -> Result<Json<editing::Outcome>> {
    editing::edit(&editor, &id, blocking(move || from_json(&json)).await?).await.map(Json)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Seen {
    revision: Option<u64>,
}

async fn step(book: Book, json: Bytes, step: fn(&mut Draft) -> Result<()>) -> Result<Response> {
    let Seen { revision } = or_default(&json)?;
    book.answer(move |draft| {
        draft.expect(revision)?;
        step(draft).map(|()| Summary::of(draft))
    })
    .await
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Target {
    name: Option<String>,
}

async fn save(book: Book, json: Bytes) -> Result<Response> {
    let Target { name } = or_default(&json)?;
    book.answer(move |draft| output::save(draft, name.as_deref())).await
}

async fn reread(book: Book) -> Result<Response> {
    let records = book.0.shelf.records.clone();
    book.0.with(&book.1, move |draft| open::reread(&records, draft.origin.clone())).await?;
    book.answer(|draft| Ok(Summary::of(draft))).await
}
