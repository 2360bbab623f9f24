//! How far a run has come, and the switch that cancels it.

mod terminal;

use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tabiya_shared::message::Message;
pub use terminal::{describe, time};

use crate::error::Result;

/// One stage of a run, at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// Its place in the run, from 1.
    pub number: u32,
    pub name: Message,
    /// What it counts, such as `searches` or `bytes`.
    pub unit: String,
    pub done: u64,
    /// How many there are, if that is known.
    pub total: Option<u64>,
    pub seconds: f64,
    /// How long it should still take, at its pace so far.
    pub eta_seconds: Option<f64>,
}

/// Something to tell whoever follows a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A stage began or advanced.
    Stage(Stage),
    /// A line worth keeping.
    Note(Message),
}

/// What a run has spent, and where its searches must stop.
#[derive(Default)]
struct Allowance {
    spent: u64,
    nodes: Option<u64>,
    deadline: Option<Instant>,
    cancelled: bool,
}

/// A handle on a run's progress.
#[derive(Clone)]
pub struct Progress(Arc<Shared>);

struct Shared {
    watcher: Box<dyn Fn(Event) + Send + Sync>,
    stage: Mutex<Option<(Stage, Instant)>>,
    allowance: Mutex<Allowance>,
}

impl Progress {
    pub fn new(watcher: impl Fn(Event) + Send + Sync + 'static) -> Progress {
        Progress(Arc::new(Shared {
            watcher: Box::new(watcher),
            stage: Mutex::default(),
            allowance: Mutex::default(),
        }))
    }

    pub fn silent() -> Progress {
        Progress::new(drop)
    }

    /// Shows a bar on a terminal, and plain lines in a log.
    pub fn on_stderr() -> Progress {
        Progress::new(terminal::watcher())
    }

    /// Passes on what happened elsewhere, as in a daemon's run.
    pub fn tell(&self, event: Event) {
        (self.0.watcher)(event);
    }

    /// Begins a stage, which ends the one before.
    pub fn stage(&self, name: Message, unit: &str, total: Option<u64>) {
        let mut current = self.0.stage.lock();
        let number = current.as_ref().map_or(1, |(stage, _)| stage.number + 1);
        let stage = Stage {
            number,
            name,
            unit: unit.into(),
            done: 0,
            total,
            seconds: 0.0,
            eta_seconds: None,
        };
        *current = Some((stage.clone(), Instant::now()));
        (self.0.watcher)(Event::Stage(stage));
    }

    /// Says anew what the stage does, with what it has found so far.
    pub fn rename(&self, name: Message) {
        if let Some((stage, _)) = &mut *self.0.stage.lock() {
            stage.name = name;
        }
    }

    pub fn advance(&self, amount: u64) {
        self.update(|stage| stage.done += amount);
    }

    /// Corrects the size of the stage.
    pub fn set_total(&self, total: Option<u64>) {
        self.update(|stage| stage.total = total);
    }

    /// Makes the stage larger, if its size is known.
    pub fn add_to_total(&self, amount: u64) {
        self.update(|stage| stage.total = stage.total.map(|total| total + amount));
    }

    fn update(&self, change: impl FnOnce(&mut Stage)) {
        if let Some((stage, began)) = &mut *self.0.stage.lock() {
            change(stage);
            stage.seconds = began.elapsed().as_secs_f64();
            stage.eta_seconds = stage.total.and_then(|total| eta(stage.seconds, stage.done, total));
            (self.0.watcher)(Event::Stage(stage.clone()));
        }
    }

    /// Prints a line that stays.
    pub fn note(&self, line: Message) {
        (self.0.watcher)(Event::Note(line));
    }

    /// Counts nodes that an engine has searched for this run.
    pub fn spend(&self, nodes: u64) {
        let mut allowance = self.0.allowance.lock();
        allowance.spent = allowance.spent.saturating_add(nodes);
    }

    pub fn spent(&self) -> u64 {
        self.0.allowance.lock().spent
    }

    /// Has [`check`](Progress::check) fail once the run has spent `nodes` in all, or at `deadline`.
    pub fn allow(&self, nodes: Option<u64>, deadline: Option<Instant>) {
        let mut allowance = self.0.allowance.lock();
        (allowance.nodes, allowance.deadline) = (nodes, deadline);
    }

    pub fn cancel(&self) {
        self.0.allowance.lock().cancelled = true;
    }

    /// Fails once the run has been asked to stop.
    pub fn check(&self) -> Result<()> {
        let Allowance { spent, nodes, deadline, cancelled } = *self.0.allowance.lock();
        if cancelled {
            bail!(Cancelled, "cancelled");
        }
        if nodes.is_some_and(|nodes| spent >= nodes)
            || deadline.is_some_and(|deadline| Instant::now() >= deadline)
        {
            bail!(Cancelled, "allowance-spent");
        }
        Ok(())
    }
}

/// The seconds that the rest of `total` should take, if `done` took `seconds`.
pub fn eta(seconds: f64, done: u64, total: u64) -> Option<f64> {
    (done > 0).then(|| seconds * total.saturating_sub(done) as f64 / done as f64)
}
