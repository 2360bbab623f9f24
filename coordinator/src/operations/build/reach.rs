//! How often people would reach a book's entries, and where they would leave it.

use rustc_hash::FxHashMap;
use shakmaty::Chess;
use tabiya_shared::{
    book::{Book, Entry, Lookup},
    games::Filter,
    keys::Keys,
    line::Line,
    people::{Model, OpponentModel},
    position::PositionId,
    side::Side,
    walk::{Gap, Replies, Walk},
};

use super::task::Task;
use crate::{error::Result, store::Store};

/// Positions just outside the book that are checked for shared keys, for each entry.
const OUTSIDERS_AN_ENTRY: usize = 4;
/// No game is followed further.
const PLIES: u32 = 200;

/// The `limit` likeliest positions that `book` has no move for, by the store's games and, where
/// those run out, the model of people's moves.
pub fn likeliest_gaps(
    store: &Store,
    book: &Book,
    keys: &Keys,
    side: Side,
    limit: usize,
) -> Result<Vec<Gap>> {
    store.games().counting(&Filter::default(), |counter| {
        let opponent = OpponentModel { model: &Model::default(), games: Some(counter) };
        let replies = |position: &Chess| opponent.replies(position);
        Ok(walk(&book.by_position(), keys, side, &replies).gaps(limit))
    })
}

pub fn walk(book: &Book, keys: &Keys, side: Side, replies: Replies) -> Walk {
    Walk::new(&book.roots, side, &Lookup::new(book, keys), replies, PLIES)
}

/// The given entries and then the `chosen`, likeliest first; and the likeliest positions outside.
pub(super) fn ranked(
    Task { build, given, .. }: &Task,
    chosen: Vec<Entry>,
    device_moves: Vec<Line>,
    replies: Replies,
) -> (Book, Vec<Chess>) {
    let mut book = given.book.clone();
    book.entries.extend(chosen);
    book.roots.device_moves.extend(device_moves);
    // The device must find no entry where the move is left to it.
    let left: Vec<Chess> =
        book.roots.device_moves.iter().filter_map(|line| Some(line.steps().last()?.0)).collect();

    let walk = walk(&book, &build.keys, build.side, replies);
    // A position ranks by its likeliest move, so that trimming takes its moves together.
    let mut ranks = FxHashMap::default();
    for (rank, played) in walk.played().into_iter().enumerate() {
        ranks.entry(PositionId::of(&played.line.end())).or_insert((rank, played.line));
    }
    let place = |entry: &Entry| ranks.get(&PositionId::of(&entry.position()?));
    let chosen = &mut book.entries[given.book.entries.len()..];
    for entry in chosen
        .iter_mut()
        .filter(|entry| entry.line.as_ref().is_some_and(|line| line.moves.is_empty()))
    {
        entry.line = place(entry).map(|(_, line)| line.clone()).or(entry.line.take());
    }
    chosen.sort_by_cached_key(|entry| place(entry).map_or(usize::MAX, |(rank, _)| *rank));
    let gaps = walk.gaps(OUTSIDERS_AN_ENTRY * book.entries.len());
    (book, gaps.iter().map(|gap| gap.line.end()).chain(left).collect())
}
