//! A run's thread, from its start to its record.

use std::{
    fs,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    thread,
};

use chrono::Utc;

use super::{Live, MAX_RUNNING, Run, Runs, State, uploads};
use crate::{
    context::Context,
    daemon::registry,
    error::{Error, Kind, Result},
    files,
    progress::Progress,
};

/// A run that brings the daemon down, say by its memory, must not do so for ever.
const MAX_STARTS: u32 = 50;

impl Runs {
    /// Starts the oldest queued runs while there is room.
    pub(super) fn start_queued(&self, live: &mut Live) {
        while !live.stopping
            && live.runs.values().filter(|(_, progress)| progress.is_some()).count() < MAX_RUNNING
            && let Some((run, progress)) = live.runs.values_mut().find(|(_, p)| p.is_none())
        {
            match self.start(run) {
                Ok(started) => *progress = Some(started),
                Err(error) => {
                    let failed = run.clone().ended(Err(error), Utc::now());
                    self.retire(live, failed);
                }
            }
        }
    }

    fn start(&self, run: &mut Run) -> Result<Progress> {
        if run.starts >= MAX_STARTS {
            return Err(
                Kind::Job.error(format!("the coordinator stopped {MAX_STARTS} times in it"))
            );
        }
        (run.state, run.starts) = (State::Running, run.starts + 1);
        self.save(run)?;
        tracing::info!(run = run.id, operation = run.operation, start = run.starts, "run started");

        let (id, shared) = (run.id, Arc::downgrade(&self.0));
        let progress = Progress::new(move |event| {
            if let Some(shared) = shared.upgrade() {
                shared.live.lock().runs.entry(id).and_modify(|(run, _)| run.record(event));
            }
        });
        let jobs = self.0.hub.resumed_jobs(id, progress.clone())?;
        let context = Context { store: self.0.store.clone(), jobs, progress: progress.clone() };
        let (runs, name) = (self.clone(), run.operation.clone());
        let thread = thread::Builder::new().name(format!("run {id}")).stack_size(16 << 20);
        thread
            .spawn(move || runs.execute(id, &name, context))
            .map_err(|cause| Kind::Io.error(format!("cannot start a thread: {cause}")))?;
        Ok(progress)
    }

    fn execute(&self, id: u64, name: &str, context: Context) {
        let _span = tracing::info_span!("run", run = id).entered();
        let work = || {
            let path = self.file(id, "input");
            let input = fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?;
            let output = (registry::find(name)?.run)(&input, &context)?;
            files::write(&self.file(id, "output"), output.as_bytes())
        };
        let outcome = panic::catch_unwind(AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(Kind::Job.error("the run panicked, which is a bug in Tabiya")));
        let outcome = outcome.or_else(|error| context.progress.check().and(Err(error)));
        drop(context);

        let mut live = self.0.live.lock();
        if let Some((run, _)) = live.runs.get(&id).filter(|_| outcome.is_ok() || !live.stopping) {
            let run = run.clone().ended(outcome, Utc::now());
            self.retire(&mut live, run);
            self.start_queued(&mut live);
        }
    }

    /// Records the end of a run. A failed one keeps its input, to be retried.
    pub(super) fn retire(&self, live: &mut Live, run: Run) {
        let error = run.error.as_ref().map(|error| &error.message);
        tracing::info!(run = run.id, state = %run.state, error, "run ended");
        let recorded = self.save(&run).and_then(|()| {
            if run.state != State::Failed {
                run.uploads.iter().for_each(|id| uploads::remove(&self.0.store, id));
                fs::remove_file(self.file(run.id, "input")).ok();
                self.0.hub.forget(run.id)?;
            }
            Ok(())
        });
        if let Err(error) = recorded {
            tracing::error!(run = run.id, %error, "cannot record the end of the run");
        }
        live.runs.remove(&run.id);
        self.0.ended.notify_all();
    }
}
