//! The engines that play games: a device's, or an opponent's. Each speaks UCI or xboard.
//!
//! No job names a program. A worker's operator does, and the worker offers it under a name.

mod device;
mod search;
mod uci;
mod xboard;

use std::{
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
    time::Duration,
};

pub(crate) use device::Running;
use parking_lot::RwLock;
use tabiya_proto::v1;
use tabiya_shared::{message, message::Message};

use self::device::{Device, Launcher};
use crate::uci::{DEFAULT_TIMEOUT, EngineError};

/// Flags that offer devices for matches.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct DeviceArgs {
    /// A UCI or xboard engine that matches may ask for, by NAME or else by its file's name;
    /// repeatable
    #[arg(long, value_name = "[NAME=]PATH")]
    pub device: Vec<Program>,
}

/// A program, and the name that it is offered under.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub name: String,
    /// A file, or a command on `PATH` or in `/usr/games`.
    pub path: PathBuf,
}

impl Program {
    /// Whether `text` can be a device's name. No path can.
    pub fn is_name(text: &str) -> bool {
        (1..=255).contains(&text.len())
            && !text.contains(['/', '\\'])
            && !text.contains(char::is_control)
    }

    /// Whether it is a bare name, and not that of a file in the working directory. Workers that
    /// offer the name then say which program it means.
    pub fn is_bare_name(&self) -> bool {
        self.path == Path::new(&self.name) && which::which(Path::new(".").join(&self.path)).is_err()
    }

    /// Whether it is a bare name that no program here has, so that only others can offer it.
    pub fn is_only_a_name(&self) -> bool {
        self.path == Path::new(&self.name) && self.locate().is_err()
    }

    fn locate(&self) -> Result<PathBuf, Message> {
        let here = Path::new(".").join(&self.path);
        let places = [here.clone(), self.path.clone(), Path::new("/usr/games").join(&self.path)];
        let found = places.iter().find_map(|place| which::which(place).ok());
        found.ok_or_else(|| match here.exists() {
            true => message!("device-not-a-program"),
            false => message!("device-not-found"),
        })
    }
}

impl FromStr for Program {
    type Err = Message;

    fn from_str(text: &str) -> Result<Program, Message> {
        let named = text.split_once('=').filter(|(name, _)| Program::is_name(name));
        let (name, path) = named.filter(|_| !Path::new(text).exists()).unwrap_or_else(|| {
            let file = Path::new(text).file_name().and_then(|name| name.to_str()).unwrap_or("");
            let stem = file.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("exe"));
            (stem.map_or(file, |(stem, _)| stem), text)
        });
        if !Program::is_name(name) || path.is_empty() {
            return Err(message!("device-spelling"));
        }
        Ok(Program { name: name.into(), path: path.into() })
    }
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
        let path = program.locate().map_err(fault)?;
        match self.named(&program.name) {
            Some(known) if known.launcher.path == path => Ok(known.engine.clone()),
            Some(_) => Err(fault(message!("device-name-taken"))),
            None => {
                let device = Device::identify(path, timeout.unwrap_or(DEFAULT_TIMEOUT));
                Ok(self.put(&program.name, device.map_err(fault)?))
            }
        }
    }

    /// Tries the program called `name` again, and offers it as it is now.
    pub(crate) fn look(&self, name: &str) -> Result<v1::Engine, Message> {
        let known = self.named(name).ok_or_else(|| message!("device-not-here", engine = name))?;
        let Launcher { path, timeout, .. } = &known.launcher;
        let device = Device::identify(path.clone(), *timeout);
        Ok(self.put(name, device.map_err(|fault| EngineError::fault(path, fault))?))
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

    /// Starts a process of the device with this fingerprint.
    pub(crate) fn start(&self, engine: &v1::Engine) -> Result<Running, Message> {
        let found = self.0.read().iter().find(|(_, device)| device.engine == *engine).cloned();
        let (_, device) = found.ok_or_else(|| message!("device-not-here", engine))?;
        device.start().map_err(|fault| EngineError::fault(&device.launcher.path, fault).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_named_by_its_file_or_as_given() {
        assert_eq!("/usr/games/fairymax".parse::<Program>().unwrap().name, "fairymax");
        assert_eq!("v2=build/engine".parse::<Program>().unwrap().name, "v2");
    }
}
