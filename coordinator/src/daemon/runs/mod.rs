//! Operations that go on in the daemon after their client has left, and after it has restarted.
//!
//! A run's input is saved before it starts. As every operation finds in the store what it has
//! already done, resuming a run is running it again.

mod execute;
mod record;
pub(crate) mod uploads;

use std::{
    collections::BTreeMap,
    fs,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use chrono::Utc;
use parking_lot::{Condvar, Mutex};
pub use record::{Run, State};

use crate::{
    error::{Error, Kind, Result},
    files,
    jobs::Hub,
    operations::{self, Operation},
    progress::Progress,
    store::{Store, Table},
};

/// How many runs work at once; later ones wait their turn.
pub const MAX_RUNNING: usize = 8;
/// How many runs may be unfinished.
pub const MAX_UNFINISHED: usize = 100;
/// How many runs are remembered.
const MAX_KEPT: usize = 1000;

/// A handle on a daemon's runs.
#[derive(Clone)]
pub struct Runs(Arc<Shared>);

struct Shared {
    store: Store,
    hub: Hub,
    table: Table<Run>,
    /// The unfinished runs, which are ahead of their records.
    live: Mutex<Live>,
    ended: Condvar,
}

#[derive(Default)]
struct Live {
    runs: BTreeMap<u64, (Run, Option<Progress>)>,
    stopping: bool,
}

impl Runs {
    /// Takes up the runs that the last daemon on this store left unfinished.
    pub(crate) fn resume(store: &Store, hub: &Hub) -> Result<Runs> {
        let (store, hub, table) = (store.clone(), hub.clone(), store.table::<Run>("runs")?);
        let folder = store.folder().join("runs");
        fs::create_dir_all(&folder).map_err(|cause| Error::io("create", &folder, cause))?;
        let runs = Runs(Arc::new(Shared {
            store,
            hub,
            table,
            live: Mutex::default(),
            ended: Condvar::new(),
        }));
        let all = runs.list()?;
        uploads::sweep(&runs.0.store, &all, Duration::ZERO);
        let mut live = runs.0.live.lock();
        for run in all.into_iter().filter(|run| !run.state.is_finished()) {
            live.runs.insert(run.id, (Run { state: State::Queued, ..run }, None));
        }
        runs.start_queued(&mut live);
        drop(live);
        Ok(runs)
    }

    /// Starts an operation that this process trusts: its sources are not checked.
    /// It must be in the [registry](super::registry).
    pub fn submit<O: Operation>(&self, operation: &O) -> Result<Run> {
        operation.check()?;
        self.submit_json(O::NAME, &operations::to_json(operation)?, Vec::new())
    }

    pub(crate) fn submit_json(&self, name: &str, input: &str, uploads: Vec<String>) -> Result<Run> {
        super::registry::find(name)?;
        let mut live = self.0.live.lock();
        if live.runs.len() >= MAX_UNFINISHED {
            return Err(Kind::Limit.error(format!(
                "{MAX_UNFINISHED} runs are unfinished, which is the limit; wait, or cancel some"
            )));
        }
        let id = self.0.table.scan([]).next_back().transpose()?.map_or(1, |(_, run)| run.id + 1);
        files::write(&self.file(id, "input"), input.as_bytes())?;
        let run = self.queue(&mut live, Run::new(id, name, uploads))?;
        drop(live);
        self.prune()?;
        Ok(run)
    }

    /// All runs, the newest first, without their notes.
    pub fn list(&self) -> Result<Vec<Run>> {
        let current = |stored: Run| {
            let live = self.0.live.lock().runs.get(&stored.id).map(|(run, _)| run.clone());
            Run { notes: Vec::new(), ..live.unwrap_or(stored) }
        };
        self.0.table.scan([]).rev().map(|row| Ok(current(row?.1))).collect()
    }

    /// One run.
    pub fn show(&self, id: u64) -> Result<Run> {
        self.wait_for(id, Duration::ZERO)
    }

    /// The run, as soon as it has ended or `time` has passed.
    pub fn wait_for(&self, id: u64, time: Duration) -> Result<Run> {
        let (mut live, deadline) = (self.0.live.lock(), Instant::now() + time);
        let going_on = |live: &mut Live| live.runs.contains_key(&id) && !live.stopping;
        self.0.ended.wait_while_until(&mut live, going_on, deadline);
        match live.runs.get(&id) {
            Some(_) if live.stopping => Err(Kind::Unavailable.error("the coordinator is stopping")),
            Some((run, _)) => Ok(run.clone()),
            None => self.stored(id),
        }
    }

    /// Blocks until the run ends, for its output or its error.
    pub fn wait<O: Operation>(&self, id: u64) -> Result<O::Output> {
        while !self.wait_for(id, Duration::from_secs(3600))?.state.is_finished() {}
        operations::from_json(&self.output(id)?)
    }

    /// The output of a run that is done, as JSON.
    pub fn output(&self, id: u64) -> Result<Vec<u8>> {
        self.show(id)?.outcome()?;
        let path = self.file(id, "output");
        fs::read(&path).map_err(|cause| Error::io("read", &path, cause))
    }

    /// Stops a run, which takes a moment. What it has finished stays in the store.
    pub fn cancel(&self, id: u64) -> Result<Run> {
        let mut live = self.0.live.lock();
        let Some((run, progress)) = live.runs.get_mut(&id) else {
            let state = self.stored(id)?.state;
            return Err(Kind::Conflict.error(format!("run {id} has already ended: it is {state}")));
        };
        // Recorded first, so that a restart does not bring the run back.
        let error = Kind::Cancelled.error(format!("run {id} was cancelled"));
        let cancelled = run.clone().ended(Err(error), Utc::now());
        self.save(&cancelled)?;
        match progress {
            Some(progress) => progress.cancel(),
            None => self.retire(&mut live, cancelled),
        }
        drop(live);
        self.wait_for(id, Duration::from_secs(5))
    }

    /// Starts a failed run again, and with it the jobs that were set aside.
    pub fn retry(&self, id: u64) -> Result<Run> {
        let mut live = self.0.live.lock();
        let run = live.runs.get(&id).map_or_else(|| self.stored(id), |(run, _)| Ok(run.clone()))?;
        if run.state != State::Failed {
            let state = run.state;
            return Err(
                Kind::Conflict.error(format!("run {id} is {state}; only a failed run is retried"))
            );
        }
        self.0.hub.forget(id)?;
        let again = Run::new(id, &run.operation, run.uploads);
        self.queue(&mut live, Run { submitted: run.submitted, ..again })
    }

    /// Leaves the unfinished runs as they are, for the next daemon.
    pub(crate) fn stop(&self) {
        let mut live = self.0.live.lock();
        live.stopping = true;
        live.runs.values().filter_map(|(_, progress)| progress.as_ref()).for_each(Progress::cancel);
        self.0.ended.notify_all();
    }

    fn queue(&self, live: &mut Live, run: Run) -> Result<Run> {
        self.save(&run)?;
        live.runs.insert(run.id, (run.clone(), None));
        self.start_queued(live);
        Ok(run)
    }

    fn stored(&self, id: u64) -> Result<Run> {
        let missing =
            || Kind::NotFound.error(format!("there is no run {id}; see `tabiya runs list`"));
        self.0.table.get(id.to_be_bytes())?.ok_or_else(missing)
    }

    fn save(&self, run: &Run) -> Result<()> {
        self.0.table.put(run.id.to_be_bytes(), run)?;
        self.0.store.flush()
    }

    fn file(&self, id: u64, part: &str) -> PathBuf {
        self.0.store.folder().join("runs").join(format!("{id}.{part}.json"))
    }

    fn prune(&self) -> Result<()> {
        let all = self.list()?;
        for run in all.iter().skip(MAX_KEPT).filter(|run| run.state.is_finished()) {
            self.0.hub.forget(run.id)?;
            self.0.table.remove(run.id.to_be_bytes())?;
            for part in ["input", "output"] {
                fs::remove_file(self.file(run.id, part)).ok();
            }
        }
        uploads::sweep(&self.0.store, &all, uploads::UNCLAIMED_LIFE);
        Ok(())
    }
}
