//! The status, for Prometheus.

use axum::{extract::State, http::header, response::IntoResponse};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::ConstCounter,
        family::Family,
        gauge::{ConstGauge, Gauge},
    },
    registry::Registry,
};

use super::{Daemon, blocking, runs};
use crate::error::{Error, Result};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn scrape(State(daemon): State<Daemon>) -> Result<impl IntoResponse> {
    let (status, runs) = blocking(move || Ok((daemon.status()?, daemon.runs.list()?))).await?;
    let (queue, totals, workers) = (&status.queue, &status.totals, &status.workers);
    let mut registry = Registry::with_prefix("tabiya");
    for (name, help, value) in [
        ("queue_depth", "Open jobs, waiting or leased", queue.depth),
        ("queue_waiting", "Jobs that no worker has", queue.waiting),
        ("queue_up", "Whether the queue can be used", queue.error.is_none().into()),
        ("jobs_set_aside", "Jobs that ran out of tries", status.set_aside.len()),
        ("workers", "Workers connected", workers.len()),
        ("slots", "Jobs that can run at once", workers.iter().map(|worker| worker.slots).sum()),
        ("slots_busy", "Jobs running", workers.iter().map(|w| w.jobs.min(w.slots)).sum()),
    ] {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    for (name, help, value) in [
        ("jobs_done", "Jobs done", totals.done as f64),
        ("jobs_failed", "Tries that failed or were rejected", totals.failed as f64),
        ("leases_lost", "Leases that expired or ended with their worker", totals.lost as f64),
        ("busy_seconds", "Time that slots spent on jobs done", totals.busy_seconds),
    ] {
        registry.register(name, help, ConstCounter::new(value));
    }
    let by_state = Family::<[(&str, String); 1], Gauge>::default();
    for state in runs::State::ALL {
        let count = runs.iter().filter(|run| run.state == state).count();
        by_state.get_or_create(&[("state", state.to_string())]).set(count as i64);
    }
    registry.register("runs", "Runs on record", by_state);

    let mut text = String::new();
    encode(&mut text, &registry).map_err(Error::invalid)?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text))
}
