//! Plays a match with an open book, and says what the book is worth.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabiya_shared::book::DeviceBook;

use super::{
    OpenBooks,
    output::Snapshot,
    players, rebuild,
    records::{Reported, Trials, hash},
    summary::Summary,
};
use crate::{
    context::Context,
    error::{Kind, Result},
    operations::{
        Operation,
        build::{Named, report_beside},
        matches::{Match, NamedBook, Opponent, Played},
    },
};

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
        let mut settings = self.settings.clone();
        settings.insert("books".into(), json!([]));
        let request = serde_json::from_value(settings.into())
            .map_err(|cause| error!(Invalid, "editor-settings", cause))?;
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
        let (books, id) = (OpenBooks::of(&context.store), &self.book);
        let Summary { name, side, entries, .. } = books.with(id, |draft| Ok(Summary::of(draft)))?;
        if entries == 0 {
            bail!(Invalid, "editor-empty");
        }
        let book = books.with_snapshot(id, &context.progress, |all| Ok(all.device_book()))?;
        let (rows, mut request) = (hash(&book.to_bytes()), self.with(name, book)?);
        players::provide(&context.jobs, &request.conditions.device.name)?;
        match &mut request.conditions.opponent {
            Opponent::Engine(engine) => players::provide(&context.jobs, &engine.name)?,
            Opponent::Network(network) => _ = players::fetch_network(network)?,
            Opponent::Club => {}
        }
        let played = Match { side: request.side.or(Some(side)), ..request }.run(context)?;
        let noted = books.with(id, |draft| {
            let old = books.records.trials.get(id)?.unwrap_or_default();
            let played = Some((rows, json!(played.report)));
            books.records.trials.put(id, &Trials { played, ..old })?;
            draft.store_head()
        });
        // The book may have been closed meanwhile.
        noted.err().filter(|error| error.kind != Kind::NotFound).map_or(Ok(played), Err)
    }
}

/// What a book is worth: by its build's report, and by a match.
#[derive(Serialize)]
pub struct Worth {
    /// What its build reported, before any edit.
    built: Option<Reported>,
    is_edited: bool,
    /// What its recipe says, as fields of a `build`.
    settings: Option<Value>,
    /// The files and programs that its recipe names, by setting.
    named: Named,
    /// The report of its last match.
    #[serde(rename = "match")]
    played: Option<Value>,
    /// Whether the book has changed since that match.
    match_is_stale: bool,
}

impl Worth {
    pub fn of(books: &OpenBooks, id: &str) -> Result<Worth> {
        let Trials { settings: stored, played } = books.records.trials.get(id)?.unwrap_or_default();
        books.with(id, |draft| {
            let origin = &draft.origin;
            let built = origin.report.clone().or_else(|| report_beside(origin.path.as_deref()?));
            let (settings, build) = rebuild::shown(origin).unzip();
            let rows = || hash(&Snapshot::of(draft).device_book().to_bytes());
            Ok(Worth {
                // The report in the folder may be another book's.
                built: built.filter(|built| built.entries == draft.rows.in_file()),
                is_edited: !draft.rows.changes().is_empty(),
                settings: settings.or(stored),
                named: build.map(|build| build.named).unwrap_or_default(),
                match_is_stale: played.as_ref().is_some_and(|(then, _)| *then != rows()),
                played: played.map(|(_, report)| report),
            })
        })
    }
}
