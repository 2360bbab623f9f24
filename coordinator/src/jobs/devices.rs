//! Which program a request means by a device's name.
//!
//! It is the one that has been on offer under that name for longest. A run's games then carry its
//! fingerprint, so they go only to workers that have the very same program.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use tabiya_proto::v1;
use tabiya_shared::{message, message::Message};
use tabiya_worker::devices::Program;

use super::{Jobs, dispatcher::Event};
use crate::error::Result;

/// How long a device may take to appear while workers without it are there. Workers join again
/// well within this after a restart, and a misspelt name should not wait for ever.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

impl Jobs {
    /// Has the workers in this process offer `program`, to this run and all others.
    pub fn offer(&self, program: &Program) -> Result<()> {
        self.hub.offer(program)
    }

    /// The names of the devices that workers offer now.
    pub fn devices(&self) -> Result<BTreeSet<String>> {
        let devices = self.hub.ask(Event::Offers)?.into_iter().flat_map(|offer| offer.devices);
        Ok(devices.map(|device| device.name).collect())
    }

    /// The device that workers offer as `name`. With no workers, this waits for one.
    pub fn device(&self, name: &str) -> Result<v1::Engine> {
        let (mut told, mut since) = (false, Instant::now());
        loop {
            let offers = self.hub.ask(Event::Offers)?;
            let devices = || offers.iter().flat_map(|offer| &offer.devices);
            let named = devices().filter(|device| device.name == name);
            let mut engines = named.filter_map(|device| device.engine.as_ref());
            if let Some(engine) = engines.next() {
                if let Some(other) = engines.find(|&other| other != engine) {
                    self.progress.note(message!("device-ambiguous", name, engine, other));
                }
                return Ok(engine.clone());
            }
            let names = Vec::from_iter(BTreeSet::from_iter(devices().map(|d| d.name.as_str())));
            let offered = match names.is_empty() {
                true => message!("no-devices"),
                false => Message::Text(names.join(", ")),
            };
            if offers.is_empty() {
                since = Instant::now();
            } else if since.elapsed() > LONGEST_WAIT {
                bail!(Job, "device-not-offered", name, offered);
            }
            let why = message!("waiting-for-device", name, offered);
            self.pause(&mut told, why)?;
        }
    }
}
