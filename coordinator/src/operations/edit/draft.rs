//! A book with its log of edits. A change is in the store before it is reported as done.

use std::collections::BTreeMap;

use serde::Serialize;
use shakmaty::{Chess, Move};
use tabiya_shared::{
    book::Document, line::Line, packed_move::PackedMove, position::PositionId,
    preferences::Preferences,
};

use super::{
    records::{Edit, Head, Origin, Records, Step},
    rows::{Flip, Rows},
};
use crate::error::{Error, Kind, Result};

/// What later builds are told of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Pin,
    Ban,
}

pub struct Draft {
    pub id: String,
    pub origin: Origin,
    pub head: Head,
    pub rows: Rows,
    /// Each with the way to it, and its place in the order in which they were made.
    marks: BTreeMap<(PositionId, PackedMove), (usize, Mark, Line)>,
    log: Vec<Edit>,
    /// For each edit in force.
    flips: Vec<Vec<Flip>>,
    records: Records,
}

impl Draft {
    pub fn load(records: &Records, id: &str, origin: Origin) -> Result<Draft> {
        let (content, head) = (records.content(id, &origin)?, records.head(id)?);
        let file = Document::read(origin.format, &content, &origin.keys, &origin.roots)?;
        let (rows, log) = (Rows::new(file, origin.keys.clone()), records.edits(id, &head)?);
        if log.len() < head.total.max(head.done) {
            return Err(
                Kind::Store.error(format!("edits of {} are missing from the store", origin.name))
            );
        }
        let (id, marks, records) = (id.to_owned(), BTreeMap::new(), records.clone());
        let mut draft = Draft { id, origin, head, rows, marks, log, flips: Vec::new(), records };
        (0..draft.head.done).for_each(|_| draft.advance());
        draft.publish_marks()?;
        Ok(draft)
    }

    /// Differs between any two states that a client can have seen.
    pub fn revision(&self) -> u64 {
        self.origin.generation + self.head.changes
    }

    /// Fails if the client has seen another revision.
    pub fn expect(&self, revision: Option<u64>) -> Result<()> {
        if revision.is_some_and(|seen| seen != self.revision()) {
            return Err(
                Kind::Conflict.error("the book has been changed elsewhere; look at it again")
            );
        }
        Ok(())
    }

    /// The number of the last edit in force that changed a row, or 0.
    pub fn last_change(&self) -> u64 {
        let edits = self.log.iter().zip(&self.flips);
        edits.rev().find(|(_, flips)| !flips.is_empty()).map_or(0, |(edit, _)| edit.number)
    }

    pub fn mark(&self, position: &Chess, m: Move) -> Option<Mark> {
        self.marks.get(&(PositionId::of(position), m.into())).map(|(_, mark, _)| *mark)
    }

    /// The pins and bans, the oldest first.
    pub fn marks(&self) -> Vec<(Mark, &Line)> {
        let mut marks: Vec<_> = self.marks.values().collect();
        marks.sort_by_key(|(order, ..)| order);
        marks.into_iter().map(|(_, mark, line)| (*mark, line)).collect()
    }

    /// Makes an edit, in place of any that could be redone.
    pub fn commit(&mut self, steps: Vec<Step>) -> Result<()> {
        let edit = Edit { number: self.head.changes + 1, steps };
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
            return Err(Error::invalid("there is nothing to redo"));
        }
        self.advance();
        self.moved()
    }

    pub fn undo(&mut self) -> Result<()> {
        let flips = self.flips.pop().ok_or_else(|| Error::invalid("there is nothing to undo"))?;
        self.rows.revert(flips);
        self.moved()
    }

    pub fn store_head(&self) -> Result<()> {
        self.records.heads.put(&self.id, &self.head)?;
        self.records.flush()
    }

    fn advance(&mut self) {
        let mut flips = Vec::new();
        self.log[self.flips.len()].steps.iter().for_each(|step| self.rows.apply(step, &mut flips));
        self.flips.push(flips);
    }

    fn moved(&mut self) -> Result<()> {
        self.head.done = self.flips.len();
        self.head.changes += 1;
        self.records.heads.put(&self.id, &self.head)?;
        self.publish_marks()?;
        self.records.flush()
    }

    /// Works the pins and bans out from the log, and leaves them where builds look.
    fn publish_marks(&mut self) -> Result<()> {
        self.marks.clear();
        let steps = self.log[..self.head.done].iter().flat_map(|edit| &edit.steps);
        for (order, step) in steps.enumerate() {
            let (line, mark) = match step {
                Step::Pin(line) => (line, Some(Mark::Pin)),
                Step::Ban(line) => (line, Some(Mark::Ban)),
                Step::Release(line) => (line, None),
                Step::Add { .. } | Step::Remove { .. } | Step::RemoveLine(_) => continue,
            };
            let Some((position, m)) = line.steps().last() else { continue };
            let key = (PositionId::of(&position), m.into());
            match mark {
                Some(mark) => self.marks.insert(key, (order, mark, line.clone())),
                None => self.marks.remove(&key),
            };
        }
        let marks = self.marks();
        let lines = |wanted| {
            marks.iter().filter(|mark| mark.0 == wanted).map(|mark| mark.1.clone()).collect()
        };
        let preferences = Preferences { pins: lines(Mark::Pin), bans: lines(Mark::Ban) };
        self.records.preferences.put(&self.id, &preferences)
    }
}
