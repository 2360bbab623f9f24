//! Starts each recipe's rebuilds when they fall due.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    daemon::{Daemon, runs::Run},
    error::Result,
    operations::{Operation, flags::Recipe, releases::Rebuild, to_json},
    store::Table,
};

/// What is kept of a recipe between daemons.
#[derive(Serialize, Deserialize)]
struct State {
    /// Every time that fell due up to here has been served.
    served: DateTime<Utc>,
    run: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scheduled {
    pub recipe: String,
    /// Its cron pattern, if it has one.
    pub schedule: Option<String>,
    /// The zone that the pattern is read in.
    pub time_zone: String,
    /// When it next falls due.
    pub next: Option<DateTime<Utc>>,
    pub run: Option<Run>,
    /// Why it could not start now.
    pub error: Option<tabiya_shared::message::Message>,
}

impl Daemon {
    fn states(&self) -> Table<State> {
        self.store.table("schedules")
    }

    /// Checks the recipes, and begins the schedules of those that are new.
    pub(super) fn begin_schedules(&self) -> Result<()> {
        let states = self.states();
        for recipe in self.recipes.iter() {
            // A folder of games may well be empty until the first run.
            if let Err(error) = recipe.rebuild(Utc::now()).and_then(|rebuild| rebuild.check()) {
                tracing::warn!(recipe = recipe.name, %error, "the recipe cannot run as things are");
            }
            if states.get(&recipe.name)?.is_none() {
                states.put(&recipe.name, &State { served: Utc::now(), run: None })?;
            }
        }
        self.store.flush()
    }

    /// Starts the rebuilds that have fallen due.
    pub(super) fn keep_schedules(&self) {
        for recipe in self.recipes.iter() {
            if let Err(error) = self.serve(recipe) {
                tracing::error!(recipe = recipe.name, %error, "cannot keep the schedule");
            }
        }
    }

    /// Every recipe, by name.
    pub(super) fn schedules(&self) -> Result<Vec<Scheduled>> {
        let describe = |recipe: &Recipe| {
            let (state, (schedule, time_zone)) =
                (self.states().get(&recipe.name)?, recipe.schedule());
            // What keeps it from starting is looked for now, as its files come and go.
            let request = recipe.rebuild(Utc::now()).and_then(|rebuild| rebuild.check());
            Ok(Scheduled {
                recipe: recipe.name.clone(),
                schedule,
                time_zone,
                next: state.as_ref().and_then(|state| recipe.next_after(state.served)),
                run: state.and_then(|state| self.runs.show(state.run?).ok()),
                error: request.err().map(|error| error.message),
            })
        };
        self.recipes.iter().map(describe).collect()
    }

    /// Submits the run of the recipe `name` for the time `due`, with its files as they are now.
    pub(super) fn rebuild(&self, name: &str, due: DateTime<Utc>) -> Result<Run> {
        let recipe = self.recipes.iter().find(|recipe| recipe.name == name);
        let recipe = recipe.ok_or_else(|| error!(NotFound, "no-such-recipe", name))?;
        recipe.keys.require_engine(&self.hub)?;
        let request = recipe.rebuild(due)?;
        recipe.adopt(&self.store, Some(&request))?;
        request.check()?;
        self.runs.submit(Rebuild::NAME, &to_json(&request)?, Vec::new())
    }

    /// All the times that were missed, while the daemon was down or the last run went on, make one
    /// run. A crash before the state is saved submits it again, and its `due` makes that harmless.
    fn serve(&self, recipe: &Recipe) -> Result<()> {
        let (Some(state), now) = (self.states().get(&recipe.name)?, Utc::now()) else {
            return Ok(());
        };
        let Some(due) = recipe.next_after(state.served).filter(|&due| due <= now) else {
            return Ok(());
        };
        if state.run.is_some_and(|id| self.runs.show(id).is_ok_and(|run| !run.state.is_finished()))
        {
            return Ok(());
        }
        let run = self.rebuild(&recipe.name, due);
        match &run {
            Ok(run) => tracing::info!(recipe = recipe.name, run = run.id, %due, "rebuilding"),
            Err(error) => tracing::error!(recipe = recipe.name, %error, "cannot start a rebuild"),
        }
        let state = State { served: now, run: run.ok().map(|run| run.id) };
        self.states().put(&recipe.name, &state)?;
        self.store.flush()
    }
}
