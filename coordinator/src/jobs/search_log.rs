//! What one build of a run searched, as a forecast for the next.

use parking_lot::Mutex;
use tabiya_shared::analysis::Search;

/// The searches that a build is expected to ask for, and those that it does.
#[derive(Default)]
pub struct SearchLog {
    expected: Mutex<Vec<Search>>,
    asked: Mutex<Vec<Search>>,
}

impl SearchLog {
    pub fn note(&self, searches: &[Search]) {
        self.asked.lock().extend_from_slice(searches);
    }

    /// Expects the searches that were asked for so far again, with twice the effort.
    pub fn deepen(&self) {
        let mut searches = std::mem::take(&mut *self.asked.lock());
        searches.iter_mut().for_each(|search| search.effort = search.effort.doubled(1));
        *self.expected.lock() = searches;
    }

    /// The searches that are expected, in the order in which they were asked for. Only the first
    /// call gets them.
    pub fn take_expected(&self) -> Vec<Search> {
        std::mem::take(&mut self.expected.lock())
    }
}
