//! The fault suite. Each fault strikes in every stage, while a job of that stage is leased, and
//! the book and the almanac must come out as they do undisturbed.

use std::{sync::OnceLock, time::Duration};

use tabiya_proto::v1::{Outcome, job_result::Kind};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, Proxy, Redis, Relay, wait_until, worker},
};

use crate::{BUILD, assert_undisturbed, sandbox_with_games};

const ALMANAC: [&str; 8] =
    ["almanac", "--side", "white", "--budget", "5", "--smoothing", "20", "--json"];

#[derive(Clone, Copy, Debug)]
enum Fault {
    WorkerKilled,
    WorkerFrozen,
    EngineKilled,
    CoordinatorKilled,
    RedisRestarted,
    RedisEmptied,
    ConnectionCut,
    DeliveredTwice,
    ResultSpoilt,
}

/// Workers reach the coordinator through `link`, `relay` and `front`; clients through `front`.
struct Cluster {
    workers: [Process; 2],
    link: Proxy,
    relay: Relay,
    front: Proxy,
    coordinator: Coordinator,
    redis_front: Proxy,
    redis: Option<Redis>,
    sandbox: Sandbox,
}

fn serve(sandbox: &Sandbox, redis: &Proxy) -> Coordinator {
    let url = format!("redis://{}", redis.address);
    Coordinator::start(sandbox, &["--workers", "0", "--lease", "2s", "--redis", &url])
}

impl Cluster {
    fn start() -> Cluster {
        let sandbox = sandbox_with_games();
        let redis = Redis::start(&sandbox.path("redis"), &[]);
        let redis_front = Proxy::start(&redis.address, Duration::ZERO);
        let coordinator = serve(&sandbox, &redis_front);
        let front = Proxy::start(&coordinator.grpc, Duration::ZERO);
        let relay = Relay::start(&front.address);
        let link = Proxy::start(&relay.url, Duration::ZERO);
        let workers = [(); 2].map(|()| worker(&link.address, &[]));
        Cluster {
            workers,
            link,
            relay,
            front,
            coordinator,
            redis_front,
            redis: Some(redis),
            sandbox,
        }
    }

    /// Runs a command, and strikes once in each of `stages`.
    fn run(
        &mut self,
        command: &[&str],
        stages: &[fn(&Kind) -> bool],
        faults: &mut impl FnMut() -> Vec<Fault>,
    ) -> String {
        let traps: Vec<_> = stages.iter().map(|&stage| self.relay.catch(stage)).collect();
        let args = [command, &["--coordinator", &self.front.address]].concat();
        let mut client = Process::start(&mut self.sandbox.command(&args));
        for trap in traps {
            let mut outcome = Some(trap());
            // A restart before the client has its run's number would leave it none to follow.
            wait_until("the client follows its run", || {
                client.log().contains("goes on if you leave")
            });
            let session = format!("{:016x}", outcome.as_ref().unwrap().worker);
            let holder = self.workers.iter().position(|worker| worker.log().contains(&session));
            for fault in faults() {
                eprintln!("{fault:?}");
                self.strike(fault, holder.unwrap_or(0), &mut outcome);
            }
            outcome.inspect(|outcome| self.relay.deliver(outcome));
        }
        client.succeeds()
    }

