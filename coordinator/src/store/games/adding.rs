//! Adds games to a library.

use std::{cmp::Reverse, collections::BTreeMap};

use rustc_hash::FxHashSet;
use tabiya_shared::games::{Digests, GameId, GameRow, Index};

use super::{Games, Writer, bloom::Bloom, shard::Shard};
use crate::error::Result;

impl Writer<'_> {
    /// Adds a batch to the draft, and says how many of its games no source held. The filter that
    /// knows the games so far may take `filter_bytes`.
    pub fn add(&mut self, batch: &Digests, filter_bytes: usize) -> Result<u64> {
        let games = self.draft.clone();
        let (held, owners) = self.rows_of(&games, batch, filter_bytes)?;
        let Admitted { mut rows, new_games, outranked } = admit(batch, &held, &owners);
        if rows.is_empty() {
            return Ok(0);
        }
        self.known
            .iter_mut()
            .for_each(|known| rows.iter().for_each(|digest| known.insert(digest.id)));

        let mut shards = games.shards.to_vec();
        for (&place, ids) in &outranked {
            let mut rewritten = Digests::new(batch.plies());
            shards[place].scan(|index| {
                for digest in index.digests() {
                    let counted = digest.counted && !ids.contains(&digest.id);
                    rewritten.add(GameRow { counted, ..digest });
                }
            })?;
            shards[place] = self.create(rewritten)?;
        }
        // Small files merge into ones of like size, so a row is rewritten only a few times.
        let merges = |last: &Shard, rows: usize| {
            last.record.series.is_none()
                && (1..=(2 * rows).min(Index::MAX_GAMES - rows)).contains(&last.rows())
        };
        while let Some(last) = shards.pop_if(|last| merges(last, rows.len())) {
            last.scan(|index| index.digests().for_each(|digest| rows.add(digest)))?;
        }
        shards.push(self.create(rows)?);
        self.draft.shards = shards.into_iter().collect();
        Ok(new_games)
    }

    /// Gives a game of `batch` its former id if the library knows it by that, so that it does not
    /// pass for new. A game that its source already holds under its present id keeps that.
    pub fn recognise(
        &mut self,
        batch: Digests,
        former_ids: &BTreeMap<usize, GameId>,
        filter_bytes: usize,
    ) -> Result<Digests> {
        if former_ids.is_empty() {
            return Ok(batch);
        }
        let mut both = Digests::new(batch.plies());
        for (&row, &id) in former_ids {
            both.add(batch.get(row));
            both.add(GameRow { id, ..batch.get(row) });
        }
        let (held, _) = self.rows_of(&self.draft.clone(), &both, filter_bytes)?;
        let known: FxHashSet<_> = held.iter().map(|game| game.id).collect();
        let owned: FxHashSet<_> = held.iter().map(|game| (game.id, game.source)).collect();
        let mut recognised = Digests::new(batch.plies());
        for (row, game) in batch.iter().enumerate() {
            let applies =
                |id: &GameId| known.contains(id) && !owned.contains(&(game.id, game.source));
            let id = former_ids.get(&row).copied().filter(applies).unwrap_or(game.id);
            recognised.add(GameRow { id, ..game });
        }
        Ok(recognised)
    }

    /// The rows that the library has of the batch's games, and the shard of each.
    fn rows_of(
        &mut self,
        games: &Games,
        batch: &Digests,
        filter_bytes: usize,
    ) -> Result<(Digests, Vec<usize>)> {
        let (mut held, mut owners) = (Digests::new(batch.plies()), Vec::new());
        if games.is_empty() {
            return Ok((held, owners));
        }
        let known = self.filter(games, filter_bytes)?;
        let mut suspects: Vec<GameId> =
            batch.iter().map(|digest| digest.id).filter(|&id| known.may_hold(id)).collect();
        suspects.sort_unstable();
        suspects.dedup();
        for (place, shard) in games.shards.iter().enumerate().filter(|_| !suspects.is_empty()) {
            shard.scan(|index| {
                index.find(&suspects, |digest| {
                    held.add(digest);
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
                for shard in games.shards.iter() {
                    shard.scan(|index| index.ids().for_each(|id| known.insert(id)))?;
                }
                known
            }
        };
        Ok(self.known.insert(known))
    }
}

struct Admitted {
    /// The batch without what its sources already hold, and with `counted` settled.
    rows: Digests,
    new_games: u64,
    /// By shard, the games whose counted row gives way to one of `rows`.
    outranked: BTreeMap<usize, FxHashSet<GameId>>,
}

fn admit(batch: &Digests, held: &Digests, owners: &[usize]) -> Admitted {
    let digest = |row: usize| {
        row.checked_sub(held.len()).map_or_else(|| held.get(row), |row| batch.get(row))
    };
    let mut rows: Vec<(GameId, usize)> =
        held.iter().chain(batch.iter()).map(|digest| digest.id).zip(0..).collect();
    rows.sort_unstable_by_key(|&(id, _)| id);

    // For each row of the batch: whether it counts, if it is kept.
    let mut counts = vec![Some(true); batch.len()];
    let (mut new_games, mut outranked) = (0, BTreeMap::<usize, FxHashSet<GameId>>::new());
    for game in rows.chunk_by_mut(|a, b| a.0 == b.0) {
        new_games += u64::from(game.iter().all(|&(_, row)| row >= held.len()));
        if game.len() == 1 {
            continue;
        }
        let reigning =
            game.iter().map(|&(_, row)| row).find(|&row| row < held.len() && held.get(row).counted);
        game.sort_unstable_by_key(|&(_, row)| {
            (Reverse(digest(row).content()), digest(row).source, row)
        });
        let best = game[0].1;
        let changes = reigning.is_none_or(|row| digest(row).content() < digest(best).content());
        if let Some(row) = reigning.filter(|_| changes) {
            outranked.entry(owners[row]).or_default().insert(game[0].0);
        }
        let mut before = None;
        for &(_, row) in game.iter() {
            let is_repeat = before.replace((digest(row).content(), digest(row).source)) == before;
            if let Some(new) = row.checked_sub(held.len()) {
                counts[new] = (!is_repeat).then_some(changes && row == best);
            }
        }
    }
    let mut rows = Digests::new(batch.plies());
    rows.reserve(batch.len());
    for (digest, counts) in batch.iter().zip(counts) {
        counts.into_iter().for_each(|counted| rows.add(GameRow { counted, ..digest }));
    }
    Admitted { rows, new_games, outranked }
}
