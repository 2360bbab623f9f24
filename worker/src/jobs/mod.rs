//! The work of the jobs that need an engine, a device or a network.

mod play;
mod predict;

use std::sync::{Arc, atomic::AtomicBool};

use tabiya_proto::{Result, Slot, search::SearchTask, v1};

use self::play::Players;
use crate::{
    devices::Devices,
    uci::{Engine, EngineArgs, EngineError},
};

/// What one slot keeps running from job to job.
pub struct Engines {
    args: EngineArgs,
    /// Started by the first search, and replaced after a fault.
    engine: Option<(Engine, v1::Engine)>,
    players: Players,
    /// Once set, it ends the current search or game early.
    pub withdrawn: Arc<AtomicBool>,
}

impl Engines {
    pub fn new(args: EngineArgs, devices: Devices) -> Engines {
        let withdrawn = Arc::<AtomicBool>::default();
        Engines { args, engine: None, players: Players::new(devices, withdrawn.clone()), withdrawn }
    }
}

impl Slot for Engines {
    fn search(&mut self, job: &v1::SearchJob) -> Result<v1::SearchResult> {
        let task = SearchTask::try_from(job)?;
        let mut engine = match self.engine.take() {
            Some((engine, identity)) if identity == *task.engine() => engine,
            _ => {
                let mut engine = Engine::start(&self.args)?;
                engine.verify(task.engine())?;
                engine
            }
        };
        let analysis = engine.search(task.search(), &self.withdrawn);
        if matches!(analysis, Ok(_) | Err(EngineError::Withdrawn)) {
            self.engine = Some((engine, task.engine().clone()));
        }
        Ok((&analysis?).into())
    }

    fn play(&mut self, job: &v1::PlayJob) -> Result<v1::PlayResult> {
        self.players.play(job)
    }

    fn predict(&mut self, job: &v1::PredictJob) -> Result<v1::PredictResult> {
        predict::predict(job, &mut self.players)
    }
}
