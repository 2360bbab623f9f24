//! Takes games out of a game store, or gives them to another source.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tabiya_shared::{
    games::{GameId, GameRow, GameRows, SourceId},
    message,
};

use super::{Games, Writer, index_file::IndexFile};
use crate::{error::Result, progress::Progress};

/// The source that is to have a row, if any is.
type Owner<'a> = &'a dyn Fn(GameRow<'_>) -> Option<SourceId>;

/// What becomes of the rows of some sources.
struct Fate<'a> {
    sources: &'a BTreeSet<SourceId>,
    /// With none, they all go.
    owner: Option<Owner<'a>>,
}

impl Fate<'_> {
    fn of<'r>(&self, row: GameRow<'r>) -> Option<GameRow<'r>> {
        if !self.sources.contains(&row.source) {
            return Some(row);
        }
        Some(GameRow { source: self.owner?(row)?, ..row })
    }

    /// Whether `index` is known to keep no row, without reading it.
    fn empties(&self, index: &IndexFile) -> bool {
        self.owner.is_none() && index.record.sources.keys().all(|id| self.sources.contains(id))
    }

    fn changes(&self, index: &IndexFile) -> Result<bool> {
        if index.record.sources.keys().all(|id| !self.sources.contains(id)) {
            return Ok(false);
        }
        index.scan(|index| index.games().any(|row| self.of(row) != Some(row)))
    }
}

impl Writer<'_> {
    /// Drops every row of `sources` from the draft.
    pub fn remove(&mut self, sources: &BTreeSet<SourceId>, progress: &Progress) -> Result<()> {
        self.reassign(sources, None, progress)
    }

    /// Gives each row of `sources` to its `owner`, and drops those that have none. Where a game is
    /// left with no row that counts, the best of its other rows takes over.
    pub fn reassign(
        &mut self,
        sources: &BTreeSet<SourceId>,
        owner: Option<Owner<'_>>,
        progress: &Progress,
    ) -> Result<()> {
        let (games, fate) = (self.draft.clone(), Fate { sources, owner });
        let files = games.indexes.len() - games.indexes.members.len();
        progress.stage(message!("stage-removing-games"), "files", Some(files as u64));
        self.rewrite(|index| {
            progress.check()?;
            progress.advance(1);
            let mut shadowed = GameRows::new(1);
            if fate.empties(index) {
                return Ok(Some(shadowed));
            } else if index.counted() < index.rows() {
                shadowed = index.games(|row| fate.of(row).filter(|row| !row.counted))?;
            }
            let promoted = promoted(&games, &shadowed, &fate)?;
            if promoted.is_empty() && !fate.changes(index)? {
                return Ok(None);
            }
            let counts = |row: GameRow<'_>| row.counted || promoted.get(&row.id) == Some(&row);
            index
                .games(|row| fate.of(row).map(|row| GameRow { counted: counts(row), ..row }))
                .map(Some)
        })
    }
}

/// Those of the `shadowed` rows, which do not count now, that will after `fate`.
fn promoted<'a>(
    games: &Games,
    shadowed: &'a GameRows,
    fate: &Fate<'_>,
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
    for index in games.indexes.iter() {
        if ids.is_empty() || index.is_guide() || fate.empties(index) {
            continue;
        }
        index.scan(|index| {
            index.find(&ids, |rival| {
                if let Some(rival) = fate.of(rival)
                    && let Some(best) = promoted.get(&rival.id)
                    && (rival.counted || outranks(&rival, best))
                {
                    promoted.remove(&rival.id);
                }
            })
        })?;
    }
    Ok(promoted)
}
