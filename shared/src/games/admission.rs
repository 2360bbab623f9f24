//! Sees that of all the rows of one game, exactly one counts.

use std::cmp::Reverse;

use super::{GameId, GameRow, GameRows};

/// What a batch adds to a store.
pub struct Admitted {
    /// The batch without what its sources already hold, and with `counted` settled.
    pub rows: GameRows,
    /// How many of its games no source held.
    pub new_games: u64,
    /// The games whose counted row gives way to one of `rows`, sorted.
    pub outranked: Vec<GameId>,
}

/// Sets a `batch` against the rows that are `held` of its games.
pub fn admit(batch: GameRows, held: &GameRows) -> Admitted {
    let game_at = |row: usize| {
        row.checked_sub(held.len()).map_or_else(|| held.get(row), |row| batch.get(row))
    };
    let mut rows: Vec<(GameId, usize)> =
        held.iter().chain(batch.iter()).map(|game| game.id).zip(0..).collect();
    rows.sort_unstable_by_key(|&(id, _)| id);

    // For each row of the batch: whether it counts, if it is kept.
    let mut counts = vec![Some(true); batch.len()];
    let (mut new_games, mut outranked) = (0, Vec::new());
    for copies in rows.chunk_by_mut(|a, b| a.0 == b.0) {
        new_games += u64::from(copies.iter().all(|&(_, row)| row >= held.len()));
        if copies.len() == 1 {
            continue;
        }
        let counted = copies.iter().find(|&&(_, row)| row < held.len() && held.get(row).counted);
        let counted = counted.map(|&(_, row)| held.get(row));
        copies.sort_unstable_by_key(|&(_, row)| {
            (Reverse(game_at(row).content()), game_at(row).source, row)
        });
        let best = copies[0].1;
        let changes = counted.is_none_or(|game| game.content() < game_at(best).content());
        outranked.extend(counted.filter(|_| changes).map(|game| game.id));
        let mut before = None;
        for &(_, row) in copies.iter() {
            let is_repeat = before.replace((game_at(row).content(), game_at(row).source)) == before;
            if let Some(new) = row.checked_sub(held.len()) {
                counts[new] = (!is_repeat).then_some(changes && row == best);
            }
        }
    }
    let settled = || batch.iter().zip(&counts);
    if settled().all(|(game, &counts)| counts == Some(game.counted)) {
        return Admitted { rows: batch, new_games, outranked };
    }
    let kept = settled().filter_map(|(game, &counts)| Some(GameRow { counted: counts?, ..game }));
    Admitted { rows: GameRows::of(batch.plies(), kept), new_games, outranked }
}
