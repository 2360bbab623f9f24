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
        store.results(table).put([(&key, value.clone())]).unwrap();
        model.insert(key, value);
    }
    model
}

fn held(store: &Store, table: &str, model: &Model) -> Model {
    let found = |key: &Vec<u8>| Some((key.clone(), store.results(table).get(key).unwrap()?));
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
                let pages =
                    (0..=u8::MAX).flat_map(|byte| store.results(table).scan(&[byte]).unwrap());
                assert!(pages.eq(model.clone()));
            }
        }
    }
    store.close().unwrap();
    let names = files(folder.path());
    assert!(names.iter().all(|name| !name.ends_with("-log")), "{names:?}");
    assert!(names.iter().any(|name| name.split('.').nth(1).unwrap().len() == 2), "{names:?}");
    assert_eq!(names.len(), store.saved().parts("results/").len());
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
    let results = store.results::<String>(ANALYSES);
    assert!(results.scan(&[]).unwrap_err().to_string().contains("tabiya store repair"));

    let before = results.count();
    let lost = results.salvage(&name).unwrap().unwrap();
    assert!((1..40).contains(&lost) && results.count() == before - lost, "{lost}");
    assert!(held(&store, ANALYSES, &model).len() + lost as usize >= model.len());
    assert!(store.faults().unwrap().is_empty());
}
