use std::{collections::BTreeMap, fs, path::Path};

use super::*;
use crate::store::Store;

type Model = BTreeMap<Vec<u8>, String>;

/// Enough for a tree of three levels, with some keys written twice and some positions shared.
fn fill(store: &Store, table: &str) -> Model {
    let (mut random, mut model) = (fastrand::Rng::with_seed(1), Model::new());
    let positions = Vec::from_iter((0..400).map(|_| random.u64(..)).chain([0, u64::MAX]));
    for number in 0..900 {
        let key =
            [&random.choice(&positions).unwrap().to_be_bytes()[..], &[random.u8(..4)]].concat();
        let value = format!("{number:0200}");
        store.results().put(table, [(&key, value.clone())]).unwrap();
        model.insert(key, value);
    }
    model
}

fn held(store: &Store, table: &str, model: &Model) -> Model {
    let found = |key: &Vec<u8>| Some((key.clone(), store.results().get(table, key).unwrap()?));
    model.keys().filter_map(found).collect()
}

fn files(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder.join("results")).unwrap().flatten();
    entries.map(|entry| format!("results/{}", entry.file_name().display())).collect()
}

#[test]
fn writers_and_readers_find_the_newest_of_each_key_wherever_it_lies() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    for table in [ANALYSES, PLAYED_GAMES] {
        let model = fill(&store, table);
        for store in [&store, &Store::open_to_read(folder.path()).unwrap()] {
            assert!(held(store, table, &model) == model, "{table}");
            if table == ANALYSES {
                let page = |byte: u64| {
                    let (first, last) =
                        (PositionId(byte << 56), PositionId(byte << 56 | u64::MAX >> 8));
                    store.results().analyses::<String>(first, last).unwrap()
                };
                assert!((0..256).flat_map(page).map(|row| row.1).eq(model.values().cloned()));
            }
        }
    }
    store.close().unwrap();
    let names = files(folder.path());
    assert_eq!(store.0.records.read().count(ANALYSES), 0);
    assert!(names.iter().any(|name| name.split('.').nth(1).unwrap().len() == 2), "{names:?}");
    assert_eq!(names.len(), store.saved().listed("results/").len());
}

#[test]
fn a_flipped_bit_is_an_error_until_a_repair_and_then_costs_one_bucket() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let model = fill(&store, ANALYSES);
    store.close().unwrap();
    let name = files(folder.path())
        .into_iter()
        .max_by_key(|name| store.saved().size(std::slice::from_ref(name)))
        .unwrap();
    let mut bytes = fs::read(folder.path().join(&name)).unwrap();
    bytes[5000] ^= 1;
    fs::write(folder.path().join(&name), bytes).unwrap();
    let results = store.results();
    let all = results.analyses::<String>(PositionId(0), PositionId(u64::MAX));
    assert!(all.unwrap_err().to_string().contains("tabiya store repair"));

    let before = results.count(ANALYSES);
    let lost = results.salvage(&name).unwrap().unwrap();
    assert!((1..40).contains(&lost) && results.count(ANALYSES) == before - lost, "{lost}");
    assert!(held(&store, ANALYSES, &model).len() + lost as usize >= model.len());
    assert!(store.faults().unwrap().is_empty());
}

/// Whether sled, as it is opened now, has the entry of the position that `key` belongs to.
fn is_in_sled(store: &Store, key: &[u8]) -> bool {
    let (results, id) = (store.results(), u64::from_be_bytes(*key.first_chunk().unwrap()));
    results.positions.lock().open(|| results.durable_analyses()).get(id).is_some()
}

#[test]
fn sled_lasts_under_its_seal_and_is_filled_again_after_any_doubt() {
    let first = tempfile::tempdir().unwrap();
    let model = fill(&Store::open(first.path()).unwrap(), ANALYSES);
    let key = model.keys().next().unwrap();
    let harms: [fn(&Path); 4] = [
        |_| {},
        |folder| fs::remove_file(folder.join("positions/seal")).unwrap(),
        |folder| {
            let mut bytes = fs::read(folder.join("positions/sealed/db")).unwrap();
            bytes[500] ^= 1;
            fs::write(folder.join("positions/sealed/db"), bytes).unwrap();
        },
        |folder| {
            let store = Store::open(folder).unwrap();
            let tree = store.results().tree(ANALYSES);
            tree.add(vec![tree.row([7; 9], b"\"unknown to sled\"")]).unwrap();
        },
    ];
    for (number, harm) in harms.into_iter().enumerate() {
        let folder = tempfile::tempdir().unwrap();
        crate::files::copy_tree(first.path(), "", folder.path(), crate::files::copy).unwrap();
        harm(folder.path());
        let store = Store::open(folder.path()).unwrap();
        assert_eq!(is_in_sled(&store, key), number == 0, "{number}");
        assert!(!folder.path().join("positions/seal").exists());
        assert!(held(&store, ANALYSES, &model) == model && is_in_sled(&store, key), "{number}");
        store.results().clear(ANALYSES, false).unwrap();
        assert!(held(&store, ANALYSES, &model).is_empty());
    }
}

#[test]
fn imports_are_combined_in_their_order_wherever_they_lie() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let (store, join): (_, Combine) =
        (Store::open(folder.path()).unwrap(), |a, b| Ok([a, b].concat()));
    let keys = Vec::from_iter((0..1500).map(|_| random.u64(..)).chain([0, u64::MAX]));
    let mut expected = BTreeMap::<u64, Vec<u8>>::new();
    for count in [3, 2000, 1, 1000] {
        let mut row = || (keys[random.usize(..keys.len())], vec![random.u8(..); 40]);
        let rows = Vec::from_iter((0..count).map(|_| row()));
        rows.iter().for_each(|(key, value)| expected.entry(*key).or_default().extend(value));
        store.results().import(rows, join).unwrap();
    }
    let between = |first, last| store.results().imported(first, last, join).unwrap();
    assert!(
        keys.iter().all(|key| between(*key, *key).pop().unzip().1.as_ref() == expected.get(key))
    );
    assert!(between(0, u64::MAX) == Vec::from_iter(expected));
    assert!(store.saved().listed("analyses/").len() > 4);
}

#[test]
fn the_format_of_a_sorted_file_is_pinned_and_any_flipped_bit_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let (part, sound) =
        Part::of("a.", &Vec::from_iter((0..20).map(|key| (key << 50, vec![key as u8]))));
    assert_eq!(part.name, "a.0000000000000000-004c000000000000-2-958168447fbf199b");
    for offset in 0..sound.len() {
        let mut bytes = sound.clone();
        bytes[offset] ^= 1 << (offset % 8);
        fs::write(folder.path().join(&part.name), bytes).unwrap();
        // A length that runs past the end of the file gives the same bytes.
        assert!(
            part.rows(folder.path(), 0, u64::MAX).is_err() || (20..24).contains(&offset),
            "{offset}"
        );
    }
}
