//! Brings a store of an earlier format to the present one, and keeps the way back.
//!
//! First a whole copy is set aside. Then a marker is written, and then the version, until which the
//! earlier release can still use the store. Last come the records, each of which may be upgraded
//! any number of times, and the marker goes. So a kill at any moment loses nothing.

use std::{fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value};
use tabiya_shared::{message, message::Message};

use super::{
    Store, Table,
    contents::Contents,
    folder::{
        self, DATABASE, FORMAT_VERSION, INDEXES, JOURNAL, OF_FILES, RUNS, TEMPORARY, UPGRADING,
        UPLOADS, VERSION,
    },
    games::{
        catalog::{self, CATALOG, DOUBT},
        index_file,
    },
    records::{self, Change, Journal, Visit},
    saved::{self, checksum},
    sources::{self, public_name},
    table::{decode, encode},
};
use crate::{
    error::{Error, Kind, Result},
    files,
    progress::Progress,
};

/// The version of the store in `folder`, if there is one and it is of an earlier format.
pub fn earlier_version(folder: &Path) -> Result<Option<u32>> {
    let version = folder::version(folder)?;
    let is_new = version == 1 && !folder.join(DATABASE).exists() && !folder.join(VERSION).exists();
    Ok((version < FORMAT_VERSION && !is_new).then_some(version))
}

/// Gives the store in `folder`, which may be new, the present version.
pub fn begin(folder: &Path, keep: bool) -> Result<()> {
    let version = folder::version(folder)?;
    folder::prepare(folder)?;
    if version == FORMAT_VERSION && folder.join(VERSION).exists() {
        return Ok(());
    }
    let is_earlier = earlier_version(folder)?.is_some();
    if is_earlier && keep {
        set_copy_aside(folder, version)?;
    }
    // A store that has lost its version may have had any.
    if is_earlier || version == FORMAT_VERSION {
        files::write(&folder.join(UPGRADING), b"")?;
    }
    if version == 1 {
        let database = folder.join(DATABASE);
        // Without it, a journal that a kill left would pass for a finished one.
        if database.exists() && !folder.join(VERSION).exists() {
            folder::write_version(folder, 1)?;
        }
        migrate(folder, |visit| records::read_database(&database, &folder.join(TEMPORARY), visit))?;
    }
    folder::write_version(folder, FORMAT_VERSION)
}

fn set_copy_aside(folder: &Path, version: u32) -> Result<()> {
    let (scratch, name) = (folder::scratch(folder)?, format!("format-{version}"));
    copy(folder, scratch.path())?;
    let kept = folder::put_aside(folder, scratch.path(), name.as_ref(), |a, b| fs::rename(a, b))?;
    tracing::info!(
        "upgrading the store from format {version} to {FORMAT_VERSION}; {} is the store as it was, \
         for the earlier Tabiya, and can be deleted once you will not go back",
        kept.unwrap_or_default().display()
    );
    Ok(())
}

/// Copies the store in `folder` to the empty folder `to`. Files that never change are linked.
pub fn copy(folder: &Path, to: &Path) -> Result<()> {
    let changing = [VERSION, JOURNAL, DATABASE];
    let put = |part| if changing.contains(&part) { files::copy } else { files::link };
    let parts = changing.into_iter().chain(OF_FILES).chain([UPLOADS]);
    parts
        .filter(|part| folder.join(part).exists())
        .try_for_each(|part| files::copy_tree(folder, part, to, put(part)))
        .and_then(|()| files::sync_folder(to))
        .map_err(|cause| Error::writing(to, cause))
}

impl Store {
    /// Upgrades the records and the outputs of runs, if the marker is there.
    pub(super) fn finish_upgrade(&self) -> Result<()> {
        let marker = self.folder().join(UPGRADING);
        if !marker.exists() {
            return Ok(());
        }
        self.upgrade_games(&Progress::silent())?;
        self.upgrade_table("release-books", |built| _ = fill_report(built))?;
        self.upgrade_table("run-subjects", keep_file_names)?;
        self.upgrade_table("runs", hide_queries)?;
        self.upgrade_table("analysis-sources", hide_queries)?;
        self.upgrade_table(sources::TABLE, hide_queries)?;
        for (name, record) in self.all_sources()? {
            let public = public_name(&name);
            if public != name && self.sources().get(&public)?.is_none() {
                self.sources().apply([(name, None), (public, Some(record))])?;
            }
        }
        for row in self.checksums().scan(format!("{RUNS}/")) {
            let (name, expected) = row?;
            if let Some(name) = str::from_utf8(&name).ok().filter(|name| name.contains("output")) {
                self.upgrade_output(name, expected)?;
            }
        }
        self.flush()?;
        fs::remove_file(&marker).map_err(|cause| Error::writing(&marker, cause))
    }

    fn upgrade_table(&self, name: &str, upgrade: impl Fn(&mut Value)) -> Result<()> {
        let table = Table::<Value>::new(&self.0.records, name);
        for row in table.scan([]) {
            let (key, old) = row?;
            let mut new = old.clone();
            upgrade(&mut new);
            if new != old {
                table.put(key, &new)?;
            }
        }
        Ok(())
    }

