//! A book with its log of edits. A change is in the store before it is reported as done.

use rustc_hash::FxHashMap;
use tabiya_shared::{
    book::{Document, reachable},
    line::Line,
    message::Message,
    position::PositionId,
};

use super::{
    marks::{Marks, MoveId},
    records::{Check, Edit, Head, Origin, Records, Saved, Step},
    rows::Rows,
};
use crate::error::Result;

pub struct Draft {
    pub id: String,
    pub origin: Origin,
    pub head: Head,
    /// The file's book with the edits in force.
    pub rows: Rows,
    pub marks: Marks,
    /// Why the file could not be read when it last changed.
    pub file_error: Option<Message>,
    checks: FxHashMap<MoveId, Check>,
    log: Vec<Edit>,
    records: Records,
}

impl Draft {
    pub fn load(records: &Records, id: &str, origin: Origin) -> Result<Draft> {
        let (content, mut head) = (records.content(id, &origin)?, records.head(id)?);
        let file = Document::read(origin.format, &content, &origin.keys, &origin.roots)?;
        let (rows, log) = (Rows::new(file, origin.keys.clone()), records.edits(id, &head)?);
        if log.len() < head.total.max(head.done) {
            bail!(Store, "editor-log-missing", name = origin.name);
        }
        if head.generation != origin.generation {
            // Undo would lead back to a book that is gone. The marks stay, and can be lifted.
            (head.generation, head.floor, head.total) = (origin.generation, head.done, head.done);
            records.heads.put(id, &head)?;
        }
        let checks = records.checks(id)?.into_iter();
        let checks = checks.filter_map(|check| Some((check.line.last_move()?, check))).collect();
        let (id, marks, records) = (id.to_owned(), Marks::default(), records.clone());
        let mut draft =
            Draft { id, origin, head, rows, marks, file_error: None, checks, log, records };
        draft.follow_log()?;
        Ok(draft)
    }

    /// Differs between any two states that a client can have seen.
    pub fn revision(&self) -> u64 {
        self.origin.generation + self.head.changes
    }

    /// Fails if the client has seen another revision.
    pub fn expect(&self, revision: Option<u64>) -> Result<()> {
        if revision.is_some_and(|seen| seen != self.revision()) {
            bail!(Conflict, "editor-stale");
        }
        Ok(())
    }

    /// Whether the file differs from the book as it stands.
    pub fn is_unsaved(&self) -> bool {
        let differs = |saved: &Saved| saved.changes != Some(self.rows.fingerprint());
        self.origin.saved(&self.head).map_or_else(|| !self.rows.changes().is_empty(), differs)
    }

    /// Notes that the file, whose content has `hash`, now holds the book as it stands. The marks
    /// still lie on the file as it was read, so a saved edit can be lifted or undone like any other.
    pub fn note_save(&mut self, hash: String) {
        let (generation, changes) = (self.origin.generation, Some(self.rows.fingerprint()));
        self.head.saved = Some(Saved { generation, hash, changes });
    }

    /// What the engine said of the last move of `line`, if it has been asked.
    pub fn check_of(&self, line: &Line) -> Option<&Check> {
        self.checks.get(&line.last_move()?)
    }

    /// The new moves that the engine has not checked.
    pub fn unchecked(&self) -> Vec<&Line> {
        let marks = self.marks.all().into_iter();
        let unchecked = marks.filter(|(id, marked)| marked.is_new && !self.checks.contains_key(id));
        unchecked.map(|(_, marked)| &marked.line).collect()
    }

    pub fn note_checks(&mut self, checks: Vec<Check>) -> Result<()> {
        self.records.put_checks(&self.id, &checks)?;
        let keyed = checks.into_iter().filter_map(|check| Some((check.line.last_move()?, check)));
        self.checks.extend(keyed);
        Ok(())
    }

    /// Makes an edit, in place of any that could be redone.
    pub fn commit(&mut self, steps: Vec<Step>) -> Result<()> {
        let edit = Edit { steps, saved: None };
        if self.head.total > self.head.done {
            self.head.total = self.head.done;
            self.records.heads.put(&self.id, &self.head)?;
        }
        self.records.put_edit(&self.id, self.head.done, &edit)?;
        self.log.truncate(self.head.done);
        self.log.push(edit);
        self.head.total = self.log.len();
        self.redo()
    }

    pub fn redo(&mut self) -> Result<()> {
        if self.head.done == self.head.total {
            bail!(Invalid, "editor-no-redo");
        }
        self.head.done += 1;
        self.changed()
    }

    pub fn undo(&mut self) -> Result<()> {
        if self.head.done == self.head.floor {
            bail!(Invalid, "editor-no-undo");
        }
        self.head.done -= 1;
        self.changed()
    }

    pub fn store_head(&self) -> Result<()> {
        self.records.heads.put(&self.id, &self.head)?;
        self.records.store.flush()
    }

    /// Stores a changed head as a new revision.
    pub fn changed(&mut self) -> Result<()> {
        self.head.changes += 1;
        self.records.heads.put(&self.id, &self.head)?;
        self.follow_log()?;
        self.records.store.flush()
    }

    /// Works the marks and the rows out from the log, and leaves the marks where builds look.
    fn follow_log(&mut self) -> Result<()> {
        self.marks = Marks::of(&self.log[..self.head.done], self.head.floor, self.head.generation);
        self.marks.lay_on(&mut self.rows);
        let mut edits = self.marks.for_builds();
        from_roots(&self.rows, &mut edits.preferences.pins);
        self.records.for_builds.put(&self.id, &edits)
    }
}

/// Puts the book's own way to its position before each of `pins` that was given from a FEN, since
/// a build keeps the way to a pin.
fn from_roots(rows: &Rows, pins: &mut [Line]) {
    let mut wanted: FxHashMap<PositionId, Option<Line>> = FxHashMap::default();
    let is_loose = |pin: &Line| pin.start != Line::default().start;
    for pin in pins.iter().filter(|pin| is_loose(pin)) {
        wanted.extend(pin.steps().map(|(position, _)| (PositionId::of(&position), None)));
    }
    if wanted.is_empty() {
        return;
    }
    reachable(&rows.file.book.roots, |visit| {
        if let Some(way @ None) = wanted.get_mut(&PositionId::of(visit.position)) {
            *way = Some(visit.line());
        }
        rows.at(visit.position).into_iter().map(|(id, m)| (id, Some(m))).collect()
    });
    for pin in pins.iter_mut().filter(|pin| is_loose(pin)) {
        let way_to = |position| wanted[&PositionId::of(&position)].clone();
        let found = pin.steps().enumerate().find_map(|(ply, (at, _))| Some((ply, way_to(at)?)));
        if let Some((ply, mut way)) = found {
            way.moves.extend(&pin.moves[ply..]);
            *pin = way;
        }
    }
}
