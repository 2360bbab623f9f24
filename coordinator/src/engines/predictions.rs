//! What a network or a device would play: asked once, and kept by the player and the line.

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD as BASE64};
use prost::Message;
use tabiya_proto::{
    JobId, Malformed, Task,
    predict::PredictTask,
    v1::{self, predict_job::Player},
};
use tabiya_shared::{line::Line, optimiser::Policy};

use crate::{
    context::Context,
    error::{Kind, Result},
    store::Table,
};

/// About a tenth of a second's work, so that a round of a build is spread over the workers.
const LINES_PER_JOB: usize = 16;

/// The policy of `player` at the end of each of `lines`.
pub fn predict(context: &Context, player: &Player, lines: &[Line]) -> Result<Vec<Policy>> {
    let table: Table<String> = context.store.table("predictions")?;
    // A record that does not fit its line counts as missing, since it can be asked for again.
    let stored = |line: &Line| {
        Ok(table.get(key(player, line))?.and_then(|text| {
            v1::Prediction::decode(&BASE64.decode(text).ok()?[..]).ok()?.policy(line).ok()
        }))
    };
    let stored = lines.iter().map(stored).collect::<Result<Vec<_>>>()?;
    let missing = lines.iter().zip(&stored).filter(|(_, policy)| policy.is_none());
    let missing: Vec<Line> = missing.map(|(line, _)| line.clone()).collect();
    let submit = |lines: &[Line]| {
        let task = PredictTask::new(player.clone(), lines.to_vec());
        context.jobs.submit(Storing { task, table: table.clone() })
    };
    let tickets: Vec<_> = missing.chunks(LINES_PER_JOB).map(submit).collect();
    let answers = tickets.into_iter().map(|ticket| ticket.wait()?).collect::<Result<Vec<_>>>()?;
    let mut answers = answers.into_iter().flatten();
    Ok(stored.into_iter().filter_map(|policy| policy.or_else(|| answers.next())).collect())
}

fn key(player: &Player, line: &Line) -> [u8; 16] {
    JobId::of(&PredictTask::new(player.clone(), vec![line.clone()]).job()).0.to_be_bytes()
}

/// Stores predictions the moment that they arrive, each as a `Prediction` in Base64.
struct Storing {
    task: PredictTask,
    table: Table<String>,
}

impl Task for Storing {
    type Output = Result<Vec<Policy>>;

    fn job(&self) -> v1::Job {
        self.task.job()
    }

    fn output(&self, result: v1::JobResult) -> Result<Result<Vec<Policy>>, Malformed> {
        let policies = self.task.output(result)?.map_err(|fault| Kind::Job.error(fault));
        Ok(policies.and_then(|policies| {
            let records = self.task.lines().iter().zip(&policies).map(|(line, policy)| {
                let prediction: v1::Prediction =
                    policy.iter().map(|&(play, share)| (play, share as f32)).collect();
                (key(self.task.player(), line), Some(BASE64.encode(prediction.encode_to_vec())))
            });
            self.table.apply(records).map(|()| policies)
        }))
    }
}
