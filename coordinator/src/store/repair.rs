//! Keeps all that is sound in a store, and sets the rest aside.
//!
//! What is lost is recorded before anything is taken out of the catalog, so a repair that is
//! interrupted can be run again.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    games::{GameRows, SourceId},
    message,
    message::Message,
};

use super::{
    Store, blobs,
    folder::{self, INDEXES, JOURNALS, VERSION},
    games::{
        Indexer, Writer,
        catalog::{self, DOUBT},
        index_file::{self, IndexFile, IndexRecord},
    },
    migration,
    records::{Access, Change, Copies, Records},
    sources::SourceRecord,
    table::encode,
};
use crate::{
    error::{Kind, Result},
    files,
    progress::Progress,
};

/// What a repair found and did.
#[derive(Default, Serialize, Deserialize)]
pub struct Repaired {
    pub kept: Kept,
    /// Where the damaged files are now.
    pub set_aside: Vec<PathBuf>,
    /// The sources that may lack games until they are ingested again.
    pub ingest_again: Vec<String>,
    pub notes: Vec<Message>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Kept {
    /// Distinct games.
    pub games: u64,
    /// Records in each table.
    pub records: BTreeMap<String, u64>,
}

impl Store {
    /// Opens a store that may be damaged, after mending its version and its records.
    pub fn open_for_repair(folder: &Path) -> Result<Store> {
        folder::require_store(folder)?;
        let _lock = Some(Store::take(folder)?);
        let mut repairs = Repaired::default();
        if let Err(error) = folder::version(folder) {
            // A journal names the version too, under a checksum.
            let is_known = Copies::read(folder)?
                .version()
                .is_some_and(|version| version <= folder::FORMAT_VERSION);
            if error.kind != Kind::Store || folder.join(JOURNALS[0]).exists() && !is_known {
                return Err(error);
            }
            repairs.set_aside.extend(folder::move_aside(folder, VERSION)?);
        }
        migration::upgrade(folder)?;
        repair_records(folder, Copies::read(folder)?, None, &mut repairs)?;
        let store = Store::with_access(folder, Access::Locked { _lock })?;
        *store.0.repairs.lock() = repairs;
        Ok(store)
    }

    /// Mends all that can be mended while the store is open.
    pub fn repair(&self, indexer: Indexer<'_>, progress: &Progress) -> Result<Repaired> {
        let mut writer = self.game_store().writer(indexer, progress)?;
        let mut repairs = std::mem::take(&mut *self.0.repairs.lock());
        let records = &self.0.records;
        repair_records(self.folder(), records.copies()?, Some(records), &mut repairs)?;
        self.repair_files(&mut repairs)?;
        self.repair_games(&mut writer, progress, &mut repairs)?;
        self.flush()?;
        drop(writer);
        for (name, source) in
            self.all_sources()?.into_iter().filter(|(_, source)| source.is_lacking)
        {
            let flags = source.read_with.iter().filter(|flags| !flags.is_empty());
            repairs.notes.extend(flags.map(|flags| message!("repair-ingested-with", name, flags)));
            repairs.ingest_again.push(name);
        }
        let kept = Kept { games: self.game_store().games().len(), records: self.table_sizes() };
        Ok(Repaired { kept, ..repairs })
    }

    fn repair_files(&self, repairs: &mut Repaired) -> Result<()> {
        let (store, frozen) = (self.folder(), self.0.records.saving.write());
        let mut damaged = self.saved().listed("");
        damaged.retain(|name| self.saved().read(name).is_err());
        drop(frozen);
        for name in &damaged {
            repairs.set_aside.extend(folder::copy_aside(store, name)?);
            repairs.notes.push(self.repair_file(name)?);
        }
        Ok(())
    }

    fn repair_file(&self, name: &str) -> Result<Message> {
        if let Some(lost) = self.0.results.salvage(name)? {
            return Ok(match name.starts_with(folder::ANALYSES) {
                true => message!("repair-analyses-lost", name),
                false => message!("repair-results-lost", name, lost),
            });
        }
        let twin = blobs::twin(name).map(|twin| self.saved().read(&twin));
        if let Some(Ok(bytes)) = &twin {
            files::write(&self.folder().join(name), bytes)?;
            return Ok(message!("repair-file-rewritten", name));
        }
        self.saved().remove(&[name.into()])?;
        Ok(match twin {
            Some(_) => message!("repair-release-lost", name),
            None => message!("repair-run-file-lost", name),
        })
    }

