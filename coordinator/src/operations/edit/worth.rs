//! What a book is worth: by its build's report, and by a match.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabiya_shared::book::DeviceBook;

use super::{
    OpenBooks,
    output::Snapshot,
    records::{Trials, hash},
    reported::Reported,
    summary::Summary,
};
use crate::{
    context::Context,
    error::{Error, Result},
    operations::{
        Operation,
        matches::{Match, NamedBook, Played},
    },
};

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
            let has_changed = |(rows, _): &(String, Value)| {
                *rows != hash(&device_book(&Snapshot::of(draft)).to_bytes())
            };
            Ok(Worth {
                // The report in the folder may be another book's.
                built: built.filter(|built| built.entries == draft.rows.in_file()),
                is_edited: !draft.rows.changes().is_empty(),
                settings,
                match_is_stale: played.as_ref().is_some_and(has_changed),
                played: played.map(|(_, report)| report),
            })
        })
    }
}

fn device_book(Snapshot { document, keys, .. }: &Snapshot) -> DeviceBook {
    DeviceBook::new(&document.book.clone().with_transpositions(keys), keys)
}

/// Plays a match with an open book as it stands, and keeps the result with the book.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MatchBook {
    book: String,
    /// The fields of a `match`, but for its books.
    settings: Map<String, Value>,
}

impl MatchBook {
    fn with(&self, name: String, book: DeviceBook) -> Result<Match> {
        let mut settings = self.settings.clone();
        settings.insert("books".into(), json!([]));
        let request: Match = serde_json::from_value(settings.into()).map_err(Error::invalid)?;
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
        let (name, side) =
            books.with(id, |draft| Ok((draft.origin.name.clone(), Summary::of(draft).side)))?;
        let book = books.study(id, &context.progress, |all| Ok(device_book(&all)))?;
        let (rows, request) = (hash(&book.to_bytes()), self.with(name, book)?);
        let played = Match { side: request.side.or(Some(side)), ..request }.run(context)?;
        books.note_trial(id, |trials| trials.played = Some((rows, json!(played.report))))?;
        Ok(played)
    }
}
