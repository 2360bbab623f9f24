//! Takes sources out of a game store.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tabiya_shared::{
    games::{GameId, GameRow, GameRows, SourceId},
    message,
};

use super::{Games, Writer};
use crate::{error::Result, progress::Progress};

impl Writer<'_> {
    /// Drops every row of `sources` from the draft. Where a game is left with no row that counts,
    /// the best of its other rows takes over.
    pub fn remove(&mut self, sources: &BTreeSet<SourceId>, progress: &Progress) -> Result<()> {
        let games = self.draft.clone();
        let stage = message!("stage-removing-games");
        progress.stage(stage, "files", Some(games.indexes.len() as u64));
        let stays = |source: &SourceId| !sources.contains(source);
        let mut indexes = Vec::new();
        for index in games.indexes.iter() {
            progress.check()?;
            if index.is_guide() {
                indexes.push(index.clone());
            } else if index.record.sources.keys().any(stays) {
                let mut shadowed = GameRows::new(1);
                if index.counted() < index.rows() {
                    shadowed =
                        index.games(|row| (!row.counted && stays(&row.source)).then_some(row))?;
                }
                let promoted = promoted(&games, &shadowed, sources)?;
                if promoted.is_empty() && index.record.sources.keys().all(stays) {
                    indexes.push(index.clone());
                } else {
                    let kept = index.games(|row| {
                        let counted = row.counted || promoted.get(&row.id) == Some(&row);
                        stays(&row.source).then_some(GameRow { counted, ..row })
                    })?;
                    indexes.push(self.create(kept, None)?);
                }
            }
            progress.advance(1);
        }
        self.draft.indexes = indexes.into_iter().collect();
        Ok(())
    }
}

/// Those of the `shadowed` rows, which do not count now, that will once `gone` are gone.
fn promoted<'a>(
    games: &Games,
    shadowed: &'a GameRows,
    gone: &BTreeSet<SourceId>,
) -> Result<FxHashMap<GameId, GameRow<'a>>> {
    let mut promoted = FxHashMap::<GameId, GameRow<'a>>::default();
    let outranks =
        |a: &GameRow<'_>, b: &GameRow<'_>| (a.content(), a.source) > (b.content(), b.source);
    for game in shadowed.iter() {
        if promoted.get(&game.id).is_none_or(|best| outranks(&game, best)) {
            promoted.insert(game.id, game);
        }
    }
    let mut ids: Vec<GameId> = promoted.keys().copied().collect();
    ids.sort_unstable();
    let stays = |source: &SourceId| !gone.contains(source);
    let rivals = games.indexes.iter().filter(|index| index.record.sources.keys().any(stays));
    for index in rivals.filter(|_| !ids.is_empty()) {
        index.scan(|index| {
            index.find(&ids, |rival| {
                let beats = |best: &GameRow<'_>| rival.counted || outranks(&rival, best);
                if stays(&rival.source) && promoted.get(&rival.id).is_some_and(beats) {
                    promoted.remove(&rival.id);
                }
            })
        })?;
    }
    Ok(promoted)
}
