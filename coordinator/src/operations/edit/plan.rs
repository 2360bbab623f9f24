//! Turns what the user asks for into the steps of an edit, and finds what else it would do.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};
use tabiya_shared::{
    book::{Entry, Roots, StoredKey},
    line::Line,
    position::PositionId,
    side::Side,
};

use super::{
    draft::{Draft, Mark},
    records::Step,
    rows::{Flip, Rows},
};
use crate::error::{Error, Kind, Result};

const MAX_LINES: usize = 10_000;
const MAX_PLIES: usize = 200;
const MAX_NEW_ENTRIES: usize = 20_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Change {
    /// Puts in every move of `side` on `lines`, in place of the book's or as an `alternative`.
    Add {
        lines: Vec<Line>,
        side: Side,
        #[serde(default)]
        alternative: bool,
    },
    /// Answers the position at the end of a line. `EditBook` turns it into an `Add`.
    Fill(Line),
    RemoveEntry(usize),
    RemoveLine(usize),
    /// Takes the pin or ban off a line's last move.
    Release(Line),
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// Lines that end in a new entry's move.
    pub added: Vec<Line>,
    /// The entries that go, but for stranded ones.
    pub removed: Vec<Entry>,
    pub stranded: Vec<Entry>,
}

/// Takes the steps as it finds them, and takes them back at the end.
struct Planner<'a> {
    draft: &'a mut Draft,
    flips: Vec<Flip>,
    plan: Plan,
}

/// With `prune`, the plan also removes the entries that it strands.
pub fn plan(draft: &mut Draft, change: &Change, prune: bool) -> Result<Plan> {
    let mut planner = Planner { draft, flips: Vec::new(), plan: Plan::default() };
    let outcome = planner.change(change).map(|()| planner.find_stranded(prune));
    planner.draft.rows.revert(planner.flips);
    outcome.map(|()| planner.plan)
}

