//! Releases in the store, and which of them is current. A release never changes.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tabiya_shared::{analysis::Effort, message, message::Message, text::excerpt};

use super::{changes::ChangeKind, contents::Contents};
use crate::{
    error::{Error, Result},
    store::{Store, Table},
};

/// A recipe's releases are numbered from 1.
#[derive(Clone, Debug, PartialEq, Eq, clap::Args, Serialize, Deserialize)]
pub struct ReleaseId {
    /// The name of the recipe
    pub recipe: String,
    /// The number of the release
    pub number: u64,
}

/// How a book did before the judge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figures {
    /// The moves that a game takes from it.
    pub book_moves_per_game: f64,
    /// What games score from where it ends, if there were games to judge by.
    pub score: Option<f64>,
    pub score_interval: Option<[f64; 2]>,
}

/// One rebuild's book, in figures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Release {
    #[serde(flatten)]
    pub id: ReleaseId,
    /// The scheduled time that it serves.
    pub due: DateTime<Utc>,
    pub published: DateTime<Utc>,
    /// How often the recipe's effort was doubled before the allowance ran out.
    pub level: u8,
    /// The `--nodes` or `--depth` with which `tabiya build` makes the same book from the same games.
    pub effort: Option<Effort>,
    pub nodes: u64,
    /// The games that it was built for.
    pub games: u64,
    pub entries: usize,
    #[serde(flatten)]
    pub figures: Figures,
    /// The release that was current then.
    pub against: Option<u64>,
    /// How that one did on the same games.
    pub before: Option<Figures>,
    /// Why it was not made current, if it was not.
    pub held_back: Option<Message>,
    /// How many positions differ from that release's.
    pub changes: BTreeMap<ChangeKind, usize>,
    pub files: Vec<String>,
}

/// A release, and where it stands among its recipe's.
#[derive(Serialize, Deserialize)]
pub struct Listed {
    #[serde(flatten)]
    pub release: Release,
    pub current: bool,
    /// It was current until an older release was promoted over it.
    pub rolled_back: bool,
    /// It is current by a rollback, so no rebuild replaces it.
    pub pinned: bool,
}

/// The [turn](Store::turn) of whoever changes the releases, from reading them until it is done.
const CHANGING: &str = "releases";

/// Being current is part of a release's own record, so that one write publishes it.
#[derive(Serialize, Deserialize)]
struct Record {
    release: Release,
    /// The release of a recipe with the highest promotion is current; 0 is none.
    promotion: u64,
    /// When its rebuild was asked for, if that is known better than by its `due`.
    asked: Option<DateTime<Utc>>,
    /// The edition of its recipe, if that is known.
    edition: Option<String>,
    contents: Contents,
}

impl Record {
    fn asked(&self) -> DateTime<Utc> {
        self.asked.unwrap_or(self.release.due).min(self.release.published)
    }
}

pub struct Releases {
    store: Store,
    records: Table<Record>,
}

fn missing(recipe: &str, number: Option<u64>) -> Error {
    let recipe = excerpt(recipe.as_bytes());
    let number = number.map_or(String::new(), |number| format!(" {number}"));
    error!(NotFound, "no-such-release", recipe, number)
}

impl ReleaseId {
    fn key(&self) -> Vec<u8> {
        [self.recipe.as_bytes(), b"/", &self.number.to_be_bytes()].concat()
    }
}

impl Releases {
    pub fn of(store: &Store) -> Releases {
        Releases { store: store.clone(), records: store.table("releases") }
    }

    fn record(&self, id: &ReleaseId) -> Result<Record> {
        self.records.get(id.key())?.ok_or_else(|| missing(&id.recipe, Some(id.number)))
    }

    pub(super) fn contents(&self, id: &ReleaseId) -> Result<Contents> {
        Ok(self.record(id)?.contents)
    }

    /// Whether the release is of this `edition` of its recipe, as far as is known.
    pub(super) fn is_of(&self, id: &ReleaseId, edition: &Option<String>) -> Result<bool> {
        self.record(id).map(|record| record.edition.is_none() || record.edition == *edition)
    }

    fn records(&self, recipe: Option<&str>) -> Result<Vec<Record>> {
        let prefix = recipe.map_or(String::new(), |recipe| format!("{recipe}/"));
        Ok(self.records.values(prefix)?.into_iter().rev().collect())
    }

