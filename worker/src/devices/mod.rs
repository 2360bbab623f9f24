//! The engines that play games: a device's, or an opponent's. Each is a program or a board, and
//! speaks UCI, xboard or the plain protocol.
//!
//! No job names a program. A worker's operator does, and the worker offers it under a name.

mod device;
mod launcher;
mod plain;
mod program;
mod protocol;
mod running;
mod trial;
mod uci;
mod xboard;

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use parking_lot::RwLock;
pub use program::Program;
pub(crate) use running::Running;
use tabiya_proto::v1;
use tabiya_shared::{matches::Failure, message, message::Message};

use self::{device::Device, launcher::Launcher};
use crate::uci::{DEFAULT_TIMEOUT, EngineError};

/// Flags that offer devices for matches.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct DeviceArgs {
    /// An engine or a serial port that matches may ask for, by NAME or else by its file's name;
    /// repeatable
    #[arg(long, value_name = "[NAME=]PATH")]
    pub device: Vec<Program>,
}

/// The devices that one process offers, each before those that it has replaced. Clones share them.
#[derive(Clone, Default)]
pub struct Devices(Arc<RwLock<Vec<Named>>>);

type Named = (String, Arc<Device>);

impl Devices {
    /// Tries the program and adds it. It counts as hung after `timeout` with no progress.
    pub fn add(
        &self,
        program: &Program,
        timeout: Option<Duration>,
    ) -> Result<v1::Engine, EngineError> {
        let fault = |fault| EngineError::fault(&program.path, fault);
        let place = program.locate().map_err(fault)?;
        match self.named(&program.name) {
            Some(known) if known.launcher.place == place => Ok(known.engine.clone()),
            Some(_) => Err(fault(message!("device-name-taken"))),
            None => {
                let device = Device::identify(place, timeout);
                Ok(self.put(&program.name, device.map_err(fault)?))
            }
        }
    }

    /// Tries the program called `name` again, and offers it as it is now.
    pub(crate) fn look(&self, name: &str) -> Result<v1::Engine, Message> {
        let known = self.named(name).ok_or_else(|| message!("device-not-here", engine = name))?;
        let Launcher { place, timeout, .. } = &known.launcher;
        let device = Device::identify(place.clone(), *timeout);
        Ok(self.put(name, device.map_err(|fault| EngineError::fault(&place.path, fault))?))
    }

    fn named(&self, name: &str) -> Option<Arc<Device>> {
        self.0.read().iter().find(|(known, _)| known == name).map(|(_, device)| device.clone())
    }

    fn put(&self, name: &str, device: Device) -> v1::Engine {
        let (mut all, engine) = (self.0.write(), device.engine.clone());
        all.retain(|(known, old)| known != name || old.engine != engine);
        all.insert(0, (name.into(), Arc::new(device)));
        engine
    }

    /// What to tell the coordinator, for a worker whose programs may be silent for `timeout`.
    pub fn offer(&self, timeout: Option<Duration>) -> v1::Offer {
        let offered = |(name, device): &Named| v1::OfferedDevice {
            name: name.clone(),
            engine: Some(device.engine.clone()),
        };
        let timeout_millis = timeout.unwrap_or(DEFAULT_TIMEOUT).as_millis() as u64;
        v1::Offer { devices: self.0.read().iter().map(offered).collect(), timeout_millis }
    }

    fn find(&self, engine: &v1::Engine) -> Result<Arc<Device>, Message> {
        let found = self.0.read().iter().find(|(_, device)| device.engine == *engine).cloned();
        Ok(found.ok_or_else(|| message!("device-not-here", engine))?.1)
    }

    /// Starts a session of the device with this fingerprint.
    pub(crate) fn start(&self, engine: &v1::Engine) -> Result<Running, Message> {
        let device = self.find(engine)?;
        device
            .start()
            .map_err(|fault| EngineError::fault(&device.launcher.place.path, fault).into())
    }

    /// Finds how `player` really plays.
    pub(crate) fn try_out(
        &self,
        player: &v1::EnginePlayer,
        withdrawn: &Arc<AtomicBool>,
    ) -> Result<v1::TrialResult, Message> {
        let (engine, effort) = player.parts()?;
        let device = self.find(engine)?;
        let start = || Ok(Running { withdrawn: withdrawn.clone(), ..device.start()? });
        let blame = |cause: Message| message!("device-fault", name = engine.name, cause);
        let mut result = v1::TrialResult {
            protocol: device.launcher.speech.name().into(),
            ..Default::default()
        };
        match trial::habits(&start, effort) {
            Ok(habits) => (result.repeats, result.keeps_limit) = habits,
            Err(Failure::Fault(cause)) => result.fault = blame(cause).to_string(),
            Err(Failure::Interrupted(cause)) => return Err(blame(cause)),
        }
        Ok(result)
    }
}