impl Planner<'_> {
    fn change(&mut self, change: &Change) -> Result<()> {
        let rows = &self.draft.rows;
        let missing = || Kind::NotFound.error("the book has no such row; look at it again");
        match *change {
            Change::Add { ref lines, side, alternative } => self.add(lines, side, alternative)?,
            Change::Fill(_) => return Err(Error::invalid("a gap needs a move")),
            Change::RemoveEntry(id) => {
                rows.entries.get(id).filter(|row| row.present).ok_or_else(missing)?;
                self.ban(id);
            }
            Change::RemoveLine(id) => {
                let row = rows
                    .lines
                    .get(id)
                    .filter(|listed| listed.present)
                    .ok_or_else(missing)?
                    .row
                    .clone();
                let is_only = rows.lines_under(row.2).count() == 1;
                let entries: Vec<_> =
                    rows.under(StoredKey::Device(row.2)).filter(|_| is_only).collect();
                self.take(Step::RemoveLine(row));
                entries.into_iter().for_each(|id| self.ban(id));
            }
            Change::Release(ref line) => {
                if line.steps().last().is_some_and(|(at, m)| self.draft.mark(&at, m).is_some()) {
                    self.take(Step::Release(line.clone()));
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, lines: &[Line], side: Side, alternative: bool) -> Result<()> {
        let moves = own_moves(&self.draft.rows, lines, side)?;
        let wanted: FxHashSet<_> =
            moves.iter().map(|own| (PositionId::of(&own.position), own.play)).collect();
        for OwnMove { line, position, play, is_last } in moves {
            let (rows, id) = (&self.draft.rows, PositionId::of(&position));
            let (is_new, siblings) = (!rows.holds(&position, play), rows.at(&position));
            if is_new {
                check_key(rows, &line, &position)?;
                let weights = siblings.iter().map(|&(id, _)| rows.entries[id].entry.weight);
                self.take(Step::Add {
                    line: line.clone(),
                    weight: weights.max().unwrap_or(1).max(1),
                });
                self.plan.added.push(line.clone());
            }
            if !is_new && (!is_last || self.draft.mark(&position, play) == Some(Mark::Pin)) {
                continue;
            }
            self.take(Step::Pin(line.clone()));
            let before = Line { moves: line.moves[..line.moves.len() - 1].to_vec(), ..line };
            for (row, m) in siblings.into_iter().filter(|&(_, m)| !wanted.contains(&(id, m))) {
                if is_new && !alternative {
                    let entry = self.remove(row);
                    self.take(Step::Release(before.then(m)));
                    self.plan.removed.push(Entry { line: Some(before.clone()), ..entry });
                } else if self.draft.rows.entries[row].entry.weight > 0 {
                    // A build gives a pinned position no other move, so those that stay are pinned too.
                    self.take(Step::Pin(before.then(m)));
                }
            }
        }
        Ok(())
    }

    /// Removes an entry, and bans its move unless that was only a duplicate.
    fn ban(&mut self, id: usize) {
        let entry = self.remove(id);
        if let (Some((position, m)), Some(line)) = (entry.step(), entry.played())
            && self.draft.rows.at(&position).iter().all(|&(_, other)| other != m)
        {
            self.take(Step::Ban(line));
        }
        self.plan.removed.push(entry);
    }

    fn remove(&mut self, id: usize) -> Entry {
        let rows = &self.draft.rows;
        let (key, entry) = (rows.entries[id].key, rows.entries[id].entry.clone());
        let copy = rows
            .under(key)
            .filter(|&other| other < id && rows.entries[other].entry.code == entry.code)
            .count();
        self.take(Step::Remove { key, code: entry.code, copy });
        entry
    }

    fn find_stranded(&mut self, prune: bool) {
        let ends = self.plan.removed.iter().filter_map(Entry::played).map(|line| line.end());
        for id in self.draft.rows.unreachable_after(ends.collect()) {
            let entry =
                if prune { self.remove(id) } else { self.draft.rows.entries[id].entry.clone() };
            let is_pinned = entry.step().is_some_and(|(at, m)| self.draft.mark(&at, m).is_some());
            if let Some(line) = entry.played().filter(|_| prune && is_pinned) {
                self.take(Step::Release(line));
            }
            self.plan.stranded.push(entry);
        }
    }

    fn take(&mut self, step: Step) {
        self.draft.rows.apply(&step, &mut self.flips);
        self.plan.steps.push(step);
    }
}

struct OwnMove {
    /// It ends in the move.
    line: Line,
    position: Chess,
    play: Move,
    /// Whether the side has no later move on the line.
    is_last: bool,
}

/// The moves of `side` on `lines`, once each, leaving out those before a root of the book.
fn own_moves(rows: &Rows, lines: &[Line], side: Side) -> Result<Vec<OwnMove>> {
    let too_much = || {
        Kind::Limit.error(format!(
            "an edit is limited to {MAX_LINES} lines of {MAX_PLIES} half-moves, and to {MAX_NEW_ENTRIES} entries"
        ))
    };
    if lines.len() > MAX_LINES || lines.iter().any(|line| line.moves.len() > MAX_PLIES) {
        return Err(too_much());
    }
    let roots = Roots::of(&rows.file.book.roots);
    let device_moves = roots.by_position();
    let roots: FxHashSet<_> = roots.starts.iter().map(|root| PositionId::of(&root.end())).collect();
    let (mut moves, mut seen) = (Vec::new(), FxHashSet::default());
    for line in lines {
        let steps: Vec<_> = line.steps().collect();
        let root = steps.iter().rposition(|(at, _)| roots.contains(&PositionId::of(at)));
        for (ply, (position, play)) in steps.into_iter().enumerate().skip(root.unwrap_or(0)) {
            let is_last = ply + 2 >= line.moves.len();
            // On the way to a new move, the device's own moves still need no entries.
            let is_left = !is_last
                && device_moves.get(&position) == Some(play)
                && rows.at(&position).is_empty();
            if side.colors().contains(&position.turn())
                && !is_left
                && seen.insert((PositionId::of(&position), play))
            {
                let line = Line { start: line.start.clone(), moves: line.moves[..=ply].to_vec() };
                moves.push(OwnMove { line, position, play, is_last });
            }
        }
        if moves.len() > MAX_NEW_ENTRIES {
            return Err(too_much());
        }
    }
    if moves.is_empty() {
        return Err(Error::invalid("there is no move of the book's side to add"));
    }
    Ok(moves)
}

/// Refuses an entry that the device would also play in another position of the book.
fn check_key(rows: &Rows, line: &Line, position: &Chess) -> Result<()> {
    if !rows.file.format.has_device_keys() {
        return Ok(());
    }
    let key = rows.keys.key(position);
    let mut owners = rows.under(StoredKey::Device(key)).map(|id| &rows.entries[id].entry);
    match owners.find(|entry| entry.position().is_some_and(|at| at.board() != position.board())) {
        Some(other) => Err(Error::invalid(format!(
            "{line} cannot be added: its position has the key {key}, as has that of {other}"
        ))),
        None => Ok(()),
    }
}
