//! A run's thread, from its start to its record.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    thread,
    time::Duration,
};

use chrono::Utc;

use super::{Live, MAX_RUNNING, Run, Runs, State, file, uploads};
use crate::{
    context::Context,
    daemon::registry,
    error::{Error, Result},
    progress::Progress,
};

/// A run fails once the daemon has died in this many of its starts in a row, with no search of it
/// finished in between: it may be the cause, say by its memory.
const MAX_DEATHS: u32 = 5;
/// After this many it runs alone, so that the others are not blamed.
const ALONE_AFTER: u32 = 3;
const TICK: Duration = Duration::from_millis(250);

impl Runs {
    /// Starts the oldest queued runs while there is room. If the store cannot record a start, they
    /// wait until it can.
    pub(super) fn start_queued(&self, live: &mut Live) {
        while !live.stopping && self.start_next(live).unwrap_or(false) {}
    }

    fn start_next(&self, live: &mut Live) -> Result<bool> {
        let queued = live.runs.values().find(|(_, progress)| progress.is_none());
        let Some((run, _)) = queued.cloned() else { return Ok(false) };
        let running = live.runs.iter().filter(|(_, (_, progress))| progress.is_some());
        let running = running.map(|(&id, _)| self.open_starts(id)).collect::<Result<Vec<_>>>()?;
        let deaths = self.open_starts(run.id)?;
        let room = if deaths >= ALONE_AFTER || running.iter().any(|&starts| starts > ALONE_AFTER) {
            1
        } else {
            MAX_RUNNING
        };
        if running.len() >= room {
            return Ok(false);
        }

        let started = if deaths < MAX_DEATHS {
            let run = Run { state: State::Running, starts: run.starts + 1, ..run.clone() };
            self.0.open_starts.put(run.id.to_be_bytes(), &(deaths + 1))?;
            self.save(&run)
                .inspect_err(|_| _ = self.0.open_starts.put(run.id.to_be_bytes(), &deaths))?;
            self.start(&run).map(|progress| (run, Some(progress)))
        } else {
            Err(error!(Job, "run-kills-coordinator", times = MAX_DEATHS, id = run.id))
        };
        match started {
            Ok(started) => _ = live.runs.insert(run.id, started),
            Err(error) => self.retire(live, run.ended(Err(error), Utc::now())),
        }
        Ok(true)
    }

    fn open_starts(&self, id: u64) -> Result<u32> {
        Ok(self.0.open_starts.get(id.to_be_bytes())?.unwrap_or(0))
    }

    fn start(&self, run: &Run) -> Result<Progress> {
        tracing::info!(run = run.id, operation = run.operation, start = run.starts, "run started");
        let (id, shared) = (run.id, Arc::downgrade(&self.0));
        let progress = Progress::new(move |event| {
            if let Some(shared) = shared.upgrade() {
                shared.live.lock().runs.entry(id).and_modify(|(run, _)| run.record(event));
            }
        });
        let jobs = self.0.hub.resumed_jobs(id, progress.clone())?;
        let context =
            Context { store: self.0.store.for_run(id)?, jobs, progress: progress.clone() };
        let (runs, name) = (self.clone(), run.operation.clone());
        let thread = thread::Builder::new().name(format!("run {id}")).stack_size(16 << 20);
        thread.spawn(move || runs.execute(id, &name, context)).map_err(Error::no_thread)?;
        Ok(progress)
    }

    fn execute(&self, id: u64, name: &str, context: Context) {
        let _span = tracing::info_span!("run", run = id).entered();
        let work = || {
            let input = context.store.read_file(&file(id, "input"))?;
            let output = (registry::find(name)?.run)(&input, &context)?;
            context.store.save_file(&file(id, "output"), output.as_bytes())
        };
        let outcome = panic::catch_unwind(AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(error!(Job, "run-panicked")));
        let outcome = outcome.or_else(|error| context.progress.check().and(Err(error)));
        drop(context);

        let mut live = self.0.live.lock();
        if let Some((run, _)) = live.runs.get(&id).filter(|_| outcome.is_ok() || !live.stopping) {
            let run = run.clone().ended(outcome, Utc::now());
            self.retire(&mut live, run);
            self.start_queued(&mut live);
        }
    }

    /// Ends a run. If the store cannot record that, it is remembered until it can, and a run that
    /// was done has failed, since its results may not last.
    pub(super) fn retire(&self, live: &mut Live, mut run: Run) {
        live.runs.remove(&run.id);
        if let Err(error) = self.record_end(&run) {
            tracing::error!(run = run.id, %error, "cannot record the end of the run");
            if run.state == State::Done {
                run = run.ended(Err(error), Utc::now());
            }
            live.unrecorded.insert(run.id, run.clone());
        }
        let error = run.error.as_ref().map(|error| error.to_string());
        tracing::info!(run = run.id, state = %run.state, error, "run ended");
        self.0.ended.notify_all();
    }

    /// A failed run keeps its inputs, to be retried.
    fn record_end(&self, run: &Run) -> Result<()> {
        self.0.open_starts.remove(run.id.to_be_bytes())?;
        self.save(run)?;
        if run.state != State::Failed {
            run.uploads.iter().for_each(|id| uploads::remove(&self.0.store, id));
            // What a failure leaves goes at the next start.
            self.forget_inputs(run.id).ok();
        }
        Ok(())
    }

    /// Takes up what failed writes have held back, for as long as the runs are there.
    pub(super) fn watch(&self) {
        let shared = Arc::downgrade(&self.0);
        thread::spawn(move || {
            while let Some(runs) = shared.upgrade().map(Runs) {
                let mut live = runs.0.live.lock();
                if live.stopping {
                    return;
                }
                live.unrecorded.retain(|_, run| runs.record_end(run).is_err());
                for (&id, (_, progress)) in &live.runs {
                    let has_advanced =
                        progress.as_ref().is_some_and(|progress| progress.spent() > 0);
                    if has_advanced && runs.open_starts(id).is_ok_and(|starts| starts > 1) {
                        runs.0.open_starts.put(id.to_be_bytes(), &1).ok();
                    }
                }
                runs.start_queued(&mut live);
                drop(live);
                drop(runs);
                thread::sleep(TICK);
            }
        });
    }
}
