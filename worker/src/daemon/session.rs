//! One connection to the coordinator.

use std::{
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use prost::Message as _;
use tabiya_proto::{
    JobId,
    v1::{self, from_worker, outcome, to_worker, work_client::WorkClient},
};
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{self, MissedTickBehavior},
};
use tokio_stream::{StreamExt, wrappers::UnboundedReceiverStream};
use tonic::{Code, Status, Streaming};

use super::{Phase, Worker};
use crate::{
    link::{Link, LinkArgs},
    slots::Outcome,
    transfer::{self, MAX_INLINE},
};

/// The end of a job's phase. It goes on only if it has been fetched, and was not closed meanwhile.
type Transfer = (JobId, Phase, Option<v1::Job>);

pub struct Session {
    client: WorkClient<Link>,
    up: mpsc::UnboundedSender<from_worker::Kind>,
    down: Streaming<v1::ToWorker>,
    /// Bulky messages have streams of their own, so heartbeats never wait behind them.
    transfers: JoinSet<Result<Transfer, Status>>,
    welcome: v1::Welcome,
    began: Instant,
}

impl Session {
    pub async fn open(link: &LinkArgs, hello: v1::Hello) -> Result<Session, Status> {
        let mut client = WorkClient::new(link.connect().await?);
        let (up, messages) = mpsc::unbounded_channel();
        up.send(from_worker::Kind::Hello(hello)).ok();
        let wrap = |kind| v1::FromWorker { kind: Some(kind) };
        let mut down =
            client.join(UnboundedReceiverStream::new(messages).map(wrap)).await?.into_inner();
        let Some(to_worker::Kind::Welcome(welcome)) = down.message().await?.and_then(|m| m.kind)
        else {
            return Err(Status::unavailable("the coordinator sent no welcome"));
        };
        tracing::info!(worker = format!("{:016x}", welcome.worker), "joined");
        Ok(Session { client, up, down, transfers: JoinSet::new(), welcome, began: Instant::now() })
    }

    /// Runs jobs until the link breaks.
    pub async fn work(&mut self, worker: &mut Worker) -> Result<Infallible, Status> {
        let lease = Duration::from_millis(self.welcome.lease_millis.max(100));
        let mut heartbeat = time::interval((lease / 4).min(Duration::from_secs(2)));
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        self.send(from_worker::Kind::Offer(worker.slots.programs.offer()));
        let (mut heard, mut prefetch) = (Instant::now(), 0);
        loop {
            // Slots would idle until the next heartbeat, once jobs have become shorter.
            if worker.pace.prefetch() > prefetch {
                heartbeat.reset_immediately();
            }
            tokio::select! {
                message = self.down.message() => {
                    let closed = || Status::unavailable("the coordinator ended the session");
                    heard = Instant::now();
                    self.obey(worker, message?.ok_or_else(closed)?)?;
                }
                Some(outcome) = worker.outcomes.recv() => self.report(worker, outcome),
                Some(Ok(transfer)) = self.transfers.join_next() => worker.take(transfer?),
                _ = heartbeat.tick() => {
                    if heard.elapsed() > lease {
                        return Err(Status::unavailable("the coordinator has fallen silent"));
                    }
                    prefetch = worker.pace.prefetch();
                    self.send(from_worker::Kind::Heartbeat(v1::Heartbeat {
                        jobs: worker.job_ids(),
                        prefetch,
                        sent_micros: self.began.elapsed().as_micros() as u64,
                    }));
                }
            }
        }
    }

    /// Hands all jobs back, and waits a moment for the coordinator to take note.
    pub async fn leave(mut self) {
        self.send(from_worker::Kind::Leaving(v1::Leaving {}));
        let closed = async { while let Ok(Some(_)) = self.down.message().await {} };
        time::timeout(Duration::from_secs(3), closed).await.ok();
    }

    fn send(&self, kind: from_worker::Kind) {
        self.up.send(kind).ok();
    }

    fn obey(&mut self, worker: &mut Worker, message: v1::ToWorker) -> Result<(), Status> {
        match message.kind {
            Some(to_worker::Kind::Assignment(v1::Assignment { id, run, job })) => {
                let id: JobId = id.parse()?;
                if matches!(worker.jobs.get(&id), None | Some((Phase::Delivering, _))) {
                    worker.jobs.insert(id, (Phase::Fetching, run));
                    match job.and_then(|outline| worker.attachments.fill(outline)) {
                        Some(job) => worker.take((id, Phase::Fetching, Some(job))),
                        None => drop(self.transfers.spawn(fetch(self.client.clone(), id))),
                    }
                }
            }
            Some(to_worker::Kind::Withdraw(id)) => {
                let id = id.parse()?;
                worker.jobs.remove(&id);
                worker.slots.withdraw(id);
            }
            Some(to_worker::Kind::Echo(sent)) => {
                let sent = Duration::from_micros(sent);
                worker.pace.round_trip_took(self.began.elapsed().saturating_sub(sent));
            }
            Some(to_worker::Kind::Look(v1::Look { id, device })) => {
                let up = self.up.clone();
                worker.slots.programs.clone().look(device, move |found, offer| {
                    let failure = found.as_ref().err().map(ToString::to_string).unwrap_or_default();
                    let found = v1::Found { id, engine: found.ok(), failure };
                    up.send(from_worker::Kind::Offer(offer)).ok();
                    up.send(from_worker::Kind::Found(found)).ok();
                })?;
            }
            Some(to_worker::Kind::Welcome(_)) | None => {}
        }
        Ok(())
    }

    fn report(&mut self, worker: &mut Worker, Outcome { job, result, took }: Outcome) {
        let run = worker.jobs.remove(&job).map_or(0, |(_, run)| run);
        let kind = match result {
            Ok(result) => {
                tracing::debug!(run, %job, seconds = took.as_secs_f64(), "job done");
                worker.pace.job_took(took);
                outcome::Kind::Result(result)
            }
            Err(reason) => {
                tracing::warn!(run, %job, %reason, "job failed");
                outcome::Kind::Failure(reason.to_string())
            }
        };
        let (id, micros) = (job.to_string(), took.as_micros() as u64);
        let outcome = v1::Outcome { worker: self.welcome.worker, id, micros, kind: Some(kind) };
        if outcome.encoded_len() <= MAX_INLINE {
            return self.send(from_worker::Kind::Outcome(outcome));
        }
        worker.jobs.insert(job, (Phase::Delivering, run));
        let mut client = self.client.clone();
        self.transfers.spawn(async move {
            client.deliver(transfer::send_message(Box::new(outcome))).await?;
            Ok((job, Phase::Delivering, None))
        });
    }
}

async fn fetch(mut client: WorkClient<Link>, id: JobId) -> Result<Transfer, Status> {
    let job = match client.fetch(v1::FetchRequest { id: id.to_string() }).await {
        Err(status) if status.code() == Code::NotFound => None,
        chunks => Some(transfer::receive_message(chunks?.into_inner()).await?),
    };
    Ok((id, Phase::Fetching, job))
}

impl Worker {
    /// Moves a job on, unless it was withdrawn while its message travelled.
    fn take(&mut self, (id, due, job): Transfer) {
        match (self.jobs.get_mut(&id).filter(|(phase, _)| *phase == due), job) {
            (Some((phase, _)), Some(mut job)) => {
                self.attachments.keep(&mut job);
                *phase = Phase::InSlots;
                self.slots.give(id, Arc::new(job));
            }
            (Some(_), None) => drop(self.jobs.remove(&id)),
            (None, _) => {}
        }
    }
}
