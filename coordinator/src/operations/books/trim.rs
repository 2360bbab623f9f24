//! Orders any book's entries by their worth, so that it can be cut to a size.
//!
//! An entry is worth as much as it is played: the book chooses its moves by weight, and the
//! opponent replies as the model of people's moves expects. That needs no engine and no games.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Move, Position};
use tabiya_shared::{
    book::{Book, Lookup, Roots},
    keys::Keys,
    line::Line,
    people::{Model, OpponentModel},
    position::{PositionId, after},
    side::Side,
    walk::Walk,
};

/// No game is followed further.
const PLIES: u32 = 100;

/// `book` with the entries that are played most first. Each stands after those on the likeliest way
/// to it, so any number of the first make a connected book. Entries that no game reaches are last.
pub fn by_worth(mut book: Book) -> Book {
    let lookup = Lookup::new(&book.by_position(), &Keys::default());
    let mut roots = book.roots.clone();
    roots.join(Roots::at(vec![Line::default()]));
    let device_moves = roots.by_position();
    let model = Model::default();
    let replies = |position: &Chess| {
        let stays = |&(reply, _): &(Move, f64)| {
            let next = after(position, reply);
            !lookup.entries(&next).is_empty() || device_moves.get(&next).is_some()
        };
        let all = OpponentModel { model: &model, games: None }.replies(position);
        // One reply stands for all that leave the book, which keeps the walk as small as the book.
        let (mut staying, leaving): (Vec<_>, Vec<_>) = all.into_iter().partition(stays);
        staying.extend(leaving.into_iter().reduce(|(first, sum), (_, share)| (first, sum + share)));
        staying
    };

    let mut ranks = FxHashMap::default();
    for played in Walk::new(&roots, Side::Both, &lookup, &replies, PLIES).played() {
        let ours = played.line.end().turn();
        for (position, play) in played.line.then(played.play).steps() {
            if position.turn() == ours {
                let rank = ranks.len();
                ranks.entry((PositionId::of(&position), play)).or_insert(rank);
            }
        }
    }
    book.entries.sort_by_cached_key(|entry| {
        let rank = entry.step().and_then(|(at, play)| ranks.get(&(PositionId::of(&at), play)));
        let plies = entry.line.as_ref().map_or(usize::MAX, |line| line.moves.len());
        (entry.weight == 0, rank.map_or(usize::MAX, |&rank| rank), plies, Reverse(entry.weight))
    });
    book
}
