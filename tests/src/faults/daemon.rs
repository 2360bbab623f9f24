//! `tabiya serve` on a [`Machine`]. One start answers every question, which keeps schedules cheap.

use std::{
    collections::BTreeMap,
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{Ended, Failure, Finding, Machine, process::Process};

/// What was asked for, which is null if there is no such thing, or the error.
pub type Answer = Result<Value, String>;

/// A daemon that has started to answer.
pub struct Daemon<'a> {
    machine: &'a Machine,
    process: Process,
    agent: ureq::Agent,
    url: String,
    /// The header that shows the secret that it has made.
    bearer: String,
}

impl<'a> Daemon<'a> {
    /// Starts one on the folder `store`, or tells how it ended.
    pub fn start(machine: &'a Machine, store: &str) -> Result<Result<Self, Ended>, Finding> {
        let flags = "--listen 127.0.0.1:0 --http 127.0.0.1:0 --config inputs/recipes.toml";
        let process = machine.start(&format!("serve --store {store} {flags}"));
        let (began, patience) = (Instant::now(), machine.program.patience);
        while !process.ends_within(Duration::from_millis(4)) {
            if let Some(url) = process.json()["http"].as_str() {
                let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
                let agent = config.timeout_global(Some(patience)).build().new_agent();
                let page = process.json()["page"].as_str().unwrap_or_default().to_owned();
                let bearer = format!("Bearer {}", page.split_once("#token=").unwrap_or_default().1);
                return Ok(Ok(Daemon { machine, process, agent, url: url.into(), bearer }));
            }
            if began.elapsed() > patience {
                return Err(Failure::Hang.found("the daemon does not start"));
            }
        }
        // Its addresses are no report that anything was done.
        let ended = machine.end(process).map_err(|finding| finding.at("serve"))?;
        Ok(Err(Ended { json: Value::Null, ..ended }))
    }

    /// Asks `request`: a path, and for a POST a space and the body.
    pub fn ask(&self, request: &str) -> Result<Answer, Finding> {
        let response = match request.split_once(' ') {
            Some((path, body)) => self
                .agent
                .post(format!("{}{path}", self.url))
                .header("authorization", &self.bearer)
                .content_type("application/json")
                .send(body),
            None => self.agent.get(format!("{}{request}", self.url)).call(),
        };
        let read = |mut response: ureq::http::Response<ureq::Body>| {
            Ok((response.status().as_u16(), response.body_mut().read_to_string()?))
        };
        Ok(match response.and_then(read) {
            Ok((..300, text)) => Ok(serde_json::from_str(&text).unwrap_or(Value::String(text))),
            Ok((404, _)) => Ok(Value::Null),
            Ok((_, text)) => Err(text),
            Err(ureq::Error::Timeout(_)) => return Err(Failure::Hang.found(request)),
            Err(error) => Err(error.to_string()),
        })
    }

    /// Asks each of `requests`, once the runs that the daemon resumed have ended.
    pub fn ask_all<'r>(
        &self,
        requests: impl IntoIterator<Item = &'r str>,
    ) -> Result<BTreeMap<&'r str, Answer>, Finding> {
        let began = Instant::now();
        let goes_on = |run: &Value| run["state"] == "queued" || run["state"] == "running";
        while let Ok(Value::Array(runs)) = self.ask("/api/runs")?
            && let Some(run) = runs.into_iter().find(goes_on)
        {
            if began.elapsed() > self.machine.program.patience {
                return Err(Failure::Hang.found(format!("a run does not end: {run}")));
            }
            thread::sleep(Duration::from_millis(20));
        }
        requests.into_iter().map(|request| Ok((request, self.ask(request)?))).collect()
    }

    /// Whether it has yet to end.
    pub fn is_running(&self) -> bool {
        !self.process.ends_within(Duration::ZERO)
    }

    /// Asks it to stop, and waits for that.
    pub fn stop(self) -> Result<Ended, Finding> {
        drop(self.agent);
        self.process.handle.signal(libc::SIGTERM);
        self.machine.end(self.process).map_err(|finding| finding.at("serve"))
    }
}
