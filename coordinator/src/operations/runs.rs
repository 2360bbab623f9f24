//! What the store keeps of a daemon's run.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabiya_shared::message::Message;

use crate::{
    error::{Error, Kind, Result},
    progress::{Event, Stage},
    store::{Store, Table},
};

const MAX_NOTES: usize = 1000;
/// The [turn](Store::turn) of whoever retries a failed run or gives one up.
pub const FAILED: &str = "failed runs";

/// By id.
pub fn table(store: &Store) -> Table<Run> {
    store.table("runs")
}

/// Where the store keeps a run's `input` or `output`.
pub fn file(id: u64, part: &str) -> String {
    format!("runs/{id}.{part}.json")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Waiting for other runs to end.
    #[default]
    Queued,
    /// At work, or waiting for workers.
    Running,
    /// Its output can be fetched.
    Done,
    /// It can be retried, and keeps its inputs for that until it is cancelled.
    Failed,
    /// Stopped on request.
    Cancelled,
}

impl State {
    pub const ALL: [State; 5] =
        [State::Queued, State::Running, State::Done, State::Failed, State::Cancelled];

    /// Whether nothing more will happen by itself.
    pub fn is_finished(self) -> bool {
        !matches!(self, State::Queued | State::Running)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One operation on the daemon.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// Its number, from 1.
    pub id: u64,
    pub operation: String,
    pub state: State,
    pub submitted: DateTime<Utc>,
    pub finished: Option<DateTime<Utc>>,
    /// How often it has started: more than once if the daemon was restarted.
    pub starts: u32,
    /// Its latest stage.
    pub stage: Option<Stage>,
    /// What it has had to say since its last start.
    pub notes: Vec<Message>,
    /// Why it is not done.
    pub error: Option<Error>,
    /// The uploaded sources that it reads.
    pub uploads: Vec<String>,
}

impl Run {
    pub fn new(id: u64, operation: &str, uploads: Vec<String>) -> Run {
        Run { id, operation: operation.into(), submitted: Utc::now(), uploads, ..Run::default() }
    }

    pub fn record(&mut self, event: Event) {
        match event {
            Event::Stage(stage) => self.stage = Some(stage),
            Event::Note(line) => {
                tracing::info!(run = self.id, note = %line);
                self.notes.extend((self.notes.len() < MAX_NOTES).then_some(line));
            }
        }
    }

    pub fn ended(self, outcome: Result<()>) -> Run {
        let state = match &outcome {
            Ok(()) => State::Done,
            Err(error) if error.kind == Kind::Cancelled => State::Cancelled,
            Err(_) => State::Failed,
        };
        Run { state, finished: Some(Utc::now()), error: outcome.err(), ..self }
    }

    /// Succeeds if the run is done, and otherwise says why it has no output.
    pub fn outcome(&self) -> Result<()> {
        match (&self.error, self.state) {
            (Some(error), _) => Err(error.clone()),
            (None, State::Done) => Ok(()),
            (None, state) => Err(error!(Conflict, "run-unfinished", id = self.id, state)),
        }
    }
}

/// Those of a request's settings that name it, whatever its operation, so that a list can tell one
/// run from another after their inputs have gone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    /// The id of the open book that it builds or plays.
    book: Option<String>,
    pub recipe: Option<String>,
    side: Option<String>,
    limit: Option<Value>,
    device: Option<String>,
    /// The first few of its books or sources.
    names: Vec<String>,
}

impl Subject {
    pub fn of(input: &str) -> Subject {
        let input: Value = serde_json::from_str(input).unwrap_or_default();
        let parts = ["", "/settings", "/build"].map(|path| input.pointer(path));
        let find = |path: &str| parts.iter().flatten().find_map(|part| part.pointer(path));
        let text = |path: &str| Some(find(path)?.as_str()?.to_owned());
        let named = ["/books", "/sources", "/games"].into_iter().filter_map(find);
        let names = named.filter_map(Value::as_array).flatten();
        let names = names.filter_map(|one| one["name"].as_str()?.rsplit(['/', '\\']).next());
        Subject {
            book: text("/book"),
            recipe: text("/recipe"),
            side: text("/side"),
            limit: find("/limit").cloned(),
            device: text("/device/name").or_else(|| text("/conditions/device/name")),
            names: names.take(3).map(Into::into).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_records_stay_readable() {
        let record = r#"{"id":7,"operation":"build","state":"failed","submitted":"2026-01-02T03:04:05Z","finished":"2026-01-02T04:00:00Z","starts":2,"stage":{"number":3,"name":"stage 3","unit":"searches","done":5,"total":9,"seconds":1.5,"eta_seconds":1.2},"notes":["a note"],"error":{"kind":"job","message":"gave up"},"uploads":["00ff"]}"#;
        let run: Run = serde_json::from_str(record).unwrap();
        assert_eq!(serde_json::to_string(&run).unwrap(), record);
        assert_eq!(run.state.to_string(), "failed");
    }
}
