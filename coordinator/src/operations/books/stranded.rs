//! Entries that a change to a book leaves with no way to them.

use rustc_hash::FxHashSet;
use tabiya_shared::book::Roots;
use tabiya_shared::{
    book::{Book, Entry, Lookup, reachable},
    keys::Keys,
    position::PositionId,
};

/// The positions of a book that its own moves lead to.
pub(crate) struct Reachable(FxHashSet<PositionId>);

impl Reachable {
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
