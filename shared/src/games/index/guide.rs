//! A guide is an index with no games, which spares a look-up nearly all of up to 64 others: its
//! members. It has the sums of the positions that are common in them. For any other position, it
//! says which members may have its pawn structure.
//!
//! Its section has three words, for the numbers of members, slots and moves, and then three lists:
//!
//! - A Bloom filter of 64 bits for each slot and member. A key chooses one slot, so one read serves
//!   all members.
//! - The moves of the common positions, sorted: the position's id, the move, and its cells' range.
//! - The cells.

use std::{collections::BTreeMap, ops::Range};

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Position};

use super::{
    Index, gallop,
    layout::{self, CELL, Layout, Sizes},
    opening::HomePawns,
    replay::START,
    runs::{self, Target},
    words,
};
use crate::{
    games::{
        Tally,
        meta::Class,
        row::{shared_moves, unpack},
    },
    packed_move::PackedMove,
};

const HEAD: usize = 12;
const MOVE: usize = 20;

/// A key's slot, and its three bits there.
#[inline]
fn place(key: u64, slots: usize) -> (usize, u64) {
    (layout::bucket(key, slots), (0..3).fold(0, |bits, n| bits | 1 << (key >> (6 * n) & 63)))
}

/// Reads a guide. Where it is damaged, it knows of no games.
pub(super) struct Guide<'a> {
    index: &'a Index,
    members: usize,
    slots: usize,
    filters: Range<usize>,
    moves: Range<usize>,
    cells: Range<usize>,
}

impl<'a> Guide<'a> {
    pub fn of(index: &'a Index) -> Guide<'a> {
        let section = &index.layout.guide;
        let head = index.item::<HEAD>(section, 0).map_or([0; 3], |head| words(head));
        let [members, slots, moves] = head.map(|size| size as usize);
        let (members, mut end) = (members.min(GuideBuilder::MAX_MEMBERS), section.start);
        let [_, filters, moves, cells] = [HEAD, 8 * members * slots, MOVE * moves, section.len()]
            .map(|length| {
                let start = end;
                end = (start + length).min(section.end);
                start..end
            });
        Guide { index, members, slots, filters, moves, cells }
    }

    /// The cells of each move, if the position is common.
    pub fn sums(&self, target: &Target) -> impl Iterator<Item = (PackedMove, &'a [[u8; CELL]])> {
        let read = |place| {
            let [low, high, m, first, end] = words(self.index.item::<MOVE>(&self.moves, place)?);
            let id = u64::from(high) << 32 | u64::from(low);
            Some((id, PackedMove(m as u16), first as usize..end as usize))
        };
        let (wanted, count) = (target.id(), self.moves.len() / MOVE);
        let first = gallop(0..count, |place| read(place).is_some_and(|one| one.0 < wanted));
        let own = (first..count).map_while(move |place| read(place).filter(|one| one.0 == wanted));
        own.map(|(_, m, cells)| (m, self.index.items(&self.cells, cells)))
    }

    /// The members that may hold the position.
    pub fn holders(&self, target: &Target) -> Vec<usize> {
        let [by_pawns, by_home_pawns] = [target.pawns, target.home_pawns.hash()].map(|key| {
            let (slot, bits) = place(key, self.slots);
            let places = slot * self.members..(slot + 1) * self.members;
            let filters = self.index.items(&self.filters, places).iter();
            filters.map(move |&filter| u64::from_le_bytes(filter) & bits == bits)
        });
        let both = by_pawns.zip(by_home_pawns).enumerate();
        both.filter_map(|(member, (a, b))| (a && b).then_some(member)).collect()
    }
}

/// Builds a guide to several indexes, for [`Counting::consult`](super::Counting::consult).
pub struct GuideBuilder {
    members: usize,
    plies: usize,
    slots: usize,
    /// A position is common from so many games.
    common: u64,
    section: Vec<u8>,
}

impl GuideBuilder {
    /// The most indexes that one guide knows.
    pub const MAX_MEMBERS: usize = 64;

    /// Makes room for so many `members`, of at most so many `games` with so many `plies`.
    pub fn new(members: usize, games: usize, plies: usize) -> GuideBuilder {
        assert!(members <= GuideBuilder::MAX_MEMBERS, "too many indexes for one guide");
        // One ply in five or six leads to a new pawn structure, which so gets as many bits.
        let slots = games * plies / 64 + 1;
        let section = vec![0; HEAD + 8 * members * slots];
        GuideBuilder { members, plies, slots, common: games as u64 / 2 + 1, section }
    }

