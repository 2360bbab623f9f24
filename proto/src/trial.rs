//! Finding how a device really plays, as a job.

use crate::{JobKind, Needs, Result, misfit, play::plain, v1};

pub struct Trial(pub v1::EnginePlayer);

impl JobKind for Trial {
    type Job = v1::EnginePlayer;
    type Reply = v1::TrialResult;
    /// Its habits, or its fault, which trying again could hide.
    type Output = Result<v1::TrialResult>;

    fn needs(job: &v1::EnginePlayer) -> Needs {
        Needs::Devices(Vec::from_iter(job.engine.clone()))
    }

    fn encode(&self) -> v1::EnginePlayer {
        self.0.clone()
    }

    fn decode(&self, result: v1::TrialResult) -> Result<Self::Output> {
        if !["uci", "xboard", "plain"].contains(&&result.protocol[..]) {
            return Err(misfit());
        }
        Ok(if result.fault.is_empty() { Ok(result) } else { Err(plain(&result.fault)) })
    }
}
