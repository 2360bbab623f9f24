//! What can be asked about the open books without changing them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabiya_shared::{
    book::{Book, Entry, Format, Layout, Written},
    line::Line,
    notation, position,
    side::Side,
};

use super::{
    OpenBooks,
    listing::{Probe, Shown, Window},
    output::Snapshot,
    records::{Origin, Records},
    summary::Summary,
    trials::Worth,
};
use crate::{
    context::Context,
    error::Result,
    operations::{Operation, books::Files, build, study::WriteStudy},
};

const GAPS: usize = 30;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListBooks {}

impl Operation for ListBooks {
    const NAME: &'static str = "books-list";
    type Output = Vec<Value>;

    fn run(self, context: &Context) -> Result<Vec<Value>> {
        let listed = |(id, origin): (Vec<u8>, Origin)| {
            let folder = origin.path.as_ref().and_then(|path| path.parent()?.file_name());
            let folder = folder.map(|name| name.to_string_lossy());
            json!({"id": String::from_utf8_lossy(&id), "name": origin.name, "folder": folder, "copy": origin.copy + 1})
        };
        Ok(Records::of(&context.store).origins.scan([])?.into_iter().map(listed).collect())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShowBook {
    pub book: String,
    #[serde(default)]
    pub view: View,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum View {
    #[default]
    Summary,
    Entries(Window),
    Lines(Window),
    Marks(Window),
    Probe(Line),
    Verify,
    Size,
    Worth,
    /// Its moves by position, for a drill.
    Repertoire,
    /// For the given side, or else for the one that the book plays.
    Gaps(Option<Side>),
}

#[derive(Serialize)]
struct Gap {
    #[serde(flatten)]
    shown: Shown,
    reach: f64,
}

impl Operation for ShowBook {
    const NAME: &'static str = "books-show";
    type Output = Value;

    fn run(self, Context { store, progress, .. }: &Context) -> Result<Value> {
        let (books, id) = (OpenBooks::of(store), &self.book);
        let with_snapshot =
            |show: &dyn Fn(Snapshot) -> Result<Value>| books.with_snapshot(id, progress, show);
        match self.view {
            View::Summary => books.with(id, |draft| Ok(json!(Summary::of(draft)))),
            View::Entries(window) => books.with(id, |draft| Ok(json!(window.entries(draft)))),
            View::Lines(window) => books.with(id, |draft| Ok(json!(window.lines(draft)))),
            View::Marks(window) => books.with(id, |draft| Ok(json!(window.marks(draft)))),
            View::Probe(line) => books.with(id, |draft| Ok(json!(Probe::of(draft, &line)))),
            View::Verify => with_snapshot(&|all| Ok(json!(all.verify()))),
            View::Size => with_snapshot(&|all| Ok(json!(all.size()))),
            View::Worth => Ok(json!(Worth::of(&books, id)?)),
            View::Repertoire => with_snapshot(&|all| Ok(repertoire(&all.document.book))),
            View::Gaps(side) => {
                let side = side.unwrap_or(books.with(id, |draft| Ok(Summary::of(draft).side))?);
                with_snapshot(&|Snapshot { document, origin, .. }| {
                    let gaps =
                        build::likeliest_gaps(store, &document.book, &origin.keys, side, GAPS)?;
                    let gaps = gaps
                        .iter()
                        .map(|gap| Gap { shown: Shown::new(&gap.line), reach: gap.reach });
                    Ok(gaps.map(|gap| json!(gap)).collect())
                })
            }
        }
    }
}

/// Where games begin, and each move that the book plays or leaves to its device.
fn repertoire(book: &Book) -> Value {
    let played = book.entries.iter().filter(|entry| entry.weight > 0).filter_map(Entry::step);
    let moves = played.chain(book.roots.device_steps());
    let moves = moves.map(|(at, m)| json!({"fen": position::fen(&at), "uci": notation::uci(m)}));
    let starts: Vec<_> = book.roots.starts.iter().cloned().chain([Line::default()]).collect();
    json!({"starts": starts, "moves": moves.collect::<Vec<_>>()})
}

/// Gives a book as the file called `name`: its own, or one of the exports.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportBook {
    pub book: String,
    pub name: String,
}

#[derive(Serialize, Deserialize)]
pub struct Exported {
    pub files: Files,
    /// Entries that the format cannot hold.
    pub lost: usize,
}

impl Operation for ExportBook {
    const NAME: &'static str = "books-export";
    type Output = Exported;

    fn run(self, context: &Context) -> Result<Exported> {
        let books = OpenBooks::of(&context.store);
        let written = books.with_snapshot(&self.book, &context.progress, |all| {
            if self.name != Format::Pgn.info().file_name {
                return all.render(&self.name);
            }
            // The store has the openings' names, and the games that order the lines.
            let study = WriteStudy { book: all.document.book.clone() }.run(context)?;
            Ok(Written::of_positions(&all.document.book, study.pgn))
        })?;
        let mut files = Files::default();
        files.insert(&self.name, written.bytes);
        Ok(Exported { files, lost: written.unplaced + written.collided })
    }
}

/// Gives all the files that a firmware needs of a book.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExportFirmware {
    pub book: String,
    pub layout: Layout,
}

impl Operation for ExportFirmware {
    const NAME: &'static str = "books-firmware";
    type Output = Files;

    fn run(self, Context { store, progress, .. }: &Context) -> Result<Files> {
        let books = OpenBooks::of(store);
        books.with_snapshot(&self.book, progress, |all| {
            let platform = super::rebuild::shown(&all.origin).map(|(_, build)| build.platform);
            all.render_all(self.layout, platform.unwrap_or_default())
        })
    }
}
