//! The queue as a Redis Stream with one consumer group, whose pending list is the lease table.
//! No module outside this one names Redis.
//!
//! The stream has one writer and one reader, so what a read will give is known before it is made,
//! and no job waits for a round trip. Redis 6.2 is the oldest that has `XPENDING … IDLE`.

use std::{
    collections::{HashMap, VecDeque, hash_map::Entry},
    mem,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use redis::{
    Client, Connection, ErrorKind, FromRedisValue, InfoDict, Pipeline, RedisError, TlsCertificates,
    streams::{StreamId, StreamInfoGroupsReply, StreamInfoStreamReply, StreamRangeReply},
};
use tabiya_proto::JobId;
use tabiya_shared::{message, message::Message};

use super::Queue;
use crate::error::{Error, Kind, Result};

const GROUP: &str = "workers";
/// It holds every lease, as the dispatcher knows which worker has which job.
const CONSUMER: &str = "dispatcher";
const TIMEOUT: Duration = Duration::from_secs(3);
const FIELD: &str = "job";
/// How long the dispatcher waits for a connection before it turns to its other work.
const GLANCE: Duration = Duration::from_millis(100);

/// One stream. It has no other writer, so its entries' ids are remembered here.
pub struct RedisQueue {
    client: Client,
    connection: Option<Connection>,
    /// The attempt to connect that is under way.
    attempt: Option<Receiver<Result<Connection>>>,
    /// Why there is no connection.
    trouble: Error,
    stream: String,
    entries: HashMap<JobId, String>,
    /// The entries that the group has yet to read, in order. Some may have been deleted.
    unread: VecDeque<(JobId, String)>,
    /// The number of the newest entry. Choosing ids here spares waiting to be told them.
    newest: u64,
    /// Changes that go with the next question.
    unsent: Pipeline,
}

impl RedisQueue {
    /// Connects to the server at `url`. For `rediss://`, `ca` replaces the system's certificates.
    /// A server that is not there yet is no error, but one that waiting cannot mend is.
    pub fn connect(url: &str, ca: Option<Vec<u8>>, stream: String) -> Result<RedisQueue> {
        let client = match ca {
            None => Client::open(url),
            root_cert => {
                Client::build_with_tls(url, TlsCertificates { client_tls: None, root_cert })
            }
        };
        let client = client.map_err(|cause| error!(Invalid, "redis-spelling", cause))?;
        let trouble = unusable(&client, Kind::Unavailable, message!("redis-silent"));
        let (connection, attempt, entries, unread, newest, unsent) = Default::default();
        let mut queue = RedisQueue {
            client,
            connection,
            attempt,
            trouble,
            stream,
            entries,
            unread,
            newest,
            unsent,
        };
        match queue.reconnect(TIMEOUT) {
            Err(error) if error.kind != Kind::Unavailable => Err(error),
            _ => Ok(queue),
        }
    }

    fn ask<T: FromRedisValue>(&mut self, question: &[&str]) -> Result<T> {
        let mut commands = mem::take(&mut self.unsent);
        let connection = self.connection.as_mut().ok_or_else(|| self.trouble.clone())?;
        let answers = commands.cmd(question[0]).arg(&question[1..]).query(connection);
        answers.map(|(answer,)| answer).map_err(|cause| {
            (self.connection, self.trouble) = (None, failure(&self.client, cause));
            self.trouble.clone()
        })
    }

    /// Connects on another thread, so that a host that is silent holds nothing up for longer
    /// than `timeout`.
    fn reconnect(&mut self, timeout: Duration) -> Result<()> {
        let attempt = self.attempt.take().unwrap_or_else(|| {
            let (client, stream, (sender, attempt)) =
                (self.client.clone(), self.stream.clone(), mpsc::channel());
            thread::Builder::new().spawn(move || sender.send(connect(&client, &stream)).ok()).ok();
            attempt
        });
        match attempt.recv_timeout(timeout) {
            Ok(Ok(connection)) => {
                self.connection = Some(connection);
                return Ok(());
            }
            Ok(Err(error)) => self.trouble = error,
            Err(RecvTimeoutError::Timeout) => self.attempt = Some(attempt),
            Err(RecvTimeoutError::Disconnected) => {}
        }
        Err(self.trouble.clone())
    }

    /// In this order, a cut leaves at worst a lease with no entry, which `expired` clears.
    fn delete(&mut self, entry: &str) {
        self.unsent.xdel(&self.stream, &[entry]).ignore();
        self.unsent.xack(&self.stream, GROUP, &[entry]).ignore();
    }
}

fn number_of(entry: &str) -> u64 {
    entry.split('-').next().and_then(|number| number.parse().ok()).unwrap_or(0)
}

fn job_of(entry: &StreamId) -> Option<JobId> {
    entry.get::<String>(FIELD)?.parse().ok()
}

impl Queue for RedisQueue {
    fn open(&mut self) -> Result<()> {
        self.unsent.clear();
        if self.connection.is_none() {
            self.reconnect(GLANCE)?;
        }
        let stream = self.stream.clone();
        let info: StreamInfoStreamReply = self.ask(&["XINFO", "STREAM", &stream])?;
        let groups: StreamInfoGroupsReply = self.ask(&["XINFO", "GROUPS", &stream])?;
        let group = groups.groups.iter().find(|group| group.name == GROUP);
        let last_read = group.map_or(0, |group| number_of(&group.last_delivered_id));
        self.newest = number_of(&info.last_generated_id);
        let all: StreamRangeReply = self.ask(&["XRANGE", &stream, "-", "+"])?;
        (self.entries, self.unread) = Default::default();
        for entry in all.ids {
            let Some(job) = job_of(&entry) else {
                self.delete(&entry.id);
                continue;
            };
            self.unread.extend((number_of(&entry.id) > last_read).then(|| (job, entry.id.clone())));
            self.entries.insert(job, entry.id).inspect(|twin| self.delete(twin));
        }
        Ok(())
    }

    fn push(&mut self, job: JobId) {
        if let Entry::Vacant(place) = self.entries.entry(job) {
            self.newest += 1;
            let entry = place.insert(format!("{}-0", self.newest));
            self.unsent.xadd(&self.stream, &*entry, &[(FIELD, job.to_string())]).ignore();
            self.unread.push_back((job, entry.clone()));
        }
    }

    fn lease(&mut self, count: usize) -> Vec<JobId> {
        let unread = std::iter::from_fn(|| self.unread.pop_front());
        let present = unread.filter(|(job, entry)| self.entries.get(job) == Some(entry));
        let jobs = Vec::from_iter(present.map(|(job, _)| job).take(count));
        if !jobs.is_empty() {
            let count = jobs.len().to_string();
            let read = ["GROUP", GROUP, CONSUMER, "COUNT", &count, "STREAMS", &self.stream, ">"];
            self.unsent.cmd("XREADGROUP").arg(&read).ignore();
        }
        jobs
    }

    fn renew(&mut self, job: JobId) {
        if let Some(entry) = self.entries.get(&job) {
            let claim = [&self.stream, GROUP, CONSUMER, "0", entry, "FORCE", "JUSTID"];
            self.unsent.cmd("XCLAIM").arg(&claim).ignore();
        }
    }

    fn expired(&mut self, lease: Duration) -> Result<Vec<JobId>> {
        let (idle, count) =
            (lease.as_millis().to_string(), self.entries.len().max(1000).to_string());
        let query = ["XPENDING", &self.stream.clone(), GROUP, "IDLE", &idle, "-", "+", &count];
        let pending: Vec<(String, String, u64, u64)> = self.ask(&query)?;
        let mut expired = Vec::new();
        let jobs = self.entries.iter().filter(|_| !pending.is_empty());
        let jobs: HashMap<_, _> = jobs.map(|(&job, entry)| (entry.clone(), job)).collect();
        for (entry, ..) in pending {
            match jobs.get(&entry) {
                Some(&job) => expired.push(job),
                None => self.delete(&entry),
            }
        }
        Ok(expired)
    }

    fn remove(&mut self, job: JobId) {
        self.entries.remove(&job).inspect(|entry| self.delete(entry));
    }
}

/// A connection to a server that can keep the queue, with the stream and its group in place.
fn connect(client: &Client, stream: &str) -> Result<Connection> {
    let failed = |cause| failure(client, cause);
    let mut connection = client.get_connection_with_timeout(TIMEOUT).map_err(failed)?;
    connection.set_read_timeout(Some(TIMEOUT)).map_err(failed)?;
    connection.set_write_timeout(Some(TIMEOUT)).map_err(failed)?;
    // A user who may not ask this finds out from the commands that follow.
    match redis::cmd("INFO").query::<InfoDict>(&mut connection) {
        Ok(info) if info.get("cluster_enabled") == Some(1) => {
            return Err(unusable(client, Kind::Invalid, message!("redis-cluster")));
        }
        Err(cause) if cause.is_io_error() => return Err(failed(cause)),
        _ => {}
    }
    match redis::cmd("XGROUP")
        .arg(&["CREATE", stream, GROUP, "0", "MKSTREAM"])
        .exec(&mut connection)
    {
        Err(cause) if cause.code() != Some("BUSYGROUP") => return Err(failed(cause)),
        _ => {}
    }
    let newest_command = [stream, GROUP, "IDLE", "0", "-", "+", "1"];
    redis::cmd("XPENDING").arg(&newest_command).exec(&mut connection).map_err(
        |cause| match cause.code() {
            Some("ERR") => unusable(client, Kind::Invalid, message!("redis-too-old")),
            _ => failed(cause),
        },
    )?;
    Ok(connection)
}

/// [`Kind::Unavailable`] if waiting may mend it: the server is away, starting, full or failing over.
fn failure(client: &Client, cause: RedisError) -> Error {
    if cause.is_cluster_error() || cause.to_string().contains("in cluster mode") {
        return unusable(client, Kind::Invalid, message!("redis-cluster"));
    }
    let is_wrong = cause.kind() == ErrorKind::AuthenticationFailed
        || matches!(cause.code(), Some("NOAUTH" | "WRONGPASS" | "NOPERM" | "WRONGTYPE"))
        || cause.code() == Some("ERR") && !cause.to_string().contains("max number of clients")
        || cause.to_string().contains("invalid peer certificate");
    let kind = if is_wrong { Kind::Invalid } else { Kind::Unavailable };
    unusable(client, kind, Message::Text(cause.to_string()))
}

fn unusable(client: &Client, kind: Kind, cause: Message) -> Error {
    let address = client.get_connection_info().addr();
    kind.error(message!("redis-unusable", address, cause))
}
