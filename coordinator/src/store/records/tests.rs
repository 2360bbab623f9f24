use std::{collections::BTreeMap, fs, path::Path};

use super::*;

type Model = BTreeMap<Vec<u8>, Vec<u8>>;

const LOCKED: Access = Access::Locked { _lock: None };

/// Sets and deletes `count` records among 40 keys, and gives what is left.
fn scribble(folder: &Path, count: usize) -> Model {
    let (records, mut model) = (Records::new(folder, LOCKED, Map::default()), Model::new());
    let mut random = fastrand::Rng::with_seed(1);
    for number in 1..=count {
        let key = vec![random.u8(..40)];
        let value = (random.u8(..8) > 0).then(|| vec![random.u8(..); random.usize(1..3000)]);
        records.apply(&[Change { table: "t", key: &key, value: value.as_deref() }]).unwrap();
        _ = match value {
            Some(value) => model.insert(key, value),
            None => model.remove(&key),
        };
        if number % 50 == 0 {
            records.flush().unwrap();
        }
    }
    model
}

fn held(map: &Map) -> Model {
    map.scan("t", b"").into_iter().collect()
}

fn flip(path: &Path, offset: usize) {
    let mut bytes = fs::read(path).unwrap();
    bytes[offset] ^= 1;
    fs::write(path, bytes).unwrap();
}

#[test]
fn the_journal_sheds_its_garbage_and_either_copy_has_every_record() {
    let folder = tempfile::tempdir().unwrap();
    let model = scribble(folder.path(), 600);
    for name in JOURNALS {
        assert!(fs::read(folder.path().join(name)).unwrap().len() < 3 * LEAST_GARBAGE);
        flip(&folder.path().join(name), 100);
        assert!(held(&Records::open(folder.path(), LOCKED).unwrap().read()) == model);
        assert!(Copies::read(folder.path()).unwrap().faults().is_empty());
    }
}

#[test]
fn two_damaged_copies_are_refused_and_fill_each_others_gaps() {
    let folder = tempfile::tempdir().unwrap();
    let model = scribble(folder.path(), 50);
    flip(&folder.path().join(JOURNALS[0]), 40_000);
    flip(&folder.path().join(JOURNALS[1]), 50_000);
    let refusal = Records::open(folder.path(), LOCKED).err().unwrap();
    assert!(refusal.to_string().contains("tabiya store repair"), "{refusal}");
    let (map, is_whole) = Copies::read(folder.path()).unwrap().salvage();
    assert!(is_whole && held(&map) == model);
}
