//! Searches a position.

use std::{error::Error, sync::atomic::AtomicBool};

use tabiya_proto::{search::SearchTask, v1};

use crate::uci::{Engine, EngineArgs, EngineError};

/// One slot's engine: started by the first search, kept for the next, and replaced after a fault.
pub struct Searcher {
    args: EngineArgs,
    running: Option<(Engine, v1::Engine)>,
}

impl Searcher {
    pub fn new(args: EngineArgs) -> Searcher {
        Searcher { args, running: None }
    }

    pub fn search(
        &mut self,
        job: &v1::SearchJob,
        withdrawn: &AtomicBool,
    ) -> Result<v1::SearchResult, Box<dyn Error>> {
        let task = SearchTask::try_from(job)?;
        let mut engine = match self.running.take() {
            Some((engine, identity)) if identity == *task.engine() => engine,
            _ => {
                let mut engine = Engine::start(&self.args)?;
                engine.verify(task.engine())?;
                engine
            }
        };
        let analysis = engine.search(task.search(), withdrawn);
        if matches!(analysis, Ok(_) | Err(EngineError::Withdrawn)) {
            self.running = Some((engine, task.engine().clone()));
        }
        Ok((&analysis?).into())
    }
}
