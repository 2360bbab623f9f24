//! The books that are in memory. Each has one [`Draft`], so that all clients' edits take turns.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;

use super::{
    draft::Draft,
    file::{self, Stamp},
    output::Snapshot,
    records::Records,
};
use crate::{
    error::{Kind, Result},
    progress::Progress,
    store::Store,
};

/// Past this many, books that no request is using are put away.
const IN_MEMORY: usize = 4;
/// Work on a whole book cannot be stopped, and the page asks again at each edit. Requests that
/// wait their turn are dropped when it does.
const SNAPSHOTS_AT_ONCE: usize = 2;
const POLL: Duration = Duration::from_millis(50);

type Slot = Arc<Mutex<Option<(Draft, Option<Stamp>)>>>;

pub struct OpenBooks {
    pub(super) records: Records,
    slots: Mutex<HashMap<String, Slot>>,
    turns: [Mutex<()>; SNAPSHOTS_AT_ONCE],
}

impl OpenBooks {
    /// The books of `store`. They stay in memory while anyone has this handle.
    pub fn of(store: &Store) -> Arc<OpenBooks> {
        let (records, (slots, turns)) = (Records::of(store), Default::default());
        store.shared("open books", || OpenBooks { records, slots, turns })
    }

    /// Does `work` on a copy of a whole book, which can be edited meanwhile.
    pub(super) fn with_snapshot<T>(
        &self,
        id: &str,
        progress: &Progress,
        work: impl FnOnce(Snapshot) -> Result<T>,
    ) -> Result<T> {
        loop {
            progress.check()?;
            if let Some(_turn) = self.turns.iter().find_map(|turn| turn.try_lock_for(POLL)) {
                return work(self.with(id, |draft| Ok(Snapshot::of(draft)))?);
            }
        }
    }

    /// Does `work` with sole use of a book, as its file is now.
    pub(super) fn with<T>(
        &self,
        id: &str,
        work: impl FnOnce(&mut Draft) -> Result<T>,
    ) -> Result<T> {
        self.records.origin(id)?;
        let slot = self.slot(id);
        let mut slot = slot.lock();
        let mut origin = self.records.origin(id)?;
        let stamp = origin.path.as_deref().and_then(Stamp::of);
        let mut file_error = None;
        if stamp.is_none() || slot.as_ref().is_none_or(|(_, seen)| *seen != stamp) {
            file_error = file::follow(&self.records, id, &origin).err();
            origin = self.records.origin(id)?;
        }
        // It goes back only if memory and store are sure to agree, which a panic also rules out.
        let mut draft = match slot.take().map(|held| held.0).filter(|draft| draft.origin == origin)
        {
            Some(draft) => draft,
            None => Draft::load(&self.records, id, origin)?,
        };
        let stamp = stamp.filter(|_| file_error.is_none());
        draft.file_error = file_error.map(|error| error.message);
        let outcome = work(&mut draft);
        if !outcome.as_ref().is_err_and(|error| matches!(error.kind, Kind::Io | Kind::Store)) {
            *slot = Some((draft, stamp));
        }
        outcome
    }

    pub(super) fn close(&self, id: &str) -> Result<()> {
        let slot = self.slot(id);
        let mut slot = slot.lock();
        *slot = None;
        self.records.forget(id)
    }

    fn slot(&self, id: &str) -> Slot {
        let mut slots = self.slots.lock();
        if slots.len() >= IN_MEMORY && !slots.contains_key(id) {
            slots.retain(|_, slot| Arc::strong_count(slot) > 1);
        }
        slots.entry(id.to_owned()).or_default().clone()
    }
}

#[cfg(test)]
mod tests {
    impl super::OpenBooks {
        pub fn unload(&self, id: &str) {
            self.slots.lock().remove(id);
        }
    }
}
