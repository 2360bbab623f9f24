//! Following a run to its end, through cut connections and restarts of the daemon.

use std::{
    thread,
    time::{Duration, Instant},
};

use serde::de::DeserializeOwned;
use tabiya_proto::v1;
use tabiya_shared::message;

use super::{
    Client,
    client::{Watch, failure},
};
use crate::{
    daemon::runs::Run,
    error::{Error, Kind, Result},
    operations::from_json,
    progress::{Event, Progress},
};

/// How long a client tries to get its daemon back.
const PATIENCE: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(250);

struct Follower {
    progress: Progress,
    /// The run's start that was last seen, and how many of its notes were shown.
    shown: (u32, usize),
    lost_since: Option<Instant>,
}

impl Client {
    /// Shows a run's progress on standard error until it ends, and gives its output or its error.
    pub fn fetch<T: DeserializeOwned>(&mut self, id: u64, watch: Watch) -> Result<T> {
        let mut follower = Follower { progress: watch.progress(), shown: (0, 0), lost_since: None };
        loop {
            let error = match self.block_on(self.follow(id, &mut follower)) {
                Ok(run) => {
                    run.outcome()?;
                    match self.output(id) {
                        Ok(output) => return Ok(output),
                        Err(error) => error,
                    }
                }
                Err(error) => error,
            };
            if error.kind != Kind::Unavailable {
                return Err(error);
            }
            if follower.lost_since.is_none() {
                follower.progress.note(message!("reconnecting"));
            }
            if follower.lost_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                return Err(error.at(format!("run {id} goes on when the coordinator is back")));
            }
            thread::sleep(PAUSE);
            if let Ok(runs) = self.block_on(self.route.connect()) {
                self.runs = runs;
            }
        }
    }

    async fn follow(&self, id: u64, follower: &mut Follower) -> Result<Run> {
        let changes = self.runs.clone().follow(v1::RunRequest { id }).await;
        let mut changes = changes.map_err(failure)?.into_inner();
        // Whatever breaks a stream that was working is the connection's fault.
        let mut broken: fn(_) -> _ = failure;
        while let Some(change) = changes.message().await.map_err(broken)? {
            broken = |status| Error { kind: Kind::Unavailable, ..status.into() };
            let run: Run = from_json(change.json.as_bytes())?;
            follower.show(&run);
            if run.state.is_finished() {
                return Ok(run);
            }
        }
        Err(error!(Unavailable, "connection-ended"))
    }
}

impl Follower {
    fn show(&mut self, run: &Run) {
        let shown = if self.shown.0 == run.starts { self.shown.1 } else { 0 };
        for note in run.notes.iter().skip(shown) {
            self.progress.note(note.clone());
        }
        if let Some(stage) = run.stage.clone().filter(|_| !run.state.is_finished()) {
            self.progress.tell(Event::Stage(stage));
        }
        (self.shown, self.lost_since) = ((run.starts, run.notes.len()), None);
    }
}
