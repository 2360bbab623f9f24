//! Leases, tries and fairness, with scripted workers, on both queues.

use std::{
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use tabiya_proto::{JobId, Task, play::PlayTask, search::SearchTask, v1};
use tabiya_shared::{
    analysis::{Analysis, Effort, Search},
    line::Line,
};
use tabiya_worker::slots::Outcome;

use super::{Order, Worker, WorkerId};
use crate::{
    jobs::{
        Hub, Policy, Ticket, WorkerArgs,
        queue::{MemoryQueue, Queue, tests::RedisServer},
    },
    progress::Progress,
    store::Store,
};

const PATIENCE: Duration = Duration::from_secs(30);
const LONG_LEASE: Duration = Duration::from_secs(600);

/// A search of a mate, whose right result is an empty one.
fn numbered(number: u32) -> SearchTask {
    let position = "f3 e5 g4 Qh4".parse::<Line>().unwrap().end();
    let search = Search { position, effort: Effort::Depth(number + 1), lines: 1, only: vec![] };
    SearchTask::new(v1::Engine::default(), &search).unwrap()
}

fn id(number: u32) -> JobId {
    JobId::of(&numbered(number).job())
}

fn submit(hub: &Hub, run: u64, number: u32) -> Ticket<Analysis> {
    hub.jobs(Some(run), Progress::silent()).submit(numbered(number))
}

struct Scripted {
    hub: Hub,
    id: WorkerId,
    orders: Receiver<Order>,
}

impl Scripted {
    fn join(hub: &Hub, number: u64) -> Scripted {
        let ((sender, orders), id) = (mpsc::channel(), WorkerId(number));
        let obey = move |order| match order {
            Order::Look(_, answer) => {
                answer(Ok(v1::Engine { name: "Test".into(), fingerprint: number }))
            }
            Order::Echo(_) => {}
            order => drop(sender.send(order)),
        };
        let worker = Worker::new(format!("w{number}"), 1, true, obey);
        hub.table().tell(move |dispatcher| dispatcher.join(id, worker, Vec::new()));
        Scripted { hub: hub.clone(), id, orders }
    }

    #[track_caller]
    fn next_job(&self) -> JobId {
        loop {
            if let Order::Run(posted) = self.orders.recv_timeout(PATIENCE).unwrap() {
                return posted.id;
            }
        }
    }

    fn answer(&self, job: JobId, rightly: bool) {
        let kind = rightly.then(|| v1::job_result::Kind::Search(Default::default()));
        let outcome = Outcome { job, result: Ok(v1::JobResult { kind }), took: Duration::ZERO };
        self.hub.table().deliver(self.id, outcome);
    }

    fn heartbeat(&self, jobs: &[JobId]) {
        let (id, jobs) = (self.id, jobs.to_vec());
        self.hub.table().tell(move |dispatcher| dispatcher.hear(id, &jobs, 1, 0));
    }
}

fn on_both(lease: Duration, test: fn(&Hub)) {
    let (redis, memory) =
        (RedisServer::start(), || Box::<MemoryQueue>::default() as Box<dyn Queue>);
    for queues in [[memory(), memory()], [redis.queue("data"), redis.queue("searches")]] {
        let folder = tempfile::tempdir().unwrap();
        let workers = WorkerArgs { workers: Some(0), ..WorkerArgs::default() };
        let policy = Policy { lease, max_tries: 3 };
        test(&Hub::start(&Store::open(folder.path()).unwrap(), &workers, policy, queues).unwrap());
    }
}

#[test]
fn runs_share_a_job_and_a_second_result_changes_nothing() {
    on_both(LONG_LEASE, |hub| {
        let tickets = [submit(hub, 1, 7), submit(hub, 2, 7)];
        drop(submit(hub, 3, 7));
        let worker = Scripted::join(hub, 1);
        let job = worker.next_job();
        worker.answer(job, true);
        worker.answer(job, true);
        assert!(tickets.into_iter().all(|ticket| ticket.wait().is_ok()));
        let status = hub.status().unwrap();
        assert_eq!((status.totals.done, status.queue.depth), (1, 0));
    });
}

#[test]
fn a_dropped_ticket_withdraws_its_job() {
    on_both(LONG_LEASE, |hub| {
        let (worker, ticket) = (Scripted::join(hub, 1), submit(hub, 1, 7));
        assert_eq!(worker.next_job(), id(7));
        drop(ticket);
        assert!(
            matches!(worker.orders.recv_timeout(PATIENCE), Ok(Order::Withdraw(job)) if job == id(7))
        );
    });
}

#[test]
fn a_rejected_job_goes_elsewhere_and_in_the_end_is_set_aside() {
    on_both(LONG_LEASE, |hub| {
        let workers = [1, 2].map(|number| Scripted::join(hub, number));
        let ticket = submit(hub, 5, 7);
        for worker in [&workers[0], &workers[1], &workers[0]] {
            worker.answer(worker.next_job(), false);
        }
        let error = ticket.wait().unwrap_err().to_string();
        assert!(
            error.contains("after 3 tries: on w1, its result was rejected: it is for another kind"),
            "{error}"
        );
        let set_aside = hub.status().unwrap().set_aside;
        assert_eq!((set_aside[0].run, set_aside[0].failures.len()), (5, 3));
        hub.forget(5).unwrap();
        assert!(hub.status().unwrap().set_aside.is_empty());
    });
}

#[test]
fn only_its_holders_heartbeat_keeps_a_lease() {
    on_both(Duration::from_secs(2), |hub| {
        let holder = Scripted::join(hub, 1);
        let _tickets = [submit(hub, 1, 7), submit(hub, 1, 8)];
        let (kept, dropped) = (holder.next_job(), holder.next_job());
        let withdrawn = loop {
            holder.heartbeat(&[kept]);
            hub.table().tell(move |dispatcher| dispatcher.hear(WorkerId(9), &[dropped], 1, 0));
            match holder.orders.try_recv() {
                Ok(Order::Withdraw(job)) => break job,
                _ => thread::sleep(Duration::from_millis(50)),
            }
        };
        assert_eq!((withdrawn, holder.next_job()), (dropped, dropped));
        assert_eq!(hub.status().unwrap().totals.lost, 1);
    });
}

#[test]
fn a_job_that_kills_its_workers_is_given_up_but_handing_back_is_free() {
    on_both(LONG_LEASE, |hub| {
        let ticket = submit(hub, 1, 7);
        for number in 1..=32 {
            Scripted::join(hub, number).next_job();
            hub.table().tell(move |dispatcher| dispatcher.part(WorkerId(number), number <= 20));
        }
        assert!(ticket.wait().unwrap_err().to_string().contains("12 workers died"));
    });
}

#[test]
fn a_job_in_waiting_moves_to_an_idle_worker() {
    on_both(LONG_LEASE, |hub| {
        let busy = Scripted::join(hub, 1);
        let _tickets = [submit(hub, 1, 7), submit(hub, 1, 8)];
        assert_eq!((busy.next_job(), busy.next_job()), (id(7), id(8)));
        assert_eq!(Scripted::join(hub, 2).next_job(), id(8));
    });
}

#[test]
fn a_job_goes_only_to_a_worker_that_can_do_it_and_holds_up_no_other() {
    /// Games with the device of this fingerprint.
    fn games(fingerprint: u64) -> PlayTask {
        let device = v1::EnginePlayer { engine: device(fingerprint).engine, effort: None };
        PlayTask::new(device, Default::default(), Default::default(), 0, None)
    }
    fn device(fingerprint: u64) -> v1::OfferedDevice {
        let engine = Some(v1::Engine { name: "Test".into(), fingerprint });
        v1::OfferedDevice { name: "test".into(), engine }
    }

    on_both(LONG_LEASE, |hub| {
        let jobs = hub.jobs(Some(1), Progress::silent());
        let _tickets = (jobs.submit(games(2)), jobs.submit(games(3)), submit(hub, 1, 7));
        let plain = Scripted::join(hub, 1);
        assert_eq!(plain.next_job(), id(7));
        let workers = [2, 3].map(|number| Scripted::join(hub, number));
        for worker in workers.iter().rev() {
            let offer = v1::Offer { devices: vec![device(worker.id.0)], timeout_millis: 0 };
            hub.table().offered(worker.id, offer);
            assert_eq!(worker.next_job(), JobId::of(&games(worker.id.0).job()));
        }
        assert_eq!(jobs.device("test").unwrap().fingerprint, 2);
    });
}

#[test]
fn a_run_that_waits_for_its_first_worker_counts_in_the_depth() {
    on_both(LONG_LEASE, |hub| {
        let depth = || hub.status().unwrap().queue.depth;
        let (sender, notes) = mpsc::channel();
        let progress = Progress::new(move |_| _ = sender.send(()));
        let jobs = hub.jobs(Some(1), progress.clone());
        thread::scope(|scope| {
            scope.spawn(|| jobs.engine().unwrap_err());
            scope.spawn(|| jobs.device("test").unwrap_err());
            let told = [(); 2].map(|()| notes.recv_timeout(PATIENCE));
            let waiting = depth();
            progress.cancel();
            assert_eq!((told, waiting), ([Ok(()); 2], 2));
        });
        assert_eq!(depth(), 0);
    });
}

#[test]
fn a_short_run_does_not_wait_for_a_long_ones_stage() {
    on_both(LONG_LEASE, |hub| {
        let _long: Vec<_> = (0..500).map(|number| submit(hub, 1, number)).collect();
        let (_short, worker) = (submit(hub, 2, 999), Scripted::join(hub, 1));
        let jobs = std::iter::repeat_with(|| worker.next_job());
        let before = jobs.take_while(|&job| job != id(999)).map(|job| worker.answer(job, true));
        assert!(before.count() <= 8);
    });
}
