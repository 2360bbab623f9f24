//! Imported analyses, by position. There may be hundreds of millions, which is too many for
//! records, so they lie in sorted files that each hold a stretch of the positions.
//!
//! The records of the files' checksums are also their list. An import writes anew each file that
//! gains something, and swaps it in one write, so a kill leaves a part of the import and no damage.

mod sorter;

use tabiya_shared::{message, position::PositionId};

use self::sorter::{Sorted, Sorter};
use super::{
    Store,
    folder::ANALYSES,
    part::{Part, Row},
};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// The rows that are held in memory. A file that would take more is cut in two.
const BATCH_BYTES: usize = 48 << 20;

/// Makes one value of an older and a newer one for the same position.
pub type Combine = fn(&[u8], &[u8]) -> Result<Vec<u8>>;

/// The imported analyses of a store.
pub struct Imported {
    store: Store,
    parts: Vec<Part>,
}

/// Values on their way into the store.
pub struct Import {
    store: Store,
    sorter: Sorter,
    count: u64,
}

impl Imported {
    pub fn of(store: &Store) -> Result<Imported> {
        Ok(Imported { store: store.clone(), parts: store.saved().parts(&format!("{ANALYSES}/")) })
    }

    pub fn get(&self, PositionId(key): PositionId) -> Result<Option<Vec<u8>>> {
        Ok(self.rows(key, key, 1)?.pop().map(|(_, value)| value))
    }

    /// The values from `first` to `last` in order, or at least `enough` of them.
    pub fn rows(&self, first: u64, last: u64, enough: usize) -> Result<Vec<Row>> {
        let (mut rows, start) = (Vec::new(), self.parts.partition_point(|part| part.last < first));
        for part in self.parts[start..].iter().take_while(|part| part.first <= last) {
            match part.rows(self.store.folder(), first, last, enough - rows.len()) {
                Ok(more) => rows.extend(more),
                // An import may have replaced the file since the list was read.
                Err(error) => {
                    let now = Imported::of(&self.store)?;
                    let is_listed = now.parts.contains(part);
                    return if is_listed { Err(error) } else { now.rows(first, last, enough) };
                }
            }
            if rows.len() >= enough {
                break;
            }
        }
        Ok(rows)
    }
}

impl Import {
    pub fn begin(store: &Store) -> Result<Import> {
        let file = tempfile::tempfile_in(store.folder()).map_err(unsortable(store))?;
        Ok(Import { store: store.clone(), sorter: Sorter::new(file, BATCH_BYTES), count: 0 })
    }

    pub fn add(&mut self, PositionId(key): PositionId, value: Vec<u8>) -> Result<()> {
        self.count += 1;
        self.sorter.push((key, value)).map_err(unsortable(&self.store))
    }

    /// Merges all that was added with what the store has, for good.
    pub fn finish(mut self, combine: Combine, progress: &Progress) -> Result<()> {
        let (store, turn) = (&self.store, self.store.turn("import"));
        let _merging = turn.lock();
        let stage = message!("stage-storing-analyses");
        progress.stage(stage, "positions", Some(self.count));
        let (parts, batch_bytes) = (Imported::of(store)?.parts, self.sorter.batch_bytes);

        let sorted = self.sorter.finish().map_err(unsortable(store))?;
        let mut merger = Merger { store, sorted, combine, progress, batch_bytes };
        while let Some(key) = merger.sorted.next_key() {
            // A file takes the keys up to the next file's first.
            let next = parts.partition_point(|part| part.first <= key).max(1);
            let last = parts.get(next).map_or(u64::MAX, |part| part.first - 1);
            merger.merge(parts.get(next - 1), last)?;
        }
        Ok(())
    }
}

struct Merger<'a> {
    store: &'a Store,
    sorted: Sorted<'a>,
    combine: Combine,
    progress: &'a Progress,
    batch_bytes: usize,
}

