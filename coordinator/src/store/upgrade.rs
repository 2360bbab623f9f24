//! Brings a store of an earlier format to the present one, and keeps the way back.
//!
//! First a whole copy is set aside. Then a marker is written, and then the version, until which the
//! earlier release can still use the store. Last come the records, each of which may be upgraded
//! any number of times, and the marker goes. So a kill at any moment loses nothing.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value};

use super::{
    Store, Table,
    folder::{
        self, DATABASE, FORMAT_VERSION, JOURNAL, OF_FILES, RUNS, UPGRADING, UPLOADS, VERSION,
    },
    migration,
    saved::checksum,
    sources::{self, public_name},
    table::{decode, encode},
};
use crate::{
    error::{Error, Result},
    files,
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
        migration::migrate(folder)?;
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
    let copy_part = |part: &str, is_linked: bool| -> io::Result<()> {
        for entry in
            walkdir::WalkDir::new(folder.join(part)).follow_links(true).contents_first(true)
        {
            let entry = entry?;
            let target = to.join(entry.path().strip_prefix(folder).map_err(io::Error::other)?);
            if entry.file_type().is_dir() {
                fs::create_dir_all(&target).and_then(|()| files::sync_folder(&target))?;
                continue;
            }
            fs::create_dir_all(files::folder_of(&target))?;
            if is_linked {
                files::link(entry.path(), &target)?;
            } else {
                let mut file = File::create_new(target)?;
                io::copy(&mut File::open(entry.path())?, &mut file)
                    .and_then(|_| file.sync_all())?;
            }
        }
        Ok(())
    };
    let changing = [VERSION, JOURNAL, DATABASE];
    let parts = changing.into_iter().chain(OF_FILES).chain([UPLOADS]);
    parts
        .filter(|part| folder.join(part).exists())
        .try_for_each(|part| copy_part(part, !changing.contains(&part)))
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
