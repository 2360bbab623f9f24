//! A book's edits as they stand, and the book that they make of its file.
//!
//! A mark is a pin, a ban or a weight on one move. It names a position and never a row, so it means
//! the same on any file, and tells a build what it shows in the editor. Steps on rows, such as
//! removing a duplicate, mean something only on the file that they were taken on, and end with it.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use shakmaty::{Chess, Move};
use tabiya_shared::{
    line::Line,
    position::{PositionId, after},
};

use super::{
    records::{Edit, Step},
    rows::Rows,
};
use crate::store::BookEdits;

/// A move in a position, however that is reached.
pub type MoveId = (PositionId, Move);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// The book plays the move, and in its position only pinned moves.
    Pin,
    /// The book does not play it.
    Ban,
    /// If the book plays it, it has this weight.
    Weight,
}

#[derive(Clone)]
pub struct Marked {
    pub mark: Mark,
    /// It ends in the move.
    pub line: Line,
    pub weight: Option<u32>,
    /// Whether the move was new to the book, so that no build has checked it.
    pub is_new: bool,
    order: usize,
}

#[derive(Clone, Default)]
pub struct Marks {
    by_move: FxHashMap<MoveId, Marked>,
    /// Positions whose marks also remove the entries that they leave unreachable.
    pruning: FxHashSet<PositionId>,
    row_steps: Vec<Step>,
    made: usize,
}

impl Marks {
    /// What `log` comes to on the file of `generation`, which its first `floor` edits are older than.
    pub fn of(log: &[Edit], floor: usize, generation: u64) -> Marks {
        let mut marks = Marks::default();
        for (place, edit) in log.iter().enumerate() {
            marks.take(&edit.steps, place >= floor);
            if let Some((_, saved)) = edit.saved.as_ref().filter(|saved| saved.0 == generation) {
                marks.row_steps = saved.clone();
            }
        }
        marks
    }

    /// Takes the steps of one edit. Those on rows count only if it was made `on_this_file`.
    pub fn take(&mut self, steps: &[Step], on_this_file: bool) {
        for step in steps {
            match *step {
                Step::Play { ref line, weight, is_new } => {
                    self.put(Mark::Pin, line, weight, is_new)
                }
                Step::Avoid(ref line) => self.put(Mark::Ban, line, None, false),
                Step::Weigh { ref line, weight } => {
                    match line.last_move().and_then(|id| self.by_move.get_mut(&id)) {
                        Some(pin @ Marked { mark: Mark::Pin, .. }) => pin.weight = Some(weight),
                        _ => self.put(Mark::Weight, line, Some(weight), false),
                    }
                }
                Step::Prune(ref line) => self.pruning.extend(line.last_move().map(|id| id.0)),
                Step::Lift(ref line) => _ = line.last_move().map(|id| self.by_move.remove(&id)),
                Step::Add { .. } | Step::Remove { .. } | Step::RemoveLine(_) => {
                    self.row_steps.extend(on_this_file.then(|| step.clone()))
                }
            }
        }
        if steps.iter().any(|step| matches!(step, Step::Lift(_))) {
            let marked: FxHashSet<_> = self.by_move.keys().map(|id| id.0).collect();
            self.pruning.retain(|position| marked.contains(position));
        }
    }

    fn put(&mut self, mark: Mark, line: &Line, weight: Option<u32>, is_new: bool) {
        let marked = Marked { mark, line: line.clone(), weight, is_new, order: self.made };
        self.by_move.extend(line.last_move().map(|id| (id, marked)));
        self.made += 1;
    }

    pub fn get(&self, position: &Chess, m: Move) -> Option<&Marked> {
        self.by_move.get(&(PositionId::of(position), m))
    }

    /// The mark of the last move of `line`.
    pub fn of_line(&self, line: &Line) -> Option<&Marked> {
        self.by_move.get(&line.last_move()?)
    }

    pub fn is(&self, mark: Mark, position: &Chess, m: Move) -> bool {
        self.get(position, m).is_some_and(|marked| marked.mark == mark)
    }

    /// The oldest first.
    pub fn all(&self) -> Vec<(MoveId, &Marked)> {
        let mut all: Vec<_> = self.by_move.iter().map(|(&id, marked)| (id, marked)).collect();
        all.sort_by_key(|(_, marked)| marked.order);
        all
    }

    /// The marks as a build takes them.
    pub fn for_builds(&self) -> BookEdits {
        let mut edits = BookEdits::default();
        for (_, Marked { mark, line, weight, .. }) in self.all() {
            match mark {
                Mark::Pin => edits.preferences.pins.push(line.clone()),
                Mark::Ban => edits.preferences.bans.push(line.clone()),
                Mark::Weight => {}
            }
            edits.weights.extend(weight.map(|weight| (line.clone(), weight)));
        }
        edits
    }

    /// Makes `rows` the file's book with these edits, whatever they were.
    pub fn lay_on(&self, rows: &mut Rows) {
        rows.reset();
        self.row_steps.iter().for_each(|step| rows.apply(step));
        let steps = self.all().into_iter().map(|(_, marked)| marked);
        let steps: Vec<_> =
            steps.filter_map(|marked| Some((marked, marked.line.steps().last()?))).collect();
        for (marked, (position, m)) in &steps {
            if marked.mark == Mark::Pin || marked.mark == Mark::Weight && rows.holds(position, *m) {
                rows.add(&marked.line, marked.weight);
            }
        }
        let mut cut_off = Vec::new();
        for (marked, (position, m)) in &steps {
            for (id, other) in rows.at(position) {
                let goes = match marked.mark {
                    Mark::Ban => other == *m,
                    Mark::Pin => {
                        rows.entries[id].entry.weight > 0 && !self.is(Mark::Pin, position, other)
                    }
                    Mark::Weight => false,
                };
                if goes {
                    rows.hide(id);
                    if self.pruning.contains(&PositionId::of(position)) {
                        cut_off.push(after(position, other));
                    }
                }
            }
        }
        for id in rows.unreachable_after(cut_off) {
            let step = rows.entries[id].entry.step();
            if step.is_none_or(|(position, m)| !self.is(Mark::Pin, &position, m)) {
                rows.hide(id);
            }
        }
    }
}
