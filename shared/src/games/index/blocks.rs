//! Checksums of an index's blocks, so that a look-up verifies only the bytes that it reads.
//!
//! They are kept apart from the index, whose own format has one checksum of the whole. Each is four
//! little-endian bytes, and depends on the block's place and on the index that it belongs to.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use bytes::Bytes;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Header, Index, Layout};
use crate::message::Message;

/// Smaller blocks would make a first look-up cheaper, and the checksums larger than their 0.4%.
const BLOCK: usize = 1024;
const NO_DAMAGE: usize = usize::MAX;

impl Index {
    /// Opens the index that has `header`, and verifies each block against `checksums` before it is
    /// used. A block that fails is left out, so ask for the [`damage`](Index::damage) after reading.
    pub fn open_checked(header: &Header, bytes: Bytes, checksums: Bytes) -> Result<Index, Message> {
        let (layout, seed) = (Layout::of(header, bytes.len())?, xxh3_64(&header.0));
        let passed = (0..=bytes.len() / BLOCK / 64).map(|_| AtomicU64::new(0)).collect();
        let verifier = Some(Verifier { checksums, seed, passed, first_damage: NO_DAMAGE.into() });
        Ok(Index { layout, bytes, verifier, opening: Default::default() })
    }

    /// The offset of the first block that has failed so far. With none, all that was read is right.
    pub fn damage(&self) -> Option<usize> {
        Some(self.verifier.as_ref()?.first_damage.load(Relaxed)).filter(|&at| at != NO_DAMAGE)
    }

    /// Verifies every block, and then gives the [`damage`](Index::damage).
    pub fn verify_blocks(&self) -> Option<usize> {
        self.read(0..self.bytes.len());
        self.damage()
    }

    /// The checksums of the bytes as they are now, for [`open_checked`](Index::open_checked).
    pub fn block_checksums(&self) -> Vec<u8> {
        let (seed, blocks) = (xxh3_64(&self.layout.header.0), self.bytes.chunks(BLOCK));
        blocks.enumerate().flat_map(|(n, block)| checksum(seed, n, block)).collect()
    }
}

fn checksum(seed: u64, number: usize, block: &[u8]) -> [u8; 4] {
    (xxh3_64_with_seed(&xxh3_64(block).to_le_bytes(), seed ^ number as u64) as u32).to_le_bytes()
}

/// Verifies each block once, when it is first read.
pub struct Verifier {
    checksums: Bytes,
    seed: u64,
    /// A bit for each block that has passed.
    passed: Box<[AtomicU64]>,
    first_damage: AtomicUsize,
}

impl Verifier {
    /// Whether the blocks that hold `range` are as they were written.
    #[inline]
    pub fn passes(&self, bytes: &[u8], range: &Range<usize>) -> bool {
        (range.start / BLOCK..range.end.div_ceil(BLOCK)).all(|block| {
            self.passed[block / 64].load(Relaxed) >> (block % 64) & 1 == 1
                || self.verify(bytes, block)
        })
    }

    #[cold]
    fn verify(&self, bytes: &[u8], block: usize) -> bool {
        let content = &bytes[block * BLOCK..bytes.len().min((block + 1) * BLOCK)];
        let stored = self.checksums.as_chunks().0.get(block);
        let passes = stored == Some(&checksum(self.seed, block, content));
        if passes {
            self.passed[block / 64].fetch_or(1 << (block % 64), Relaxed);
        } else {
            self.first_damage.fetch_min(block * BLOCK, Relaxed);
        }
        passes
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, Position};

    use crate::games::{GameCounts, GameRows, GuideBuilder, Index};

    /// Games that share their first moves, so that the index has stored sums too.
    fn sample() -> (Index, Vec<Chess>) {
        let mut random = fastrand::Rng::with_seed(5);
        let (mut pgn, mut positions) = (String::new(), Vec::new());
        for game in 0..1500 {
            let mut position = Chess::default();
            for ply in 0..8 {
                positions.extend((game < 20).then(|| position.clone()));
                let m = position.legal_moves()[random.usize(..=ply.min(1))];
                pgn += &format!("{} ", crate::notation::san(&position, m));
                position.play_unchecked(m);
            }
            pgn += ["1-0\n\n", "0-1\n\n"][random.usize(..2)];
        }
        (Index::from_pgn(pgn.as_bytes()), positions)
    }

    #[test]
    fn a_count_is_right_unless_damage_is_reported() {
        let (sound, positions) = sample();
        let (mut random, mut reported) = (fastrand::Rng::with_seed(6), 0);
        for _ in 0..200 {
            let mut bytes = sound.as_bytes().to_vec();
            let offset = random.usize(48..bytes.len());
            bytes[offset] ^= 1 << random.u8(..8);
            let index =
                Index::open_checked(&sound.header(), bytes.into(), sound.block_checksums().into());
            let index = index.unwrap();
            let right = positions.iter().all(|at| index.counts(at) == sound.counts(at));
            assert!(right || index.damage().is_some(), "{offset}");
            assert!(index.damage().is_none_or(|start| start == offset / 1024 * 1024));
            reported += usize::from(index.damage().is_some());
        }
        assert!((20..180).contains(&reported), "a look-up reads a part only: {reported}");
    }

    #[test]
    fn the_digests_outside_a_damaged_block_are_still_read() {
        let (sound, _) = sample();
        let mut bytes = sound.as_bytes().to_vec();
        bytes[48 + 20 * 1500 + 30_000] ^= 1;
        let index =
            Index::open_checked(&sound.header(), bytes.into(), sound.block_checksums().into())
                .unwrap();
        let mut rest = GameRows::new(30);
        index.games().for_each(|game| rest.add(game));
        assert!(index.damage().is_some() && (1480..1485).contains(&rest.len()), "{}", rest.len());
        assert!(rest.iter().all(|game| sound.games().any(|own| own == game)));
    }

    #[test]
    fn the_checksums_are_pinned_and_with_them_the_bytes_of_an_index_and_a_guide() {
        let index = Index::from_pgn(b"1. e4 e5 2. Nf3 Nc6 3. Bb5 1-0  1. e4 c5 0-1");
        let mut guide = GuideBuilder::new(1, 2, index.plies());
        guide.add(0, &index);
        let read = |show: &mut dyn FnMut(&Index)| {
            show(&index);
            Ok::<_, ()>(())
        };
        let guide = guide.finish(read).unwrap();
        assert_eq!(
            [index.block_checksums(), guide.block_checksums()],
            [[32, 112, 6, 148], [52, 66, 40, 38]]
        );
    }
}
