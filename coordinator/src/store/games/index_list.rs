//! A list of indexes, and the order in which a look-up goes through them.

use std::{ops::Deref, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::index_file::IndexFile;

/// Guides come first. One is of no use without all its members, and so is left out.
#[derive(Clone, Default)]
pub struct IndexList {
    all: Arc<[Arc<IndexFile>]>,
    /// For each guide, the places of its members.
    pub members: Arc<[Vec<usize>]>,
    /// The places of the indexes that no guide knows.
    pub unguided: Arc<[usize]>,
}

impl IndexList {
    pub fn is(&self, other: &IndexList) -> bool {
        Arc::ptr_eq(&self.all, &other.all)
    }
}

impl FromIterator<Arc<IndexFile>> for IndexList {
    fn from_iter<I: IntoIterator<Item = Arc<IndexFile>>>(indexes: I) -> IndexList {
        let (mut guides, plain): (Vec<_>, Vec<_>) =
            indexes.into_iter().partition(|index| index.is_guide());
        let ranks: FxHashMap<_, _> = plain.iter().map(|one| &one.record.file).zip(0..).collect();
        guides.retain(|guide| guide.record.members.iter().all(|file| ranks.contains_key(file)));
        let places = |guide: &Arc<IndexFile>| {
            guide.record.members.iter().map(|file| guides.len() + ranks[file]).collect()
        };
        let members: Arc<[Vec<usize>]> = guides.iter().map(places).collect();
        let guided: FxHashSet<_> = members.iter().flatten().collect();
        let places = guides.len()..guides.len() + plain.len();
        let unguided = places.filter(|place| !guided.contains(place)).collect();
        IndexList { all: guides.into_iter().chain(plain).collect(), members, unguided }
    }
}

impl Deref for IndexList {
    type Target = [Arc<IndexFile>];

    fn deref(&self) -> &[Arc<IndexFile>] {
        &self.all
    }
}
