//! Starts each recipe's rebuilds when they fall due.

use std::{sync::Arc, thread, time::Duration};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    daemon::{Daemon, runs::Run},
    error::Result,
    operations::{Operation, flags::Recipe},
    store::Table,
};

const TICK: Duration = Duration::from_millis(250);

/// A handle on a daemon's schedules. They stop with the last handle.
#[derive(Clone)]
pub struct Scheduler(Arc<Shared>);

struct Shared {
    daemon: Daemon,
    recipes: Vec<Recipe>,
    states: Table<State>,
}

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

impl Scheduler {
    /// Checks the recipes, and begins to watch the clock.
    pub fn start(daemon: &Daemon, recipes: Vec<Recipe>) -> Result<Scheduler> {
        let states: Table<State> = daemon.store.table("schedules")?;

        for recipe in &recipes {
            // A folder of games may well be empty until the first run.
            if let Err(error) = recipe.rebuild(Utc::now()).and_then(|rebuild| rebuild.check()) {
                tracing::warn!(recipe = recipe.name, %error, "the recipe cannot run as things are");
            }
            if states.get(&recipe.name)?.is_none() {
                states.put(&recipe.name, &State { served: Utc::now(), run: None })?;
            }
        }
        daemon.store.flush()?;
        let scheduler = Scheduler(Arc::new(Shared { daemon: daemon.clone(), recipes, states }));
        let weak = Arc::downgrade(&scheduler.0);
        thread::spawn(move || {
            while let Some(shared) = weak.upgrade().filter(|shared| !shared.recipes.is_empty()) {
                for recipe in &shared.recipes {
                    if let Err(error) = shared.serve(recipe) {
                        tracing::error!(recipe = recipe.name, %error, "cannot keep the schedule");
                    }
                }
                drop(shared);
                thread::sleep(TICK);
            }
        });
        Ok(scheduler)
    }

    /// Every recipe, by name.
    pub fn list(&self) -> Result<Vec<Scheduled>> {
        let describe = |recipe: &Recipe| {
            let (state, (schedule, time_zone)) =
                (self.0.states.get(&recipe.name)?, recipe.schedule());
            // What keeps it from starting is looked for now, as its files come and go.
            let request = recipe.rebuild(Utc::now()).and_then(|rebuild| rebuild.check());
            Ok(Scheduled {
                recipe: recipe.name.clone(),
                schedule,
                time_zone,
                next: state.as_ref().and_then(|state| recipe.next_after(state.served)),
                run: state.as_ref().and_then(|state| self.0.run(state)),
                error: request.err().map(|error| error.message),
            })
        };
        self.0.recipes.iter().map(describe).collect()
    }
}

impl Shared {
    fn run(&self, state: &State) -> Option<Run> {
        self.daemon.runs.show(state.run?).ok()
    }

    /// All the times that were missed, while the daemon was down or the last run went on, make one
    /// run. A crash before the state is saved submits it again, and its `due` makes that harmless.
    fn serve(&self, recipe: &Recipe) -> Result<()> {
        let (Some(state), now) = (self.states.get(&recipe.name)?, Utc::now()) else {
            return Ok(());
        };
        let Some(due) = recipe.next_after(state.served).filter(|&due| due <= now) else {
            return Ok(());
        };
        if self.run(&state).is_some_and(|run| !run.state.is_finished()) {
            return Ok(());
        }
        let run = self.daemon.recipes.request(&recipe.name, due);
        let run = run.and_then(|request| self.daemon.runs.submit(&request));
        match &run {
            Ok(run) => tracing::info!(recipe = recipe.name, run = run.id, %due, "rebuilding"),
            Err(error) => tracing::error!(recipe = recipe.name, %error, "cannot start a rebuild"),
        }
        let state = State { served: now, run: run.ok().map(|run| run.id) };
        self.states.put(&recipe.name, &state)?;
        self.daemon.store.flush()
    }
}
