//! Takes sources out of a library.

use std::{collections::BTreeSet, sync::Arc};

use rustc_hash::FxHashMap;
use tabiya_shared::games::{Digest, Digests, GameId, SourceId};

use super::{Games, Writer, shard::Shard};
use crate::{error::Result, progress::Progress};

impl Writer<'_> {
    /// Drops every row of `sources`. Where one of them counted, another source's row takes over.
    pub fn remove(&mut self, sources: &BTreeSet<SourceId>, progress: &Progress) -> Result<()> {
        let games = self.library.games();
        progress.stage("Removing games", "files", Some(games.shards.len() as u64));
        let mut shards = Vec::new();
        for (place, shard) in games.shards.iter().enumerate() {
            progress.check()?;
            let stays = |source: &SourceId| !sources.contains(source);
            if shard.record.sources.keys().any(stays) {
                let heirs = heirs(&games, place, sources)?;
                if heirs.is_empty() && shard.record.sources.keys().all(stays) {
                    shards.push(shard.clone());
                } else {
                    let mut rows = Digests::new(shard.index.plies());
                    for digest in
                        shard.for_scanning()?.digests().filter(|digest| stays(&digest.source))
                    {
                        let inherits = heirs.get(&digest.id).is_some_and(|heir| {
                            heir.source == digest.source && heir.content() == digest.content()
                        });
                        rows.add(Digest { counted: digest.counted || inherits, ..digest });
                    }
                    shards.push(Arc::new(Shard::create(&self.library.folder, rows, self.indexer)?));
                }
            }
            progress.advance(1);
        }
        self.library.commit(Games { shards: shards.into(), ..games })
    }
}

/// The rows of one shard that will count once `gone` are gone, and do not now.
fn heirs<'a>(
    games: &'a Games,
    place: usize,
    gone: &BTreeSet<SourceId>,
) -> Result<FxHashMap<GameId, Digest<'a>>> {
    let own = &games.shards[place].index;
    let mut heirs = FxHashMap::<GameId, Digest<'a>>::default();
    if own.counted() == own.rows() {
        return Ok(heirs);
    }
    let stays = |digest: &Digest<'_>| !gone.contains(&digest.source);
    let outranks =
        |a: &Digest<'_>, b: &Digest<'_>| (a.content(), a.source) > (b.content(), b.source);
    for digest in own.digests().filter(|digest| !digest.counted && stays(digest)) {
        if heirs.get(&digest.id).is_none_or(|heir| outranks(&digest, heir)) {
            heirs.insert(digest.id, digest);
        }
    }
    let mut ids: Vec<GameId> = heirs.keys().copied().collect();
    ids.sort_unstable();
    for shard in games.shards.iter() {
        shard.for_scanning()?.find(&ids, |rival| {
            if stays(&rival)
                && heirs.get(&rival.id).is_some_and(|heir| rival.counted || outranks(&rival, heir))
            {
                heirs.remove(&rival.id);
            }
        });
    }
    Ok(heirs)
}
