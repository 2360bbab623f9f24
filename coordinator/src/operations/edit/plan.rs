//! Turns what the user asks for into the steps of an edit, and finds what else it would do.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};
use tabiya_shared::{
    book::{Entry, StoredKey},
    line::Line,
    position::PositionId,
    side::Side,
};

use super::{
    draft::Draft,
    marks::{Mark, Marks},
    records::Step,
    rows::Rows,
};
use crate::error::Result;

const MAX_LINES: usize = 10_000;
const MAX_PLIES: usize = 200;
const MAX_NEW_ENTRIES: usize = 20_000;

#[derive(Clone, Serialize, Deserialize)]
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
    /// Lifts the pin, ban or weight of a line's last move.
    Release(Line),
    /// Gives a line's last move a weight among the moves of its position.
    Weigh {
        line: Line,
        weight: u32,
    },
}

pub struct Plan {
    pub steps: Vec<Step>,
    /// Lines that end in a move that is new to the book, and so needs checking.
    pub new: Vec<Line>,
    /// Those moves' entries, and any of the file's that come back.
    pub added: Vec<Entry>,
    /// The entries that go, but for stranded ones.
    pub removed: Vec<Entry>,
    /// Entries that games came to before, and no longer do.
    pub stranded: Vec<Entry>,
    /// New entries that no game comes to.
    pub unreachable: Vec<Entry>,
}

/// With `prune`, the plan also removes the entries that it strands.
pub fn plan(draft: &mut Draft, change: &Change, prune: bool) -> Result<Plan> {
    let Draft { rows, marks, .. } = draft;
    let mut steps = steps(rows, marks, change)?;
    let new = steps.iter().filter_map(|step| match step {
        Step::Play { line, is_new: true, .. } => Some(line.clone()),
        _ => None,
    });
    let new: Vec<Line> = new.collect();

    let (before, mut tried) = (rows.presence(), marks.clone());
    tried.take(&steps, true);
    tried.lay_on(rows);
    let (added, removed) = rows.since(&before);
    let cut: Vec<_> = removed.iter().filter_map(Entry::played).collect();
    let entries = |ids: Vec<usize>| ids.iter().map(|&id| rows.entries[id].entry.clone()).collect();
    let stranded: Vec<Entry> = entries(rows.unreachable_after(cut.iter().map(Line::end).collect()));
    let unreachable = entries(rows.unreachable_among(&new));
    marks.lay_on(rows);

    if prune && !stranded.is_empty() {
        steps.extend(cut.into_iter().map(Step::Prune));
        let lines = stranded.iter().filter_map(Entry::played);
        steps.extend(lines.filter(|line| tried.of_line(line).is_some()).map(Step::Lift));
    }
    Ok(Plan { steps, new, added, removed, stranded, unreachable })
}

fn steps(rows: &Rows, marks: &Marks, change: &Change) -> Result<Vec<Step>> {
    let missing = || error!(NotFound, "editor-no-row");
    Ok(match *change {
        Change::Add { ref lines, side, alternative } => {
            let mut steps = Vec::new();
            for choice in choices(rows, lines, side)? {
                steps.extend(choice.pin(rows, marks, alternative)?);
            }
            steps
        }
        Change::Fill(_) => bail!(Invalid, "editor-fill"),
        Change::RemoveEntry(id) => {
            let row = rows.entries.get(id).filter(|row| row.present).ok_or_else(missing)?;
            let copies = |(at, m)| rows.at(&at).into_iter().filter(|own| own.1 == m).count();
            // Removing a duplicate bans nothing.
            let is_only = row.entry.step().map(copies) == Some(1);
            vec![row.entry.played().filter(|_| is_only).map_or(rows.removal(id), Step::Avoid)]
        }
        Change::RemoveLine(id) => {
            let row = &rows.lines.get(id).filter(|line| line.present).ok_or_else(missing)?.row;
            let is_only = rows.lines_under(row.2).count() == 1;
            let mut ids: Vec<_> =
                rows.under(StoredKey::Device(row.2)).filter(|_| is_only).collect();
            ids.reverse();
            let ban =
                |&id: &usize| rows.entries[id].entry.played().map_or(rows.removal(id), Step::Avoid);
            if ids.is_empty() {
                vec![Step::RemoveLine(row.clone())]
            } else {
                ids.iter().map(ban).collect()
            }
        }
        Change::Release(ref line) => {
            Vec::from_iter(marks.of_line(line).map(|_| Step::Lift(line.clone())))
        }
        Change::Weigh { ref line, weight } => {
            if !(1..=u16::MAX.into()).contains(&weight) {
                bail!(Invalid, "editor-weight");
            }
            let Some(id) = line.steps().last().and_then(|(at, m)| rows.find(&at, m)) else {
                bail!(Invalid, "editor-not-played");
            };
            let differs = rows.entries[id].entry.weight != weight;
            Vec::from_iter(differs.then(|| Step::Weigh { line: line.clone(), weight }))
        }
    })
}

