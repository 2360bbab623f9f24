//! An index straight from PGN, for programs that have no store.

use rustc_hash::FxHashMap;

use super::{Ending, GameStream, Selection};
use crate::games::{GameId, GameRow, GameRows, Index};

impl Index {
    /// Indexes the first [`MAX_GAMES`](Index::MAX_GAMES) games of one source, to 30 plies.
    pub fn from_pgn(pgn: &[u8]) -> Index {
        let mut stream = GameStream::new(Selection::default());
        stream.push(pgn);
        stream.end(Ending::EndOfInput);
        let parsed = stream.take().rows;
        let mut rows = GameRows::new(parsed.plies());
        let mut copies = FxHashMap::<GameId, u32>::default();
        for game in parsed.iter().take(Index::MAX_GAMES) {
            let nth = *copies.entry(game.id).and_modify(|nth| *nth += 1).or_default();
            if nth == 0 || game.id.allows_copies() {
                rows.add(GameRow { id: game.id.copy(nth), ..game });
            }
        }
        Index::build(&rows)
    }
}
