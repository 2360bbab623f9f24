//! Every game that can be played from a book, and the entries that those games reach.

use std::{collections::VecDeque, hash::Hash};

use rustc_hash::FxHashSet;
use shakmaty::{Chess, Move, Position};

use super::{Book, DeviceMoves, Entry, Lookup, Roots};
use crate::{
    keys::Keys,
    line::Line,
    position::{PositionId, after},
};

/// No game is followed further from its root, so that a book that is one endless line cannot make
/// its entries' lines take quadratic memory.
pub(super) const MAX_PLY: usize = 1000;

/// The entries that games reach from the initial position and `roots`, with the book playing
/// either colour. `probe` names the entries of a position, each with its move if that is played.
/// Where it has none, a move that the [roots](Roots) leave to the device is followed.
///
/// ```
/// use tabiya_shared::{book::reachable, line::Line};
///
/// let lines = ["e4", "e4 c5 Nf3", "d4 d5 c4"].map(|line| line.parse::<Line>().unwrap());
/// let entries = lines.map(|line| line.steps().last().unwrap());
/// let reached = reachable(&Default::default(), |visit| {
///     let here = (0..).zip(&entries).filter(|(_, entry)| entry.0 == *visit.position);
///     here.map(|(index, entry)| (index, Some(entry.1))).collect()
/// });
/// assert!(reached.contains(&1) && !reached.contains(&2));
/// ```
pub fn reachable<T: Eq + Hash>(
    roots: &Roots,
    probe: impl FnMut(&Visit) -> Vec<(T, Option<Move>)>,
) -> FxHashSet<T> {
    noting(probe, |book| Traversal::default().run(roots, book))
}

/// As [`reachable`], but only from `positions`, in each of which the book has just moved.
pub fn reachable_after<T: Eq + Hash>(
    positions: Vec<Chess>,
    roots: &Roots,
    probe: impl FnMut(&Visit) -> Vec<(T, Option<Move>)>,
) -> FxHashSet<T> {
    let mut traversal = Traversal { device_moves: roots.by_position(), ..Traversal::default() };
    for position in positions {
        traversal.wait(position.clone(), || Line::at(position));
    }
    noting(probe, |book| traversal.finish(book))
}

/// The entries that `probe` names while `walk` plays its moves.
fn noting<T: Eq + Hash>(
    mut probe: impl FnMut(&Visit) -> Vec<(T, Option<Move>)>,
    walk: impl FnOnce(&mut dyn FnMut(&Visit) -> Vec<Move>),
) -> FxHashSet<T> {
    let mut reached = FxHashSet::default();
    walk(&mut |visit| {
        let (entries, moves): (Vec<_>, Vec<_>) = probe(visit).into_iter().unzip();
        reached.extend(entries);
        moves.into_iter().flatten().collect()
    });
    reached
}

/// The positions of a book that its own moves lead to.
pub struct Reachable(FxHashSet<PositionId>);

impl Reachable {
    /// Walks the book that has `entries`, by their positions.
    pub fn of<'a>(entries: impl IntoIterator<Item = &'a Entry>, roots: &Roots) -> Reachable {
        let unkeyed = |entry: &Entry| Entry { key: None, ..entry.clone() };
        let book = Book { entries: entries.into_iter().map(unkeyed).collect(), ..Book::default() };
        let lookup = Lookup::new(&book, &Keys::default());
        Reachable(reachable(roots, |visit| {
            let moves = lookup.moves(visit.position).into_iter();
            moves.map(|(play, _)| (PositionId::of(visit.position), Some(play))).collect()
        }))
    }

    /// Takes out of `book` the entries that could be reached before and no longer can.
    pub fn drop_stranded(&self, book: &mut Book) -> Vec<Entry> {
        let now = Reachable::of(&book.entries, &book.roots);
        let is_stranded = |entry: &mut Entry| {
            let id = entry.position().as_ref().map(PositionId::of);
            id.is_some_and(|id| self.0.contains(&id) && !now.0.contains(&id))
        };
        book.entries.extract_if(.., is_stranded).collect()
    }
}

/// A position that a game from the book has come to.
pub struct Visit<'a> {
    /// The position.
    pub position: &'a Chess,
    pub(super) before: &'a Line,
    pub(super) last: &'a [Move],
}

impl Visit<'_> {
    /// The way there. Most visits are misses, so it is put together only on request.
    pub fn line(&self) -> Line {
        Line { start: self.before.start.clone(), moves: [&self.before.moves, self.last].concat() }
    }
}

/// Plays the book's moves for either colour against every legal reply, shortest games first.
/// The replies to a position are tried once, so the time is linear in the book.
#[derive(Default)]
pub(super) struct Traversal {
    answered: FxHashSet<PositionId>,
    /// Positions with the opponent to move.
    waiting: VecDeque<(Line, Chess)>,
    device_moves: DeviceMoves,
}

impl Traversal {
    /// Walks from the initial position and `roots`. `book` gives the legal moves to play at a
    /// visit, and is asked again for each other way into its position.
    pub(super) fn run(&mut self, roots: &Roots, mut book: impl FnMut(&Visit) -> Vec<Move>) {
        self.device_moves = roots.by_position();
        for root in [Line::default()].iter().chain(&roots.starts) {
            let visit = Visit { position: &root.end(), before: root, last: &[] };
            self.wait(visit.position.clone(), || root.clone());
            self.play(&visit, book(&visit));
        }
        self.finish(book);
    }

    fn finish(&mut self, mut book: impl FnMut(&Visit) -> Vec<Move>) {
        while let Some((line, position)) = self.waiting.pop_front() {
            for reply in position.legal_moves() {
                let visit =
                    Visit { position: &after(&position, reply), before: &line, last: &[reply] };
                self.play(&visit, book(&visit));
            }
        }
    }

    fn play(&mut self, visit: &Visit, mut moves: Vec<Move>) {
        if moves.is_empty() {
            moves.extend(self.device_moves.get(visit.position));
        }
        for m in moves.into_iter().filter(|_| visit.before.moves.len() < MAX_PLY) {
            self.wait(after(visit.position, m), || visit.line().then(m));
        }
    }

    fn wait(&mut self, position: Chess, line: impl FnOnce() -> Line) {
        if self.answered.insert(PositionId::of(&position)) {
            self.waiting.push_back((line(), position));
        }
    }
}
