//! A book in a few figures.

use serde::{Deserialize, Serialize};
use shakmaty::Color;
use tabiya_shared::{
    book::{Format, Layout},
    message::Message,
    pgn::Skipped,
    side::Side,
};

use super::{draft::Draft, marks::Mark, rows::Row};

const SKIPPED: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct Summary {
    id: String,
    pub name: String,
    /// Which upload of the same file this is, from 1.
    copy: u32,
    has_file: bool,
    /// What its C source is called.
    source: String,
    format: Format,
    pub side: Side,
    revision: u64,
    /// How often the book under the edits has been replaced, as by a rebuild.
    generation: u64,
    /// Why the file cannot be read just now, so that the last readable book is shown.
    file_error: Option<Message>,
    /// The first few games of a PGN file that could not be read, and are not in the book.
    skipped: Vec<Message>,
    pub entries: usize,
    lines: usize,
    /// The positions that it starts from, besides the initial one.
    roots: usize,
    pins: usize,
    bans: usize,
    weights: usize,
    /// New moves that the engine has not checked.
    unchecked: usize,
    undo: usize,
    redo: usize,
    /// Whether the file differs from the book with its edits.
    pub unsaved: bool,
    own_table: bool,
    /// Whether most of its keys come from some other table or scheme.
    pub foreign_keys: bool,
}

impl Summary {
    pub fn of(draft: &Draft) -> Summary {
        let Draft { id, origin, head, rows, .. } = draft;
        let count =
            |wanted: fn(&Row) -> bool| rows.present().filter(|(_, row)| wanted(row)).count();
        let (entries, marks) = (count(|_| true), draft.marks.all());
        let marked = |wanted| marks.iter().filter(|(_, marked)| marked.mark == wanted).count();
        let white = count(|row| row.turn == Some(Color::White));
        let black = count(|row| row.turn == Some(Color::Black));
        let side = match () {
            () if white * 10 <= black => Side::Black,
            () if black * 10 <= white => Side::White,
            () => Side::Both,
        };
        Summary {
            id: id.clone(),
            name: origin.name.clone(),
            copy: origin.copy + 1,
            has_file: origin.path.is_some(),
            source: origin.source_name(Layout::default()),
            format: rows.file.format,
            side: head.side.unwrap_or(side),
            revision: draft.revision(),
            generation: origin.generation,
            file_error: draft.file_error.clone(),
            skipped: rows.file.skipped().iter().take(SKIPPED).map(Skipped::message).collect(),
            entries,
            lines: rows.lines.iter().filter(|listed| listed.present).count(),
            roots: rows.file.book.roots.starts.len(),
            pins: marked(Mark::Pin),
            bans: marked(Mark::Ban),
            weights: marked(Mark::Weight),
            unchecked: draft.unchecked().len(),
            undo: head.done - head.floor,
            redo: head.total - head.done,
            unsaved: draft.is_unsaved(),
            own_table: origin.keys.table.is_some() && !origin.keys.is_computed(),
            foreign_keys: count(|row| row.foreign) * 2 > entries,
        }
    }
}
