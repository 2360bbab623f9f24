//! Asks a store questions without taking it from anybody, or waiting for whoever has it.

use std::{
    thread,
    time::{Duration, Instant},
};

use super::{Session, Target, Watch};
use crate::{
    context::Context,
    error::{Kind, Result},
    jobs::WorkerArgs,
    operations::Operation,
    progress::Progress,
    store::Store,
};

/// How long another process is given to create or migrate the store.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(20);
/// How often the store is read anew for one question.
const TRIES: usize = 3;

/// Runs operations that only read.
pub struct Reader<'a> {
    target: &'a Target,
    session: Option<Session>,
}

impl Target {
    /// Whether a daemon is named or the store exists.
    pub fn has_store(&self) -> bool {
        self.link.coordinator.is_some() || Store::exists(&self.store)
    }

    pub fn reader(&self) -> Result<Reader<'_>> {
        Ok(Reader { target: self, session: Some(self.session_to_read()?) })
    }

    fn session_to_read(&self) -> Result<Session> {
        if self.link.coordinator.is_some() {
            return Ok(Session::Daemon(self.client()?.into(), Watch::Silent));
        }
        let began = Instant::now();
        let store = loop {
            let in_use = match Store::open_to_read(&self.store) {
                Err(in_use) if in_use.kind == Kind::Conflict => in_use,
                store => break store?,
            };
            if let Ok(client) = self.client() {
                return Ok(Session::Daemon(client.into(), Watch::Silent));
            }
            if began.elapsed() >= PATIENCE {
                return Err(in_use);
            }
            thread::sleep(PAUSE);
        };
        let workers = WorkerArgs { workers: Some(1), ..WorkerArgs::default() };
        Context::embedded(store, &workers, Progress::silent()).map(Session::Here)
    }
}

impl Reader<'_> {
    /// A writer may have replaced a file since the store was read, so what looks like damage is
    /// believed only if it lasts.
    pub fn ask<O: Operation + Clone>(&mut self, operation: O) -> Result<O::Output> {
        for _ in 1..TRIES {
            match self.once(operation.clone()) {
                Err(error) if matches!(error.kind, Kind::Store | Kind::Io) => self.close(),
                outcome => return outcome,
            }
        }
        self.once(operation)
    }

    fn once<O: Operation>(&mut self, operation: O) -> Result<O::Output> {
        let session = self.session.take().map_or_else(|| self.target.session_to_read(), Ok)?;
        self.session.insert(session).call(operation)
    }

    /// Nothing was written, so a failure to close loses nothing.
    fn close(&mut self) {
        self.session.take().map(|session| session.close());
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        self.close();
    }
}
