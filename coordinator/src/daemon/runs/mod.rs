//! Operations that go on in the daemon after their client has left, and after it has restarted.
//!
//! A run's request is saved before it starts, and what it reads is fixed then. As every operation
//! finds in the store what it has already done, resuming a run is running it again.

pub mod uploads;

use std::{
    collections::BTreeMap,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::registry;
pub use crate::operations::runs::{Run, State};
use crate::{
    context::Context,
    error::{Error, Result},
    jobs::Hub,
    operations::{
        runs::{self, FAILED, Subject, file},
        source::{Location, Source},
    },
    progress::Progress,
    store::{Inputs, Store, Table},
};

/// A run fails once the daemon has died in this many of its starts in a row, with no search of it
/// finished in between: it may be the cause, say by its memory.
const MAX_DEATHS: u32 = 5;
/// After this many it runs alone, so that the others are not blamed.
const ALONE_AFTER: u32 = 3;

/// How many runs work at once; later ones wait their turn.
pub const MAX_RUNNING: usize = 8;
/// How many runs may be unfinished.
pub const MAX_UNFINISHED: usize = 100;
/// How many runs are remembered, and how many of one recipe, whose releases are its history.
const MAX_KEPT: usize = 1000;
const MAX_KEPT_OF_RECIPE: usize = 30;

/// A handle on a daemon's runs.
#[derive(Clone)]
pub struct Runs(Arc<Shared>);

/// A run as a list shows it.
#[derive(Serialize)]
pub struct Overview {
    #[serde(flatten)]
    run: Run,
    about: Subject,
    note_count: usize,
    last_note: Option<tabiya_shared::message::Message>,
}

struct Shared {
    store: Store,
    hub: Hub,
    table: Table<Run>,
    subjects: Table<Subject>,
    /// For each run, its starts in a row that have not ended in order.
    open_starts: Table<u32>,
    /// The unfinished runs, which are ahead of their records.
    live: Mutex<Live>,
    ended: Condvar,
}

#[derive(Default)]
struct Live {
    runs: BTreeMap<u64, (Run, Option<Progress>)>,
    /// Runs that have ended, of which the store could not be told.
    unrecorded: BTreeMap<u64, Run>,
    stopping: bool,
}

impl Live {
    fn get(&self, id: u64) -> Option<Run> {
        self.runs.get(&id).map(|(run, _)| run).or(self.unrecorded.get(&id)).cloned()
    }
}

impl Runs {
    /// Takes up the runs that the last daemon on this store left unfinished.
    pub fn resume(store: &Store, hub: &Hub) -> Result<Runs> {
        let (store, hub, table) = (store.clone(), hub.clone(), runs::table(store));
        let runs = Runs(Arc::new(Shared {
            subjects: store.table("run-subjects"),
            open_starts: store.table("run-starts"),
            store,
            hub,
            table,
            live: Mutex::default(),
            ended: Condvar::new(),
        }));
        let all = runs.list()?;
        uploads::sweep(&runs.0.store, &all, Duration::ZERO);
        let mut live = runs.0.live.lock();
        for run in all {
            match run.state {
                State::Queued | State::Running => {
                    _ = live.runs.insert(run.id, (Run { state: State::Queued, ..run }, None))
                }
                State::Done | State::Cancelled => _ = runs.forget_inputs(run.id),
                State::Failed => {}
            }
        }
        runs.start_queued(&mut live);
        drop(live);
        Ok(runs)
    }

    /// Starts an operation of the [registry](super::registry). Its sources are not checked here.
    pub fn submit(&self, name: &str, input: &str, uploads: Vec<String>) -> Result<Run> {
        let named = Inputs::naming(named_files(name, input)?);
        let subject = Subject::of(input);
        let mut live = self.0.live.lock();
        if live.runs.len() >= MAX_UNFINISHED {
            bail!(Limit, "too-many-runs", most = MAX_UNFINISHED);
        }
        let last = self.0.table.values([])?.pop().map(|run| run.id);
        let id = last.max(live.unrecorded.keys().next_back().copied()).unwrap_or(0) + 1;
        self.0.store.saved().save(&file(id, "input"), input.as_bytes())?;
        self.0.store.fix_inputs(id, named)?;
        self.0.subjects.put(id.to_be_bytes(), &subject)?;
        let run = self.queue(&mut live, Run::new(id, name, uploads))?;
        drop(live);
        if let Err(error) = self.prune() {
            tracing::warn!(%error, "cannot forget the oldest runs");
        }
        Ok(run)
    }

    /// All runs, the newest first, without their notes.
    pub fn list(&self) -> Result<Vec<Run>> {
        Ok(self.overview()?.into_iter().map(|overview| overview.run).collect())
    }

    /// The same, each with what it is about and the last thing that it said.
    pub fn overview(&self) -> Result<Vec<Overview>> {
        let describe = |stored: Run| {
            let mut run = self.0.live.lock().get(stored.id).unwrap_or(stored);
            let notes = std::mem::take(&mut run.notes);
            let about = self.0.subjects.get(run.id.to_be_bytes())?.unwrap_or_default();
            Ok(Overview { run, about, note_count: notes.len(), last_note: notes.last().cloned() })
        };
        self.0.table.values([])?.into_iter().rev().map(describe).collect()
    }

    pub fn show(&self, id: u64) -> Result<Run> {
        self.wait_for(id, Duration::ZERO)
    }

    /// The run, as soon as it has ended or `time` has passed.
    pub fn wait_for(&self, id: u64, time: Duration) -> Result<Run> {
        let (mut live, deadline) = (self.0.live.lock(), Instant::now() + time);
        let going_on = |live: &mut Live| live.runs.contains_key(&id) && !live.stopping;
        self.0.ended.wait_while_until(&mut live, going_on, deadline);
        if live.stopping && live.runs.contains_key(&id) {
            bail!(Unavailable, "coordinator-stopping");
        }
        self.find(&live, id)
    }

    /// The output of a run that is done, as JSON.
    pub fn output(&self, id: u64) -> Result<Vec<u8>> {
        self.show(id)?.outcome()?;
        self.0.store.saved().read(&file(id, "output"))
    }

    /// Stops a run, which takes a moment. What it has finished stays in the store. A failed run
    /// lets go of its inputs.
    pub fn cancel(&self, id: u64) -> Result<Run> {
        let mut live = self.0.live.lock();
        let Some((run, progress)) = live.runs.get_mut(&id) else {
            let run = self.find(&live, id)?;
            if run.state != State::Failed {
                bail!(Conflict, "run-has-ended", id, state = run.state);
            }
            self.retire(&mut live, Run { state: State::Cancelled, ..run });
            return self.find(&live, id);
        };
        // Recorded first, so that a restart does not bring the run back. A full disk is no reason
        // to let it go on, and its end is recorded again.
        let error = error!(Cancelled, "run-cancelled", id);
        let cancelled = run.clone().ended(Err(error));
        self.save(&cancelled).ok();
        match progress {
            Some(progress) => progress.cancel(),
            None => self.retire(&mut live, cancelled),
        }
        drop(live);
        self.wait_for(id, Duration::from_secs(5))
    }

    /// Starts a failed run again, and with it the jobs that were set aside.
    pub fn retry(&self, id: u64) -> Result<Run> {
        let turn = self.0.store.turn(FAILED);
        let _turn = turn.lock();
        let mut live = self.0.live.lock();
        let run = self.find(&live, id)?;
        if run.state != State::Failed {
            bail!(Conflict, "run-not-failed", id, state = run.state);
        }
        self.0.hub.forget(id)?;
        self.0.open_starts.remove(id.to_be_bytes())?;
        let again = Run::new(id, &run.operation, run.uploads);
        self.queue(&mut live, Run { submitted: run.submitted, ..again })
    }

    /// Leaves the unfinished runs as they are, for the next daemon.
    pub fn stop(&self) {
        let mut live = self.0.live.lock();
        live.stopping = true;
        for (id, (_, progress)) in &live.runs {
            progress.iter().for_each(Progress::cancel);
            self.0.open_starts.remove(id.to_be_bytes()).ok();
        }
        live.unrecorded.retain(|_, run| self.save(run).is_err());
        self.0.ended.notify_all();
    }

    fn queue(&self, live: &mut Live, run: Run) -> Result<Run> {
        if let Err(error) = self.save(&run) {
            // The record may be there even so, and a restart must not begin what was refused.
            live.unrecorded.insert(run.id, run.ended(Err(error.clone())));
            return Err(error);
        }
        live.unrecorded.remove(&run.id);
        live.runs.insert(run.id, (run.clone(), None));
        self.start_queued(live);
        Ok(run)
    }

    fn find(&self, live: &Live, id: u64) -> Result<Run> {
        let missing = || error!(NotFound, "no-such-run", id);
        live.get(id).map_or_else(|| self.0.table.get(id.to_be_bytes())?.ok_or_else(missing), Ok)
    }

    fn save(&self, run: &Run) -> Result<()> {
        self.0.table.put(run.id.to_be_bytes(), run)?;
        self.0.store.flush()
    }

    fn forget_inputs(&self, id: u64) -> Result<()> {
        self.0.hub.forget(id)?;
        self.0.store.release_inputs(id)?;
        self.0.store.saved().remove(&[file(id, "input")])
    }

    fn prune(&self) -> Result<()> {
        let mut counts = FxHashMap::<Option<String>, usize>::default();
        for Overview { run, about: Subject { recipe, .. }, .. } in self.overview()? {
            let most = if recipe.is_some() { MAX_KEPT_OF_RECIPE } else { MAX_KEPT };
            let count = counts.entry(recipe).or_default();
            *count += 1;
            if *count <= most || !run.state.is_finished() {
                continue;
            }
            self.forget_inputs(run.id)?;
            self.0.store.saved().remove(&[file(run.id, "output")])?;
            self.0.subjects.remove(run.id.to_be_bytes())?;
            self.0.table.remove(run.id.to_be_bytes())?;
        }
        uploads::sweep(&self.0.store, &self.list()?, uploads::UNCLAIMED_LIFE);
        Ok(())
    }

    /// Starts the oldest queued runs while there is room. If the store cannot record a start, they
    /// wait until it can.
    fn start_queued(&self, live: &mut Live) {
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
            Err(error) => self.retire(live, run.ended(Err(error))),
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
            let input = context.store.saved().read(&file(id, "input"))?;
            let output = (registry::find(name)?.run)(&input, &context)?;
            context.store.saved().save(&file(id, "output"), output.as_bytes())
        };
        let outcome = panic::catch_unwind(AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(error!(Job, "run-panicked")));
        let outcome = outcome.or_else(|error| context.progress.check().and(Err(error)));
        drop(context);

        let mut live = self.0.live.lock();
        if let Some((run, _)) = live.runs.get(&id).filter(|_| outcome.is_ok() || !live.stopping) {
            let run = run.clone().ended(outcome);
            self.retire(&mut live, run);
            self.start_queued(&mut live);
        }
    }

    /// Ends a run. If the store cannot record that, it is remembered until it can, and a run that
    /// was done has failed, since its results may not last.
    fn retire(&self, live: &mut Live, mut run: Run) {
        live.runs.remove(&run.id);
        live.unrecorded.remove(&run.id);
        if let Err(error) = self.record_end(&run) {
            tracing::error!(run = run.id, %error, "cannot record the end of the run");
            if run.state == State::Done {
                run = run.ended(Err(error));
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

    /// Takes up what failed writes have held back.
    pub fn catch_up(&self) {
        let mut live = self.0.live.lock();
        if live.stopping {
            return;
        }
        live.unrecorded.retain(|_, run| self.record_end(run).is_err());
        for (&id, (_, progress)) in &live.runs {
            let has_advanced = progress.as_ref().is_some_and(|progress| progress.spent() > 0);
            if has_advanced && self.open_starts(id).is_ok_and(|starts| starts > 1) {
                self.0.open_starts.put(id.to_be_bytes(), &1).ok();
            }
        }
        self.start_queued(&mut live);
    }
}

/// The files among the sources of the operation `name`.
fn named_files(name: &str, input: &str) -> Result<Vec<std::path::PathBuf>> {
    let mut paths = Vec::new();
    (registry::find(name)?.prepare)(input.as_bytes(), &mut |sources: &mut [Source]| {
        for Source { location, .. } in sources {
            if let Location::File(path) = location {
                paths.push(path.clone());
            }
        }
        Ok(())
    })?;
    Ok(paths)
}
