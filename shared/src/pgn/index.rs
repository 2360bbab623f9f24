//! An index straight from PGN, for programs that have no store.

use rustc_hash::FxHashMap;

use super::{Ending, GameStream, Selection};
use crate::games::{Digests, GameId, GameRow, Index};

impl Index {
    /// Indexes the first [`MAX_GAMES`](Index::MAX_GAMES) games of one source, to 30 plies.
    pub fn from_pgn(pgn: &[u8]) -> Index {
        let mut stream = GameStream::new(Selection::default());
        stream.push(pgn);
        stream.end(Ending::EndOfInput);
        let parsed = stream.take().digests;
        let mut digests = Digests::new(parsed.plies());
        let mut copies = FxHashMap::<GameId, u32>::default();
        for digest in parsed.iter().take(Index::MAX_GAMES) {
            let nth = *copies.entry(digest.id).and_modify(|nth| *nth += 1).or_default();
            if nth == 0 || digest.id.allows_copies() {
                digests.add(GameRow { id: digest.id.copy(nth), ..digest });
            }
        }
        Index::build(&digests)
    }
}
