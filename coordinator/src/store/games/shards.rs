//! A list of indexes, and the order in which a look-up goes through them.

use std::{ops::Deref, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::shard::Shard;

/// Guides come first. One is of no use without all its members, and so is left out.
#[derive(Clone, Default)]
pub struct Shards {
    all: Arc<[Arc<Shard>]>,
    /// For each guide, the places of its members.
    pub members: Arc<[Vec<usize>]>,
    /// The places of the indexes that no guide knows.
    pub unguided: Arc<[usize]>,
}

impl Shards {
    pub fn is(&self, other: &Shards) -> bool {
        Arc::ptr_eq(&self.all, &other.all)
    }
}

impl FromIterator<Arc<Shard>> for Shards {
    fn from_iter<I: IntoIterator<Item = Arc<Shard>>>(shards: I) -> Shards {
        let (mut guides, indexes): (Vec<_>, Vec<_>) =
            shards.into_iter().partition(|shard| shard.is_guide());
        let ranks: FxHashMap<_, _> = indexes.iter().map(|one| &one.record.file).zip(0..).collect();
        guides.retain(|guide| guide.record.members.iter().all(|file| ranks.contains_key(file)));
        let places = |guide: &Arc<Shard>| {
            guide.record.members.iter().map(|file| guides.len() + ranks[file]).collect()
        };
        let members: Arc<[Vec<usize>]> = guides.iter().map(places).collect();
        let guided: FxHashSet<_> = members.iter().flatten().collect();
        let places = guides.len()..guides.len() + indexes.len();
        let unguided = places.filter(|place| !guided.contains(place)).collect();
        Shards { all: guides.into_iter().chain(indexes).collect(), members, unguided }
    }
}

impl Deref for Shards {
    type Target = [Arc<Shard>];

    fn deref(&self) -> &[Arc<Shard>] {
        &self.all
    }
}
