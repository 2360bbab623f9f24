//! Counts the games that reach a position.

use std::{cmp::Reverse, ops::Range, sync::LazyLock};

use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, Setup, Square};

use super::{
    Index,
    build::SUMMARISED_FROM,
    gallop,
    layout::{self, CELL, ROW_BITS, SUMMARY},
    opening::HomePawns,
    replay::Replay,
    words,
};
use crate::{
    games::{
        Counts, FOLDS, Facts, Filter, Folded, MoveCounts, Tally,
        digest::unpack,
        facts::{Class, Sieve},
    },
    packed_move::PackedMove,
};

static START: LazyLock<Replay> = LazyLock::new(|| Replay::of(&Chess::default()));

/// The counts of `position` over the games of all `indexes` that pass `filter`.
pub fn count<'a, B: AsRef<[u8]> + 'a>(
    indexes: impl IntoIterator<Item = &'a Index<B>>,
    position: &Chess,
    filter: &Filter,
) -> Counts {
    let mut search = Search {
        position,
        hash: Replay::of(position).hash(),
        en_passant: position.legal_ep_square(),
        sieve: Sieve::new(filter),
        moves: Vec::new(),
    };
    let pawns = HomePawns::of(position);
    let possible = indexes.into_iter().filter(|index| index.opening().may_reach(pawns));
    possible.for_each(|index| search.visit(index));

    let passed = |(m, [folds @ .., _]): (PackedMove, [Tally; FOLDS + 1])| (m, Folded(folds));
    let mut moves: Vec<_> = search.moves.into_iter().map(passed).collect();
    moves.sort_by_cached_key(|(m, games)| (Reverse(games.total().games()), *m));
    let mut counts = Counts::default();
    for (packed, games) in moves {
        counts.games += &games;
        let play = packed.to_move(position).filter(|_| games.total().games() > 0);
        counts.moves.extend(play.map(|play| MoveCounts { play, games }));
    }
    counts
}

struct Search<'a> {
    position: &'a Chess,
    hash: u64,
    en_passant: Option<Square>,
    sieve: Sieve,
    /// Games that stop here are under [`PackedMove::NONE`].
    moves: Vec<(PackedMove, [Tally; FOLDS + 1])>,
}

impl Search<'_> {
    fn visit<B: AsRef<[u8]>>(&mut self, index: &Index<B>) {
        let bucket = layout::bucket(self.hash, index.layout.buckets);
        let [first, end] = index.items(&index.layout.directory, bucket..bucket + 2) else { return };
        let [first, end] = [first, end].map(|&word| u32::from_le_bytes(word) as usize);
        let wanted = layout::entry(self.hash, 0);
        let mut last = None;
        for &entry in index.items(&index.layout.entries, first..end) {
            let row = (u32::from_le_bytes(entry) ^ wanted) as usize;
            // One game may have several entries here, if it repeats the position. They are adjacent.
            if row >> ROW_BITS == 0 && row < index.counted() && last.replace(row) != Some(row) {
                self.visit_run(index, row);
            }
        }
    }

    /// Adds the run that begins at `first`, if it leads to the position.
    fn visit_run<B: AsRef<[u8]>>(&mut self, index: &Index<B>, first: usize) {
        let Some(ply) = self.arrival(index.moves(first)) else { return };
        let Some(prefix) = index.moves(first).get(..2 * ply) else { return };
        if first > 0 && index.moves(first - 1).starts_with(prefix) {
            return;
        }
        // Where games are sorted across indexes, a common position's run is often a whole index.
        let end_of = |rows: Range<usize>, holds: &dyn Fn(usize) -> bool| {
            let is_whole = rows.is_empty() || holds(rows.start) && holds(rows.end - 1);
            if is_whole { rows.end } else { gallop(rows, holds) }
        };
        let end = end_of(first + 1..index.counted(), &|row| index.moves(row).starts_with(prefix));
        let next = |row: usize| {
            let rest = index.moves(row).get(2 * ply..).unwrap_or_default();
            unpack(rest).next().unwrap_or(PackedMove::NONE)
        };
        let mut start = first;
        while start < end {
            let m = next(start);
            let stop = end_of(start + 1..end, &|row| next(row) == m);
            self.add(index, m, start..stop);
            start = stop;
        }
    }

    /// The first ply at which a game stands in the position.
    fn arrival(&self, moves: &[u8]) -> Option<usize> {
        let mut replay = *START;
        if replay.hash() == self.hash {
            return Some(0);
        }
        let arrives = |m| {
            replay.play(m);
            replay.hash() == self.hash
                && replay.passed_square(m).filter(|&square| self.allows_capture(square))
                    == self.en_passant
        };
        unpack(moves).position(arrives).map(|ply| ply + 1)
    }

    fn allows_capture(&self, passed: Square) -> bool {
        let setup =
            Setup { ep_square: Some(passed), ..self.position.to_setup(EnPassantMode::Legal) };
        setup
            .position::<Chess>(CastlingMode::Standard)
            .is_ok_and(|position| position.legal_ep_square().is_some())
    }

    fn add<B: AsRef<[u8]>>(&mut self, index: &Index<B>, m: PackedMove, rows: Range<usize>) {
        let place = self.moves.iter().position(|(known, _)| *known == m).unwrap_or_else(|| {
            self.moves.push((m, Default::default()));
            self.moves.len() - 1
        });
        let (folds, turn) = (&mut self.moves[place].1, self.position.turn());
        if let Some(cells) = cells(index, &rows, turn.fold_wb(0, 1)) {
            for cell in cells {
                let [class, sums @ ..] = words::<7>(cell);
                let [white, draws, black, rated, rating_sum, expected_milli] = sums.map(u64::from);
                folds[self.sieve.place(Class(class))] +=
                    Tally { white, draws, black, rated, rating_sum, expected_milli };
            }
            return;
        }
        for facts in index
            .items(&index.layout.facts, rows)
            .iter()
            .map(|&bytes| Facts(u64::from_le_bytes(bytes)))
        {
            folds[self.sieve.place(facts.class())] += facts.tally(turn);
        }
    }
}

/// The stored sums of a run, if it has any.
fn cells<'a, B: AsRef<[u8]>>(
    index: &'a Index<B>,
    rows: &Range<usize>,
    turn: u32,
) -> Option<&'a [[u8; CELL]]> {
    if rows.len() < SUMMARISED_FROM {
        return None;
    }
    let (summaries, wanted) = (&index.layout.summaries, [rows.start as u32, rows.end as u32, turn]);
    let summary = |place| index.item::<SUMMARY>(summaries, place).map(|bytes| words::<5>(bytes));
    let is_before = |place| summary(place).is_some_and(|summary| summary[..3] < wanted[..]);
    let [key @ .., first, end] = summary(gallop(0..summaries.len() / SUMMARY, is_before))?;
    (key == wanted).then(|| index.items(&index.layout.cells, first as usize..end as usize))
}
