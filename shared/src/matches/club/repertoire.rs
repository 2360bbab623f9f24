//! The openings of a set of games, small enough to send to every worker.

use std::collections::BTreeMap;

use rayon::prelude::*;
use shakmaty::{Chess, Move};

use crate::{
    matches::Rng,
    packed_move::PackedMove,
    people::{MoveDistribution, OpponentModel},
    position::{PositionId, after},
};

const MAGIC: &[u8; 8] = b"TABIYAR\x01";
/// A line is followed while one game in this many plays it, which bounds the size for any store.
const RAREST: f64 = 10_000.0;
/// A position with fewer games says little that the model does not.
const FEWEST_GAMES: f64 = 2.0;

/// For each common position, the share of each move that games bear out. A position's shares add
/// up to less than 1, and the fewer its games, the more is left to the player's own thought.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Repertoire(BTreeMap<PositionId, Vec<(PackedMove, u16)>>);

impl Repertoire {
    pub fn of(people: OpponentModel) -> Repertoire {
        let all = people.distribution(&Chess::default()).games as f64;
        let enough = (all / RAREST).max(FEWEST_GAMES);
        let (mut known, mut level) = (BTreeMap::new(), vec![Chess::default()]);
        while !level.is_empty() {
            let distributions: Vec<MoveDistribution> =
                level.par_iter().map(|at| people.distribution(at)).collect();
            let mut next = BTreeMap::new();
            for (position, MoveDistribution { games, moves }) in level.iter().zip(distributions) {
                let mut shares = Vec::new();
                for likely in moves {
                    let share = (likely.counted * f64::from(u16::MAX)) as u16;
                    shares.extend((share > 0).then_some((likely.play.into(), share)));
                    if likely.counted * games as f64 >= enough {
                        let after = after(position, likely.play);
                        next.entry(PositionId::of(&after)).or_insert(after);
                    }
                }
                known.insert(PositionId::of(position), shares);
            }
            next.retain(|id, _| !known.contains_key(id));
            level = next.into_values().collect();
        }
        known.retain(|_, shares| !shares.is_empty());
        Repertoire(known)
    }

    /// A move drawn by its share, or with the share that is left, none.
    pub(super) fn draw(&self, position: &Chess, rng: Rng) -> Option<Move> {
        let shares = self.0.get(&PositionId::of(position))?;
        let total: f64 = shares.iter().map(|&(_, share)| f64::from(share)).sum();
        let moves =
            shares.iter().filter_map(|&(m, share)| Some((m.to_move(position)?, share.into())));
        rng.pick(moves).filter(|_| rng.unit() * f64::from(u16::MAX) < total)
    }

    /// Twelve bytes for each move.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        for (id, shares) in &self.0 {
            for (m, share) in shares {
                bytes.extend(id.0.to_le_bytes());
                bytes.extend([m.0, *share].map(u16::to_le_bytes).as_flattened());
            }
        }
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Repertoire> {
        let (rows, []) = bytes.strip_prefix(MAGIC)?.as_chunks::<12>() else { return None };
        let mut known = BTreeMap::<_, Vec<_>>::new();
        for &[id @ .., a, b, c, d] in rows {
            let share = (PackedMove(u16::from_le_bytes([a, b])), u16::from_le_bytes([c, d]));
            known.entry(PositionId(u64::from_le_bytes(id))).or_default().push(share);
        }
        Some(Repertoire(known))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        games::{Counts, Folded, MoveCounts},
        notation::parse_move,
        people::Model,
    };

    #[test]
    fn games_lead_where_they_are_many_and_the_bytes_read_back() {
        let (start, mut games) = (Chess::default(), Folded::default());
        let play = parse_move(&start, "a3").unwrap();
        games.0[0].white = 36;
        let counts = |position: &Chess| match *position == start {
            true => Counts { games, moves: vec![MoveCounts { play, games }] },
            false => Counts::default(),
        };
        let repertoire =
            Repertoire::of(OpponentModel { model: &Model::small(), games: Some(&counts) });
        let draws = (0..1000).map(|round| repertoire.draw(&start, Rng::new(0, round)));
        assert!((850..920).contains(&draws.filter(|&m| m == Some(play)).count()));

        let bytes = repertoire.to_bytes();
        assert_eq!((bytes.len(), Repertoire::from_bytes(&bytes)), (20, Some(repertoire)));
        assert_eq!(Repertoire::from_bytes(&bytes[..19]), None);
    }
}
