//! Up to format 3, the results of jobs and the books of releases were records like any other, and
//! some records lacked fields or held secrets.

use std::{fs, io::ErrorKind::NotFound};

use base64::{Engine, prelude::BASE64_STANDARD};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::{analyses::Analyses, edit_log};
use crate::{
    error::{Error, Result},
    files,
    store::{
        Store,
        folder::{self, RUNS},
        part::{Part, ROWS_A_BUCKET},
        records::{self, Change, journal},
        results::{self, ANALYSES, IMPORTED, node_of},
        sources::{self, public_name},
        table::{decode, encode},
    },
};

/// Results are sorted into their files so many bytes at a time.
const BATCH_BYTES: usize = 64 << 20;

/// Puts each old record where it now belongs.
pub struct Taken<'a> {
    store: &'a Store,
    results: records::Map,
    analyses: Analyses,
    /// The pieces of each release, by its key.
    contents: FxHashMap<Vec<u8>, Map<String, Value>>,
}

impl<'a> Taken<'a> {
    pub fn new(store: &'a Store) -> Taken<'a> {
        let (results, analyses, contents) = Default::default();
        Taken { store, results, analyses, contents }
    }

    pub fn take(&mut self, change @ Change { table, key, value }: Change<'_>) -> Result<()> {
        match (table, value) {
            (ANALYSES, Some(old)) => {
                let new = self.analyses.take(key, old)?;
                new.map_or(Ok(()), |new| self.add_result(Change { value: Some(&new), ..change }))
            }
            _ if results::TABLES.contains(&table) => self.add_result(change),
            ("release-books", Some(built)) => self.add_book(key, decode(built)?),
            ("release-diffs", Some(diff)) => self.add_piece(key, "diff", diff),
            _ => self.store.0.records.apply(&[change]),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        for (key, value) in std::mem::take(&mut self.analyses).unplaced()? {
            self.add_result(Change { table: ANALYSES, key: &key, value: Some(&value) })?;
        }
        self.settle()?;
        upgrade_table(self.store, "releases", |key, release| {
            release["contents"] = json!(self.contents.get(key).unwrap_or(&Map::new()))
        })
    }

    fn add_result(&mut self, change: Change<'_>) -> Result<()> {
        if self.results.size + journal::size(change) > BATCH_BYTES {
            self.settle()?;
        }
        self.results.apply(change);
        Ok(())
    }

    fn settle(&mut self) -> Result<()> {
        let batch = std::mem::take(&mut self.results);
        let mut trees = results::TABLES.iter().map(|table| self.store.results().tree(table));
        trees.try_for_each(|tree| tree.add(tree.rows_in(&batch, &[])))
    }

    fn add_book(&mut self, key: &[u8], built: Value) -> Result<()> {
        self.add_piece(key, "book", &encode(&built["book"])?)?;
        for (name, text) in built["files"].as_object().into_iter().flatten() {
            let bytes = BASE64_STANDARD.decode(text.as_str().unwrap_or_default());
            let bytes = bytes.map_err(|cause| error!(Store, "record-unreadable", cause))?;
            self.add_piece(key, &format!("files/{name}"), &bytes)?;
        }
        Ok(())
    }

    fn add_piece(&mut self, key: &[u8], name: &str, bytes: &[u8]) -> Result<()> {
        let id = self.store.save_blob(bytes)?;
        self.contents.entry(key.into()).or_default().insert(name.into(), json!([id]));
        Ok(())
    }
}

/// Upgrades the records, and the files of runs and of imported analyses.
pub fn upgrade(store: &Store) -> Result<()> {
    place_imported(store)?;
    upgrade_table(store, "editor-edits", edit_log::upgrader())?;
    upgrade_table(store, "run-subjects", |_, subject| keep_file_names(subject))?;
    for table in ["runs", "analysis-sources", sources::TABLE] {
        upgrade_table(store, table, |_, record| hide_queries(record))?;
    }
    for (name, record) in store.all_sources()? {
        let public = public_name(&name);
        if public != name && store.sources().get(&public)?.is_none() {
            store.sources().apply([(name, None), (public, Some(record))])?;
        }
    }
    for name in &store.saved().listed(RUNS) {
        // A damaged file is left for a repair.
        let Ok(was) = store.saved().read(name).and_then(|bytes| decode::<Value>(&bytes)) else {
            continue;
        };
        let mut new = was.clone();
        if name.contains("output") {
            fill_report(&mut new);
            hide_queries(&mut new);
        } else {
            join_tailoring(&mut new);
        }
        if new != was {
            store.saved().save(name, &encode(&new)?)?;
        }
    }
    Ok(())
}

/// Each file of imported analyses held a stretch of the positions. It becomes, unread, a file of the
/// node that covers that stretch. A missing one is left for a repair.
fn place_imported(store: &Store) -> Result<()> {
    let (tree, inner) = (store.results().tree(IMPORTED), format!("{}/", folder::ANALYSES));
    let old = Vec::from_iter(tree.saved.listed(&inner).iter().filter_map(|name| Part::named(name)));
    let (mut new, path) = (old.clone(), |name: &str| store.folder().join(name));
    let unwritable = |cause| Error::writing(&path(&inner), cause);
    for (old, new) in old.iter().zip(&mut new) {
        let (node, count) = (node_of(old.first, old.last), old.buckets * ROWS_A_BUCKET as u64);
        new.name = old.name.replace(&inner, &format!("{}{node}.{count}.", tree.prefix));
        let failure = fs::rename(path(&old.name), path(&new.name)).err();
        failure.filter(|cause| cause.kind() != NotFound).map(unwritable).map_or(Ok(()), Err)?;
    }
    files::sync_folder(&path(&inner)).map_err(unwritable)?;
    tree.saved.swap(&inner, &old, &new)
}

fn upgrade_table(store: &Store, name: &str, mut edit: impl FnMut(&[u8], &mut Value)) -> Result<()> {
    let table = store.table::<Value>(name);
    for (key, mut record) in table.scan([])? {
        edit(&key, &mut record);
        table.put(key, &record)?;
    }
    Ok(())
}

/// A rebuild's request had some of its build's settings apart.
fn join_tailoring(request: &mut Value) -> Option<()> {
    let fields = request.as_object_mut().filter(|fields| fields.contains_key("due"))?;
    let Value::Object(more) = fields.remove("tailoring")? else { return None };
    fields.get_mut("build")?.as_object_mut().map(|build| build.extend(more))
}

/// A build's `report` lacked some of what its `report.json` has.
fn fill_report(built: &mut Value) -> Option<()> {
    let file = BASE64_STANDARD.decode(built.get("files")?["report.json"].as_str()?).ok()?;
    let report = built.get_mut("report")?.as_object_mut()?;
    for (field, value) in decode::<Map<String, Value>>(&file).ok()? {
        report.entry(field).or_insert(value);
    }
    Some(())
}

/// A source was named by its whole URL.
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
