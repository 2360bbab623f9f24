//! The flash that a firmware spends on a book beyond the book's own bytes.
//!
//! Code is counted as arm-none-eabi-gcc 12 compiles it for a Cortex-M4 at `-Os`. The tests compare
//! each figure with the linker's.

use tabiya_shared::{
    book::Layout,
    keys::{EnPassant, FirstSquare, Keys, Player},
};

/// The table's 781 values, and the function that reads them.
const KEY_TABLE: usize = 781 * 4 + 12;
/// What follows a book in flash begins at a multiple of this.
const ALIGNMENT: usize = 4;

/// The bytes of the probe, the key table and the words that describe the book to the probe.
#[derive(Clone, Copy, Debug)]
pub struct Footprint(pub usize);

impl Footprint {
    pub fn new(layout: Layout, keys: &Keys, is_named: bool) -> Footprint {
        let probe = match (layout, is_named) {
            // It reads both layouts, as the firmware's other books may have either.
            (_, true) => 708,
            (Layout::Array, false) => 404,
            (Layout::Packed, false) => 640,
        };
        let en_passant = match keys.scheme.en_passant {
            EnPassant::Never => 0,
            EnPassant::Always => 28,
            EnPassant::Adjacent => 68,
            EnPassant::Legal => 244,
        };
        let flips = usize::from(keys.scheme.first_square == FirstSquare::A8)
            + usize::from(keys.scheme.first_color == Player::Black);
        let words = usize::from(layout == Layout::Array) + if is_named { 3 } else { 0 };
        Footprint(probe + en_passant + 4 * (flips + words) + KEY_TABLE)
    }

    /// All the flash that a book of `bytes` needs.
    pub fn total(self, bytes: usize) -> usize {
        self.0 + bytes.next_multiple_of(ALIGNMENT)
    }

    /// The bytes that `total` leaves for the book.
    pub fn room(self, total: usize) -> usize {
        total.saturating_sub(self.0) / ALIGNMENT * ALIGNMENT
    }
}
