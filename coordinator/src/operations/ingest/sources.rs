//! Operations on the sources that the store has read.

use std::{collections::BTreeSet, path::Path};

use serde::{Deserialize, Serialize};
use tabiya_shared::games::SourceId;

use super::{pipeline, revisions};
use crate::{
    context::Context,
    error::Result,
    operations::Operation,
    store::{
        Store,
        sources::{SourceRecord, public_name},
    },
};

/// A source that the store has read.
#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub id: u32,
    /// Its path, its URL, or the name that it was given.
    pub name: String,
    /// The games that it holds, alone or with others.
    pub games: u64,
    pub openings: u64,
}

fn list(store: &Store, sources: Vec<(String, SourceRecord)>) -> Vec<Listed> {
    let held = store.game_store().games().held();
    let listed = |(name, record): (String, SourceRecord)| Listed {
        id: record.id.0,
        name,
        games: held.get(&record.id).copied().unwrap_or(0),
        openings: record.openings,
    };
    sources.into_iter().map(listed).collect()
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListSources {}

impl Operation for ListSources {
    const NAME: &'static str = "sources-list";
    type Output = Vec<Listed>;

    fn run(self, context: &Context) -> Result<Vec<Listed>> {
        Ok(list(&context.store, context.store.all_sources()?))
    }
}

/// Makes the store as it would be had it never read some sources.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RemoveSources {
    /// For each source or folder of sources, the names and numbers that may be meant, likeliest
    /// first.
    pub names: Vec<Vec<String>>,
}

impl Operation for RemoveSources {
    const NAME: &'static str = "sources-remove";
    type Output = Vec<Listed>;

    fn run(self, context: &Context) -> Result<Vec<Listed>> {
        let (store, indexer) = (&context.store, pipeline::indexer(context));
        let mut writer = store.game_store().writer(&indexer, &context.progress)?;
        let mut sources = store.all_sources()?;
        let mut ids = BTreeSet::new();
        for spellings in &self.names {
            let Some(meant) = spellings
                .iter()
                .map(|word| named(&sources, &public_name(word)))
                .find(|ids| !ids.is_empty())
            else {
                let name = public_name(spellings.first().map_or("", String::as_str));
                bail!(NotFound, "source-unknown", name);
            };
            ids.extend(meant);
        }
        sources.retain(|(_, record)| ids.contains(&record.id));
        let removed = list(store, sources.clone());

        // If this is interrupted, the sources must not pass for fully read.
        let table = store.sources();
        table.apply(sources.iter().map(|(name, record)| {
            (name, Some(SourceRecord { complete: None, ..record.clone() }))
        }))?;
        writer.remove(&ids, &context.progress)?;
        writer.commit()?;
        store.replace_openings(&ids, Vec::new())?;
        table.apply(sources.iter().map(|(name, _)| (name, None)))?;
        store.flush()?;
        Ok(removed)
    }
}

/// The sources that have `word` as their name, their number or a folder above them, with the
/// earlier versions of one that is so named.
fn named(sources: &[(String, SourceRecord)], word: &str) -> Vec<SourceId> {
    let fits = |(name, record): &&(String, SourceRecord)| {
        name == word
            || name.strip_prefix(word).is_some_and(|rest| rest.starts_with(revisions::EARLIER))
            || record.id.0.to_string() == word
            || Path::new(word).is_absolute() && Path::new(name).starts_with(word)
    };
    sources.iter().filter(fits).map(|(_, record)| record.id).collect()
}
