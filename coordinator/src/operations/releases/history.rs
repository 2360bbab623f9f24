//! Releases in the store, and the operations on them. A release never changes and is never deleted.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tabiya_shared::{analysis::Effort, text::excerpt};

use super::{Change, ChangeKind};
use crate::{
    context::Context,
    error::{Kind, Result},
    operations::{Operation, books::Files, build::Built},
    store::{Store, Table},
};

/// Names a release.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReleaseId {
    /// Its recipe.
    pub recipe: String,
    /// Its number among that recipe's, from 1.
    pub number: u64,
}

/// How a book did before the judge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figures {
    /// The moves that a game takes from it.
    pub book_moves_per_game: f64,
    /// What games score from where it ends, if there were games to judge by.
    pub score: Option<f64>,
    /// The 95% interval of that.
    pub score_interval: Option<[f64; 2]>,
}

/// One rebuild's book, in figures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Release {
    /// Its recipe and number.
    #[serde(flatten)]
    pub id: ReleaseId,
    /// The scheduled time that it serves.
    pub due: DateTime<Utc>,
    /// When it was finished.
    pub published: DateTime<Utc>,
    /// How often the recipe's effort was doubled before the allowance ran out.
    pub level: u8,
    /// The `--nodes` or `--depth` with which `tabiya build` makes the same book from the same games.
    pub effort: Option<Effort>,
    /// Nodes searched for it.
    pub nodes: u64,
    /// The games that it was built for.
    pub games: u64,
    /// Its entries.
    pub entries: usize,
    /// How it did.
    #[serde(flatten)]
    pub figures: Figures,
    /// The release that was current then.
    pub against: Option<u64>,
    /// How that one did on the same games.
    pub before: Option<Figures>,
    /// Why it was not made current, if it was not.
    pub held_back: Option<String>,
    /// How many positions differ from that release's.
    pub changes: BTreeMap<ChangeKind, usize>,
    /// The names of its files.
    pub files: Vec<String>,
}

/// A release, and whether it is its recipe's current one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listed {
    /// The release.
    #[serde(flatten)]
    pub release: Release,
    /// Whether it is current.
    pub current: bool,
}

/// A release with its diff.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shown {
    /// The release.
    #[serde(flatten)]
    pub listed: Listed,
    /// The positions that differ, those that most games meet first.
    pub diff: Vec<Change>,
}

/// Being current is part of a release's own record, so that one write publishes it.
#[derive(Serialize, Deserialize)]
struct Record {
    release: Release,
    /// The release of a recipe with the highest promotion is current; 0 is none.
    promotion: u64,
}

pub(super) struct Releases {
    store: Store,
    records: Table<Record>,
    books: Table<Built>,
    diffs: Table<Vec<Change>>,
}

impl ReleaseId {
    fn key(&self) -> Vec<u8> {
        [self.recipe.as_bytes(), b"/", &self.number.to_be_bytes()].concat()
    }

    fn read<V: Serialize + DeserializeOwned>(&self, table: &Table<V>) -> Result<V> {
        let (recipe, number) = (excerpt(self.recipe.as_bytes()), self.number);
        table.get(self.key())?.ok_or_else(|| {
            Kind::NotFound
                .error(format!("`{recipe}` has no release {number}; see `tabiya releases list`"))
        })
    }
}

impl Releases {
    pub fn of(store: &Store) -> Result<Releases> {
        let (records, books, diffs) = (
            store.table("releases")?,
            store.table("release-books")?,
            store.table("release-diffs")?,
        );
        Ok(Releases { store: store.clone(), records, books, diffs })
    }

    fn records(&self, recipe: Option<&str>) -> Result<Vec<Record>> {
        self.records
            .scan(recipe.map_or(String::new(), |recipe| format!("{recipe}/")))
            .rev()
            .map(|row| Ok(row?.1))
            .collect()
    }

    /// Each recipe's newest first.
    pub fn list(&self, recipe: Option<&str>) -> Result<Vec<Listed>> {
        let mut listed = Vec::new();
        for records in
            self.records(recipe)?.chunk_by(|a, b| a.release.id.recipe == b.release.id.recipe)
        {
            let current = records
                .iter()
                .max_by_key(|record| record.promotion)
                .map(|record| &record.release.id);
            listed.extend(records.iter().map(|Record { release, .. }| Listed {
                current: Some(&release.id) == current,
                release: release.clone(),
            }));
        }
        Ok(listed)
    }

    pub fn built(&self, id: &ReleaseId) -> Result<Built> {
        id.read(&self.books)
    }

    pub fn publish(&self, release: &Release, built: &Built, diff: &Vec<Change>) -> Result<()> {
        self.books.put(release.id.key(), built)?;
        self.diffs.put(release.id.key(), diff)?;
        self.store.flush()?;
        self.save(release.clone(), release.held_back.is_none())
    }

    fn save(&self, release: Release, current: bool) -> Result<()> {
        let highest = self
            .records(Some(&release.id.recipe))?
            .iter()
            .map(|record| record.promotion)
            .max()
            .unwrap_or(0);
        self.records.put(
            release.id.key(),
            &Record { promotion: if current { highest + 1 } else { 0 }, release },
        )?;
        self.store.flush()
    }

    /// The release of that number, or the current one.
    fn find(&self, recipe: &str, number: Option<u64>) -> Result<Listed> {
        let is_meant = |listed: &Listed| {
            number.map_or(listed.current, |number| listed.release.id.number == number)
        };
        self.list(Some(recipe))?.into_iter().find(is_meant).ok_or_else(|| {
            let (recipe, number) = (
                excerpt(recipe.as_bytes()),
                number.map_or(String::new(), |number| format!(" {number}")),
            );
            Kind::NotFound
                .error(format!("`{recipe}` has no release{number}; see `tabiya releases list`"))
        })
    }
}

/// Lists releases, each recipe's newest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ListReleases {
    /// Only this recipe's.
    pub recipe: Option<String>,
}

impl Operation for ListReleases {
    const NAME: &'static str = "releases-list";
    type Output = Vec<Listed>;

    fn run(self, context: &Context) -> Result<Vec<Listed>> {
        Releases::of(&context.store)?.list(self.recipe.as_deref())
    }
}

/// Shows a release with its diff.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShowRelease {
    /// Its recipe.
    pub recipe: String,
    /// Its number; by default, the current one's.
    pub number: Option<u64>,
}

impl Operation for ShowRelease {
    const NAME: &'static str = "releases-show";
    type Output = Shown;

    fn run(self, context: &Context) -> Result<Shown> {
        let releases = Releases::of(&context.store)?;
        let listed = releases.find(&self.recipe, self.number)?;
        Ok(Shown { diff: listed.release.id.read(&releases.diffs)?, listed })
    }
}

/// Gives the files of the release that is named as for [`ShowRelease`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FetchRelease(pub ShowRelease);

impl Operation for FetchRelease {
    const NAME: &'static str = "releases-fetch";
    type Output = Files;

    fn run(self, context: &Context) -> Result<Files> {
        let releases = Releases::of(&context.store)?;
        Ok(releases.built(&releases.find(&self.0.recipe, self.0.number)?.release.id)?.files)
    }
}

/// Makes a release current: an old one, or one that was held back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PromoteRelease(pub ReleaseId);

impl Operation for PromoteRelease {
    const NAME: &'static str = "releases-promote";
    type Output = Listed;

    fn run(self, context: &Context) -> Result<Listed> {
        let releases = Releases::of(&context.store)?;
        let release = self.0.read(&releases.records)?.release;
        releases.save(release.clone(), true)?;
        Ok(Listed { release, current: true })
    }
}
