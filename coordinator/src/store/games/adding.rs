//! Adds games to a game store.

use rayon::prelude::*;
use tabiya_shared::games::{Admitted, GameId, GameRow, GameRows, Index, admit};

use super::{Writer, bloom::Bloom, index_file::IndexFile};
use crate::error::Result;

/// Fewer rows than this are not worth an index, and a job, of their own.
const SMALLEST_PART: usize = Index::MAX_GAMES / 4;

impl Writer<'_> {
    /// Adds a batch to the draft, and says how many of its games no source held.
    pub fn add(&mut self, batch: GameRows) -> Result<u64> {
        let held = self.rows_of(&batch)?;
        let Admitted { mut rows, new_games, outranked } = admit(batch, &held);
        if rows.is_empty() {
            return Ok(0);
        }
        if let Some(known) = &mut self.known {
            rows.iter().for_each(|game| known.insert(game.id));
        }

        self.amend(&outranked, |game| GameRow { counted: false, ..game })?;

        let mut indexes = self.draft.indexes.to_vec();
        // Size-tiered compaction, as in an LSM tree, rewrites a row only a few times.
        let merges = |last: &IndexFile, rows: usize| {
            last.record.series.is_none()
                && (1..=(2 * rows).min(Index::MAX_GAMES - rows)).contains(&last.rows())
        };
        while let Some(last) = indexes.pop_if(|last| merges(last, rows.len())) {
            last.scan(|index| index.games().for_each(|game| rows.add(game)))?;
        }
        let parts = (rows.len() / SMALLEST_PART).clamp(1, self.jobs);
        indexes.extend(self.create_all(rows.split(parts).into_par_iter(), None)?);
        self.draft.indexes = indexes.into_iter().collect();
        Ok(new_games)
    }

    /// Makes the same `change` to each row of the games in `ids`, which are sorted.
    pub fn amend(&mut self, ids: &[GameId], change: impl Fn(GameRow) -> GameRow) -> Result<()> {
        self.rewrite(|index| {
            let mut changes = false;
            if !ids.is_empty() {
                index.scan(|index| index.find(ids, |game| changes |= change(game) != game))?;
            }
            let is_meant = |game: GameRow<'_>| ids.binary_search(&game.id).is_ok();
            changes
                .then(|| index.games(|it| Some(if is_meant(it) { change(it) } else { it })))
                .transpose()
        })
    }

    /// The rows that the draft has of the batch's games.
    pub fn rows_of(&mut self, batch: &GameRows) -> Result<GameRows> {
        let mut held = GameRows::new(batch.plies());
        if self.draft.is_empty() || batch.is_empty() {
            return Ok(held);
        }
        let known = self.filter()?;
        let mut suspects: Vec<GameId> =
            batch.iter().map(|game| game.id).filter(|&id| known.may_hold(id)).collect();
        suspects.sort_unstable();
        suspects.dedup();
        for index in self.draft.indexes.iter().filter(|_| !suspects.is_empty()) {
            index.scan(|index| index.find(&suspects, |game| held.add(game)))?;
        }
        Ok(held)
    }

    /// The filter of all ids, made anew at twice the size whenever it has under four bytes a game.
    fn filter(&mut self) -> Result<&Bloom> {
        let (games, most_bytes) = (&self.draft, self.filter_bytes);
        let wanted = |bytes_a_game: usize| (games.len() as usize * bytes_a_game).min(most_bytes);
        let known = match self.known.take().filter(|known| known.bytes() >= wanted(4)) {
            Some(known) => known,
            None => {
                let mut known = Bloom::new(wanted(8));
                for index in games.indexes.iter() {
                    index.scan(|index| index.ids().for_each(|id| known.insert(id)))?;
                }
                known
            }
        };
        Ok(self.known.insert(known))
    }
}
