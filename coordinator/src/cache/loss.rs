//! What moves lose against the engine's best.

use shakmaty::{Chess, Move};
use tabiya_shared::{
    analysis::{Analysis, Centipawns, Effort, Search, Variation, centipawn_loss},
    packed_move::PackedMove,
};

use super::analyses::analyse;
use crate::{context::Context, error::Result};

/// The engine's best line in a position, and its best line that begins with the move in question.
pub struct MoveCheck {
    pub best: Variation,
    pub played: Variation,
}

impl MoveCheck {
    pub fn loss(&self) -> Centipawns {
        centipawn_loss(self.best.eval, self.played.eval)
    }
}

/// A search for the best of `only`, or with none for the best of all moves.
pub fn search(position: &Chess, effort: Effort, only: &[Move]) -> Search {
    let only = only.iter().copied().map(PackedMove::from).collect();
    Search { position: position.clone(), effort, lines: 1, only }
}

/// Checks each move, and names the engine. A move that is not the engine's own takes a second
/// search, which is added to the total of the current stage.
pub fn check_moves(
    context: &Context,
    moves: &[(Chess, Move)],
    effort: Effort,
) -> Result<(Vec<MoveCheck>, String)> {
    let best_line = |analysis: Analysis| {
        let line = analysis.variations.into_iter().next();
        line.ok_or_else(|| error!(Job, "engine-gave-no-move"))
    };
    let searches: Vec<_> =
        moves.iter().map(|(position, _)| search(position, effort, &[])).collect();
    let free = analyse(context, &searches)?;
    let agreed = |best: Variation| MoveCheck { played: best.clone(), best };
    let checks = free.analyses.into_iter().map(|analysis| best_line(analysis).map(agreed));
    let mut checks = checks.collect::<Result<Vec<_>>>()?;

    let (others, searches): (Vec<_>, Vec<_>) = (checks.iter_mut().zip(moves))
        .filter(|(check, (_, play))| check.best.moves[0] != PackedMove::from(*play))
        .map(|(check, (position, play))| (check, search(position, effort, &[*play])))
        .unzip();
    context.progress.add_to_total(searches.len() as u64);
    for (check, analysis) in others.into_iter().zip(analyse(context, &searches)?.analyses) {
        check.played = best_line(analysis)?;
    }
    Ok((checks, free.engine))
}
