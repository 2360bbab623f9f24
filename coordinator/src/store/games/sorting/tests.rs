use std::{
    collections::BTreeSet,
    fs,
    sync::atomic::{AtomicUsize, Ordering},
};

use shakmaty::{Chess, Color, Position};
use tabiya_shared::{
    games::{Counting, Counts, Filter, GameId, GameMeta, GameRow, Index, SourceId},
    packed_move::PackedMove,
};

use super::*;
use crate::store::{Games, Store, folder::INDEXES};

const SORTING: Sorting = Sorting { index_games: 50, pass_games: 170 };

fn index(rows: GameRows) -> Result<Index> {
    Ok(Index::build(&rows))
}

/// A game's moves and positions. Its few choices give many transpositions and equal games.
fn game(id: u64) -> (Vec<PackedMove>, Vec<Chess>) {
    let mut random = fastrand::Rng::with_seed(id);
    let (mut moves, mut positions) = (Vec::new(), vec![Chess::default()]);
    for _ in 0..random.usize(1..=8) {
        let position = positions.last().unwrap().clone();
        let legal = position.legal_moves();
        let m = legal[[0, 3, legal.len() - 1][random.usize(..3)]];
        moves.push(m.into());
        positions.push(position.play(m).unwrap());
    }
    (moves, positions)
}

/// Adds the games `ids` of one source, in indexes of 50 that do not merge.
fn add(store: &Store, source: u32, ids: std::ops::Range<u64>) {
    let mut writer = store.game_store().writer(&index, &Progress::silent()).unwrap();
    let held: BTreeSet<_> = rows_of(&store.games()).into_iter().map(|row| row.0).collect();
    for first in ids.step_by(SORTING.index_games) {
        let (mut plain, mut rows) = (GameRows::new(8), GameRows::new(8));
        for id in first..first + SORTING.index_games as u64 {
            let winner = [None, Some(Color::White), Some(Color::Black)][id as usize % 3];
            plain.push(GameId(id), GameMeta::new(winner, [Some(1500); 2], None, None), &game(id).0);
        }
        for row in plain.iter() {
            rows.add(GameRow { source: SourceId(source), counted: !held.contains(&row.id), ..row });
        }
        let new = writer.create(rows, None).unwrap();
        writer.draft.indexes = writer.draft.indexes.iter().cloned().chain([new]).collect();
    }
    writer.commit().unwrap();
}

fn sort(store: &Store) {
    let progress = Progress::silent();
    let mut writer = store.game_store().writer(&index, &progress).unwrap();
    writer.jobs = 2;
    writer.sort(SORTING, &progress).unwrap();
}

fn rows_of(games: &Games) -> Vec<(GameId, SourceId, bool, GameMeta, Vec<u8>)> {
    let mut all = Vec::new();
    for rows in games.rows(|_| true).map(Result::unwrap) {
        all.extend(rows.iter().map(|r| (r.id, r.source, r.counted, r.meta, r.packed.to_vec())));
    }
    all.sort();
    all
}

fn counts(games: &Games) -> Vec<Counts> {
    (0..150).flat_map(|id| game(id).1).map(|position| games.counts(&position).unwrap()).collect()
}

fn files(store: &Store) -> BTreeSet<String> {
    let files = fs::read_dir(store.folder().join(INDEXES)).unwrap();
    files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
}

fn series(store: &Store) -> BTreeSet<Option<u64>> {
    let indexes = store.games().indexes;
    indexes.iter().filter(|index| !index.is_guide()).map(|index| index.record.series).collect()
}

#[test]
fn sorting_keeps_every_row_and_count_and_gives_each_index_its_own_openings() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    add(&store, 1, 0..600);
    add(&store, 2, 400..700);
    let before = (rows_of(&store.games()), counts(&store.games()));
    sort(&store);
    drop(store);

    let store = Store::open(folder.path()).unwrap();
    let games = store.games();
    assert!((rows_of(&games), counts(&games)) == before);
    assert_eq!((games.len(), files(&store).len()), (700, games.indexes.len()));
    let mut last = Vec::new();
    for rows in games.rows(|_| true).map(Result::unwrap) {
        let moves = || rows.iter().map(|row| row.packed);
        assert!(rows.len() <= SORTING.index_games && *moves().min().unwrap() >= *last);
        last = moves().max().unwrap().to_vec();
    }

    let progress = Progress::silent();
    let mut writer = store.game_store().writer(&index, &progress).unwrap();
    writer.remove(&[SourceId(1)].into(), &progress).unwrap();
    assert_eq!(writer.draft.counts(&Chess::default()).unwrap().games.total().games(), 300);
}

