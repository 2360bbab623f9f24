//! The engine and the devices that one process offers.

use std::{io, sync::Arc, thread};

use parking_lot::{Mutex, RwLock};
use tabiya_proto::{Result, v1};
use tabiya_shared::message;

use crate::{
    devices::{Device, Program},
    uci::{DEFAULT_TIMEOUT, Engine, EngineArgs, fault_of},
};

#[derive(Default)]
pub struct Programs {
    /// Its timeout holds for the devices too.
    pub(crate) args: EngineArgs,
    /// The engine as it was last found.
    pub(crate) engine: Mutex<Option<v1::Engine>>,
    /// Each with its name, and before those that it has replaced.
    devices: RwLock<Vec<(String, Arc<Device>)>>,
}

impl Programs {
    /// It has no devices at first.
    pub fn new(args: &EngineArgs) -> Programs {
        Programs { args: args.clone(), ..Programs::default() }
    }

    /// Tries a device, and adds it.
    pub fn add(&self, program: &Program) -> Result<v1::Engine> {
        let added = program.locate().and_then(|place| match self.named(&program.name) {
            Some(known) if known.launcher.place == place => Ok(known.engine.clone()),
            Some(_) => Err(message!("device-name-taken")),
            None => Ok(self.put(&program.name, Device::identify(place, self.args.engine_timeout)?)),
        });
        added.map_err(|fault| fault_of(&program.path, fault))
    }

    /// Identifies a `device` afresh, or else the engine, while the jobs go on. `answer` is given
    /// what was found, and the offer as it is then.
    pub fn look(
        self: Arc<Self>,
        device: Option<String>,
        answer: impl FnOnce(Result<v1::Engine>, v1::Offer) + Send + 'static,
    ) -> io::Result<()> {
        let look = move || answer(self.identify(device), self.offer());
        thread::Builder::new().name("look".into()).spawn(look).map(drop)
    }

    fn identify(&self, device: Option<String>) -> Result<v1::Engine> {
        let Some(name) = device else {
            let engine = Engine::identify_known(&self.args, |_| false)?;
            return Ok(self.engine.lock().insert(engine).clone());
        };
        let known = self.named(&name).ok_or_else(|| message!("device-not-here", engine = name))?;
        let place = &known.launcher.place;
        let device = Device::identify(place.clone(), self.args.engine_timeout);
        Ok(self.put(&name, device.map_err(|fault| fault_of(&place.path, fault))?))
    }

    fn put(&self, name: &str, device: Device) -> v1::Engine {
        let (mut all, engine) = (self.devices.write(), device.engine.clone());
        all.retain(|(known, old)| known != name || old.engine != engine);
        all.insert(0, (name.into(), Arc::new(device)));
        engine
    }

    /// What to tell the coordinator.
    pub fn offer(&self) -> v1::Offer {
        let offered = |(name, device): &(String, Arc<Device>)| v1::OfferedDevice {
            name: name.clone(),
            engine: Some(device.engine.clone()),
        };
        let timeout_millis = self.args.engine_timeout.unwrap_or(DEFAULT_TIMEOUT).as_millis() as u64;
        v1::Offer { devices: self.devices.read().iter().map(offered).collect(), timeout_millis }
    }

    fn named(&self, name: &str) -> Option<Arc<Device>> {
        self.devices.read().iter().find(|(known, _)| known == name).map(|found| found.1.clone())
    }

    /// The device with this fingerprint.
    pub(crate) fn find(&self, engine: &v1::Engine) -> Result<Arc<Device>> {
        let found = self.devices.read().iter().find(|one| one.1.engine == *engine).cloned();
        Ok(found.ok_or_else(|| message!("device-not-here", engine))?.1)
    }
}