/// The moves that are asked for in one position.
struct Choice {
    /// The way to the position.
    line: Line,
    position: Chess,
    moves: Vec<Move>,
    /// Whether one of them is the side's last on its line.
    ends_a_line: bool,
}

impl Choice {
    /// A pin leaves its position only pinned moves, so all that are to stay are pinned together.
    fn pin(self, rows: &Rows, marks: &Marks, alternative: bool) -> Result<Vec<Step>> {
        let Choice { line, position, moves, ends_a_line } = self;
        let weighed =
            rows.at(&position).into_iter().map(|(id, m)| (m, rows.entries[id].entry.weight));
        let played: Vec<_> = weighed.filter(|&(_, weight)| weight > 0).collect();
        let weight_of = |m: Move| {
            let own = played.iter().find(|own| own.0 == m);
            own.filter(|_| rows.holds(&position, m)).map(|own| own.1)
        };
        let (kept, replaced): (Vec<_>, Vec<_>) =
            played.iter().partition(|(m, _)| alternative || moves.contains(m));
        if !ends_a_line && replaced.is_empty() && moves.iter().all(|&m| weight_of(m).is_some()) {
            return Ok(Vec::new());
        }
        let least = kept.iter().map(|&&(_, weight)| weight).min().unwrap_or(1);
        let mut steps = Vec::new();
        let mut pinned = FxHashSet::default();
        for m in moves.iter().copied().chain(kept.iter().map(|own| own.0)) {
            let (line, weight) = (line.then(m), weight_of(m));
            if weight.is_none() {
                check_key(rows, &line, &position)?;
            }
            if pinned.insert(m) && (weight.is_none() || !marks.is(Mark::Pin, &position, m)) {
                let is_new = weight.is_none();
                steps.push(Step::Play { line, weight: weight.or(Some(least)), is_new });
            }
        }
        let marked = replaced.iter().filter(|own| marks.get(&position, own.0).is_some());
        steps.extend(marked.map(|own| Step::Lift(line.then(own.0))));
        Ok(steps)
    }
}

/// The moves of `side` on `lines`, by position, leaving out those before a root of the book.
fn choices(rows: &Rows, lines: &[Line], side: Side) -> Result<Vec<Choice>> {
    let too_much = || error!(Limit, "editor-too-much", MAX_LINES, MAX_PLIES, MAX_NEW_ENTRIES);
    if lines.len() > MAX_LINES || lines.iter().any(|line| line.moves.len() > MAX_PLIES) {
        return Err(too_much());
    }
    let roots = &rows.file.book.roots;
    let device_moves = roots.by_position();
    let roots: FxHashSet<_> = roots.starts.iter().map(|root| PositionId::of(&root.end())).collect();
    let (mut choices, mut places, mut count) = (Vec::new(), FxHashMap::default(), 0);
    for line in lines {
        let steps: Vec<_> = line.steps().collect();
        let root = steps.iter().rposition(|(at, _)| roots.contains(&PositionId::of(at)));
        for (ply, (position, play)) in steps.into_iter().enumerate().skip(root.unwrap_or(0)) {
            let is_last = ply + 2 >= line.moves.len();
            // On the way to a new move, the device's own moves still need no entries.
            let is_left = !is_last
                && device_moves.get(&position) == Some(play)
                && rows.at(&position).is_empty();
            if !side.colors().contains(&position.turn()) || is_left {
                continue;
            }
            let place = *places.entry(PositionId::of(&position)).or_insert_with(|| {
                let line = line.prefix(ply);
                choices.push(Choice { line, position, moves: Vec::new(), ends_a_line: false });
                choices.len() - 1
            });
            let choice = &mut choices[place];
            choice.ends_a_line |= is_last;
            if !choice.moves.contains(&play) {
                choice.moves.push(play);
                count += 1;
            }
        }
        if count > MAX_NEW_ENTRIES {
            return Err(too_much());
        }
    }
    if choices.is_empty() {
        bail!(Invalid, "editor-no-move");
    }
    Ok(choices)
}

/// Refuses an entry that the device would also play in another position of the book.
fn check_key(rows: &Rows, line: &Line, position: &Chess) -> Result<()> {
    if !rows.file.format.has_device_keys() {
        return Ok(());
    }
    let key = rows.keys.key(position);
    let mut owners = rows.under(StoredKey::Device(key)).map(|id| &rows.entries[id].entry);
    if let Some(other) =
        owners.find(|entry| entry.position().is_some_and(|at| at.board() != position.board()))
    {
        bail!(Invalid, "editor-collision", line, key, other);
    }
    Ok(())
}
