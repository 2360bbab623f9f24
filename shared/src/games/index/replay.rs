//! Plays moves that are known to be legal, for the hash alone: several times as fast as a board
//! that could check them. The hash covers pieces, turn and castling rights. En passant needs the
//! rules, so it is left to the look-up. A second hash covers the pawns alone.

use std::sync::LazyLock;

use shakmaty::{Chess, Color, Position, Role, Square};

use crate::packed_move::PackedMove;

const PAWN: u8 = 1;
const ROOK: u8 = 4;
const KING: u8 = 6;
const BLACK: u8 = 8;

/// SplitMix64's output, by piece and square. Piece 0 is the empty square. Pieces 7 and 15 do not
/// exist, so their rows serve for castling rights and the turn. A pawn has its key in both
/// halves, and the upper ones add up to the hash of the pawns.
static KEYS: [[u128; 64]; 16] = {
    let mut keys = [[0; 64]; 16];
    let mut n = 64;
    while n < 16 * 64 {
        let mut z = (n as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        let key = (z ^ z >> 31) as u128;
        keys[n / 64][n % 64] = if n / 64 % 8 == PAWN as usize { key << 64 | key } else { key };
        n += 1;
    }
    keys
};

/// The castling rights, as the bits KQkq, that a move from or to each square ends.
static ENDS_RIGHTS: [u8; 64] = {
    let mut table = [0; 64];
    (table[7], table[0], table[4]) = (1, 2, 3);
    (table[63], table[56], table[60]) = (4, 8, 12);
    table
};

pub static START: LazyLock<Replay> = LazyLock::new(|| Replay::of(&Chess::default()));

#[derive(Clone, Copy)]
pub struct Replay {
    squares: [u8; 64],
    rights: u8,
    /// The hash of the pawns, above that of the position without its rights.
    hashes: u128,
}

impl Replay {
    pub fn of(position: &Chess) -> Replay {
        let hashes = KEYS[15][1] << 64 | position.turn().fold_wb(0, KEYS[15][0]);
        let mut replay = Replay { squares: [0; 64], rights: 0, hashes };
        for color in Color::ALL {
            for role in Role::ALL {
                for square in position.board().by_piece(role.of(color)) {
                    replay.set(square as usize, role as u8 | color.fold_wb(0, BLACK));
                }
            }
        }
        for rook in position.castles().castling_rights() {
            replay.rights |= ENDS_RIGHTS[rook as usize];
        }
        replay
    }

    #[inline]
    pub fn hash(&self) -> u64 {
        (self.hashes ^ KEYS[7][usize::from(self.rights & 15)]) as u64
    }

    /// The hash of the pawn structure. A game that leaves one never returns to it.
    #[inline]
    pub fn pawns(&self) -> u64 {
        (self.hashes >> 64) as u64
    }

    #[inline(always)]
    fn set(&mut self, square: usize, piece: u8) {
        let square = square & 63;
        let old = std::mem::replace(&mut self.squares[square], piece);
        self.hashes ^= KEYS[usize::from(old & 15)][square] ^ KEYS[usize::from(piece & 15)][square];
    }

    #[inline(always)]
    pub fn play(&mut self, m: PackedMove) {
        let (from, to) = (usize::from(m.0 >> 6 & 63), usize::from(m.0 & 63));
        let (piece, victim) = (self.squares[from], self.squares[to]);
        self.hashes ^= KEYS[15][0];
        self.rights &= !(ENDS_RIGHTS[from] | ENDS_RIGHTS[to]);
        self.set(from, 0);
        if (piece & 7 == KING) & (victim == piece & BLACK | ROOK) {
            let (king, rook) = if to > from { (6, 5) } else { (2, 3) };
            self.set(to, 0);
            self.set(from & 56 | king, piece);
            self.set(from & 56 | rook, victim);
            return;
        }
        if (piece & 7 == PAWN) & (victim == 0) & ((from ^ to) & 7 != 0) {
            self.set(from & 56 | to & 7, 0);
        }
        self.set(to, piece.wrapping_add((m.0 >> 12) as u8));
    }

    /// The square that `last`, the move just played, let a pawn pass over next to an enemy pawn.
    pub fn passed_square(&self, last: PackedMove) -> Option<Square> {
        let (from, to) = (last.origin() as usize, last.target() as usize);
        let piece = self.squares[to];
        let is_enemy = |file: usize| file < 8 && self.squares[to & 56 | file] == piece ^ BLACK;
        let passed = piece & 7 == PAWN
            && from.abs_diff(to) == 16
            && (is_enemy((to & 7) + 1) || is_enemy((to & 7).wrapping_sub(1)));
        passed.then(|| Square::new((from + to) as u32 / 2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_running_hash_is_the_hash_of_the_position() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let mut position = Chess::default();
            let mut replay = Replay::of(&position);
            for _ in 0..200 {
                let moves = position.legal_moves();
                let rare = moves.iter().copied().find(|m| m.is_castle() || m.is_en_passant());
                let Some(m) = rare.or(random.choice(moves)) else { break };
                position.play_unchecked(m);
                replay.play(m.into());
                assert_eq!(replay.hash(), Replay::of(&position).hash());
                assert_eq!(replay.pawns(), Replay::of(&position).pawns());
                assert_eq!(replay.passed_square(m.into()), position.pseudo_legal_ep_square());
            }
        }
    }
}