    fn repair_games(
        &self,
        writer: &mut Writer<'_>,
        progress: &Progress,
        repairs: &mut Repaired,
    ) -> Result<()> {
        let (store, mut damaged) = (self.folder(), Vec::new());
        let (catalog, doubt) = (self.catalog()?, self.doubt()?);
        let stage = message!("stage-checking-indexes");
        progress.stage(stage, "files", Some(catalog.listed().count() as u64));
        for record in catalog.listed() {
            progress.check()?;
            if !is_sound_or_mended(store, record, repairs)? {
                writer.spare(&record.file);
                damaged.push(record.clone());
            }
            progress.advance(1);
        }

        let (strays, mut lost) = (catalog.strays(store), BTreeSet::new());
        let is_current =
            |record: &&IndexRecord| catalog.indexes.iter().any(|own| own.file == record.file);
        let unlisted = strays
            .iter()
            .filter(|_| doubt.is_some())
            .map(|file| IndexRecord { file: file.clone(), ..Default::default() });
        let rescuable: Vec<_> =
            damaged.iter().filter(is_current).cloned().chain(unlisted).collect();
        let mut owner_unknown = false;
        for record in &rescuable {
            progress.check()?;
            let rows =
                IndexFile::listed(store, record.clone()).salvage().filter(|rows| writer.fits(rows));
            owner_unknown |= rows.is_none() && record.sources.is_empty();
            let rows = rows.unwrap_or(GameRows::new(1));
            let mut missing = record.sources.clone();
            rows.iter().for_each(|row| {
                _ = missing.entry(row.source).and_modify(|games| *games = games.saturating_sub(1))
            });
            lost.extend(missing.iter().filter(|(_, games)| **games > 0).map(|(source, _)| *source));
            let kept = rows.len();
            writer.add(rows)?;
            let path = Path::new(INDEXES).join(&record.file);
            repairs.notes.push(message!(
                "repair-games-kept",
                path = path.display(),
                kept,
                lost = missing.values().sum::<u64>()
            ));
        }
        if !rescuable.is_empty() {
            writer.remove(&BTreeSet::new(), progress)?;
        }
        if let Some(doubt) = &doubt {
            repairs.notes.push(message!("repair-doubt", doubt));
        }
        self.note_losses(&writer.games().held(), doubt.is_some(), |source| {
            owner_unknown || lost.contains(&source)
        })?;
        writer.commit()?;

        for file in damaged.iter().map(|record| &record.file).chain(&strays) {
            for path in index_file::paths(file) {
                repairs.set_aside.extend(folder::move_aside(store, path)?);
            }
        }
        self.table::<Message>(catalog::TABLE).remove(DOUBT)
    }

    /// Marks the sources that must be read again, and lists those whose names are lost. Where the
    /// records are in doubt, none passes for fully read, and one of which nothing is found is lost.
    fn note_losses(
        &self,
        held: &BTreeMap<SourceId, u64>,
        in_doubt: bool,
        is_lost: impl Fn(SourceId) -> bool,
    ) -> Result<()> {
        let known = self.all_sources()?;
        let nameless = held.keys().filter(|&&id| known.iter().all(|(_, record)| record.id != id));
        let mut changes: Vec<_> = nameless
            .map(|&id| {
                (format!("source {}, whose name is lost", id.0), Some(SourceRecord::new(id)))
            })
            .collect();
        let naming = self.sources_of_openings()?;
        for (name, record) in known.into_iter().filter(|(_, record)| in_doubt || is_lost(record.id))
        {
            let is_found = held.contains_key(&record.id) || naming.contains(&record.id);
            let is_lacking = record.is_lacking || is_lost(record.id) || !is_found;
            changes.push((name, Some(SourceRecord { complete: None, is_lacking, ..record })));
        }
        self.sources().apply(changes)
    }
}

/// An index that passes its own checksum needs only the checksums of its blocks written again.
fn is_sound_or_mended(store: &Path, record: &IndexRecord, repairs: &mut Repaired) -> Result<bool> {
    let [path, checksums] = index_file::paths(&record.file);
    if IndexFile::listed(store, record.clone()).check().is_ok() {
        return Ok(true);
    }
    let whole = index_file::read_whole(&store.join(path)).ok();
    let Some(index) = whole.filter(|index| Some(index.header()) == record.header) else {
        return Ok(false);
    };
    repairs.set_aside.extend(folder::copy_aside(store, &checksums)?);
    repairs.notes.push(message!("repair-checksums-rewritten", path = checksums.display()));
    index_file::write_checksums(store, &record.file, &index).map(|()| true)
}

/// Writes the journals anew if either is damaged: from the records that are `open`, or else from
/// all that the two still have.
fn repair_records(
    folder: &Path,
    copies: Copies,
    open: Option<&Records>,
    repairs: &mut Repaired,
) -> Result<()> {
    let faults = copies.faults();
    let Some((_, fault)) = faults.first() else { return Ok(()) };
    for (name, _) in &faults {
        repairs.set_aside.extend(folder::copy_aside(folder, name)?);
    }
    let best = copies.best().map(|sound| (sound.changes().collect(), true));
    let (mut map, is_whole) = best.unwrap_or_else(|_| copies.salvage());
    if is_whole || open.is_some() {
        repairs
            .notes
            .extend(faults.iter().map(|(_, fault)| message!("repair-records-rewritten", fault)));
    } else {
        let doubt = encode(&message!("records-in-doubt", fault))?;
        map.apply(Change { table: catalog::TABLE, key: DOUBT.as_bytes(), value: Some(&doubt) });
    }
    open.unwrap_or(&Records::new(folder, Access::Locked { _lock: None }, map)).rewrite()
}
