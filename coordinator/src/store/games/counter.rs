//! Counts games, and opens only the indexes that it needs for that.

use std::sync::{Arc, OnceLock};

use shakmaty::Chess;
use tabiya_shared::games::{Counting, Counts, Filter, GameCounts, Index};

use super::{index_file::Mapped, index_list::IndexList};
use crate::error::Result;

/// The indexes that one piece of work has opened.
pub(super) struct Opened<'a> {
    indexes: &'a IndexList,
    mapped: Vec<OnceLock<Result<Arc<Mapped>>>>,
}

impl Opened<'_> {
    /// Every look-up needs the indexes that have no guide, so those are opened at once.
    pub fn new(indexes: &IndexList) -> Result<Opened<'_>> {
        let opened = Opened { indexes, mapped: vec![OnceLock::new(); indexes.len()] };
        indexes.unguided.iter().for_each(|&place| _ = opened.index(place));
        opened.confirm(false).map(|()| opened)
    }

    fn index(&self, place: usize) -> Option<&Index> {
        let mapped = self.mapped[place].get_or_init(|| self.indexes[place].mapped());
        mapped.as_ref().ok().map(|mapped| &mapped.index)
    }

    /// Fails unless every index that was wanted could be opened, and was read as it was written.
    pub fn confirm(&self, look_at_files: bool) -> Result<()> {
        for (index, mapped) in self.indexes.iter().zip(&self.mapped) {
            if let Some(mapped) = mapped.get() {
                index.confirm(mapped.as_ref().map_err(Clone::clone)?, look_at_files)?;
            }
        }
        Ok(())
    }
}

/// The counts of the games that pass a filter, within [`Games::counting`](super::Games::counting).
#[derive(Clone, Copy)]
pub struct Counter<'a> {
    pub(super) opened: &'a Opened<'a>,
    pub filter: &'a Filter,
}

impl<'a> Counter<'a> {
    /// The same games under another filter.
    pub fn with(self, filter: &'a Filter) -> Counter<'a> {
        Counter { filter, ..self }
    }
}

impl GameCounts for Counter<'_> {
    fn counts(&self, position: &Chess) -> Counts {
        let (opened, mut counting) = (self.opened, Counting::new(position, self.filter));
        let add = |counting: &mut Counting, &place: &usize| {
            opened.index(place).into_iter().for_each(|index| counting.add(index))
        };
        for (place, members) in opened.indexes.members.iter().enumerate() {
            let holders = opened.index(place).map(|guide| counting.consult(guide));
            let places = holders.into_iter().flatten().filter_map(|holder| members.get(holder));
            places.for_each(|place| add(&mut counting, place));
        }
        opened.indexes.unguided.iter().for_each(|place| add(&mut counting, place));
        counting.finish()
    }
}
