//! What a network or a device would play: asked once, and kept by the player and the line.

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD as BASE64};
use prost::Message as _;
use tabiya_proto::{
    JobId, Task,
    predict::PredictTask,
    v1::{self, predict_job::Player},
};
use tabiya_shared::{line::Line, people::Policy};

use crate::{
    context::Context,
    error::{Kind, Result},
    jobs::Ticket,
    store::results::{PREDICTIONS, Results},
};

/// A few hundredths of a second's work, so that a build's questions are spread over the workers.
const LINES_PER_JOB: usize = 16;

/// Predictions that have been looked up, with jobs for those that the store did not have.
#[derive(Default)]
pub struct Predictions {
    stored: Vec<Option<Policy>>,
    tickets: Vec<Ticket<Vec<Policy>>>,
}

impl Predictions {
    pub fn wait(self) -> Result<Vec<Policy>> {
        let answers = self.tickets.into_iter().map(Ticket::wait).collect::<Result<Vec<_>>>()?;
        let mut answers = answers.into_iter().flatten();
        Ok(self.stored.into_iter().filter_map(|policy| policy.or_else(|| answers.next())).collect())
    }
}

/// Asks for the policy of `player` at the end of each of `lines`.
pub fn predict(context: &Context, player: &Player, lines: &[Line]) -> Result<Predictions> {
    let results = context.store.results();
    // A record that does not fit its line counts as missing, since it can be asked for again.
    let stored = |line: &Line| {
        Ok(results.get(PREDICTIONS, &key(player, line))?.and_then(|text: String| {
            v1::Prediction::decode(&BASE64.decode(text).ok()?[..]).ok()?.policy(line).ok()
        }))
    };
    let stored = lines.iter().map(stored).collect::<Result<Vec<_>>>()?;
    let missing = lines.iter().zip(&stored).filter(|(_, policy)| policy.is_none());
    let missing: Vec<Line> = missing.map(|(line, _)| line.clone()).collect();
    let submit = |lines: &[Line]| {
        let task = PredictTask { player: player.clone(), lines: lines.to_vec() };
        let results = results.clone();
        context.jobs.submit_then(task, move |task, policies| {
            store(&results, task, policies.map_err(|fault| Kind::Job.error(fault))?)
        })
    };
    Ok(Predictions { stored, tickets: missing.chunks(LINES_PER_JOB).map(submit).collect() })
}

fn key(player: &Player, line: &Line) -> Vec<u8> {
    let task = PredictTask { player: player.clone(), lines: vec![line.clone()] };
    let mut key = JobId::of(&task.job()).0.to_be_bytes().to_vec();
    // Without this byte, a network was asked with no history before a position that was set up.
    if line.start != shakmaty::Chess::default() {
        key.push(1);
    }
    key
}

/// Stores each as a `Prediction` in Base64.
fn store(results: &Results, task: &PredictTask, policies: Vec<Policy>) -> Result<Vec<Policy>> {
    let records = task.lines.iter().zip(&policies).map(|(line, policy)| {
        let prediction: v1::Prediction =
            policy.iter().map(|&(play, share)| (play, share as f32)).collect();
        (key(&task.player, line), BASE64.encode(prediction.encode_to_vec()))
    });
    results.put(PREDICTIONS, records).map(|()| policies)
}
