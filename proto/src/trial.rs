//! Finding how a device really plays, as a job.

use tabiya_shared::message;

use crate::{Description, JobKind, Needs, Result, Slot, misfit, play::plain, v1};

pub struct Trial(pub v1::EnginePlayer);

impl JobKind for Trial {
    type Job = v1::EnginePlayer;
    type Reply = v1::TrialResult;
    /// Its habits, or its fault, which trying again could hide.
    type Output = Result<v1::TrialResult>;

    fn describe(job: &v1::EnginePlayer) -> Description {
        let needs = Needs::Devices(Vec::from_iter(job.engine.clone()));
        Description { name: message!("job-trial"), needs }
    }

    fn encode(&self) -> v1::EnginePlayer {
        self.0.clone()
    }

    fn run(job: &v1::EnginePlayer, slot: &mut dyn Slot) -> Result<v1::TrialResult> {
        slot.try_out(job)
    }

    fn decode(&self, result: v1::TrialResult) -> Result<Self::Output> {
        if !["uci", "xboard", "plain"].contains(&&result.protocol[..]) {
            return Err(misfit());
        }
        Ok(if result.fault.is_empty() { Ok(result) } else { Err(plain(&result.fault)) })
    }
}
