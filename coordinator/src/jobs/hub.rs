//! Starts and stops the dispatcher and the embedded workers.

use std::{
    sync::{Arc, atomic::Ordering, mpsc},
    thread::{self, JoinHandle},
    time::Duration,
};

use parking_lot::{Mutex, MutexGuard};
use tabiya_proto::v1;
use tabiya_worker::{
    devices::{Devices, Program},
    embedded::WorkerArgs,
    slots::{self, MAX_SLOTS, Slots},
};

use super::{
    Jobs, Policy,
    dispatcher::{Dispatcher, Event, JobTable, Order, Worker},
    engines::{Engines, Hold},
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
    devices: Option<(Devices, Option<Duration>)>,
    /// Under their run's number and then their id.
    set_aside: Table<SetAside>,
    dispatcher: Mutex<Option<JoinHandle<()>>>,
}

impl Hub {
    /// The engine's flags that the embedded workers have, if there are any.
    pub fn engine_args(&self) -> Option<tabiya_worker::uci::EngineArgs> {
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
            let (offer, offers) = (slots.offer(), table.clone());
            let worker = Worker::embedded(count, move |order| match order {
                Order::Run(posted) => slots.give(posted.id, posted.job),
                Order::Withdraw(job) => slots.withdraw(job),
                Order::Look(device, answer) => {
                    let offers = offers.clone();
                    let looking = slots.look(device, move |found, offer| {
                        offers.tell(Event::Offered(WorkerId::EMBEDDED, offer));
                        answer(found);
                    });
                    // With no thread there is no answer, and the run asks again.
                    looking.ok();
                }
            });
            table.slots.store(count, Ordering::Relaxed);
            table.tell(Event::Joined { id: WorkerId::EMBEDDED, worker, jobs: Vec::new() });
            table.tell(Event::Offered(WorkerId::EMBEDDED, offer));
        }
        let dispatcher = Dispatcher::new(table.clone(), policy, queues, set_aside.clone());
        let thread = thread::Builder::new().name("dispatcher".into());
        let thread = thread.spawn(move || dispatcher.run(events)).map_err(Error::no_thread)?;
        let dispatcher = Some(thread).into();
        Ok(Hub(Arc::new(Running { table, engines, devices, set_aside, dispatcher })))
    }

    /// A handle for one run, whose waits end when `progress` is cancelled.
    pub fn jobs(&self, run: Option<u64>, progress: Progress) -> Jobs {
        Jobs {
            hub: self.clone(),

            run,
            progress,
            engine: Arc::default(),
            _resumed: None,
            devices: Arc::default(),
        }
    }

    /// A handle for a run that a restart interrupted. It keeps the engine that it began with,
    /// whichever worker is the first to come back.
    pub fn resumed_jobs(&self, run: u64, progress: Progress) -> Result<Jobs> {
        Ok(Jobs { _resumed: self.engines().recall(run)?, ..self.jobs(Some(run), progress) })
    }

    /// Forgets what is kept for a run between its starts: its engine and its jobs set aside.
    pub fn forget(&self, run: u64) -> Result<()> {
        for row in self.0.set_aside.scan(run.to_be_bytes()) {
            self.0.set_aside.remove(row?.0)?;
        }
        self.engines().forget(run)
    }

    /// Lets in a worker's engine for as long as the handle lives, or says why not.
    pub fn admit(&self, engine: v1::Engine) -> Result<Hold> {
        self.engines().admit(engine)
    }

    pub fn status(&self) -> Result<Status> {
        let status = self.ask(Event::Status)?;
        Ok(Status {
            engine: self.engines().current().map(|(engine, _)| engine.to_string()),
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

    pub(super) fn offer(&self, program: &Program) -> Result<v1::Engine> {
        let Some((devices, timeout)) = &self.0.devices else {
            bail!(Invalid, "device-without-workers");
        };
        let engine = devices.add(program, *timeout).map_err(|error| Kind::Job.error(error))?;
        self.table().tell(Event::Offered(WorkerId::EMBEDDED, devices.offer(*timeout)));
        Ok(engine)
    }

    /// Ends the embedded workers and their engines, and fails every wait.
    pub fn stop(&self) {
        self.0.stop();
    }

    pub fn table(&self) -> &Arc<JobTable> {
        &self.0.table
    }

    pub(super) fn engines(&self) -> MutexGuard<'_, Engines> {
        self.0.engines.lock()
    }

    /// Has the next request identify the engine afresh, as a run does.
    pub fn forget_engine(&self) {
        self.engines().forget_recent();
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
