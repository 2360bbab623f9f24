//! The status, for Prometheus, in the text format of OpenMetrics.

use axum::{extract::State, http::header, response::IntoResponse};
use serde_json::json;

use super::{Daemon, blocking, runs};
use crate::{error::Result, markup};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn scrape(State(daemon): State<Daemon>) -> Result<impl IntoResponse> {
    let (status, runs) = blocking(move || Ok((daemon.hub.status()?, daemon.runs.list()?))).await?;
    let count = |state| runs.iter().filter(|run| run.state == state).count();
    let values = json!({
        "status": status,
        "workers": status.workers.len(),
        "set_aside": status.set_aside.len(),
        "slots": status.workers.iter().map(|worker| worker.slots).sum::<usize>(),
        "busy": status.workers.iter().map(|worker| worker.jobs.min(worker.slots)).sum::<usize>(),
        "runs": runs::State::ALL.map(|state| (state.to_string(), count(state))),
    });
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], markup::fill(include_str!("metrics.txt"), &values)))
}
