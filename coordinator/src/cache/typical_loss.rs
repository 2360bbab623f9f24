//! What a device loses in a typical move, where a book would end.

use tabiya_proto::v1::{EnginePlayer, predict_job::Player};
use tabiya_shared::{
    analysis::{Centipawns, Effort},
    line::Line,
    message,
};

use super::{loss::check_moves, predictions::predict};
use crate::{context::Context, error::Result};

/// Positions at moves 3 to 8, half for each colour. Stockfish played that colour up to there, as a
/// book would, against the model of club players.
const LINES: &str = include_str!("typical_lines.txt");
const EFFORT: Effort = Effort::Nodes(4_000);
/// A loss counts as no more than a piece, so that one missed mate does not decide the mean.
const MOST: i32 = 300;

/// The mean of what the engine says that the device's moves lose. To resign loses the most.
pub fn typical_loss(context: &Context, device: &EnginePlayer) -> Result<Centipawns> {
    let read = |line: &str| line.parse().expect("the lines are legal");
    let lines: Vec<Line> = LINES.lines().map(read).collect();
    context.progress.stage(message!("stage-device-loss"), "searches", Some(lines.len() as u64));
    let policies = predict(context, &Player::Device(device.clone()), &lines)?.wait()?;
    let played = lines.iter().zip(&policies);
    let moves =
        Vec::from_iter(played.filter_map(|(line, policy)| Some((line.end(), policy.first()?.0))));
    let (checks, _) = check_moves(context, &moves, EFFORT)?;
    let lost: i32 = checks.iter().map(|check| check.loss().0.min(MOST)).sum();
    let (count, resigned) = (lines.len() as i32, (lines.len() - moves.len()) as i32);
    Ok(Centipawns((lost + resigned * MOST + count / 2) / count))
}