    /// Notes the pawn structures of the member that has this `number`.
    pub fn add(&mut self, number: usize, member: &Index) {
        let (mut filters, mut before) = (vec![0_u64; self.slots], &[][..]);
        let mut insert = |key| {
            let (slot, bits) = place(key, self.slots);
            filters[slot] |= bits;
        };
        let start = (*START, HomePawns::of(&Chess::default()));
        [start.0.pawns(), start.1.hash()].into_iter().for_each(&mut insert);
        for game in (0..member.counted()).map(|row| member.moves(row)) {
            let ((mut replay, mut home), known) = (start, shared_moves(game, before));
            for (ply, m) in unpack(game).enumerate() {
                let pawns = replay.pawns();
                replay.play(m);
                home = home.after(m);
                if ply >= known && replay.pawns() != pawns {
                    [replay.pawns(), home.hash()].into_iter().for_each(&mut insert);
                }
            }
            before = game;
        }
        let places = self.section[HEAD..].as_chunks_mut().0.iter_mut();
        let own = places.skip(number).step_by(self.members);
        own.zip(filters).for_each(|(place, filter)| *place = filter.to_le_bytes());
    }

    /// Adds up the common positions, once all members have been added. `read` must show each member
    /// in order. It is called for each half-move, so that only one need be in memory at a time.
    pub fn finish<E>(
        self,
        read: impl FnMut(&mut dyn FnMut(&Index)) -> Result<(), E>,
    ) -> Result<Index, E> {
        let (mut moves, mut cells) = (Vec::new(), Vec::new());
        for (id, sums) in common_positions(read, self.common)? {
            for of_move in sums.chunk_by(|a, b| a.0 == b.0) {
                let first = cells.len();
                cells.extend(of_move.iter().map(|sum| sum.1));
                let (m, end) = (of_move[0].0.0.into(), cells.len());
                moves.push([id, id >> 32, m, first as u64, end as u64].map(|word| word as u32));
            }
        }
        let mut section = self.section;
        let head = [self.members, self.slots, moves.len()].map(|size| (size as u32).to_le_bytes());
        layout::put(&mut section, head);
        let rest = moves.iter().flatten().chain(cells.iter().flatten());
        section.extend(rest.flat_map(|word| word.to_le_bytes()));

        let sizes =
            Sizes { plies: self.plies, buckets: 1, guide: section.len(), ..Sizes::default() };
        section.splice(..0, vec![0; Layout::new(sizes).guide.start]);
        layout::seal(&mut section, sizes);
        Ok(Index::open(section).expect("the header was written for these bytes"))
    }
}

/// Moves with the words of a cell.
type Cells = Vec<(PackedMove, [u32; 7])>;

/// By their ids, the sorted cells of the positions that `common` games reach.
fn common_positions<E>(
    mut read: impl FnMut(&mut dyn FnMut(&Index)) -> Result<(), E>,
    common: u64,
) -> Result<BTreeMap<u64, Cells>, E> {
    let (mut found, mut positions) = (BTreeMap::new(), vec![Chess::default()]);
    while !positions.is_empty() {
        let targets = positions.iter().map(Target::new);
        let new = targets.filter(|target| !found.contains_key(&target.id()));
        let mut all: BTreeMap<_, _> = new.map(|one| (one.id(), (one, Sums::default()))).collect();
        read(&mut |member| all.values_mut().for_each(|(target, sums)| sums.add(target, member)))?;
        let mut next = Vec::new();
        for (id, (Target { position, .. }, Sums { games, open, mut cells })) in all {
            cells.extend(open.iter().map(|(&(m, class), sum)| (m, layout::cell(class, sum))));
            cells.sort_unstable();
            found.insert(id, cells);
            let onward = games.into_iter().filter(|&(_, games)| games >= common);
            next.extend(
                onward.filter_map(|(m, _)| position.clone().play(m.to_move(position)?).ok()),
            );
        }
        positions = next;
    }
    Ok(found)
}

/// The games of one position, by move.
#[derive(Default)]
struct Sums {
    games: BTreeMap<PackedMove, u64>,
    open: FxHashMap<(PackedMove, Class), Tally>,
    /// Those that are full. The words of a cell hold as many games as an index does.
    cells: Cells,
}

impl Sums {
    fn add(&mut self, target: &Target, member: &Index) {
        target.runs(member, |m, rows| {
            *self.games.entry(m).or_default() += rows.len() as u64;
            runs::sums(member, rows, target.position.turn(), |class, more| {
                let sum = self.open.entry((m, class)).or_default();
                if sum.games() + more.games() > Index::MAX_GAMES as u64 {
                    self.cells.push((m, layout::cell(class, &std::mem::take(sum))));
                }
                *sum += more;
            });
        });
    }
}