#[test]
fn a_few_new_games_wait_and_many_join_a_series_of_their_own_size() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let mut first = 0;
    for (games, sorted, has_unsorted) in
        [(350, 0, true), (650, 1, false), (50, 1, true), (350, 2, false), (400, 1, false)]
    {
        add(&store, 1, first..first + games);
        first += games;
        sort(&store);
        let series = series(&store);
        assert_eq!(
            (series.iter().flatten().count(), series.contains(&None)),
            (sorted, has_unsorted)
        );
        assert_eq!(store.games().len(), first);
    }
}

#[test]
fn a_sort_that_fails_midway_leaves_the_store_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    add(&store, 1, 0..600);
    let (before, built) = ((files(&store), rows_of(&store.games())), AtomicUsize::new(0));
    let failing = |rows| match built.fetch_add(1, Ordering::Relaxed) {
        7 => Err(error!(Io, "test-no-room")),
        _ => index(rows),
    };
    let progress = Progress::silent();
    let outcome = store.game_store().writer(&failing, &progress).unwrap().sort(SORTING, &progress);
    assert_eq!(outcome.unwrap_err().to_string(), "no room");
    assert!((files(&store), rows_of(&store.games())) == before);
}

#[test]
fn guides_answer_for_common_positions_and_name_the_holders_of_rare_ones() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    add(&store, 1, 0..3500);
    let before = counts(&store.games());
    sort(&store);
    let games = store.games();
    assert_eq!((games.indexes.members.len(), games.indexes.unguided.len()), (2, 0));
    assert!(counts(&games) == before);

    let holders = |position: &Chess| -> usize {
        let mut counting = Counting::new(position, &Filter::default());
        let guides = games.indexes[..2].iter();
        guides.map(|guide| guide.scan(|guide| counting.consult(guide).len()).unwrap()).sum()
    };
    assert_eq!(holders(&Chess::default()), 0);
    let ends: Vec<_> = (0..500).filter_map(|id| game(id).1.get(8).map(holders)).collect();
    let mean = ends.iter().sum::<usize>() / ends.len();
    assert!(mean < games.indexes.len() / 5, "{mean} of {}", games.indexes.len());
}

#[test]
fn a_guide_goes_with_any_of_its_members_and_the_next_sort_brings_another() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    add(&store, 1, 0..600);
    sort(&store);
    let (progress, games) = (Progress::silent(), store.games());
    let mut writer = store.game_store().writer(&index, &progress).unwrap();
    writer.spare(&games.indexes[3].record.file);
    writer.commit().unwrap();
    drop(writer);
    let left = games.len() - games.indexes[3].counted() as u64;
    for guides in [0, 1] {
        let games = store.games();
        let counted = games.counts(&Chess::default()).unwrap().games.total().games();
        assert_eq!((games.indexes.members.len(), counted), (guides, left));
        sort(&store);
    }
}

#[test]
fn a_large_batch_is_shared_among_the_jobs() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let (games, mut rows) = (Index::MAX_GAMES as u64 / 2 + 1, GameRows::new(1));
    let (meta, moves) = (GameMeta::new(None, [None; 2], None, None), game(0).0);
    (0..games).for_each(|id| rows.push(GameId(id), meta, &moves));
    let mut writer = store.game_store().writer(&index, &Progress::silent()).unwrap();
    writer.jobs = 3;
    assert_eq!(writer.add(rows).unwrap(), games);
    assert_eq!(Vec::from_iter(writer.draft.indexes.iter().map(|it| it.rows())), [65_537, 65_536]);
    assert_eq!(writer.draft.counts(&Chess::default()).unwrap().games.total().games(), games);
}
