//! The status, for Prometheus, in the text format of OpenMetrics.

use axum::{extract::State, http::header, response::IntoResponse};

use super::{Daemon, blocking, runs};
use crate::error::Result;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn scrape(State(daemon): State<Daemon>) -> Result<impl IntoResponse> {
    let (status, runs) = blocking(move || Ok((daemon.hub.status()?, daemon.runs.list()?))).await?;
    let (queue, totals, workers) = (&status.queue, &status.totals, &status.workers);
    let heading = |name: &str, help: &str, kind: &str| {
        format!("# HELP tabiya_{name} {help}.\n# TYPE tabiya_{name} {kind}\n")
    };
    let mut text = String::new();
    for (name, help, value) in [
        ("queue_depth", "Open jobs, waiting or leased", queue.depth),
        ("queue_waiting", "Jobs that no worker has", queue.waiting),
        ("queue_up", "Whether the queue can be used", queue.error.is_none().into()),
        ("jobs_set_aside", "Jobs that ran out of tries", status.set_aside.len()),
        ("workers", "Workers connected", workers.len()),
        ("slots", "Jobs that can run at once", workers.iter().map(|worker| worker.slots).sum()),
        ("slots_busy", "Jobs running", workers.iter().map(|w| w.jobs.min(w.slots)).sum()),
    ] {
        text += &heading(name, help, "gauge");
        text += &format!("tabiya_{name} {value}\n");
    }
    for (name, help, value) in [
        ("jobs_done", "Jobs done", totals.done as f64),
        ("jobs_failed", "Tries that failed or were rejected", totals.failed as f64),
        ("leases_lost", "Leases that expired or ended with their worker", totals.lost as f64),
        ("busy_seconds", "Time that slots spent on jobs done", totals.busy_seconds),
    ] {
        text += &heading(name, help, "counter");
        text += &format!("tabiya_{name}_total {value:?}\n");
    }
    text += &heading("runs", "Runs on record", "gauge");
    for state in runs::State::ALL {
        let count = runs.iter().filter(|run| run.state == state).count();
        text += &format!("tabiya_runs{{state=\"{state}\"}} {count}\n");
    }
    text += "# EOF\n";
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text))
}
