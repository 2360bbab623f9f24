//! A worker on its own: it joins a coordinator, and joins again whenever the link breaks.

mod attachments;
mod pace;
mod session;

use std::{collections::HashMap, path::PathBuf, pin::pin, time::Duration};

use tabiya_proto::{JobId, PROTOCOL, v1};
use tabiya_shared::{message, message::Message};
use tokio::sync::mpsc;
use tonic::{Code, Status};

use self::{attachments::Attachments, pace::Pace, session::Session};
use crate::{
    devices::DeviceArgs,
    link::{self, LinkArgs},
    logs::LogArgs,
    signals,
    slots::{self, MAX_SLOTS, Outcome, Slots},
    uci::{Engine, EngineArgs},
};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Runs jobs for a Tabiya coordinator.
#[derive(Clone, Debug, clap::Parser)]
#[command(name = "tabiya-worker", version)]
#[command(after_help = "Examples:\n  tabiya-worker --coordinator http://127.0.0.1:7470")]
pub struct Args {
    #[command(flatten)]
    link: LinkArgs,
    /// The store of a daemon on this machine that has no tokens, which its own user may then join
    #[arg(long, value_name = "DIR", default_value = link::DEFAULT_STORE)]
    store: PathBuf,
    /// Jobs to run at once [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_SLOTS as i64))]
    slots: Option<u16>,
    /// What `tabiya status` and the logs call this worker [default: its address]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    devices: DeviceArgs,
    #[command(flatten)]
    logs: LogArgs,
    /// Settings in TOML; TABIYA_* variables and flags override them
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Fetching,
    InSlots,
    Delivering,
}

/// What outlives a session. Jobs go on running while the link is down.
struct Worker {
    slots: Slots,
    outcomes: mpsc::UnboundedReceiver<Outcome>,
    /// Each job with its run.
    jobs: HashMap<JobId, (Phase, u64)>,
    pace: Pace,
    attachments: Attachments,
}

/// Works until it is told to stop, or the coordinator refuses it.
pub fn run(args: &Args) -> Result<(), Status> {
    if args.link.coordinator.is_none() {
        let missing = message!("no-coordinator-named");
        return Err(Status::invalid_argument(missing.to_string()));
    }
    args.logs.install();
    let hello = v1::Hello {
        protocol: PROTOCOL,
        version: env!("CARGO_PKG_VERSION").into(),
        name: args.name.clone().unwrap_or_default(),
        slots: args.slots.map_or(slots::all_cores().min(MAX_SLOTS) as u32, u32::from),
        ..v1::Hello::default()
    };
    let (sender, outcomes) = mpsc::unbounded_channel();
    let slots =
        Slots::start(hello.slots as usize, &args.engine, move |end| drop(sender.send(end)))?;
    let refused = |error: Message| Status::failed_precondition(error.to_string());
    match Engine::identify(&args.engine) {
        Ok(engine) => {
            tracing::info!(%engine, "engine found");
            *slots.programs.engine.lock() = Some(engine);
        }
        Err(error) if error.code() == "engine-not-found" => {
            tracing::warn!(%error, "this worker will take no searches");
        }
        Err(error) => return Err(refused(error)),
    }
    for program in &args.devices.device {
        slots.programs.add(program).map_err(refused)?;
        tracing::info!(name = program.name, "device found");
    }
    let (pace, attachments) = (Pace::new(hello.slots), Attachments::default());
    let mut worker = Worker { slots, outcomes, jobs: HashMap::new(), pace, attachments };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let link = LinkArgs { store: args.store.clone(), ..args.link.clone() };
    let outcome = runtime.block_on(worker.stay_joined(&link, hello));
    runtime.shutdown_background();
    outcome
}

impl Worker {
    async fn stay_joined(&mut self, link: &LinkArgs, hello: v1::Hello) -> Result<(), Status> {
        let mut stop = pin!(signals::termination()?);
        let mut pause = FIRST_PAUSE;
        loop {
            self.jobs.retain(|_, (phase, _)| *phase == Phase::InSlots);
            let engine = self.slots.programs.engine.lock().clone();
            let hello = v1::Hello { jobs: self.job_ids(), engine, ..hello.clone() };
            let token = link.token();
            let joined = tokio::select! {
                joined = Session::open(link, hello) => joined.map_err(link::explain),
                () = &mut stop => return Ok(()),
            };
            let status = match joined {
                Ok(mut session) => {
                    pause = FIRST_PAUSE;
                    tokio::select! {
                        Err(status) = session.work(self) => link::explain(status),
                        () = &mut stop => {
                            tracing::info!(jobs = self.jobs.len(), "handing back jobs and leaving");
                            session.leave().await;
                            return Ok(());
                        }
                    }
                }
                // A daemon that was just starting may have left a new secret meanwhile.
                Err(status) if is_refusal(&status) && token == link.token() => return Err(status),
                Err(status) => status,
            };
            tracing::warn!(reason = status.message(), "not joined; trying again");
            // At random within the pause, so that a fleet does not come back all at once.
            tokio::select! {
                () = tokio::time::sleep(pause.mul_f64(0.5 + fastrand::f64() / 2.0)) => {}
                () = &mut stop => return Ok(()),
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    fn job_ids(&self) -> Vec<String> {
        self.jobs.keys().map(JobId::to_string).collect()
    }
}

/// Whether trying again would only give the same answer.
fn is_refusal(status: &Status) -> bool {
    use Code::*;
    matches!(
        status.code(),
        InvalidArgument | FailedPrecondition | Unauthenticated | PermissionDenied | Unimplemented
    )
}
