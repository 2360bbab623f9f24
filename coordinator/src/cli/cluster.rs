//! `tabiya serve`, `runs` and `status`.

use std::path::PathBuf;

use chrono::Utc;
use serde_json::{Value, json};
use tabiya_proto::v1::{ListRequest, RunRequest, StatusRequest};
use tabiya_worker::logs::LogArgs;

use super::{Global, session::Watch};
use crate::{
    daemon::{Addresses, ServeArgs, Server, runs::Run},
    error::Result,
    jobs::status::{SetAside, Status},
    markup,
    operations::{Operation, build::Build, flags::Recipe},
    progress::{describe, time},
    table::table,
};

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    server: ServeArgs,
    #[command(flatten)]
    logs: LogArgs,
}

#[derive(clap::Subcommand)]
pub enum RunsCommand {
    /// List the runs, the newest first
    List,
    /// Show one run
    Show {
        /// The number of the run
        id: u64,
    },
    /// Stop a run; what it has finished stays in the store
    Cancel {
        /// The number of the run
        id: u64,
    },
    /// Start a failed run again, with the jobs that were set aside
    Retry {
        /// The number of the run
        id: u64,
    },
    /// Follow a run to its end, and write a build's files or print any other output as JSON
    Fetch {
        /// The number of the run
        id: u64,
        /// The folder for a build's files
        #[arg(long, value_name = "DIR", default_value = "book")]
        out: PathBuf,
    },
}

impl Serve {
    pub fn run(self, global: &Global) -> Result<()> {
        // By default glibc keeps an arena for each thread and ever larger freed blocks, so a daemon's
        // memory would creep up for months. SAFETY: both calls only set numbers.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 2);
            libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
        }
        self.logs.install();
        let recipes = Recipe::read_all(global.config.as_deref())?;
        let args = ServeArgs { trusted_link: global.target.link.trusted_link, ..self.server };
        let server = Server::start(&global.target.store, &args, recipes)?;
        global.print(&server.addresses, |Addresses { grpc, http, page }| {
            format!("gRPC on {grpc}\nHTTP on {http}\nThe page is at {page}")
        })?;
        server.wait();
        Ok(())
    }
}

impl RunsCommand {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut client = global.target.client()?;
        let mut runs = client.runs.clone();
        let run: Run = match self {
            RunsCommand::List => {
                let all: Vec<Run> = client.ask(runs.list(ListRequest {}))?;
                return global.print(&all, |all| list_runs(all));
            }
            RunsCommand::Show { id } | RunsCommand::Fetch { id, .. } => {
                client.ask(runs.show(RunRequest { id }))?
            }
            RunsCommand::Cancel { id } => client.ask(runs.cancel(RunRequest { id }))?,
            RunsCommand::Retry { id } => client.ask(runs.retry(RunRequest { id }))?,
        };
        let RunsCommand::Fetch { id, out } = self else { return global.print(&run, describe_run) };
        if run.operation == Build::NAME {
            return super::build::deliver(global, &client.fetch(id, Watch::Shown)?, &out);
        }
        global.print(&client.fetch::<Value>(id, Watch::Shown)?, |output| format!("{output:#}"))
    }
}

fn list_runs(runs: &[Run]) -> String {
    let row = |run: &Run| {
        let took = (run.finished.unwrap_or_else(Utc::now) - run.submitted).as_seconds_f64();
        let stage = run.stage.as_ref().filter(|_| !run.state.is_finished()).map(describe);
        [
            run.id.to_string(),
            run.operation.clone(),
            run.state.to_string(),
            run.submitted.format("%F %T UTC").to_string(),
            time(took),
            stage.unwrap_or_default(),
        ]
    };
    table(["run", "operation", "state", "submitted", "time", "stage"], runs.iter().map(row))
}

fn describe_run(run: &Run) -> String {
    let error = run.error.iter().map(|error| format!("error: {error}"));
    let lines: Vec<_> = run.notes.iter().map(ToString::to_string).chain(error).collect();
    format!("{}\n\n{}", list_runs(std::slice::from_ref(run)), lines.join("\n"))
}

pub fn status(global: &Global) -> Result<()> {
    let client = global.target.client()?;
    global.print(&client.ask(client.runs.clone().status(StatusRequest {}))?, describe_status)
}

fn describe_status(status: &Status) -> String {
    let rows = status.workers.iter().map(|worker| {
        let counts = [worker.slots as u64, worker.jobs as u64, worker.done, worker.failed];
        let [slots, jobs, done, failed] = counts.map(|count| count.to_string());
        [worker.name.clone(), slots, jobs, done, failed]
    });
    let set_aside = |job: &SetAside| {
        let failures = Vec::from_iter(job.failures.iter().map(ToString::to_string));
        json!({"id": job.job, "run": job.run, "task": job.task.to_string(), "failures": failures})
    };
    let values = json!({
        "status": status,
        "down": status.queue.error.as_ref().map(ToString::to_string),
        "workers": table(["worker", "slots", "jobs", "done", "failed"], rows),
        "set_aside": Vec::from_iter(status.set_aside.iter().map(set_aside)),
    });
    markup::fill(include_str!("status.txt"), &values)
}
