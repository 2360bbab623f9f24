//! What every queue must do, tried on the one in memory and on a real Redis server.

use std::{
    net::TcpListener,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tabiya_proto::JobId;

use super::{MemoryQueue, Queue, RedisQueue};

const JOBS: [JobId; 3] = [JobId(30), JobId(10), JobId(20)];

/// A `redis-server` of the test's own.
pub struct RedisServer {
    process: Child,
    url: String,
}

impl RedisServer {
    pub fn start() -> RedisServer {
        let began = Instant::now();
        loop {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            let password = fastrand::u64(..).to_string();
            let process = Command::new("redis-server")
                .args(["--bind", "127.0.0.1", "--save", "", "--port", &port.to_string()])
                .args(["--requirepass", &password])
                .stdout(Stdio::null())
                .spawn()
                .expect("redis-server is installed");
            let mut server =
                RedisServer { process, url: format!("redis://:{password}@127.0.0.1:{port}") };
            // It exits if another process took the port in the meantime.
            while server.process.try_wait().unwrap().is_none() {
                match RedisQueue::connect(&server.url, None, "probe".into())
                    .and_then(|mut queue| queue.open())
                {
                    Ok(_) => return server,
                    Err(error) => assert!(began.elapsed().as_secs() < 60, "{error}"),
                }
                thread::sleep(Duration::from_millis(10));
            }
            assert!(began.elapsed().as_secs() < 60, "redis-server does not start");
        }
    }

    pub fn queue(&self, stream: &str) -> Box<dyn Queue> {
        let mut queue = RedisQueue::connect(&self.url, None, stream.into()).unwrap();
        queue.open().unwrap();
        Box::new(queue)
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn on_both(test: fn(&mut dyn Queue)) {
    test(&mut MemoryQueue::default());
    test(&mut *RedisServer::start().queue("test"));
}

#[test]
fn jobs_are_leased_once_each_and_in_order() {
    on_both(|queue| {
        [JOBS[0], JOBS[1], JOBS[0]].iter().for_each(|&job| queue.push(job));
        assert_eq!(queue.lease(1), [JOBS[0]]);
        JOBS.iter().for_each(|&job| queue.push(job));
        assert_eq!(queue.lease(3), [JOBS[1], JOBS[2]]);
        assert_eq!(queue.lease(1), []);
    });
}

#[test]
fn a_lease_expires_unless_it_is_renewed() {
    on_both(|queue| {
        JOBS.iter().for_each(|&job| queue.push(job));
        queue.lease(2);
        assert_eq!(queue.expired(Duration::from_secs(600)).unwrap(), []);
        let lease = Duration::from_millis(1000);
        thread::sleep(lease + lease / 10);
        [JOBS[0], JobId(99)].iter().for_each(|&job| queue.renew(job));
        assert_eq!(queue.expired(lease).unwrap(), [JOBS[1]]);
        queue.renew(JOBS[2]);
        assert_eq!(queue.expired(Duration::ZERO).unwrap(), JOBS, "one that waited has a lease too");
    });
}

#[test]
fn a_removed_job_is_gone_and_may_come_again() {
    on_both(|queue| {
        JOBS.iter().for_each(|&job| queue.push(job));
        queue.lease(1);
        [JOBS[0], JOBS[1], JobId(99)].iter().for_each(|&job| queue.remove(job));
        assert_eq!(queue.expired(Duration::ZERO).unwrap(), []);
        queue.push(JOBS[0]);
        assert_eq!(queue.lease(3), [JOBS[2], JOBS[0]]);
    });
}

#[test]
fn opening_again_keeps_jobs_and_leases() {
    on_both(|queue| {
        JOBS[..2].iter().for_each(|&job| queue.push(job));
        queue.lease(1);
        queue.expired(Duration::ZERO).unwrap();
        queue.open().unwrap();
        JOBS.iter().for_each(|&job| queue.push(job));
        assert_eq!(queue.expired(Duration::ZERO).unwrap(), [JOBS[0]]);
        assert_eq!(queue.lease(3), [JOBS[1], JOBS[2]]);
    });
}

#[test]
fn changes_reach_redis_only_with_a_question() {
    let server = RedisServer::start();
    let mut other = redis::Client::open(&server.url[..]).unwrap().get_connection().unwrap();
    let mut length = || redis::cmd("XLEN").arg("test").query::<usize>(&mut other).unwrap();
    let mut queue = server.queue("test");
    JOBS.iter().for_each(|&job| queue.push(job));
    queue.renew(JOBS[2]);
    queue.remove(JOBS[0]);
    assert_eq!((queue.lease(1), length()), (vec![JOBS[1]], 0));
    assert_eq!((queue.expired(Duration::ZERO).unwrap(), length()), (JOBS[1..].to_vec(), 2));
}