impl Merger<'_> {
    /// Replaces `old` by files that also have the new rows up to the key `last`.
    fn merge(&mut self, old: Option<&Part>, last: u64) -> Result<()> {
        let store = self.store;
        let kept =
            old.map(|part| part.rows(store.folder(), 0, u64::MAX, usize::MAX)).transpose()?;
        let mut kept = kept.into_iter().flatten().peekable();
        let (mut rows, mut bytes, mut new, mut taken) = (Vec::new(), 0, Vec::new(), 0);
        loop {
            let keys = [kept.peek().map(|&(key, _)| key), self.sorted.next_key()];
            let Some(key) = keys.into_iter().flatten().min().filter(|&key| key <= last) else {
                break;
            };
            let mut value = kept.next_if(|row| row.0 == key).map(|(_, value)| value);
            while let Some(newer) = self.sorted.take(key).map_err(unsortable(store))? {
                value = Some(match value {
                    Some(older) => (self.combine)(&older, &newer)?,
                    None => newer,
                });
                taken += 1;
            }
            let row = (key, value.unwrap_or_default());
            bytes += sorter::size(&row);
            rows.push(row);
            if bytes > self.batch_bytes && rows.len() > 1 {
                let half = rows.len() / 2;
                new.push(self.write(&rows[..half], std::mem::take(&mut taken))?);
                bytes -= rows.drain(..half).map(|row| sorter::size(&row)).sum::<usize>();
            }
        }
        new.push(self.write(&rows, taken)?);

        let old = Vec::from_iter(old.cloned());
        store.saved().swap(&format!("{ANALYSES}/"), &old, &new)
    }

    fn write(&self, rows: &[Row], taken: u64) -> Result<Part> {
        self.progress.check()?;
        let part = self.store.saved().write_part(&format!("{ANALYSES}/"), rows)?;
        self.progress.advance(taken);
        Ok(part)
    }
}

fn unsortable(store: &Store) -> impl Fn(std::io::Error) -> Error {
    |cause| Error::writing(store.folder(), cause)
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeMap, fs};

    use super::*;

    fn import(store: &Store, rows: &[Row]) {
        let mut import = Import::begin(store).unwrap();
        import.sorter.batch_bytes = 20_000;
        rows.iter().for_each(|(key, value)| import.add(PositionId(*key), value.clone()).unwrap());
        import.finish(|older, newer| Ok([older, newer].concat()), &Progress::silent()).unwrap();
    }

    #[test]
    fn imports_in_small_batches_add_up_to_one_sorted_map() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
        let store = Store::open(folder.path()).unwrap();
        let keys: Vec<u64> = (0..1500).map(|_| random.u64(..)).chain([0, u64::MAX]).collect();
        let mut expected = BTreeMap::<u64, Vec<u8>>::new();
        let mut before = Imported::of(&store).unwrap();
        for count in [3, 2000, 1, 1000] {
            let mut row = || (keys[random.usize(..keys.len())], vec![random.u8(..); 3]);
            let rows: Vec<Row> = (0..count).map(|_| row()).collect();
            before = Imported::of(&store).unwrap();
            import(&store, &rows);
            rows.into_iter()
                .for_each(|(key, value)| expected.entry(key).or_default().extend(value));
        }
        let imported = Imported::of(&store).unwrap();
        for &key in &keys {
            assert_eq!(imported.get(PositionId(key)).unwrap().as_ref(), expected.get(&key));
        }
        let all = before.rows(0, u64::MAX, usize::MAX).unwrap();
        assert_eq!(all, Vec::from_iter(expected), "a list that is out of date is read again");
        let files = fs::read_dir(folder.path().join(ANALYSES)).unwrap().count();
        assert!(files == imported.parts.len() && files > 4, "{files}");
    }

    #[test]
    fn the_format_is_pinned_and_any_flipped_bit_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        import(&store, &Vec::from_iter((0..20).map(|key| (key << 50, vec![key as u8]))));
        let imported = Imported::of(&store).unwrap();
        let name = &imported.parts[0].name;
        assert_eq!(name, "analyses/0000000000000000-004c000000000000-2-958168447fbf199b");
        let path = folder.path().join(name);
        let sound = fs::read(&path).unwrap();
        for offset in 0..sound.len() {
            let mut bytes = sound.clone();
            bytes[offset] ^= 1 << (offset % 8);
            fs::write(&path, bytes).unwrap();
            let rows = imported.rows(0, u64::MAX, usize::MAX);
            // A length that runs past the end of the file gives the same bytes.
            assert!(rows.is_err() || (20..24).contains(&offset), "{offset}");
        }
    }
}
