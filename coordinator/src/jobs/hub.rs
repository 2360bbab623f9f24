//! Starts and stops the dispatcher and the embedded workers.

use std::{
    sync::{Arc, atomic::Ordering, mpsc},
    thread::{self, JoinHandle},
    time::Duration,
};

use parking_lot::Mutex;
use tabiya_proto::v1;
use tabiya_worker::{
    devices::{Devices, Program},
    embedded::WorkerArgs,
    slots::{self, MAX_SLOTS, Slots},
};

use super::{
    Jobs, Policy,
    dispatcher::{Dispatcher, Event, JobTable, Order, Worker},
    engines::Engines,
    queue::{Queue, WorkerId},
    status::{SetAside, Status},
};
use crate::{
    error::{Error, Kind, Result},
    progress::Progress,
    store::{Store, Table},
};

/// The workers and queue that all of a process's runs share. They stop with the last handle.
#[derive(Clone)]
pub struct Hub(Arc<Running>);

struct Running {
    table: Arc<JobTable>,
    engines: Mutex<Engines>,
    /// Those of the embedded workers, if there are any, and how long one may be silent.
    devices: Option<(Devices, Duration)>,
    /// Under their run's number and then their id.
    set_aside: Table<SetAside>,
    dispatcher: Mutex<Option<JoinHandle<()>>>,
}

impl Hub {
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
        let table = Arc::new(JobTable::new(sender));
        let set_aside = store.table("set-aside")?;
        let own_engine = (count > 0 || engine.engine.is_some()).then(|| engine.clone());
        let engines = Mutex::new(Engines::new(store, own_engine)?);
        let mut devices = None;
        if count > 0 {
            let results = table.clone();
            let slots =
                Slots::start(count, engine, move |end| results.deliver(WorkerId::EMBEDDED, end))
                    .map_err(Error::no_thread)?;
            devices = Some((slots.devices.clone(), engine.engine_timeout));
            let worker = Worker::embedded(count, move |order| match order {
                Order::Run(posted) => slots.give(posted.id, posted.job),
                Order::Withdraw(job) => slots.withdraw(job),
            });
            table.slots.store(count, Ordering::Relaxed);
            table.tell(Event::Joined { id: WorkerId::EMBEDDED, worker, jobs: Vec::new() });
        }
        let dispatcher = Dispatcher::new(table.clone(), policy, queues, set_aside.clone());
        let thread = thread::Builder::new().name("dispatcher".into());
        let thread = thread.spawn(move || dispatcher.run(events)).map_err(Error::no_thread)?;
        let dispatcher = Some(thread).into();
        Ok(Hub(Arc::new(Running { table, engines, devices, set_aside, dispatcher })))
    }

    /// A handle for one run, whose waits end when `progress` is cancelled.
    pub fn jobs(&self, run: Option<u64>, progress: Progress) -> Jobs {
        Jobs { hub: self.clone(), search_log: None, run, progress, engine: Arc::default() }
    }

    /// A handle for a run that a restart interrupted. It keeps the engine that it began with,
    /// whichever worker is the first to come back.
    pub fn resumed_jobs(&self, run: u64, progress: Progress) -> Result<Jobs> {
        let jobs = self.jobs(Some(run), progress);
        if let Some(engine) = self.0.engines.lock().recall(run)? {
            jobs.engine.get_or_init(|| engine);
        }
        Ok(jobs)
    }

    /// Forgets what is kept for a run between its starts: its engine and its jobs set aside.
    pub fn forget(&self, run: u64) -> Result<()> {
        for row in self.0.set_aside.scan(run.to_be_bytes()) {
            self.0.set_aside.remove(row?.0)?;
        }
        self.0.engines.lock().forget(run)
    }

    /// Lets in a worker's engine for as long as the handle lives, or says why not.
    pub fn admit(&self, engine: v1::Engine) -> Result<Arc<v1::Engine>> {
        self.0.engines.lock().admit(engine)
    }

    pub fn status(&self) -> Result<Status> {
        let status = self.ask(Event::Status)?;
        Ok(Status {
            engine: self.0.engines.lock().current().map(|engine| engine.to_string()),
            set_aside: self.0.set_aside.scan([]).map(|row| Ok(row?.1)).collect::<Result<_>>()?,
            ..status
        })
    }

    pub(super) fn ask<T>(&self, question: fn(mpsc::Sender<T>) -> Event) -> Result<T> {
        let (reply, answer) = mpsc::channel();
        self.table().tell(question(reply));
        let answer = answer.recv_timeout(Duration::from_secs(30));
        answer.map_err(|_| error!(Unavailable, "dispatcher-silent"))
    }

    pub(super) fn offer(&self, program: &Program) -> Result<()> {
        let Some((devices, timeout)) = &self.0.devices else {
            bail!(Invalid, "device-without-workers");
        };
        devices.add(program, *timeout).map_err(|error| Kind::Job.error(error))?;
        self.table().tell(Event::Offered(WorkerId::EMBEDDED, devices.offer()));
        Ok(())
    }

    /// Ends the embedded workers and their engines, and fails every wait.
    pub fn stop(&self) {
        self.0.stop();
    }

    pub fn table(&self) -> &Arc<JobTable> {
        &self.0.table
    }

    pub(super) fn engine(&self, run: Option<u64>) -> Result<Option<Arc<v1::Engine>>> {
        let mut engines = self.0.engines.lock();
        let engine = engines.find()?;
        if let (Some(run), Some(engine)) = (run, &engine) {
            engines.remember(run, engine)?;
        }
        if engines.has_own() {
            self.table().tell(Event::FoundEngine(WorkerId::EMBEDDED));
        }
        Ok(engine)
    }

    /// Has the next run identify the local engine afresh, as it may have been replaced.
    pub fn forget_engine(&self) -> Result<()> {
        self.0.engines.lock().forget_own()
    }
}

impl Running {
    fn stop(&self) {
        self.table.tell(Event::Stop);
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
