use std::{collections::BTreeMap, fs, path::Path};

use super::*;

type Model = BTreeMap<Vec<u8>, Vec<u8>>;

fn open(folder: &Path) -> Records {
    Records::new(folder, Access::Locked { _lock: tempfile::tempfile().unwrap() })
}

fn empty() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    Journal::write(&folder.path().join(JOURNAL), 1, |_| Ok(())).unwrap();
    folder
}

/// Sets and deletes `count` records of up to `size` bytes among 40 keys.
fn scribble(
    records: &Records,
    model: &mut Model,
    random: &mut fastrand::Rng,
    count: usize,
    size: usize,
) {
    for _ in 0..count {
        let key = vec![random.u8(..40)];
        let value = (random.u8(..8) > 0).then(|| vec![random.u8(..); random.usize(1..size)]);
        records.apply(&[Change { table: "t", key: &key, value: value.as_deref() }]).unwrap();
        _ = match value {
            Some(value) => model.insert(key, value),
            None => model.remove(&key),
        };
    }
    records.flush().unwrap();
}

fn held(records: &Records) -> Model {
    let rows = records.scan("t", b"").unwrap();
    rows.into_iter().map(|(key, value)| (key.to_vec(), value.to_vec())).collect()
}

fn flip(path: &Path, offset: impl FnOnce(usize) -> usize) {
    let mut bytes = fs::read(path).unwrap();
    let offset = offset(bytes.len());
    bytes[offset] ^= 1;
    fs::write(path, bytes).unwrap();
}

#[test]
fn the_journal_sheds_its_garbage_and_still_has_every_record() {
    let (folder, mut model, random) = (empty(), Model::new(), &mut fastrand::Rng::with_seed(1));
    for _ in 0..6 {
        scribble(&open(folder.path()), &mut model, random, 100, 60_000);
        assert_eq!(RecordCopies::of(folder.path()).unwrap().journal_fault(), None);
    }
    let journal = Journal::open(&folder.path().join(JOURNAL)).unwrap().unwrap();
    assert!(journal.end.generation > 2 && journal.end.length < 2 * LEAST_GARBAGE);
    fs::remove_dir_all(folder.path().join(DATABASE)).unwrap();
    assert!(held(&open(folder.path())) == model);
}

#[test]
fn damage_in_a_part_of_sled_that_is_read_on_demand_is_mended_too() {
    let (folder, mut model, random) = (empty(), Model::new(), &mut fastrand::Rng::with_seed(2));
    scribble(&open(folder.path()), &mut model, random, 600, 3000);
    for _ in 0..2 {
        assert!(held(&open(folder.path())) == model);
    }
    let log = folder.path().join(DATABASE).join(database::LOG);
    let mut bytes = fs::read(&log).unwrap();
    bytes[..database::SEGMENT as usize]
        .iter_mut()
        .skip(100)
        .step_by(50)
        .for_each(|byte| *byte ^= 1);
    fs::write(&log, bytes).unwrap();
    assert!(RecordCopies::of(folder.path()).unwrap().database_fault().is_some());
    assert!(held(&open(folder.path())) == model);
}

#[test]
fn after_a_crash_a_damaged_journal_is_refused_and_sled_fills_its_gap() {
    let (folder, mut model, random) = (empty(), Model::new(), &mut fastrand::Rng::with_seed(3));
    scribble(&open(folder.path()), &mut model, random, 60, 100);
    Seal::remove(&folder.path().join(DATABASE)).unwrap();
    flip(&folder.path().join(JOURNAL), |length| length - 1);
    let refusal = open(folder.path()).get("t", b"").unwrap_err();
    assert!(refusal.to_string().contains("tabiya store repair"), "{refusal}");

    let mut found = Model::new();
    let is_sure =
        RecordCopies::of(folder.path()).unwrap().read(&std::env::temp_dir(), &mut |change| {
            _ = match change.value {
                Some(value) => found.insert(change.key.into(), value.into()),
                None => found.remove(change.key),
            };
            Ok(())
        });
    assert_eq!((is_sure.unwrap(), found), (false, model));
}
