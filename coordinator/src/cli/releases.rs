//! `tabiya releases`.

use std::path::PathBuf;

use chrono::Utc;
use serde_json::json;

use super::Global;
use crate::{
    error::Result,
    jobs::WorkerArgs,
    operations::{
        books,
        flags::Recipe,
        releases::{
            Change, FetchRelease, ListReleases, Listed, PromoteRelease, RebuildRecipe, ReleaseId,
            ShowRelease,
        },
    },
    table::table,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the releases, the newest first
    List(ListReleases),
    /// Show a release, by default the current one, and what changed in it
    Show(ShowRelease),
    /// Write the files of a release, by default the current one
    Fetch {
        #[command(flatten)]
        release: ShowRelease,
        /// The folder to write them into
        #[arg(long, value_name = "DIR", default_value = "book")]
        out: PathBuf,
    },
    /// Make an old or held-back release the current one; after a rollback, rebuilds leave it so
    Promote(ReleaseId),
    /// Run a recipe now: the --config file's if it has one of that name, or else the daemon's
    Rebuild {
        /// The name of the recipe
        recipe: String,
        #[command(flatten)]
        workers: WorkerArgs,
    },
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        let (target, idle) = (&global.target, WorkerArgs::default());
        let one = |one: &Listed| rows([one]);
        match self {
            Command::List(list) => global.print(&target.reader()?.ask(list)?, |all| rows(all)),
            Command::Show(show) => global.print(&target.reader()?.ask(show)?, |shown| {
                format!("{}\n\n{}", one(&shown.listed), diff(&shown.diff))
            }),
            Command::Fetch { release, out } => {
                let files = target.reader()?.ask(FetchRelease(release))?;
                books::write_another_book(&out, &files)?;
                let names: Vec<&str> = files.iter().map(|(name, _)| name).collect();
                global.print(&json!({"files": names}), |_| {
                    format!("{} files written to {}", names.len(), out.display())
                })
            }
            Command::Promote(id) => global.print(&target.call(&idle, PromoteRelease(id))?, one),
            Command::Rebuild { recipe, mut workers } => {
                let recipes = Recipe::read_all(global.config.as_deref())?;
                let release = match recipes.iter().find(|own| own.name == recipe) {
                    Some(own) => {
                        own.lend_engine(&mut workers.engine);
                        target.call_with_devices(
                            &workers,
                            &own.programs(),
                            own.rebuild(Utc::now())?,
                        )?
                    }
                    None => target.call(&workers, RebuildRecipe { recipe })?,
                };
                let current = release.held_back.is_none();
                global.print(&Listed { release, current, rolled_back: false, pinned: false }, one)
            }
        }
    }
}

fn rows<'a>(releases: impl IntoIterator<Item = &'a Listed>) -> String {
    let row = |Listed { release, current, rolled_back, pinned }: &Listed| {
        let state = match &release.held_back {
            _ if *pinned => "current by a rollback, until another is promoted".into(),
            _ if *current => "current".into(),
            _ if *rolled_back => "rolled back".into(),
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
            "people's score",
            "added/removed/changed",
            "state",
        ],
        releases.into_iter().map(row),
    )
}

fn diff(changes: &[Change]) -> String {
    let row = |change: &Change| {
        [
            change.before.join(" "),
            change.after.join(" "),
            change.line.clone(),
            change.why.to_string(),
        ]
    };
    table(["before", "now", "after the moves", "why"], changes.iter().map(row))
}
