//! `tabiya serve`, `runs` and `status`.

use std::{fmt::Write, path::PathBuf};

use chrono::Utc;
use tabiya_worker::logs::LogArgs;

use super::{Global, session::Watch};
use crate::{
    daemon::{Addresses, ServeArgs, Server, runs::Run},
    error::Result,
    jobs::status::Status,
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
        match self {
            RunsCommand::List => global.print(&client.list()?, |runs| list_runs(runs)),
            RunsCommand::Show { id } => global.print(&client.show(id)?, describe_run),
            RunsCommand::Cancel { id } => global.print(&client.cancel(id)?, describe_run),
            RunsCommand::Retry { id } => global.print(&client.retry(id)?, describe_run),
            RunsCommand::Fetch { id, out } if client.show(id)?.operation == Build::NAME => {
                super::build::deliver(global, &client.fetch(id, Watch::Shown)?, &out)
            }
            RunsCommand::Fetch { id, .. } => global
                .print(&client.fetch::<serde_json::Value>(id, Watch::Shown)?, |output| {
                    format!("{output:#}")
                }),
        }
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
    global.print(&global.target.client()?.status()?, describe_status)
}

fn describe_status(status: &Status) -> String {
    let Status { queue, totals, .. } = status;
    let mut text = format!(
        "engine: {}\nqueue: {} waiting, {} leased{}\nthroughput: {:.1} jobs a second\n\
         since the start: {} done, {} failed, {} leases lost\n\n",
        status.engine.as_deref().unwrap_or("none yet"),
        queue.waiting,
        queue.leased,
        queue.error.as_ref().map_or(String::new(), |error| format!("; DOWN: {error}")),
        status.jobs_per_second,
        totals.done,
        totals.failed,
        totals.lost,
    );
    let rows = status.workers.iter().map(|worker| {
        let counts = [worker.slots as u64, worker.jobs as u64, worker.done, worker.failed];
        let [slots, jobs, done, failed] = counts.map(|count| count.to_string());
        [worker.name.clone(), slots, jobs, done, failed]
    });
    text += &table(["worker", "slots", "jobs", "done", "failed"], rows);
    for job in &status.set_aside {
        let (run, failures) =
            (job.run, Vec::from_iter(job.failures.iter().map(ToString::to_string)).join("\n  "));
        write!(text, "\n\nset aside: job {}, {}\n  {failures}", job.job, job.task).ok();
        write!(text, "\n  `tabiya runs retry {run}` tries it again").ok();
    }
    text
}
