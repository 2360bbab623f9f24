//! Builds an index. The same rows in any order give the same bytes.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shakmaty::Color;

use super::{
    Index,
    layout::{self, Layout, ROW_BITS, Sizes, put},
    table::Table,
};
use crate::games::{GameMeta, GameRows, Tally, meta::Class, row::shared_moves};

/// The shortest run that may have its sums stored.
pub const SUMMARISED_FROM: usize = 512;

impl Index {
    /// Indexes `rows`.
    ///
    /// # Panics
    /// If there are more than [`MAX_GAMES`](Index::MAX_GAMES).
    pub fn build(rows: &GameRows) -> Index {
        assert!(rows.len() <= Index::MAX_GAMES, "too many games for one index");
        let mut order = rows.by_moves();
        order.sort_by_key(|&given| !rows.get(given).counted);
        let counted = order.partition_point(|&given| rows.get(given).counted);
        let plies = rows.plies();
        let is_narrow = rows.iter().all(|game| game.source.0 >> (u32::BITS - ROW_BITS) == 0);
        let mut sizes = Sizes { plies, is_narrow, rows: order.len(), counted, ..Sizes::default() };

        // The sections of the rows come first, so the moves can go straight to their place.
        let moves = Layout::new(sizes).moves;
        let (mut bytes, mut meta, mut holders) = (vec![0; moves.start], Vec::new(), Vec::new());
        bytes.reserve(2 * moves.len());
        for (&given, row) in order.iter().zip(0_u32..) {
            let game = rows.get(given);
            bytes.extend_from_slice(game.packed);
            meta.push(game.meta.with_fold(game.id.fold()));
            holders.push((game.id, row, game.source.0));
        }
        holders.sort_unstable_by_key(|&(id, row, _)| u128::from(id.0) << 32 | u128::from(row));

        // A game opens a run at each ply past those that it shares with the game before.
        let games: Vec<&[u8]> = bytes[moves].chunks_exact(2 * plies).take(counted).collect();
        let before = std::iter::once(&[][..]).chain(games.iter().copied());
        let shared: Vec<u8> =
            games.iter().zip(before).map(|(own, before)| shared_moves(own, before) as u8).collect();
        let (summaries, cells) = summarise(&shared, &meta);
        let table = Table::new(&games, &shared);

        (sizes.buckets, sizes.entries) = (table.buckets(), table.0.len());
        (sizes.summaries, sizes.cells) = (summaries.len(), cells.len());
        let layout = Layout::new(sizes);
        bytes.resize(layout.guide.end, 0);
        put(&mut bytes[layout.ids.clone()], holders.iter().map(|(id, ..)| id.0.to_le_bytes()));
        let (section, holders) = (&mut bytes[layout.holders.clone()], holders.into_iter());
        if is_narrow {
            put(section, holders.map(|(_, row, source)| (source << ROW_BITS | row).to_le_bytes()));
        } else {
            put(section, holders.flat_map(|(_, row, source)| [row, source]).map(u32::to_le_bytes));
        }
        put(&mut bytes[layout.meta.clone()], meta.iter().map(|meta| meta.0.to_le_bytes()));

        table.write(&mut bytes, &layout);
        put(
            &mut bytes[layout.summaries.clone()],
            summaries.into_iter().flatten().map(u32::to_le_bytes),
        );
        put(&mut bytes[layout.cells.clone()], cells.into_iter().flatten().map(u32::to_le_bytes));
        layout::seal(&mut bytes, sizes);
        Index::open(bytes).expect("the header was written for these bytes")
    }
}

/// Sums by class for each long run, where they take half the bytes of its games' [`GameMeta`].
fn summarise(shared: &[u8], meta: &[GameMeta]) -> (Vec<[u32; 5]>, Vec<[u32; 7]>) {
    let mut runs: Vec<(usize, usize, u32)> = Vec::new();
    let mut level: Vec<Range<usize>> = std::iter::once(0..shared.len()).collect();
    for ply in 0..GameRows::MAX_PLIES as u8 {
        let mut next = Vec::new();
        for run in level {
            let mut start = run.start;
            for child in shared[run].chunk_by(|_, &shared| shared > ply) {
                next.extend((child.len() >= SUMMARISED_FROM).then_some(start..start + child.len()));
                start += child.len();
            }
        }
        runs.extend(next.iter().map(|run| (run.start, run.end, u32::from(ply % 2))));
        level = next;
    }
    runs.sort_unstable();
    runs.dedup();

    let (mut summaries, mut cells) = (Vec::new(), Vec::new());
    let mut sums = FxHashMap::<Class, Tally>::default();
    for (start, end, turn) in runs {
        sums.clear();
        for meta in &meta[start..end] {
            *sums.entry(meta.class()).or_default() += meta.tally(Color::from_white(turn == 0));
        }
        if 7 * sums.len() <= end - start {
            let first = cells.len();
            cells.extend(sums.iter().map(|(&class, sum)| layout::cell(class, sum)));
            cells[first..].sort_unstable();
            summaries.push([start as u32, end as u32, turn, first as u32, cells.len() as u32]);
        }
    }
    (summaries, cells)
}
