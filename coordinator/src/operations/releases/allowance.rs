//! What a rebuild has spent, kept so that a restart or a retry goes on from there.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Rebuild;
use crate::{context::Context, error::Result, store::Table};

/// A kill can win a rebuild no more than this much of its allowance.
const SAVE_EVERY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Spent {
    nodes: u64,
    /// Time at work, so a daemon that is down costs none.
    time: Duration,
    /// The deepest build that was finished.
    level: u8,
}

/// One rebuild's account, over all of its starts.
pub(super) struct Allowance<'a> {
    context: &'a Context,
    rebuild: &'a Rebuild,
    table: Table<Spent>,
    earlier: Duration,
    began: Instant,
    level: Mutex<u8>,
}

impl<'a> Allowance<'a> {
    /// Counts what earlier starts spent as spent by this one.
    pub fn resume(context: &'a Context, rebuild: &'a Rebuild) -> Result<Allowance<'a>> {
        let table = context.store.table("rebuild-allowances");
        let Spent { nodes, time, level } = table.get(key(rebuild))?.unwrap_or_default();
        context.progress.spend(nodes);
        let (began, level) = (Instant::now(), Mutex::new(level));
        Ok(Allowance { context, rebuild, table, earlier: time, began, level })
    }

    /// The deepest level finished so far.
    pub fn level(&self) -> u8 {
        *self.level.lock()
    }

    pub fn finish_level(&self, level: u8) -> Result<()> {
        *self.level.lock() = level;
        self.save()
    }

    /// Does `work`, which is cancelled when the allowance runs out.
    pub fn limit<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (progress, Rebuild { node_allowance, time_allowance, .. }) =
            (&self.context.progress, self.rebuild);
        let left = time_allowance.map(|time| time.saturating_sub(self.earlier));
        progress.allow(*node_allowance, left.and_then(|left| self.began.checked_add(left)));
        let outcome = progress.check().and_then(|()| work());
        progress.allow(None, None);
        outcome
    }

    /// Does `work`, and saves what it spends as it goes and however it ends.
    pub fn record<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = thread::scope(|scope| {
            let (_working, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(SAVE_EVERY) == Err(RecvTimeoutError::Timeout) {
                    // A store that fails this fails the work too, which says why.
                    self.save().ok();
                }
            });
            work()
        });
        let saved = self.save();
        outcome.and_then(|output| saved.map(|()| output))
    }

    /// Forgets a rebuild that has its release.
    pub fn close(self) -> Result<()> {
        self.table.remove(key(self.rebuild))
    }

    fn save(&self) -> Result<()> {
        // The lock keeps an older account from being written over a newer one.
        let level = self.level.lock();
        let (nodes, time) = (self.context.progress.spent(), self.earlier + self.began.elapsed());
        self.table.put(key(self.rebuild), &Spent { nodes, time, level: *level })?;
        self.context.store.flush()
    }
}

fn key(rebuild: &Rebuild) -> String {
    format!("{}/{}", rebuild.recipe, rebuild.due.to_rfc3339())
}
