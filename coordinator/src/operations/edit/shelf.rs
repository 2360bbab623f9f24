//! The books that are in memory. Each has one [`Draft`], so that all clients' edits take turns.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::{draft::Draft, records::Records};
use crate::{
    error::{Kind, Result},
    store::Store,
};

/// Past this many, books that no request is using are put away.
const IN_MEMORY: usize = 4;

type Slot = Arc<Mutex<Option<Draft>>>;

#[derive(Clone)]
pub struct Shelf {
    pub records: Records,
    slots: Arc<Mutex<HashMap<String, Slot>>>,
}

impl Shelf {
    pub fn new(store: &Store) -> Result<Shelf> {
        Ok(Shelf { records: Records::of(store)?, slots: Arc::default() })
    }

    /// Does `work` with sole use of a book.
    pub fn with<T>(&self, id: &str, work: impl FnOnce(&mut Draft) -> Result<T>) -> Result<T> {
        self.records.origin(id)?;
        let slot = self.slot(id);
        let mut slot = slot.lock();
        let origin = self.records.origin(id)?;
        // It goes back only if memory and store are sure to agree, which a panic also rules out.
        let mut draft = match slot.take().filter(|draft| draft.origin == origin) {
            Some(draft) => draft,
            None => Draft::load(&self.records, id, origin)?,
        };
        let outcome = work(&mut draft);
        if !outcome.as_ref().is_err_and(|error| matches!(error.kind, Kind::Io | Kind::Store)) {
            *slot = Some(draft);
        }
        outcome
    }

    /// Forgets a book with its edits, pins and bans. Its file stays.
    pub fn close(&self, id: &str) -> Result<()> {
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