    /// The checksum is changed before the file, which after a kill is known by what it is to
    /// become. A damaged file is left for a repair.
    fn upgrade_output(&self, name: &str, expected: u64) -> Result<()> {
        let path = self.folder().join(name);
        let bytes = fs::read(&path).unwrap_or_default();
        let Ok(old) = decode::<Value>(&bytes) else { return Ok(()) };
        let mut new = old.clone();
        fill_report(&mut new);
        hide_queries(&mut new);
        let upgraded = encode(&new)?;
        if new != old && [checksum(&bytes), checksum(&upgraded)].contains(&expected) {
            self.checksums().put(name, &checksum(&upgraded)).and_then(|()| self.flush())?;
            files::write(&path, &upgraded)?;
        }
        Ok(())
    }
}

/// Before format 4, a build's `report` lacked some of what its `report.json` has.
fn fill_report(built: &mut Value) -> Option<()> {
    let file = BASE64_STANDARD.decode(built["files"]["report.json"].as_str()?).ok()?;
    let report = built.get_mut("report")?.as_object_mut()?;
    for (field, value) in decode::<Map<String, Value>>(&file).ok()? {
        report.entry(field).or_insert(value);
    }
    Some(())
}

/// Before format 4, a source was named by its whole URL.
fn hide_queries(value: &mut Value) {
    match value {
        Value::String(text) if text.contains("://") => {
            let hidden = |word: &str| {
                let url = word.trim_end_matches([' ', '\n', ':', ',']);
                public_name(url) + &word[url.len()..]
            };
            *text = text.split_inclusive([' ', '\n']).map(hidden).collect();
        }
        Value::Array(items) => items.iter_mut().for_each(hide_queries),
        Value::Object(fields) => fields.values_mut().for_each(hide_queries),
        _ => {}
    }
}

/// A list of runs has what follows the last slash of each such name, which may be of its query.
fn keep_file_names(subject: &mut Value) {
    let is_file = |name: &str| name.contains('.') && !name.contains(['?', '=', '&']);
    if let Some(Value::Array(names)) = subject.get_mut("names") {
        names.retain(|name| name.as_str().is_some_and(is_file));
    }
}

/// Gives a store of format 1 the journal and the checksums that later formats have. `read` visits
/// its records, and says what is wrong with them. A new store is the migration of an empty folder.
///
/// No file of format 1 is changed until the new version is written, which comes after this. So a
/// migration that is interrupted starts again.
pub fn migrate(
    folder: &Path,
    read: impl FnOnce(Visit<'_>) -> Result<Option<Message>>,
) -> Result<()> {
    Journal::write(&folder.join(JOURNAL), 1, |write| {
        let mut contents = Contents::default();
        let mut doubt = read(&mut |change| contents.take(change).and_then(|()| write(change)))?;
        let mut put = |table: &str, key: &str, value: Vec<u8>| {
            write(Change { table, key: key.as_bytes(), value: Some(&value) })
        };

        let (mut catalog, indexes) = (contents.catalog, folder.join(INDEXES));
        if !catalog.indexes.is_empty() {
            tracing::info!("adding checksums to the store, which reads all of it once");
        }
        for record in catalog.indexes.iter_mut().filter(|record| record.header.is_none()) {
            match index_file::read_whole(&indexes.join(&record.file)) {
                Ok(index) => {
                    index_file::write_checksums(folder, &record.file, &index)?;
                    record.header = Some(index.header());
                }
                // With no header, the index gives an error wherever it is needed.
                Err(error) if error.kind == Kind::Store => {}
                Err(error) => return Err(error),
            }
        }
        // Format 1 deleted these at each start. A part of one is what a kill leaves, but a whole
        // one most likely means that sled has gone back to an older catalog.
        for name in catalog.strays(folder) {
            let path = indexes.join(&name);
            if path.is_file() && index_file::read_whole(&path).is_ok() {
                doubt.get_or_insert(message!("store-lost-index", path = path.display()));
            } else {
                folder::move_aside(folder, Path::new(INDEXES).join(name))?;
            }
        }
        if !catalog.indexes.is_empty() {
            put(catalog::TABLE, CATALOG, encode(&catalog)?)?;
        }
        if let Some(doubt) = doubt {
            // sled's files are about to be rebuilt from what could be read of them.
            let link_all = |from: &Path, to: &Path| files::copy_tree(from, "", to, files::link);
            folder::put_aside(folder, &folder.join(DATABASE), DATABASE.as_ref(), link_all)?;
            put(catalog::TABLE, DOUBT, encode(&doubt.to_string())?)?;
        }

        for entry in fs::read_dir(folder.join(RUNS)).into_iter().flatten().flatten() {
            let (name, path) = (format!("{RUNS}/{}", entry.file_name().display()), entry.path());
            if name.ends_with(".json") && !contents.saved.contains_key(&name) {
                let bytes = fs::read(&path).map_err(|cause| Error::reading(&path, cause))?;
                put(saved::TABLE, &name, encode(&checksum(&bytes))?)?;
            }
        }
        Ok(())
    })
}
