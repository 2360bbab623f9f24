//! Finds the runs of games that reach a position in one index, and adds them up.

use std::ops::Range;

use shakmaty::{CastlingMode, Chess, Color, EnPassantMode, Position, Setup, Square};

use super::{
    Index,
    build::SUMMARISED_FROM,
    gallop,
    layout::{self, CELL, ROW_BITS, SUMMARY},
    opening::HomePawns,
    replay::{Replay, START},
    words,
};
use crate::{
    games::{GameMeta, Tally, meta::Class, row::unpack},
    packed_move::PackedMove,
};

/// A position to look for.
pub struct Target<'a> {
    pub position: &'a Chess,
    hash: u64,
    pub pawns: u64,
    pub home_pawns: HomePawns,
    en_passant: Option<Square>,
}

impl Target<'_> {
    pub fn new(position: &Chess) -> Target<'_> {
        let (replay, home_pawns) = (Replay::of(position), HomePawns::of(position));
        let en_passant = position.legal_ep_square();
        Target { position, hash: replay.hash(), pawns: replay.pawns(), home_pawns, en_passant }
    }

    /// A hash that takes in the right to capture en passant.
    pub fn id(&self) -> u64 {
        self.hash ^ self.en_passant.map_or(0, |square| square as u64)
    }

    /// Visits the rows of each run with the move that they play next, or [`PackedMove::NONE`].
    pub fn runs(&self, index: &Index, mut visit: impl FnMut(PackedMove, Range<usize>)) {
        if !index.opening().may_reach(self.home_pawns) {
            return;
        }
        let [mut exact, mut alike] =
            [self.hash, self.pawns].map(|hash| rows(index, hash).peekable());
        // A game has several entries if it repeats the position, or by chance.
        while let Some(&row) = exact.peek().into_iter().chain(alike.peek()).min() {
            while exact.next_if_eq(&row).or(alike.next_if_eq(&row)).is_some() {}
            self.visit_run(index, row, &mut visit);
        }
    }

    /// Visits the run that begins at `first`, if it leads to the position.
    fn visit_run(
        &self,
        index: &Index,
        first: usize,
        visit: &mut impl FnMut(PackedMove, Range<usize>),
    ) {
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
            visit(m, start..stop);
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
        // A pawn that has left its home never returns.
        let may_lead_there = |&m: &PackedMove| self.home_pawns.after(m) == self.home_pawns;
        unpack(moves).take_while(may_lead_there).position(arrives).map(|ply| ply + 1)
    }

    fn allows_capture(&self, passed: Square) -> bool {
        let setup =
            Setup { ep_square: Some(passed), ..self.position.to_setup(EnPassantMode::Legal) };
        setup
            .position::<Chess>(CastlingMode::Standard)
            .is_ok_and(|position| position.legal_ep_square().is_some())
    }
}

/// The rows that the table has under `hash`, in ascending order.
fn rows(index: &Index, hash: u64) -> impl Iterator<Item = usize> {
    let bucket = layout::bucket(hash, index.layout.sizes.buckets);
    let places = match index.items(&index.layout.directory, bucket..bucket + 2) {
        [first, end] => u32::from_le_bytes(*first) as usize..u32::from_le_bytes(*end) as usize,
        _ => 0..0,
    };
    let wanted = layout::entry(hash, 0);
    let row = move |entry: &[u8; 4]| u32::from_le_bytes(*entry) ^ wanted;
    // Few entries match, and a test of many at once is compiled to vector instructions.
    let has_match = move |some: &&[[u8; 4]]| {
        some.iter().fold(false, |found, entry| found | (row(entry) >> ROW_BITS == 0))
    };
    let entries = index.items(&index.layout.entries, places).chunks(32).filter(has_match).flatten();
    entries.map(move |entry| row(entry) as usize).filter(|&row| row < index.counted())
}

/// Visits sums that add up to the games of `rows`, in a position where `turn` is to move.
#[inline]
pub fn sums(index: &Index, rows: Range<usize>, turn: Color, mut visit: impl FnMut(Class, Tally)) {
    if let Some(cells) = cells(index, &rows, turn.fold_wb(0, 1)) {
        return cells.iter().map(layout::read_cell).for_each(|(class, sum)| visit(class, sum));
    }
    for &bytes in index.items(&index.layout.meta, rows) {
        let meta = GameMeta(u64::from_le_bytes(bytes));
        visit(meta.class(), meta.tally(turn));
    }
}

/// The stored sums of a run, if it has any.
fn cells<'a>(index: &'a Index, rows: &Range<usize>, turn: u32) -> Option<&'a [[u8; CELL]]> {
    if rows.len() < SUMMARISED_FROM {
        return None;
    }
    let (summaries, wanted) = (&index.layout.summaries, [rows.start as u32, rows.end as u32, turn]);
    let summary = |place| index.item::<SUMMARY>(summaries, place).map(|bytes| words::<5>(bytes));
    let is_before = |place| summary(place).is_some_and(|summary| summary[..3] < wanted[..]);
    let [key @ .., first, end] = summary(gallop(0..summaries.len() / SUMMARY, is_before))?;
    (key == wanted).then(|| index.items(&index.layout.cells, first as usize..end as usize))
}
