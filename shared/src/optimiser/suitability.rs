//! What suits the device, across positions, beyond the engine's score.

use shakmaty::{Bitboard, Chess, Color, File, Position, Role};

const TRAITS: usize = 5;

/// What each of a position's [`traits`] adds to the device's expected result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Suitability(pub [f32; TRAITS]);

impl Suitability {
    pub fn of(&self, position: &Chess, side: Color) -> f32 {
        self.0.iter().zip(traits(position, side)).map(|(effect, amount)| effect * amount).sum()
    }
}

/// Whether the queens are off, the pairs of other pieces and of pawns that are gone, the open
/// files, and the device's lead in material, counted in minor pieces.
pub fn traits(position: &Chess, side: Color) -> [f32; TRAITS] {
    let board = position.board();
    let pieces = board.knights() | board.bishops() | board.rooks();
    let is_open = |&file: &File| (board.pawns() & Bitboard::from_file(file)).is_empty();
    let material = |color: Color| -> usize {
        let count = |role: Role| board.by_piece(role.of(color)).count();
        Role::ALL.into_iter().zip([1, 3, 3, 5, 9]).map(|(role, worth)| worth * count(role)).sum()
    };
    [
        f32::from(board.queens().is_empty()),
        (12.0 - pieces.count() as f32) / 2.0,
        (16.0 - board.pawns().count() as f32) / 2.0,
        File::ALL.into_iter().filter(is_open).count() as f32,
        (material(side) as f32 - material(!side) as f32) / 3.0,
    ]
}
