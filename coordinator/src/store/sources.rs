//! The sources that the store has read, and the names of openings that came from them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_shared::{
    games::{SourceId, openings::Opening},
    line::Line,
    message::Message,
    pgn::Skip,
    position::PositionId,
};
use url::Url;

use super::{Store, Table};
use crate::error::Result;

pub(super) const TABLE: &str = "sources";

/// What to call a source before anyone who may read. A URL loses its password, and its query gives
/// way to a short hash, since that may be a signature and may also be all that tells two apart.
pub fn public_name(name: &str) -> String {
    let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
    let has_secret = |url: &Url| url.query().is_some() || url.authority().contains('@');
    let Some(mut url) = Url::parse(name).ok().filter(is_web).filter(has_secret) else {
        return name.into();
    };
    url.set_username("").and_then(|()| url.set_password(None)).ok();
    if let Some(hash) = url.query().map(|query| blake3::hash(query.as_bytes()).to_hex()) {
        url.set_query(None);
        url.set_fragment(Some(&hash[..8]));
    }
    url.into()
}

/// What is kept about a source, under its name.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SourceRecord {
    pub id: SourceId,
    pub openings: u64,
    /// If it was last read to its end: a mark of its bytes and the settings then, and what came of
    /// it.
    pub complete: Option<(String, Ingested)>,
    /// Whether a repair has found that it may lack games, and it has not been read since.
    #[serde(default)]
    pub is_lacking: bool,
    /// The flags that chose among its games, for each way in which it was read.
    #[serde(default)]
    pub read_with: BTreeSet<String>,
    /// Whether it came from an older store, and has not been read whole since.
    #[serde(default)]
    pub has_former_ids: bool,
}

impl SourceRecord {
    pub fn new(id: SourceId) -> SourceRecord {
        SourceRecord { id, ..SourceRecord::default() }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ingested {
    /// Games read and not skipped.
    pub games: u64,
    /// How many of them the store did not have.
    pub added: u64,
    /// How many it had already.
    #[serde(default)]
    pub known: u64,
    pub skipped: BTreeMap<Skip, u64>,
    /// The first game skipped for each reason.
    pub first_skipped: BTreeMap<Skip, SkippedGame>,
    pub openings: u64,
    /// What was amiss, though no game was lost by it.
    pub warnings: Vec<Message>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SkippedGame {
    /// Its source, and the file within it if that is a zip archive.
    pub source: String,
    /// Its place among the games there, from 1.
    pub game: u64,
    /// The line on which it begins, from 1.
    pub line: u64,
    /// The move or tag at fault, if one is.
    pub text: String,
}

impl Store {
    pub fn sources(&self) -> Table<SourceRecord> {
        Table::new(&self.0.records, TABLE)
    }

    /// Every source with its name, in the order of the names.
    pub fn all_sources(&self) -> Result<Vec<(String, SourceRecord)>> {
        let rows = self.sources().scan([])?.into_iter();
        Ok(rows.map(|(name, record)| (String::from_utf8_lossy(&name).into(), record)).collect())
    }

    /// Keyed by position and then by source.
    pub(super) fn openings(&self) -> Table<Opening> {
        Table::new(&self.0.records, "openings")
    }

    /// Under the same keys, the moves that lead to each.
    pub(super) fn opening_lines(&self) -> Table<Line> {
        Table::new(&self.0.records, "opening-lines")
    }

    /// The sources that have named an opening.
    pub(super) fn sources_of_openings(&self) -> Result<BTreeSet<SourceId>> {
        Ok(self.openings().scan([])?.iter().filter_map(|(key, _)| source_of(key)).collect())
    }

    /// Every line that has a name, once for each source that names it.
    pub fn named_lines(&self) -> Result<Vec<(Line, Opening)>> {
        let mut lines = FxHashMap::from_iter(self.opening_lines().scan([])?);
        let names = self.openings().scan([])?;
        Ok(names.into_iter().filter_map(|(key, name)| Some((lines.remove(&key)?, name))).collect())
    }

    /// The name of `position`. Where sources differ, the first in the alphabet.
    pub fn opening(&self, position: &Chess) -> Result<Option<Opening>> {
        let names = self.openings().values(PositionId::of(position).0.to_be_bytes())?;
        Ok(names.into_iter().min_by_key(|opening| (opening.name.clone(), opening.eco.clone())))
    }

    /// The name of the last position along `line` that has one.
    pub fn opening_along(&self, line: &Line) -> Result<Option<Opening>> {
        let positions: Vec<Chess> =
            line.steps().map(|(position, _)| position).chain([line.end()]).collect();
        positions.iter().rev().find_map(|position| self.opening(position).transpose()).transpose()
    }

    /// Replaces the openings of `sources` with `openings`, each given with its source. Within one
    /// source, a position keeps the first name given to it.
    pub fn replace_openings(
        &self,
        sources: &BTreeSet<SourceId>,
        openings: Vec<(SourceId, Line, Opening)>,
    ) -> Result<()> {
        let table = self.openings();
        let mut changes = Vec::new();
        for (key, _) in table.scan([])? {
            if source_of(&key).is_some_and(|source| sources.contains(&source)) {
                changes.push((key, None));
            }
        }
        for (source, line, opening) in openings.into_iter().rev() {
            let position = PositionId::of(&line.end()).0.to_be_bytes();
            let key = [&position[..], &source.0.to_be_bytes()].concat();
            changes.push((key, Some((line, opening))));
        }
        let lines = changes.iter().map(|(key, row)| (key, row.clone().unzip().0));
        self.opening_lines().apply(lines)?;
        table.apply(changes.into_iter().map(|(key, row)| (key, row.unzip().1)))
    }
}

fn source_of(opening_key: &[u8]) -> Option<SourceId> {
    opening_key.last_chunk().map(|&source| SourceId(u32::from_be_bytes(source)))
}
