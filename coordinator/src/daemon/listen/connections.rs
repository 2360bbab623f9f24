//! The open connections: when each is idle, and which to close when there are too many.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, oneshot},
    time::{self, Instant},
};

/// How long a connection may go without a request, and a transfer without progress.
pub const IDLE: Duration = Duration::from_secs(10);
/// The fewest bytes in [`IDLE`] that count as progress.
pub const PROGRESS: usize = 16 << 10;
/// However many descriptors there are, each connection takes memory too.
const MAX_CONNECTIONS: usize = 10_000;

/// What all of a daemon's listeners share, since they share its descriptors and memory.
#[derive(Clone)]
pub struct Connections {
    room: Arc<Semaphore>,
    /// Fewer than `room`, so that a daemon that is full of workers still answers.
    sessions: Arc<Semaphore>,
    /// One large request is answered at a time.
    turn: Arc<Semaphore>,
    open: Arc<Mutex<HashMap<u64, State>>>,
}

struct State {
    /// Requests that are open.
    requests: usize,
    /// Those that the daemon is working on, as opposed to waiting for the client.
    at_work: usize,
    active: Instant,
    /// Dropped to evict it.
    eviction: Option<oneshot::Sender<()>>,
}

/// A handle on one connection, which keeps its place until the last is dropped.
#[derive(Clone)]
pub struct Connection(Arc<Place>);

struct Place {
    all: Connections,
    number: u64,
    _room: OwnedSemaphorePermit,
}

/// Keeps a connection from being idle, and once it is [at work](Busy::at_work), from eviction.
pub struct Busy {
    connection: Connection,
    at_work: bool,
    /// Its place among the sessions, or its turn.
    pub permit: Option<OwnedSemaphorePermit>,
}

impl Connections {
    /// Leaves descriptors for the store and for the engines of so many `workers`.
    pub fn new(workers: usize) -> Connections {
        let files = tabiya_worker::resources::claim_open_files();
        let kept = (files / 4 + 4 * workers).min(files * 3 / 4);
        let room = (files - kept).min(MAX_CONNECTIONS);
        let [room, sessions, turn] =
            [room, room - room / 16, 1].map(|n| Arc::new(Semaphore::new(n)));
        Connections { room, sessions, turn, open: Arc::default() }
    }

    /// A place for a new connection, if need be another's, and what tells it of its eviction.
    /// `None` if all are at work.
    pub async fn admit(&self) -> Option<(Connection, oneshot::Receiver<()>)> {
        let room = loop {
            if let Ok(room) = self.room.clone().try_acquire_owned() {
                break room;
            }
            self.evict()?;
            let freed =
                time::timeout(Duration::from_millis(100), self.room.clone().acquire_owned());
            if let Ok(room) = freed.await {
                break room.ok()?;
            }
        };
        let (number, (eviction, evicted)) = (fastrand::u64(..), oneshot::channel());
        let state =
            State { requests: 0, at_work: 0, active: Instant::now(), eviction: Some(eviction) };
        self.open.lock().insert(number, state);
        Some((Connection(Arc::new(Place { all: self.clone(), number, _room: room })), evicted))
    }

    /// Closes the connection that has kept the daemon waiting longest, if any does.
    pub fn evict(&self) -> Option<()> {
        let mut open = self.open.lock();
        let waiting =
            open.values_mut().filter(|state| state.at_work == 0 && state.eviction.is_some());
        waiting.min_by_key(|state| state.active)?.eviction.take().map(drop)
    }
}

impl Connection {
    fn state<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut open = self.0.all.open.lock();
        change(open.get_mut(&self.0.number).expect("it is listed until it is dropped"))
    }

    pub fn touch(&self) {
        self.state(|state| state.active = Instant::now());
    }

    pub fn request(&self) -> Busy {
        self.state(|state| state.requests += 1);
        Busy { connection: self.clone(), at_work: false, permit: None }
    }

    /// A request that may last for ever, if there is room for one more.
    pub fn session(&self) -> Option<Busy> {
        let session = self.0.all.sessions.clone().try_acquire_owned().ok()?;
        let mut busy = self.request();
        busy.permit = Some(session);
        Some(busy)
    }

    /// Waits until no other large request is being answered.
    pub async fn turn(&self) -> Option<OwnedSemaphorePermit> {
        self.0.all.turn.clone().acquire_owned().await.ok()
    }

    /// Returns once it has had neither a request nor progress for [`IDLE`].
    pub async fn idle(&self) {
        loop {
            let now = Instant::now();
            let since = self.state(|state| if state.requests > 0 { now } else { state.active });
            if since + IDLE <= now {
                return;
            }
            time::sleep_until(since + IDLE).await;
        }
    }
}

impl Busy {
    pub fn at_work(&mut self) {
        if !std::mem::replace(&mut self.at_work, true) {
            self.connection.state(|state| state.at_work += 1);
        }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.connection.state(|state| {
            state.requests -= 1;
            state.at_work -= usize::from(self.at_work);
            state.active = Instant::now();
        });
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.all.open.lock().remove(&self.number);
    }
}
