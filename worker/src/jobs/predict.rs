//! Says what a network or a device would play.

use std::{error::Error, sync::atomic::AtomicBool};

use tabiya_proto::{
    Malformed,
    predict::PredictTask,
    v1::{self, predict_job::Player},
};
use tabiya_shared::{
    matches::{Choice, Failure},
    shakmaty::{Chess, Position},
};

use super::Players;

pub fn predict(
    job: &v1::PredictJob,
    players: &mut Players,
    withdrawn: &AtomicBool,
) -> Result<v1::PredictResult, Box<dyn Error>> {
    let (task, mut result) = (PredictTask::try_from(job)?, v1::PredictResult::default());
    for line in task.lines() {
        let policy = match task.player() {
            _ if line.end().is_game_over() => Vec::new(),
            Player::Network(file) => {
                let history: Vec<_> = line.steps().map(|step| step.0).chain([line.end()]).collect();
                players.network(file)?.policy(&history)
            }
            Player::Device(_) if line.start != Chess::default() => {
                return Err(Malformed("a device's line begins in a set position".into()).into());
            }
            Player::Device(device) => {
                let name = &device.parts()?.0.name;
                let blame = |cause| format!("the device, {name}, {cause}, after `{line}`");
                match players.ask(device, &line.moves.iter().copied().collect(), withdrawn)? {
                    Ok(Choice::Known(play) | Choice::Searched(play, _)) => vec![(play, 1.0)],
                    Ok(Choice::Resigns) => Vec::new(),
                    Err(Failure::Interrupted(cause)) => return Err(blame(cause).into()),
                    Err(Failure::Fault(cause)) => {
                        return Ok(v1::PredictResult { predictions: vec![], fault: blame(cause) });
                    }
                }
            }
        };
        result.predictions.push(policy.into_iter().collect());
    }
    Ok(result)
}
