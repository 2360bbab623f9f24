//! Starts and stops the dispatcher and the embedded workers.

use std::{
    sync::{Arc, atomic::Ordering, mpsc},
    thread::{self, JoinHandle},
};

use parking_lot::{Mutex, MutexGuard};
use tabiya_proto::v1;
use tabiya_worker::{
    devices::Program,
    programs::Programs,
    slots::{self, MAX_SLOTS, Slots, WorkerArgs},
    uci::EngineArgs,
};

use super::{
    Jobs, Policy,
    dispatcher::{Dispatcher, JobTable, Order, Worker, WorkerId},
    engines::Engines,
    queue::Queue,
    status::Status,
};
use crate::{
    error::{Error, Kind, Result},
    progress::Progress,
    store::Store,
};

/// The workers and queue that all of a process's runs share. They stop with the last handle.
#[derive(Clone)]
pub struct Hub(Arc<Running>);

struct Running {
    table: Arc<JobTable>,
    engines: Mutex<Engines>,
    /// Those of the embedded workers, if there are any.
    programs: Option<Arc<Programs>>,
    dispatcher: Mutex<Option<JoinHandle<()>>>,
}

impl Hub {
    /// The engine's flags that the embedded workers have, if there are any.
    pub fn engine_args(&self) -> Option<EngineArgs> {
        self.0.engines.lock().args.clone()
    }

    /// Starts with one queue for jobs that need no engine, and one for searches and games.
    pub fn start(
        store: &Store,
        WorkerArgs { workers, engine }: &WorkerArgs,
        policy: Policy,
        queues: [Box<dyn Queue>; 2],
    ) -> Result<Hub> {
        let count = workers.unwrap_or_else(slots::all_cores);
        if count > MAX_SLOTS {
            bail!(Limit, "too-many-workers", most = MAX_SLOTS);
        }
        let (sender, events) = mpsc::channel();
        let table = Arc::new(JobTable::new(sender, store.table("set-aside")));
        let own_engine = (count > 0 || engine.engine.is_some()).then(|| engine.clone());
        let engines = Mutex::new(Engines::new(store, own_engine));
        let programs = (count > 0).then(|| embed(&table, count, engine)).transpose()?;
        let dispatcher = Dispatcher::new(table.clone(), policy, queues);
        let thread = thread::Builder::new().name("dispatcher".into());
        let thread = thread.spawn(move || dispatcher.run(events)).map_err(Error::no_thread)?;
        let dispatcher = Some(thread).into();
        Ok(Hub(Arc::new(Running { table, engines, programs, dispatcher })))
    }

    /// A handle for one run, whose waits end when `progress` is cancelled.
    pub fn jobs(&self, run: Option<u64>, progress: Progress) -> Jobs {
        let (engine, _resumed, devices) = Default::default();
        Jobs { hub: self.clone(), run, progress, engine, _resumed, devices }
    }

    /// A handle for a run that a restart interrupted. It keeps the engine that it began with,
    /// whichever worker is the first to come back.
    pub fn resumed_jobs(&self, run: u64, progress: Progress) -> Result<Jobs> {
        Ok(Jobs { _resumed: self.engines().recall(run)?, ..self.jobs(Some(run), progress) })
    }

    /// Forgets what is kept for a run between its starts: its engine and its jobs set aside.
    pub fn forget(&self, run: u64) -> Result<()> {
        self.table().set_aside.clear(run.to_be_bytes())?;
        self.engines().forget(run)
    }

    pub fn status(&self) -> Result<Status> {
        let status = self.table().ask(Dispatcher::status)?;
        let engine = self.engines().current().map(|(engine, _)| engine.to_string());
        Ok(Status { engine, set_aside: self.table().set_aside.values([])?, ..status })
    }

    pub(super) fn offer(&self, program: &Program) -> Result<v1::Engine> {
        let programs = self.0.programs.as_ref();
        let programs = programs.ok_or_else(|| error!(Invalid, "device-without-workers"))?;
        let engine = programs.add(program).map_err(|error| Kind::Job.error(error))?;
        self.table().offered(WorkerId::EMBEDDED, programs.offer());
        Ok(engine)
    }

    /// Ends the embedded workers and their engines, and fails every wait.
    pub fn stop(&self) {
        self.0.stop();
    }

    pub fn table(&self) -> &Arc<JobTable> {
        &self.0.table
    }

    pub fn engines(&self) -> MutexGuard<'_, Engines> {
        self.0.engines.lock()
    }

    /// Has the next request identify the engine afresh, as a run does.
    pub fn forget_engine(&self) {
        self.engines().found = None;
    }
}

/// Starts the workers inside this process.
fn embed(table: &Arc<JobTable>, count: usize, engine: &EngineArgs) -> Result<Arc<Programs>> {
    let (id, results, offers) = (WorkerId::EMBEDDED, table.clone(), table.clone());
    let slots = Slots::start(count, engine, move |end| results.deliver(id, end));
    let slots = slots.map_err(Error::no_thread)?;
    let programs = slots.programs.clone();
    let worker = Worker::new("embedded".into(), count, false, move |order| match order {
        Order::Run(posted) => slots.give(posted.id, posted.job),
        Order::Withdraw(job) => slots.withdraw(job),
        Order::Echo(_) => {}
        Order::Look(device, answer) => {
            let offers = offers.clone();
            // With no thread there is no answer, and the run asks again.
            _ = slots.programs.clone().look(device, move |found, offer| {
                offers.offered(id, offer);
                answer(found);
            });
        }
    });
    table.slots.store(count, Ordering::Relaxed);
    table.tell(move |dispatcher| dispatcher.join(id, worker, Vec::new()));
    table.offered(id, programs.offer());
    Ok(programs)
}

impl Running {
    fn stop(&self) {
        self.table.is_open.store(false, Ordering::Relaxed);
        // Any event wakes it.
        self.table.tell(|_| ());
        if let Some(thread) = self.dispatcher.lock().take() {
            thread.join().ok();
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
    }
}
