//! Gives positions back to entries that have only keys.

use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{Chess, Move, Position};

use super::{
    Book, Lookup, Roots,
    reach::{Traversal, Visit},
};
use crate::{
    keys::Keys,
    line::Line,
    position::{PositionId, after},
};

/// Half-moves searched from the start for entries that no book move leads to.
const GAP_AT_START: usize = 3;
/// Around a position, two half-moves are searched in books up to this size, and one in larger ones.
/// Two cost a thousand probes an entry, each of which can match a 32-bit key by chance.
const SMALL_BOOK: usize = 5_000;
/// Positions kept as candidates for one key. More share it only if the table is degenerate.
const MAX_CLAIMS: usize = 8;

/// The positions found for each key, which goes by the index of its first entry.
struct Search<'a> {
    lookup: &'a Lookup,
    claims: FxHashMap<usize, Vec<(Line, Chess)>>,
    /// Keys with an entry whose position is not known yet.
    wanted: FxHashSet<usize>,
    /// Lines into the book whose surroundings have not been searched.
    fresh: Vec<Line>,
    /// Lines to wanted positions that the book has not been played from.
    found: Vec<Line>,
}

impl Book {
    /// Finds a line for each entry that has none, by playing the book from its roots and then
    /// searching a little way around what that found. Entries that know their position but not
    /// the way to it, as an EPD's do, get a way if there is one.
    pub fn recover(&mut self, keys: &Keys) {
        let is_lost = |line: &Option<Line>| {
            line.as_ref().is_none_or(|line| line.moves.is_empty() && line.start != Chess::default())
        };
        if !self.entries.iter().any(|entry| is_lost(&entry.line)) {
            return;
        }
        let lookup = Lookup::new(self, keys);
        let (mut firsts, claims) = (FxHashMap::default(), FxHashMap::default());
        let mut wanted = FxHashSet::default();
        for (index, entry) in self.entries.iter().enumerate() {
            let first = *firsts.entry(entry.key).or_insert(index);
            wanted.extend(entry.line.is_none().then_some(first));
        }
        let mut search = Search { lookup: &lookup, claims, wanted, fresh: vec![], found: vec![] };

        let mut traversal = Traversal::default();
        let Roots { starts, device_moves } = self.roots.clone();
        // Entries behind a device's move have their positions even if an edit has cut them off.
        traversal.run(&Roots::at([starts, device_moves].concat()), |visit| search.claim(visit));
        let reach = if self.entries.len() <= SMALL_BOOK { 2 } else { 1 };

        search.around(&Line::default(), GAP_AT_START);
        while !(search.found.is_empty() && search.fresh.is_empty()) {
            traversal
                .run(&Roots::at(std::mem::take(&mut search.found)), |visit| search.claim(visit));
            for line in std::mem::take(&mut search.fresh) {
                search.around(&line, reach);
            }
        }

        for claims in search.claims.into_values() {
            let best = best_first(claims, &lookup);
            for hit in lookup.hits(&best[0].1) {
                let line = &mut self.entries[hit.entry].line;
                if is_lost(line) {
                    let legal =
                        best.iter().find(|(_, position)| hit.code.to_move(position).is_some());
                    *line = Some(legal.unwrap_or(&best[0]).0.clone());
                }
            }
        }
    }
}

