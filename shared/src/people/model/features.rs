//! What the model sees of a position and of each move, always from the mover's side of the board.

use shakmaty::{Bitboard, Board, Chess, Color, Move, Piece, Position, Role, Square, attacks};

use super::tactics::{self, under_fire};

const PIECE_SQUARES: usize = 6 * 64;
/// The most traits that a move has.
pub const TRAITS: usize = 16 + tactics::SIZES.len();

/// How much of the board and of each move a model sees, and the widths of its layers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Design {
    /// That of its files.
    pub version: u8,
    /// A stored weight is a signed byte, in these steps.
    pub step: f32,
    /// How many traits a move has.
    pub traits: usize,
    /// How many of them the themes bear on.
    pub themed_traits: usize,
    /// How many numbers sum up a layout.
    pub themes: usize,
    /// The width of the hidden layer over the themes, if there is one.
    pub hidden: usize,
    /// The width of each move's two hidden layers, if it has any.
    pub head: usize,
    /// Whether the layout includes which pieces are in danger.
    sees_danger: bool,
    /// One trait pairs a move's origin with its target, as two of 64 squares or of 8 files.
    places: usize,
}

impl Design {
    /// That of [`Model::small`](super::Model::small).
    pub const SMALL: Design = Design {
        version: 1,
        step: 1.0 / 24.0,
        traits: 10,
        themed_traits: 1,
        themes: 6,
        hidden: 0,
        head: 0,
        sees_danger: false,
        places: 64,
    };
    /// That of a model that is [fitted](super::fit) to a user's games.
    pub const FITTED: Design = Design {
        version: 2,
        traits: 16,
        themed_traits: 2,
        themes: 64,
        sees_danger: true,
        ..Self::SMALL
    };
    /// That of the built-in model.
    pub const DEEP: Design = Design {
        version: 3,
        step: 1.0 / 64.0,
        traits: TRAITS,
        themes: 160,
        hidden: 256,
        head: 48,
        places: 8,
        ..Self::FITTED
    };

    /// How many values each trait can take. The first two are the piece with its target, and with
    /// its origin.
    fn trait_sizes(self) -> impl Iterator<Item = usize> {
        let small = [PIECE_SQUARES, PIECE_SQUARES, 144, 96, 18, 72, 12, 36, 12, 24];
        let fitted = [self.places * self.places, 72, 768, 96, 168, 294];
        small.into_iter().chain(fitted).chain(tactics::SIZES).take(self.traits)
    }

    /// The rows and columns of each of a model's matrices, in the order of its file.
    pub fn shapes(self) -> [(usize, usize); 9] {
        let Design { themes, hidden, head, .. } = self;
        let values = self.trait_sizes().sum();
        [
            (values, 1),
            (2 * PIECE_SQUARES * (1 + usize::from(self.sees_danger)) + 2, themes),
            (self.themed_traits * PIECE_SQUARES, themes),
            (2, if hidden > 0 { themes } else { 0 }),
            (themes, hidden),
            (hidden, themes),
            (hidden, head),
            (values + 1, head),
            (head + 1, head),
        ]
    }

    /// The mover's colour, each way in which the board differs from the initial one, and the
    /// pieces in danger.
    pub fn layout(self, position: &Chess) -> Vec<u16> {
        let (us, board, start) = (position.turn(), position.board(), Board::new());
        let mut facts = vec![2 * PIECE_SQUARES + us as usize];
        for (side, color) in [us, !us].into_iter().enumerate() {
            for role in Role::ALL {
                let piece = Piece { color, role };
                let fact = |at| side * PIECE_SQUARES + placed(us, role, at);
                facts.extend((board.by_piece(piece) ^ start.by_piece(piece)).into_iter().map(fact));
                if self.sees_danger {
                    let pieces = board.by_piece(piece).into_iter();
                    let in_danger = pieces.filter(|&at| danger(board, at, color) >= 2);
                    facts.extend(in_danger.map(|at| 2 * PIECE_SQUARES + 2 + fact(at)));
                }
            }
        }
        facts.into_iter().map(|fact| fact as u16).collect()
    }

