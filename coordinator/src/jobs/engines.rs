//! Which engine answers searches. There is one at a time, so no book mixes two.
//!
//! It is the coordinator's own, if that has one. Otherwise it is the first worker's, for as long
//! as any worker has it or any run uses it.

use std::{
    fs,
    sync::{Arc, Weak},
};

use tabiya_proto::v1;
use tabiya_shared::message;
use tabiya_worker::uci::{Engine, EngineArgs, EngineError};

use crate::{
    error::{Error, Kind, Result},
    store::{Store, Table},
};

pub struct Engines {
    /// `None` if the coordinator is to have no engine of its own.
    args: Option<EngineArgs>,
    /// Names and fingerprints by their program's stamp, so that a warm build starts no engine.
    known: Table<(String, u64)>,
    /// The engine that each unfinished run began with.
    of_runs: Table<(String, u64)>,
    own: Option<Arc<v1::Engine>>,
    adopted: Weak<v1::Engine>,
}

impl Engines {
    pub fn new(store: &Store, args: Option<EngineArgs>) -> Result<Engines> {
        let (known, of_runs) = (store.table("engines")?, store.table("run-engines")?);
        Ok(Engines { args, known, of_runs, own: None, adopted: Weak::new() })
    }

    /// The engine in use, without looking for one.
    pub fn current(&self) -> Option<Arc<v1::Engine>> {
        self.own.clone().or_else(|| self.adopted.upgrade())
    }

    pub fn has_own(&self) -> bool {
        self.own.is_some()
    }

    /// The engine in use, or else the coordinator's own.
    pub fn find(&mut self) -> Result<Option<Arc<v1::Engine>>> {
        if let (None, Some(args)) = (self.current(), &self.args) {
            let stamp = stamp(args)?;
            let engine = match self.known.get(&stamp)? {
                Some((name, fingerprint)) => v1::Engine { name, fingerprint },
                None => {
                    let engine = Engine::identify(args).map_err(failure)?;
                    self.known.put(&stamp, &(engine.name.clone(), engine.fingerprint))?;
                    engine
                }
            };
            self.own = Some(Arc::new(engine));
        }
        Ok(self.current())
    }

    /// The engine in use, if a worker that has `engine` may join.
    pub fn admit(&mut self, engine: v1::Engine) -> Result<Arc<v1::Engine>> {
        let current = if self.may_have_own() { self.find() } else { Ok(self.current()) };
        let here = |Error { kind, message }| kind.error(message!("on-coordinator", message));
        match current.map_err(here)? {
            None => Ok(self.adopt(engine)),
            Some(current) if *current == engine => Ok(current),
            Some(current) => Err(error!(Job, "worker-other-engine", engine, current)),
        }
    }

    pub fn remember(&self, run: u64, engine: &v1::Engine) -> Result<()> {
        self.of_runs.put(run.to_be_bytes(), &(engine.name.clone(), engine.fingerprint))
    }

    /// Adopts the engine that `run` began with, if nothing else has decided.
    pub fn recall(&mut self, run: u64) -> Result<Option<Arc<v1::Engine>>> {
        let began_with = self.of_runs.get(run.to_be_bytes())?.filter(|_| !self.may_have_own());
        Ok(began_with.map(|(name, fingerprint)| {
            self.current().unwrap_or_else(|| self.adopt(v1::Engine { name, fingerprint }))
        }))
    }

    pub fn forget(&self, run: u64) -> Result<()> {
        self.of_runs.remove(run.to_be_bytes())
    }

    fn may_have_own(&self) -> bool {
        self.args.as_ref().is_some_and(|args| !matches!(args.locate(), Err(EngineError::NotFound)))
    }

    fn adopt(&mut self, engine: v1::Engine) -> Arc<v1::Engine> {
        let engine = Arc::new(engine);
        self.adopted = Arc::downgrade(&engine);
        engine
    }

    /// Forgets the coordinator's own engine, which is identified again when it is next needed.
    pub fn forget_own(&mut self) -> Result<()> {
        let (Some(args), Some(own)) = (&self.args, self.own.take()) else { return Ok(()) };
        self.adopted = Arc::downgrade(&own);
        stamp(args).map_or(Ok(()), |stamp| self.known.remove(stamp))
    }
}

/// Changes whenever the program or its options do.
fn stamp(args: &EngineArgs) -> Result<String> {
    let path = args.locate().map_err(failure)?;
    let file = fs::metadata(&path).map_err(|cause| Error::reading(&path, cause))?;
    let options: Vec<_> = args.engine_option.iter().map(ToString::to_string).collect();
    Ok(format!("{} {} {:?} {options:?}", path.display(), file.len(), file.modified().ok()))
}

fn failure(error: EngineError) -> Error {
    Kind::Job.error(error)
}