    /// A fault that would lose the result on its way takes it.
    fn strike(&mut self, fault: Fault, holder: usize, outcome: &mut Option<Outcome>) {
        match fault {
            Fault::WorkerKilled => {
                self.workers[holder] = worker(&self.link.address, &[]);
                *outcome = None;
            }
            Fault::WorkerFrozen => {
                self.coordinator.wait_for_workers(2);
                self.workers[holder].signal(libc::SIGSTOP);
                self.coordinator.wait_for_workers(1);
                self.workers[holder].signal(libc::SIGCONT);
            }
            Fault::EngineKilled => self.workers.iter().for_each(Process::kill_children),
            Fault::CoordinatorKilled => {
                self.coordinator.process.kill();
                self.coordinator = serve(&self.sandbox, &self.redis_front);
                self.front.point_at(&self.coordinator.grpc);
                *outcome = None;
            }
            Fault::RedisRestarted | Fault::RedisEmptied => {
                self.redis = None;
                wait_until("Redis is missed", || {
                    self.coordinator.status()["queue"]["error"].is_string()
                });
                let folder = self.sandbox.path("redis");
                if matches!(fault, Fault::RedisEmptied) {
                    std::fs::remove_dir_all(&folder).unwrap();
                }
                self.redis_front.point_at(&self.redis.insert(Redis::start(&folder, &[])).address);
                *outcome = None;
            }
            Fault::ConnectionCut => {
                [&self.link, &self.front, &self.redis_front].into_iter().for_each(Proxy::cut);
                *outcome = None;
            }
            Fault::DeliveredTwice => outcome.iter().for_each(|outcome| self.relay.deliver(outcome)),
            Fault::ResultSpoilt => {
                outcome.iter_mut().for_each(crate::workers::spoil);
            }
        }
    }
}

fn survives(mut faults: impl FnMut() -> Vec<Fault>) -> Cluster {
    static UNDISTURBED_ALMANAC: OnceLock<String> = OnceLock::new();
    let mut cluster = Cluster::start();
    let stages: [fn(&Kind) -> bool; 3] = [
        |kind| matches!(kind, Kind::Parse(_)),
        |kind| matches!(kind, Kind::Count(_)),
        |kind| matches!(kind, Kind::Search(_)),
    ];
    cluster.run(&BUILD, &stages, &mut faults);
    assert_undisturbed(&cluster.sandbox);

    let almanac = cluster.run(&ALMANAC, &[|kind| matches!(kind, Kind::Fold(_))], &mut faults);
    let undisturbed = UNDISTURBED_ALMANAC.get_or_init(|| {
        let sandbox = sandbox_with_games();
        sandbox.ok(&["ingest", "games.pgn"]);
        sandbox.ok(&ALMANAC)
    });
    assert_eq!(&almanac, undisturbed);
    assert_eq!(cluster.sandbox.json(&["status"])["queue"]["depth"], 0);
    cluster
}

fn total(cluster: &Cluster, name: &str) -> u64 {
    cluster.coordinator.status()["totals"][name].as_u64().unwrap()
}

#[test]
fn a_worker_is_killed() {
    assert!(total(&survives(|| vec![Fault::WorkerKilled]), "lost") > 0);
}

#[test]
fn a_worker_is_frozen_and_later_resumed() {
    assert!(total(&survives(|| vec![Fault::WorkerFrozen]), "lost") > 0);
}

#[test]
fn the_engines_are_killed() {
    assert!(total(&survives(|| vec![Fault::EngineKilled]), "failed") > 0);
}

#[test]
fn the_coordinator_is_killed_and_restarted() {
    let cluster = survives(|| vec![Fault::CoordinatorKilled]);
    assert_eq!(cluster.sandbox.json(&["runs", "show", "1"])["starts"], 4);
}

#[test]
fn redis_is_restarted_with_its_data() {
    survives(|| vec![Fault::RedisRestarted]);
}

#[test]
fn redis_is_restarted_empty() {
    survives(|| vec![Fault::RedisEmptied]);
}

#[test]
fn connections_are_cut() {
    survives(|| vec![Fault::ConnectionCut]);
}

#[test]
fn a_result_is_delivered_twice() {
    survives(|| vec![Fault::DeliveredTwice]);
}

#[test]
fn a_result_is_malformed_or_holds_an_illegal_move() {
    assert!(total(&survives(|| vec![Fault::ResultSpoilt]), "failed") > 0);
}

/// `FAULT_SEED` picks another mix.
#[test]
fn a_seeded_mix_of_faults() {
    use Fault::*;
    let seed = std::env::var("FAULT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut all = [
        WorkerKilled,
        WorkerFrozen,
        EngineKilled,
        CoordinatorKilled,
        RedisRestarted,
        RedisEmptied,
        ConnectionCut,
        DeliveredTwice,
        ResultSpoilt,
    ];
    survives(|| {
        rng.shuffle(&mut all);
        all[..3].to_vec()
    });
}