impl Search<'_> {
    /// Notes the visit as a candidate for its key, and gives the book's legal moves there.
    fn claim(&mut self, visit: &Visit) -> Vec<Move> {
        let mut hits = self.lookup.hits(visit.position).peekable();
        let Some(first) = hits.peek().map(|hit| hit.entry) else { return vec![] };
        let claims = self.claims.entry(first).or_insert_with(|| Vec::with_capacity(1));
        let id = PositionId::of(visit.position);
        if claims.len() == MAX_CLAIMS || claims.iter().any(|claim| PositionId::of(&claim.1) == id) {
            return vec![];
        }
        claims.push((visit.line(), visit.position.clone()));
        self.fresh.push(visit.line());
        let moves: Vec<Move> = hits.filter_map(|hit| hit.code.to_move(visit.position)).collect();
        if !moves.is_empty() {
            self.wanted.remove(&first);
        }
        moves
    }

    /// Finds the wanted positions within `plies` of the end of `line`.
    fn around(&mut self, line: &Line, plies: usize) {
        if !self.wanted.is_empty() {
            self.descend(line, &line.end(), &mut Vec::new(), plies);
        }
    }

    fn descend(&mut self, before: &Line, position: &Chess, last: &mut Vec<Move>, plies: usize) {
        let mut hits = self.lookup.hits(position).peekable();
        if let Some(first) = hits.peek().map(|hit| hit.entry)
            && self.wanted.contains(&first)
            && hits.any(|hit| hit.code.to_move(position).is_some())
        {
            self.wanted.remove(&first);
            self.found.push(Visit { position, before, last }.line());
        }
        if last.len() < plies {
            for m in position.legal_moves() {
                last.push(m);
                self.descend(before, &after(position, m), last, plies);
                last.pop();
            }
        }
    }
}

/// Orders the positions that share a key. The true one is likely to be where most of the key's
/// moves are legal, and where the book goes on after them. Of two that differ only in en passant,
/// the one without it has more move orders.
fn best_first(mut claims: Vec<(Line, Chess)>, lookup: &Lookup) -> Vec<(Line, Chess)> {
    if claims.len() > 1 {
        claims.sort_by_cached_key(|(_, position)| {
            let moves = lookup.moves(position);
            let goes_on = moves.iter().any(|&(m, _)| lookup.goes_on(position, m));
            std::cmp::Reverse((moves.len(), goes_on, position.legal_ep_square().is_none()))
        });
    }
    claims
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::book::{Document, Format, tests::book_of};

    /// The entries that get their position back after a trip through each key-only format.
    fn recovered(book: &Book) -> Vec<String> {
        let keys = Keys::default();
        let lines = [Format::Array, Format::Packed, Format::Polyglot].map(|format| {
            let bytes = book.write(format, &keys).unwrap().bytes;
            let read = Document::read(format, &bytes, &keys, &book.roots).unwrap().book;
            assert_eq!(read.entries.len(), book.entries.len());
            let mut lines: Vec<_> =
                read.entries.iter().filter_map(|e| Some(e.played()?.to_string())).collect();
            lines.sort();
            lines
        });
        assert!(lines[0] == lines[1] && lines[1] == lines[2], "{lines:?}");
        lines[0].clone()
    }

    #[test]
    fn books_for_either_side_and_for_both() {
        let white = ["1. e4", "1. e4 c5 2. Nf3", "1. e4 c5 2. Nf3 d6 3. d4"];
        let black = ["1. d4 d5", "1. d4 d5 2. c4 e5", "1. d4 d5 2. c4 e5 3. dxe5 d4"];
        assert_eq!(recovered(&book_of(&white)), white);
        assert_eq!(recovered(&book_of(&black)), black);
        let both = [black, white].concat();
        assert_eq!(recovered(&book_of(&both)), both);
    }

    #[test]
    fn small_gaps_are_crossed_and_wide_ones_need_a_root() {
        let near = ["1. e4 e5 2. Ke2 Ke7", "1. e4 e5 2. Ke2 Ke7 3. Ke3 Ke6"];
        assert_eq!(recovered(&book_of(&near)), near);
        let mut far = book_of(&["1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6"]);
        assert!(recovered(&far).is_empty());
        far.roots.starts.push("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6".parse().unwrap());
        assert_eq!(recovered(&far).len(), 1);
    }

    #[test]
    fn a_gambit_is_not_taken_for_its_twin_with_en_passant() {
        let danish = "1. e4 e5 2. d4 exd4 3. c3 dxc3";
        let lines = ["1. c3 e5", "1. c3 e5 2. d4 exd4", "1. e4 e5", "1. e4 e5 2. d4 exd4", danish];
        assert_eq!(recovered(&book_of(&lines)), lines);
    }

    #[test]
    fn a_book_that_repeats_ends() {
        assert_eq!(recovered(&book_of(&["Nf3", "Nf3 Nf6 Ng1"])).len(), 2);
    }
}
