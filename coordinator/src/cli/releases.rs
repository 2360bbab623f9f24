//! `tabiya releases`.

use std::path::PathBuf;

use chrono::Utc;
use serde_json::json;

use super::Global;
use crate::{
    error::{Kind, Result},
    flags::Recipe,
    jobs::WorkerArgs,
    operations::{
        books,
        releases::{
            Change, FetchRelease, ListReleases, Listed, PromoteRelease, ReleaseId, ShowRelease,
            Shown,
        },
    },
    table::table,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List, show, fetch and promote the books that recipes have built, or rebuild one now
    #[command(subcommand)]
    Releases(Releases),
}

#[derive(clap::Subcommand)]
pub enum Releases {
    /// List the releases, the newest first
    List { recipe: Option<String> },
    /// Show a release, by default the current one, and what changed in it
    Show { recipe: String, number: Option<u64> },
    /// Write the files of a release, by default the current one
    Fetch {
        recipe: String,
        number: Option<u64>,
        /// The folder to write them into
        #[arg(long, value_name = "DIR", default_value = "book")]
        out: PathBuf,
    },
    /// Make an old or held-back release the current one
    Promote { recipe: String, number: u64 },
    /// Run a recipe of the --config file now
    Rebuild {
        recipe: String,
        #[command(flatten)]
        workers: WorkerArgs,
    },
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        let (Command::Releases(command), target, idle) =
            (self, &global.target, WorkerArgs::default());
        let one = |listed: &Listed| rows(std::slice::from_ref(listed));
        match command {
            Releases::List { recipe } => {
                global.print(&target.call(&idle, ListReleases { recipe })?, |all| rows(all))
            }
            Releases::Show { recipe, number } => global
                .print(&target.call(&idle, ShowRelease { recipe, number })?, |shown: &Shown| {
                    format!("{}\n\n{}", one(&shown.listed), diff(&shown.diff))
                }),
            Releases::Fetch { recipe, number, out } => {
                let files = target.call(&idle, FetchRelease(ShowRelease { recipe, number }))?;
                books::write_files(&out, &files)?;
                let names: Vec<&str> = files.iter().map(|(name, _)| name).collect();
                global.print(&json!({"files": names}), |_| {
                    format!("{} files written to {}", names.len(), out.display())
                })
            }
            Releases::Promote { recipe, number } => global
                .print(&target.call(&idle, PromoteRelease(ReleaseId { recipe, number }))?, one),
            Releases::Rebuild { recipe: name, workers } => {
                let recipe = Recipe::read_all(global.config.as_deref())?
                    .into_iter()
                    .find(|recipe| recipe.name == name);
                let recipe = recipe.ok_or_else(|| {
                    Kind::NotFound
                        .error(format!("the --config file has no section [recipes.{name}]"))
                })?;
                let release = target.call(&workers, recipe.rebuild(Utc::now())?)?;
                global.print(&Listed { current: release.held_back.is_none(), release }, one)
            }
        }
    }
}

fn rows(releases: &[Listed]) -> String {
    let row = |Listed { release, current }: &Listed| {
        let state = match &release.held_back {
            _ if *current => "current".into(),
            Some(reason) => format!("held back: {reason}"),
            None => String::new(),
        };
        [
            release.id.recipe.clone(),
            release.id.number.to_string(),
            release.published.format("%F %R UTC").to_string(),
            release.level.to_string(),
            release.entries.to_string(),
            format!("{:.2}", release.figures.book_moves_per_game),
            release.figures.score.map_or("-".into(), |score| format!("{score:.3}")),
            release.changes.values().map(usize::to_string).collect::<Vec<_>>().join("/"),
            state,
        ]
    };
    table(
        [
            "recipe",
            "number",
            "published",
            "level",
            "entries",
            "moves a game",
            "score",
            "added/removed/changed",
            "state",
        ],
        releases.iter().map(row),
    )
}

fn diff(changes: &[Change]) -> String {
    let row = |change: &Change| {
        [change.before.join(" "), change.after.join(" "), change.line.clone(), change.why.clone()]
    };
    table(["before", "now", "after the moves", "why"], changes.iter().map(row))
}
