//! Adds games to a game store.

use std::{cmp::Reverse, collections::BTreeMap};

use rustc_hash::FxHashSet;
use tabiya_shared::games::{GameId, GameRow, GameRows, Index};

use super::{Games, Writer, bloom::Bloom, index_file::IndexFile};
use crate::error::Result;

impl Writer<'_> {
    /// Adds a batch to the draft, and says how many of its games no source held. The filter that
    /// knows the games so far may take `filter_bytes`.
    pub fn add(&mut self, batch: &GameRows, filter_bytes: usize) -> Result<u64> {
        let games = self.draft.clone();
        let (held, owners) = self.rows_of(&games, batch, filter_bytes)?;
        let Admitted { mut rows, new_games, outranked } = admit(batch, &held, &owners);
        if rows.is_empty() {
            return Ok(0);
        }
        if let Some(known) = &mut self.known {
            rows.iter().for_each(|game| known.insert(game.id));
        }

        let mut indexes = games.indexes.to_vec();
        for (&place, ids) in &outranked {
            let rewritten = indexes[place].games(|game| {
                Some(GameRow { counted: game.counted && !ids.contains(&game.id), ..game })
            })?;
            indexes[place] = self.create(rewritten, None)?;
        }
        // Size-tiered compaction, as in an LSM tree, rewrites a row only a few times.
        let merges = |last: &IndexFile, rows: usize| {
            last.record.series.is_none()
                && (1..=(2 * rows).min(Index::MAX_GAMES - rows)).contains(&last.rows())
        };
        while let Some(last) = indexes.pop_if(|last| merges(last, rows.len())) {
            last.scan(|index| index.games().for_each(|game| rows.add(game)))?;
        }
        indexes.push(self.create(rows, None)?);
        self.draft.indexes = indexes.into_iter().collect();
        Ok(new_games)
    }

    /// Gives a game of `batch` its former id if the game store knows it by that, so that it does
    /// not pass for new. A game that its source already holds under its present id keeps that.
    pub fn recognise(
        &mut self,
        batch: GameRows,
        former_ids: &BTreeMap<usize, GameId>,
        filter_bytes: usize,
    ) -> Result<GameRows> {
        if former_ids.is_empty() {
            return Ok(batch);
        }
        let mut both = GameRows::new(batch.plies());
        for (&row, &id) in former_ids {
            both.add(batch.get(row));
            both.add(GameRow { id, ..batch.get(row) });
        }
        let (held, _) = self.rows_of(&self.draft.clone(), &both, filter_bytes)?;
        let known: FxHashSet<_> = held.iter().map(|game| game.id).collect();
        let owned: FxHashSet<_> = held.iter().map(|game| (game.id, game.source)).collect();
        let mut recognised = GameRows::new(batch.plies());
        for (row, game) in batch.iter().enumerate() {
            let applies =
                |id: &GameId| known.contains(id) && !owned.contains(&(game.id, game.source));
            let id = former_ids.get(&row).copied().filter(applies).unwrap_or(game.id);
            recognised.add(GameRow { id, ..game });
        }
        Ok(recognised)
    }

    /// The rows that the game store has of the batch's games, and the index of each.
    fn rows_of(
        &mut self,
        games: &Games,
        batch: &GameRows,
        filter_bytes: usize,
    ) -> Result<(GameRows, Vec<usize>)> {
        let (mut held, mut owners) = (GameRows::new(batch.plies()), Vec::new());
        if games.is_empty() {
            return Ok((held, owners));
        }
        let known = self.filter(games, filter_bytes)?;
        let mut suspects: Vec<GameId> =
            batch.iter().map(|game| game.id).filter(|&id| known.may_hold(id)).collect();
        suspects.sort_unstable();
        suspects.dedup();
        for (place, index) in games.indexes.iter().enumerate().filter(|_| !suspects.is_empty()) {
            index.scan(|index| {
                index.find(&suspects, |game| {
                    held.add(game);
                    owners.push(place);
                })
            })?;
        }
        Ok((held, owners))
    }

    /// The filter of all ids, made anew at twice the size whenever it has under four bytes a game.
    fn filter(&mut self, games: &Games, most_bytes: usize) -> Result<&Bloom> {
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

struct Admitted {
    /// The batch without what its sources already hold, and with `counted` settled.
    rows: GameRows,
    new_games: u64,
    /// By index, the games whose counted row gives way to one of `rows`.
    outranked: BTreeMap<usize, FxHashSet<GameId>>,
}

fn admit(batch: &GameRows, held: &GameRows, owners: &[usize]) -> Admitted {
    let game_at = |row: usize| {
        row.checked_sub(held.len()).map_or_else(|| held.get(row), |row| batch.get(row))
    };
    let mut rows: Vec<(GameId, usize)> =
        held.iter().chain(batch.iter()).map(|game| game.id).zip(0..).collect();
    rows.sort_unstable_by_key(|&(id, _)| id);

    // For each row of the batch: whether it counts, if it is kept.
    let mut counts = vec![Some(true); batch.len()];
    let (mut new_games, mut outranked) = (0, BTreeMap::<usize, FxHashSet<GameId>>::new());
    for copies in rows.chunk_by_mut(|a, b| a.0 == b.0) {
        new_games += u64::from(copies.iter().all(|&(_, row)| row >= held.len()));
        if copies.len() == 1 {
            continue;
        }
        let counted = copies
            .iter()
            .map(|&(_, row)| row)
            .find(|&row| row < held.len() && held.get(row).counted);
        copies.sort_unstable_by_key(|&(_, row)| {
            (Reverse(game_at(row).content()), game_at(row).source, row)
        });
        let best = copies[0].1;
        let changes = counted.is_none_or(|row| game_at(row).content() < game_at(best).content());
        if let Some(row) = counted.filter(|_| changes) {
            outranked.entry(owners[row]).or_default().insert(copies[0].0);
        }
        let mut before = None;
        for &(_, row) in copies.iter() {
            let is_repeat = before.replace((game_at(row).content(), game_at(row).source)) == before;
            if let Some(new) = row.checked_sub(held.len()) {
                counts[new] = (!is_repeat).then_some(changes && row == best);
            }
        }
    }
    let mut rows = GameRows::new(batch.plies());
    rows.reserve(batch.len());
    for (game, counts) in batch.iter().zip(counts) {
        counts.into_iter().for_each(|counted| rows.add(GameRow { counted, ..game }));
    }
    Admitted { rows, new_games, outranked }
}