    /// Each recipe's newest first.
    pub fn list(&self, recipe: Option<&str>) -> Result<Vec<Listed>> {
        let (records, mut all) = (self.records(recipe)?, Vec::new());
        for records in records.chunk_by(|a, b| a.release.id.recipe == b.release.id.recipe) {
            let top = records.iter().map(|record| record.promotion).max().unwrap_or(0);
            let (mut is_newer, mut is_overruled) = (true, false);
            for Record { release, promotion, .. } in records {
                let current = *promotion == top.max(1);
                is_newer &= !current;
                let (rolled_back, pinned) = (is_newer && *promotion > 0, current && is_overruled);
                is_overruled |= rolled_back;
                all.push(Listed { release: release.clone(), current, rolled_back, pinned });
            }
        }
        Ok(all)
    }

    /// Why a rebuild that was asked for at `asked` may not become current, however good its book is.
    fn obstacle(&self, recipe: &str, asked: DateTime<Utc>) -> Result<Option<Message>> {
        if let Some(newer) = self.records(Some(recipe))?.iter().find(|one| one.asked() > asked) {
            return Ok(Some(message!("held-newer-rebuild", number = newer.release.id.number)));
        }
        let all = self.list(Some(recipe))?;
        let first = |is: fn(&&Listed) -> bool| Some(all.iter().find(is)?.release.id.number);
        let rollback = first(|one| one.rolled_back).zip(first(|one| one.current));
        Ok(rollback.map(|(number, current)| message!("held-by-rollback", number, current)))
    }

    /// Makes `release` current, unless it is held back already or the history holds it back.
    pub(super) fn publish(
        &self,
        mut release: Release,
        asked: DateTime<Utc>,
        edition: Option<String>,
        save_contents: impl FnOnce() -> Result<Contents>,
    ) -> Result<Release> {
        let turn = self.store.turn(CHANGING);
        let (_turn, contents) = (turn.lock(), save_contents()?);
        let obstacle = self.obstacle(&release.id.recipe, asked)?;
        let reasons = [obstacle, release.held_back].into_iter().flatten();
        release.held_back = reasons.reduce(|first, second| message!("both", first, second));
        let current = release.held_back.is_none();
        self.save(Record { release, promotion: 0, asked: Some(asked), edition, contents }, current)
    }

    pub fn promote(&self, id: &ReleaseId) -> Result<Listed> {
        let turn = self.store.turn(CHANGING);
        let _turn = turn.lock();
        self.save(self.record(id)?, true)?;
        self.find(&id.recipe, Some(id.number))
    }

    /// Deletes the releases of one recipe or of all but for the newest `keep`, and the files that no
    /// release needs. Gives those releases and the files' bytes. The newest stays so that no number is
    /// used twice, and the last that was rolled back so that the rollback holds.
    pub fn prune(
        &self,
        recipe: Option<&str>,
        keep: Option<usize>,
        dry_run: bool,
    ) -> Result<(Vec<ReleaseId>, u64)> {
        let turn = self.store.turn(CHANGING);
        let (_turn, all) = (turn.lock(), self.list(None)?);
        let (mut old, mut kept) = (Vec::new(), Vec::new());
        for listed in all.chunk_by(|a, b| a.release.id.recipe == b.release.id.recipe) {
            let last_rolled_back = listed.iter().position(|one| one.rolled_back);
            for (age, Listed { release: Release { id, .. }, current, .. }) in
                listed.iter().enumerate()
            {
                let is_old = keep.is_some_and(|keep| age >= keep.max(1))
                    && recipe.is_none_or(|recipe| recipe == id.recipe)
                    && !(*current || Some(age) == last_rolled_back);
                if is_old { old.push(id.clone()) } else { kept.extend(self.contents(id)?.blobs()) }
            }
        }
        let (saved, files) = (self.store.saved(), self.store.blobs_besides(&kept));
        let bytes = saved.size(&files);
        if !dry_run {
            self.records.apply(old.iter().map(|id| (id.key(), None)))?;
            self.store.flush().and_then(|()| saved.remove(&files))?;
        }
        Ok((old, bytes))
    }

    fn save(&self, mut record: Record, current: bool) -> Result<Release> {
        if current {
            let others = self.records(Some(&record.release.id.recipe))?;
            record.promotion = 1 + others.iter().map(|other| other.promotion).max().unwrap_or(0);
        }
        self.records.put(record.release.id.key(), &record)?;
        self.store.flush()?;
        Ok(record.release)
    }

    /// The release of that number, or the current one.
    pub fn find(&self, recipe: &str, number: Option<u64>) -> Result<Listed> {
        let is_meant = |listed: &Listed| {
            number.map_or(listed.current, |number| listed.release.id.number == number)
        };
        self.list(Some(recipe))?.into_iter().find(is_meant).ok_or_else(|| missing(recipe, number))
    }
}