    /// The traits of each of `moves`, numbered in one sequence. Those past the design's mean
    /// nothing.
    pub fn traits(self, position: &Chess, moves: &[Move]) -> Vec<[u16; TRAITS]> {
        let (us, board) = (position.turn(), position.board());
        let lead = material(board, us) - material(board, !us);
        let [at_stake, on_offer] = [us, !us].map(|owner| costliest_in_danger(board, owner));
        let age = (position.fullmoves().get() as usize / 3).min(3);
        let attacked = board.by_color(us) & under_fire(board, !us);
        let near_king = board.king_of(!us).map_or(Bitboard::EMPTY, attacks::king_attacks);
        let place = |at: Square| us.fold_wb(at, at.flip_vertical()) as usize % self.places;
        let tactics = (self.traits > Design::FITTED.traits).then(|| tactics::traits(position));

        let describe = |&m: &Move| {
            let (role, from, to) = (m.role(), m.from().unwrap_or(m.to()), m.to());
            let after = crate::position::after(position, m);
            let next = after.board();
            let mover = role as usize - 1;
            let victim = m.capture().map_or(0, |role| role as usize);
            let landing = if m.is_castle() { 0 } else { danger(next, to, us) };
            let safe = usize::from(landing < 2);
            let covered = attacks::attacks(to, role.of(us), next.occupied());
            let struck = covered & next.by_color(!us);
            let threatened = (struck & !next.kings())
                .into_iter()
                .filter(|&at| danger(next, at, !us) >= 2)
                .filter_map(|at| next.role_at(at))
                .max();
            let mut values = [0; TRAITS];
            values[..Design::SMALL.traits].copy_from_slice(&[
                placed(us, role, to),
                placed(us, role, from),
                (mover * 6 + victim) * 4 + landing,
                (mover * 4 + danger(board, from, us)) * 4 + landing,
                victim * 3 + (lead.signum() + 1) as usize,
                (mover * 6 + threatened.map_or(0, |role| role as usize)) * 2 + safe,
                if after.is_check() { (mover + 1).min(5) * 2 + safe } else { 0 },
                at_stake * 6 + costliest_in_danger(next, us),
                mover * 2
                    + usize::from(us.relative_rank(to.rank()) < us.relative_rank(from.rank())),
                mover * 4 + age,
            ]);
            if self.traits > Design::SMALL.traits {
                let kinds =
                    |squares: Bitboard| squares.into_iter().filter_map(|at| next.role_at(at));
                let few = |squares: Bitboard| squares.count().min(3);
                let cheapest_attacker = |board: &Board, at| {
                    let attackers = board.attacks_to(at, !us, board.occupied()).into_iter();
                    attackers.filter_map(|at| board.role_at(at)).min().map_or(0, |r| r as usize)
                };
                let struck = kinds(struck).fold(0, |set, role| set | 1 << (role as usize - 1));
                values[Design::SMALL.traits..Design::FITTED.traits].copy_from_slice(&[
                    place(from) * self.places + place(to),
                    (on_offer * 6 + costliest_in_danger(next, !us)) * 2 + safe,
                    (mover * 64 + struck) * 2 + safe,
                    (mover * 4 + few(covered & attacked)) * 4 + few(covered & near_king),
                    (victim * 7 + (lead.clamp(-3, 3) + 3) as usize) * 4 + landing,
                    (mover * 7 + cheapest_attacker(board, from)) * 7 + cheapest_attacker(next, to),
                ]);
            }
            if let Some(tactics) = &tactics {
                values[Design::FITTED.traits..].copy_from_slice(&tactics(m, &after));
            }
            let mut offset = 0;
            for (value, size) in values.iter_mut().zip(self.trait_sizes()) {
                *value += offset;
                offset += size;
            }
            values.map(|value| value as u16)
        };
        moves.iter().map(describe).collect()
    }
}

fn material(board: &Board, color: Color) -> i32 {
    board.by_color(color).into_iter().map(|at| worth_at(board, at)).sum()
}

fn placed(us: Color, role: Role, at: Square) -> usize {
    (role as usize - 1) * 64 + us.fold_wb(at, at.flip_vertical()) as usize
}

fn worth_at(board: &Board, at: Square) -> i32 {
    board.role_at(at).map_or(0, tactics::worth)
}

/// How a piece of `owner` stands: 0 unattacked, 1 attacked but held, 2 outnumbered or attacked by
/// a cheaper piece, 3 hanging.
fn danger(board: &Board, at: Square, owner: Color) -> usize {
    let attackers = board.attacks_to(at, !owner, board.occupied());
    if attackers.is_empty() {
        return 0;
    }
    let defenders = board.attacks_to(at, owner, board.occupied());
    let cheapest = |pieces: Bitboard| pieces.into_iter().map(|from| worth_at(board, from)).min();
    let worth = Some(worth_at(board, at));
    if defenders.is_empty() {
        3
    } else if cheapest(attackers) < worth
        || attackers.count() > defenders.count() && cheapest(defenders) >= cheapest(attackers)
    {
        2
    } else {
        1
    }
}

/// The role, from 1 for a pawn, of the best piece that `owner` stands to lose; or 0.
fn costliest_in_danger(board: &Board, owner: Color) -> usize {
    (under_fire(board, !owner) & board.by_color(owner) & !board.kings())
        .into_iter()
        .filter(|&at| danger(board, at, owner) >= 2)
        .filter_map(|at| board.role_at(at))
        .max()
        .map_or(0, |role| role as usize)
}
