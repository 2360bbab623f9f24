//! Which engine answers searches. There is one at a time, so no book mixes two.
//!
//! It is the coordinator's own, if that has one. Otherwise it is the workers', and others are kept
//! out for as long as any worker has it or any run uses it. Each run has it identified afresh.

use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use tabiya_proto::v1;
use tabiya_shared::message;
use tabiya_worker::uci::{Engine, EngineArgs};

use crate::{
    error::{Error, Kind, Result},
    store::{Store, Table},
};

/// Requests that are no runs, such as those from a board, share what was found for this long.
const RECENT: Duration = Duration::from_secs(5);

/// The engine in use stays so while any of these exists.
pub type Hold = Arc<()>;

pub struct Engines {
    /// `None` if the coordinator is to have no engine of its own.
    pub(super) args: Option<EngineArgs>,
    /// The engines that the user has been told about, by their fingerprints.
    known: Table<(String, u64)>,
    /// The engine that each unfinished run began with.
    of_runs: Table<(String, u64)>,
    engine: Option<v1::Engine>,
    /// When it was last identified.
    pub(super) found: Option<Instant>,
    holds: Weak<()>,
    /// The coordinator's hold, if the engine is its own.
    pub(super) own: Option<Hold>,
}

impl Engines {
    pub fn new(store: &Store, args: Option<EngineArgs>) -> Engines {
        let (known, of_runs) = (store.table("engines"), store.table("run-engines"));
        let holds = Weak::new();
        Engines { args, known, of_runs, engine: None, found: None, holds, own: None }
    }

    /// The engine in use, without looking for one.
    pub fn current(&self) -> Option<(v1::Engine, Hold)> {
        self.engine.clone().zip(self.holds.upgrade())
    }

    /// The same, if it was identified a moment ago.
    pub fn recent(&self) -> Option<(v1::Engine, Hold)> {
        self.current().filter(|_| self.found.is_some_and(|then| then.elapsed() < RECENT))
    }

    /// Whether the coordinator has a program to try.
    pub fn may_have_own(&self) -> bool {
        self.args.as_ref().is_some_and(|args| args.engine.is_some() || args.locate().is_ok())
    }

    /// Identifies the coordinator's own engine and uses that, if it is meant to have one.
    pub fn find_own(&mut self) -> Result<Option<(v1::Engine, Hold)>> {
        let Some(args) = &self.args else { return Ok(None) };
        let key = |engine: &v1::Engine| engine.fingerprint.to_be_bytes();
        let is_new = |engine: &v1::Engine| matches!(self.known.get(key(engine)), Ok(None));
        let engine =
            Engine::identify_known(args, is_new).map_err(|error| Kind::Job.error(error))?;
        if is_new(&engine) {
            // A store that cannot be written to costs only the same remarks next time.
            self.known.put(key(&engine), &(engine.name.clone(), engine.fingerprint)).ok();
        }
        self.own = Some(self.found(engine));
        Ok(self.current())
    }

    /// Uses an engine that has just been identified.
    pub fn found(&mut self, engine: v1::Engine) -> Hold {
        self.found = Some(Instant::now());
        self.adopt(engine)
    }

    /// Lets a worker that has `engine` join, or says why not.
    pub fn admit(&mut self, engine: v1::Engine) -> Result<Hold> {
        if self.may_have_own() && self.engine.as_ref() != Some(&engine) {
            let here = |Error { kind, message }| kind.error(message!("on-coordinator", message));
            self.find_own().map_err(here)?;
        }
        match self.current() {
            Some((current, _)) if current != engine => {
                Err(error!(Job, "worker-other-engine", engine, current))
            }
            _ => Ok(self.adopt(engine)),
        }
    }

    pub fn remember(&self, run: u64, engine: &v1::Engine) -> Result<()> {
        self.of_runs.put(run.to_be_bytes(), &(engine.name.clone(), engine.fingerprint))
    }

    /// Adopts the engine that `run` began with, if nothing else has decided.
    pub fn recall(&mut self, run: u64) -> Result<Option<Hold>> {
        let began_with = self.of_runs.get(run.to_be_bytes())?.filter(|_| !self.may_have_own());
        Ok(began_with.map(|(name, fingerprint)| {
            self.holds.upgrade().unwrap_or_else(|| self.adopt(v1::Engine { name, fingerprint }))
        }))
    }

    pub fn forget(&self, run: u64) -> Result<()> {
        self.of_runs.remove(run.to_be_bytes())
    }

    fn adopt(&mut self, engine: v1::Engine) -> Hold {
        let hold = self.holds.upgrade().unwrap_or_default();
        (self.engine, self.holds) = (Some(engine), Arc::downgrade(&hold));
        hold
    }
}
