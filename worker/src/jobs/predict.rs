//! Says what a network or a device would play.

use tabiya_proto::{
    Result,
    predict::PredictTask,
    unreadable,
    v1::{self, predict_job::Player},
};
use tabiya_shared::{
    matches::{Choice, Failure},
    message,
    message::Message,
    shakmaty::{Chess, Position},
};

use super::play::{Players, device_fault};

pub fn predict(job: &v1::PredictJob, players: &mut Players) -> Result<v1::PredictResult> {
    let (task, mut result) = (PredictTask::try_from(job)?, v1::PredictResult::default());
    for line in &task.lines {
        let policy = match &task.player {
            _ if line.end().is_game_over() => Vec::new(),
            Player::Network(file) => {
                let history: Vec<_> = line.steps().map(|step| step.0).chain([line.end()]).collect();
                players.network(file)?.policy(&history)
            }
            Player::Device(_) if line.start != Chess::default() => return Err(unreadable()),
            Player::Device(device) => {
                let blame = |cause: Message| {
                    let cause = message!("device-after-line", cause, line);
                    device_fault(device, cause)
                };
                match players.ask(device, &line.moves.iter().copied().collect())? {
                    Ok(Choice::Known(play) | Choice::Searched(play, _)) => vec![(play, 1.0)],
                    Ok(Choice::Resigns) => Vec::new(),
                    Err(Failure::Interrupted(cause)) => return Err(blame(cause)),
                    Err(Failure::Fault(cause)) => {
                        let fault = blame(cause).to_string();
                        return Ok(v1::PredictResult { predictions: vec![], fault });
                    }
                }
            }
        };
        result.predictions.push(policy.into_iter().collect());
    }
    Ok(result)
}
