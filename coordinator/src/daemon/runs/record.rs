//! What is known of a run.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tabiya_shared::message::Message;

use crate::{
    error::{Error, Kind, Result},
    progress::{Event, Stage},
};

const MAX_NOTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Waiting for other runs to end.
    Queued,
    /// At work, or waiting for workers.
    Running,
    /// Its output can be fetched.
    Done,
    /// It can be retried.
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
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    pub(super) fn new(id: u64, operation: &str, uploads: Vec<String>) -> Run {
        Run {
            id,
            operation: operation.into(),
            state: State::Queued,
            submitted: Utc::now(),
            finished: None,
            starts: 0,
            stage: None,
            notes: Vec::new(),
            error: None,
            uploads,
        }
    }

    pub(super) fn record(&mut self, event: Event) {
        match event {
            Event::Stage(stage) => self.stage = Some(stage),
            Event::Note(line) => {
                tracing::info!(run = self.id, note = %line);
                self.notes.extend((self.notes.len() < MAX_NOTES).then_some(line));
            }
        }
    }

    pub(super) fn ended(self, outcome: Result<()>, time: DateTime<Utc>) -> Run {
        let state = match &outcome {
            Ok(()) => State::Done,
            Err(error) if error.kind == Kind::Cancelled => State::Cancelled,
            Err(_) => State::Failed,
        };
        Run { state, finished: Some(time), error: outcome.err(), ..self }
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
