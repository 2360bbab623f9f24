//! What a position is worth to a small engine, and what moves lose before anyone has looked.
//!
//! The losses come from Stockfish 15.1's scores of every move in 3,200 opening positions of Lichess
//! games, with the moves that people and Fairy-Max at depth 3 chose there.

/// What a centipawn at the end of the opening is worth to Fairy-Max at depth 3. It is far less than
/// to a strong player, since so much is given away later.
pub const ELO_PER_CENTIPAWN: f64 = 0.44;
/// The Elo that a whole point of expected result is worth, in an even match.
pub(super) const ELO_PER_POINT: f64 = 1600.0 / std::f64::consts::LN_10;
/// How fast the logarithm of the device's odds grows with a centipawn.
const ODDS_PER_CENTIPAWN: f32 = (4.0 * ELO_PER_CENTIPAWN / ELO_PER_POINT) as f32;

/// What a typical small engine loses in a move, in centipawns, and so what an entry spares it.
pub const DEVICE_LOSS: f32 = 30.0;
/// What people lose in a move against a device with no book. Only what they lose beyond this is
/// the book's doing.
pub(super) const PEOPLES_LOSS: f32 = 38.0;

/// The same rate for a device that typically loses `loss` in a move. A lead must outlast the later
/// errors of both sides, whose spread is as `√(loss² + people's loss²)`.
pub fn elo_per_centipawn(loss: f32) -> f64 {
    let spread = |loss| f64::from(libm::hypotf(loss, PEOPLES_LOSS));
    ELO_PER_CENTIPAWN * spread(DEVICE_LOSS) / spread(loss)
}

/// Scores are cut off here, which is as good as mate.
pub(super) const MAX_CP: f32 = 1500.0;

/// The device's expected result from a position that the engine scores at `cp`.
pub(super) fn result(cp: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-ODDS_PER_CENTIPAWN * cp))
}

/// What a centipawn is worth where the expected result is `result`.
pub(super) fn slope(result: f32) -> f32 {
    result * (1.0 - result) * ODDS_PER_CENTIPAWN
}

/// What a move that is not the best tends to lose, if `share` of people play it: 17 centipawns more
/// for each factor of e by which it is rarer.
pub(super) fn usual_loss(share: f32) -> f32 {
    20.0 - 17.0 * libm::logf(share.max(1e-3))
}

/// What a book move is worth in centipawns, apart from what it and its reply lose: the device is
/// spared its own usual loss, people's usual loss is not the book's doing, and there is the `bonus`.
pub fn book_move_cp(bonus: f64) -> f64 {
    f64::from(DEVICE_LOSS - PEOPLES_LOSS) + bonus * ELO_PER_POINT / ELO_PER_CENTIPAWN
}
