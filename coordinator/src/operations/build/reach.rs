//! How often people would reach a book's entries, and where they would leave it.

use rustc_hash::FxHashMap;
use shakmaty::Chess;
use tabiya_shared::{
    book::{Book, Entry, Lookup},
    games::Filter,
    keys::Keys,
    optimiser::{Gap, Model, OpponentModel, Walk},
    position::PositionId,
    side::Side,
};

use super::{Build, Given, OUTSIDERS_AN_ENTRY};
use crate::{error::Result, store::Store};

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
        Ok(walk(&book.by_position(), keys, side, opponent).gaps(limit))
    })
}

pub(super) fn walk(book: &Book, keys: &Keys, side: Side, opponent: OpponentModel) -> Walk {
    let replies = |position: &Chess| opponent.replies(position);
    Walk::new(&book.roots, side, &Lookup::new(book, keys), &replies, PLIES)
}

/// The given entries and then the `chosen`, likeliest first; and the likeliest positions outside.
pub(super) fn ranked(
    build: &Build,
    given: &Given,
    chosen: Vec<Entry>,
    opponent: OpponentModel,
) -> (Book, Vec<Chess>) {
    let mut book = given.book.clone();
    book.entries.extend(chosen);
    let walk = walk(&book, &build.keys, build.side, opponent);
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
    (book, gaps.iter().map(|gap| gap.line.end()).collect())
}
