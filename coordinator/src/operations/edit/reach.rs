//! Which entries an edit cuts off.

use rustc_hash::FxHashSet;
use shakmaty::{Chess, Move, Position};
use tabiya_shared::{line::Line, position::PositionId};

use super::rows::Rows;

/// The entries that came up after the `removed` moves, and that no game comes to now.
pub fn stranded(rows: &Rows, removed: Vec<Chess>) -> Vec<usize> {
    let mut below = reached(rows, removed);
    // Most removals are of leaves, which spares the walk of the whole book.
    if !below.is_empty() {
        let mut starts = Vec::new();
        for root in rows.file.book.roots.iter().map(Line::end).chain([Chess::default()]) {
            for (id, m) in rows.placed(&root) {
                below.remove(&id);
                starts.push(after(&root, m));
            }
            starts.push(root);
        }
        for id in reached(rows, starts) {
            below.remove(&id);
        }
    }
    let mut ids: Vec<usize> = below.into_iter().collect();
    ids.sort_unstable();
    ids
}

/// The entries that games come to from positions in which the opponent is to move.
fn reached(rows: &Rows, mut waiting: Vec<Chess>) -> FxHashSet<usize> {
    let (mut ids, mut answered) = (FxHashSet::default(), FxHashSet::default());
    while let Some(position) = waiting.pop() {
        if !answered.insert(PositionId::of(&position)) {
            continue;
        }
        for reply in position.legal_moves() {
            let ours = after(&position, reply);
            for (id, m) in rows.placed(&ours) {
                if ids.insert(id) && rows.entries[id].entry.weight > 0 {
                    waiting.push(after(&ours, m));
                }
            }
        }
    }
    ids
}

fn after(position: &Chess, m: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(m);
    next
}
