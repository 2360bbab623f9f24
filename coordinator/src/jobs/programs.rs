//! Which engine and which devices a run uses.
//!
//! A program may be recompiled at any time, so workers identify it afresh when a run first needs
//! it. The run's jobs and stored results then go by the fingerprint that they found.

use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use tabiya_proto::v1;
use tabiya_shared::{message, message::Message};
use tabiya_worker::devices::Program;

use super::{Jobs, POLL, dispatcher::WorkerId, engines::Hold};
use crate::error::{Error, Kind, Result};

/// How long a device may take to appear while workers without it are there. Workers join again
/// well within this after a restart, and a misspelt name should not wait for ever.
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// How long the other workers are waited for, once one has identified a program.
const STRAGGLERS: Duration = Duration::from_secs(10);

impl Jobs {
    /// The error for one of its devices that no worker has any more, while another has its name.
    pub(super) fn replaced(&self) -> Option<Error> {
        let devices = Some(self.devices.lock().clone()).filter(|devices| !devices.is_empty())?;
        let offered = self.offered().ok()?;
        devices.iter().find_map(|(name, engine)| {
            let other = offered.iter().find(|device| device.name == *name)?.engine.as_ref()?;
            let is_gone = offered.iter().all(|device| device.engine.as_ref() != Some(engine));
            is_gone.then(|| error!(Job, "device-replaced", name, engine, other))
        })
    }

    fn offered(&self) -> Result<Vec<v1::OfferedDevice>> {
        Ok(self.hub.table().offers()?.into_iter().flat_map(|offer| offer.devices).collect())
    }

    /// The engine that answers all of this run's searches. On a daemon that has none of its own,
    /// this waits for a worker to bring one.
    pub fn engine(&self) -> Result<v1::Engine> {
        let mut stall = None;
        loop {
            match self.engine_if_any()? {
                Some(engine) => return Ok(engine),
                None => self.pause(&mut stall, message!("waiting-for-engine"))?,
            }
        }
    }

    /// Fails if [`Jobs::engine`] would fail or wait.
    pub fn require_engine(&self) -> Result<()> {
        self.engine_if_any()?.map(drop).ok_or_else(|| error!(Unavailable, "no-worker-with-engine"))
    }

    fn engine_if_any(&self) -> Result<Option<v1::Engine>> {
        if self.engine.get().is_none()
            && let Some(found) = self.find_engine()?
        {
            let engines = self.hub.engines();
            if let Some(run) = self.run {
                engines.remember(run, &found.0)?;
            }
            if engines.own.is_some() {
                self.hub.table().tell(|dispatcher| {
                    dispatcher.workers.entry(WorkerId::EMBEDDED).and_modify(|w| w.searches = true);
                });
            }
            self.engine.set(found).ok();
        }
        Ok(self.engine.get().map(|(engine, _)| engine.clone()))
    }

    fn find_engine(&self) -> Result<Option<(v1::Engine, Hold)>> {
        if let (None, Some(recent)) = (self.run, self.hub.engines().recent()) {
            return Ok(Some(recent));
        }
        if !self.hub.engines().may_have_own() {
            let found = self.look(None)?;
            let mut engines = self.hub.engines();
            if let Some((worker, engine)) = found.first() {
                if let Some((other_worker, other)) = found.iter().find(|one| one.1 != *engine) {
                    bail!(Job, "workers-engines-differ", worker, engine, other_worker, other);
                }
                return Ok(Some((engine.clone(), engines.found(engine.clone()))));
            }
            if let Some(held) = engines.current() {
                return Ok(Some(held));
            }
        }
        self.hub.engines().find_own()
    }

    /// Has the workers in this process offer `program`, to this run and all others.
    pub fn offer(&self, program: &Program) -> Result<()> {
        let engine = self.hub.offer(program)?;
        self.devices.lock().insert(program.name.clone(), engine);
        Ok(())
    }

    /// The names of the devices that workers offer now.
    pub fn devices(&self) -> Result<BTreeSet<String>> {
        Ok(self.offered()?.into_iter().map(|device| device.name).collect())
    }

    /// How long the workers let a program stay silent.
    pub fn timeouts(&self) -> Result<BTreeSet<Duration>> {
        let millis = self.hub.table().offers()?.into_iter().map(|offer| offer.timeout_millis);
        // A worker that has only just joined has yet to say.
        Ok(millis.filter(|&millis| millis > 0).map(Duration::from_millis).collect())
    }

    /// The device that the oldest of its workers offers as `name`. With no workers, this waits for
    /// one.
    pub fn device(&self, name: &str) -> Result<v1::Engine> {
        let (mut stall, mut since) = (None, Instant::now());
        loop {
            if let Some(engine) = self.devices.lock().get(name) {
                return Ok(engine.clone());
            }
            if let [(_, engine), others @ ..] = &self.look(Some(name))?[..] {
                if let Some((_, other)) = others.iter().find(|(_, other)| other != engine) {
                    self.progress.note(message!("device-ambiguous", name, engine, other));
                }
                self.devices.lock().entry(name.into()).or_insert(engine.clone());
                continue;
            }
            let names = Vec::from_iter(self.devices()?);
            let offered = match names.is_empty() {
                true => message!("no-devices"),
                false => Message::Text(names.join(", ")),
            };
            if self.hub.table().offers()?.is_empty() {
                since = Instant::now();
            } else if since.elapsed() > LONGEST_WAIT {
                bail!(Job, "device-not-offered", name, offered);
            }
            self.pause(&mut stall, message!("waiting-for-device", name, offered))?;
        }
    }

    /// Has each worker that has the `device`, or else an engine, identify it. Gives their names
    /// with what they found, the oldest worker first. It fails if all of them do.
    fn look(&self, device: Option<&str>) -> Result<Vec<(String, v1::Engine)>> {
        let (reply, answers) = mpsc::channel();
        let device = device.map(String::from);
        self.hub.table().tell(move |dispatcher| {
            dispatcher.workers.values().for_each(|worker| worker.look(device.as_deref(), &reply));
        });
        let (mut found, mut failure, mut first) = (Vec::new(), None, None::<Instant>);
        while first.is_none_or(|then| then.elapsed() < STRAGGLERS) {
            self.progress.check()?;
            match answers.recv_timeout(POLL) {
                Ok((joined, worker, Ok(engine))) => {
                    first.get_or_insert_with(Instant::now);
                    found.push((joined, worker, engine));
                }
                Ok((_, name, Err(reason))) => failure = Some(message!("on-worker", name, reason)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        if let (Some(failure), []) = (failure, &found[..]) {
            return Err(Kind::Job.error(failure));
        }
        found.sort_by_key(|(joined, ..)| *joined);
        Ok(found.into_iter().map(|(_, worker, engine)| (worker, engine)).collect())
    }

    /// One step of waiting for a worker. The first tells the run `why`, and makes it count in the
    /// queue's depth for as long as `stall` lives, so that an autoscaler starts a worker.
    fn pause(&self, stall: &mut Option<Arc<()>>, why: Message) -> Result<()> {
        if stall.replace(self.hub.table().stalled.clone()).is_none() {
            self.progress.note(why);
        }
        self.progress.check()?;
        std::thread::sleep(POLL);
        Ok(())
    }
}
