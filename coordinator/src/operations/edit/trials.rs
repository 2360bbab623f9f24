//! Builds an open book again or plays a match with it, and keeps the outcome with the book.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use tabiya_shared::{book::DeviceBook, message};

use super::{
    OpenBooks, file,
    output::Snapshot,
    records::{Reported, Trials, hash},
    summary::Summary,
};
use crate::{
    context::Context,
    error::Result,
    operations::{
        Operation,
        build::{Build, Built},
        matches::{Match, NamedBook, Played},
    },
};

/// The request that `settings` make once the editor has set `field`.
fn request<T: DeserializeOwned>(
    settings: &Map<String, Value>,
    field: &str,
    value: Value,
) -> Result<T> {
    let mut settings = settings.clone();
    settings.insert(field.into(), value);
    serde_json::from_value(settings.into())
        .map_err(|cause| error!(Invalid, "editor-settings", cause))
}

/// Builds a book with its own edits, and puts the result in its place.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuildBook {
    book: String,
    /// The fields of a `build`. The book gives its keys, roots, name and its edits, and the games
    /// are the store's.
    #[serde(default)]
    settings: Map<String, Value>,
}

impl BuildBook {
    fn request(&self) -> Result<Build> {
        let given = ["games", "keys", "roots", "name", "edits"];
        if let Some(field) = given.iter().find(|&&field| self.settings.contains_key(field)) {
            bail!(Invalid, "editor-own-setting", field);
        }
        request(&self.settings, "edits", json!({"books": [self.book]}))
    }
}

impl Operation for BuildBook {
    const NAME: &'static str = "books-build";
    type Output = Built;

    fn check(&self) -> Result<()> {
        self.request()?.check()
    }

    fn run(self, context: &Context) -> Result<Built> {
        let (books, id) = (OpenBooks::of(&context.store)?, &self.book);
        let (origin, side) =
            books.with(id, |draft| Ok((draft.origin.clone(), Summary::of(draft).side)))?;
        let mut request = self.request()?;
        request.keys = origin.keys.clone();
        request.name = origin.symbol.clone();
        request.roots = origin.roots.starts.clone();
        if !self.settings.contains_key("side") {
            request.side = side;
        }
        let built = request.run(context)?;
        books.with(id, |draft| {
            if draft.origin.generation != origin.generation {
                context.progress.note(message!("editor-replaced"));
                return Ok(());
            }
            draft.head.side = Some(built.report.side);
            draft.store_head()?;
            file::install(&books.records, id, origin, &built)
        })?;
        books.note_trial(id, |trials| trials.settings = Some(self.settings.clone().into()))?;
        Ok(built)
    }
}

/// Plays a match with a book as it stands.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MatchBook {
    book: String,
    /// The fields of a `match`, but for its books.
    settings: Map<String, Value>,
}

impl MatchBook {
    fn with(&self, name: String, book: DeviceBook) -> Result<Match> {
        let request = request(&self.settings, "books", json!([]))?;
        Ok(Match { books: vec![NamedBook { name, book }], ..request })
    }
}

impl Operation for MatchBook {
    const NAME: &'static str = "books-match";
    type Output = Played;

    fn check(&self) -> Result<()> {
        self.with(String::new(), DeviceBook::default())?.check()
    }

    fn run(self, context: &Context) -> Result<Played> {
        let (books, id) = (OpenBooks::of(&context.store)?, &self.book);
        let Summary { name, side, .. } = books.with(id, |draft| Ok(Summary::of(draft)))?;
        let book = books.with_snapshot(id, &context.progress, |all| Ok(all.device_book()))?;
        let (rows, request) = (hash(&book.to_bytes()), self.with(name, book)?);
        let played = Match { side: request.side.or(Some(side)), ..request }.run(context)?;
        books.note_trial(id, |trials| trials.played = Some((rows, json!(played.report))))?;
        Ok(played)
    }
}

/// What a book is worth: by its build's report, and by a match.
#[derive(Serialize)]
pub struct Worth {
    /// What its build reported, before any edit.
    built: Option<Reported>,
    is_edited: bool,
    /// The settings of its last build from the page.
    settings: Option<Value>,
    /// The report of its last match.
    #[serde(rename = "match")]
    played: Option<Value>,
    /// Whether the book has changed since that match.
    match_is_stale: bool,
}

impl Worth {
    pub fn of(books: &OpenBooks, id: &str) -> Result<Worth> {
        let Trials { settings, played } = books.records.trials.get(id)?.unwrap_or_default();
        books.with(id, |draft| {
            let origin = &draft.origin;
            let built = origin.path.as_deref().map_or(origin.report.clone(), Reported::beside);
            let rows = || hash(&Snapshot::of(draft).device_book().to_bytes());
            Ok(Worth {
                // The report in the folder may be another book's.
                built: built.filter(|built| built.entries == draft.rows.in_file()),
                is_edited: !draft.rows.changes().is_empty(),
                settings,
                match_is_stale: played.as_ref().is_some_and(|(then, _)| *then != rows()),
                played: played.map(|(_, report)| report),
            })
        })
    }
}
