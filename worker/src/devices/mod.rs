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

pub use device::Device;
pub(crate) use device::Running;
use parking_lot::RwLock;
use tabiya_proto::v1;

use crate::uci::EngineError;

/// Flags that offer devices for matches.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct DeviceArgs {
    /// A UCI or xboard engine that matches may ask for, by NAME or else by its file's name;
    /// repeatable
    #[arg(long, value_name = "[NAME=]PATH")]
    pub device: Vec<Program>,
}

/// A program, and the name that it is offered under.
///
/// ```
/// use tabiya_worker::devices::Program;
///
/// assert_eq!("/usr/games/fairymax".parse::<Program>().unwrap().name, "fairymax");
/// assert_eq!("v2=build/engine".parse::<Program>().unwrap().name, "v2");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// The name.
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

    /// Whether it is a bare name that no program here has, so that only others can offer it.
    pub fn is_only_a_name(&self) -> bool {
        self.path == Path::new(&self.name) && self.locate().is_err()
    }

    fn locate(&self) -> Result<PathBuf, String> {
        let here = Path::new(".").join(&self.path);
        let places = [here.clone(), self.path.clone(), Path::new("/usr/games").join(&self.path)];
        places
            .iter()
            .find_map(|place| which::which(place).ok())
            .ok_or_else(|| if here.exists() { "is not a program" } else { "was not found" }.into())
    }
}

impl FromStr for Program {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Program, &'static str> {
        let named = text.split_once('=').filter(|(name, _)| Program::is_name(name));
        let (name, path) = named.filter(|_| !Path::new(text).exists()).unwrap_or_else(|| {
            let file = Path::new(text).file_name().and_then(|name| name.to_str()).unwrap_or("");
            let stem = file.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("exe"));
            (stem.map_or(file, |(stem, _)| stem), text)
        });
        if !Program::is_name(name) || path.is_empty() {
            return Err("write it as PATH or NAME=PATH");
        }
        Ok(Program { name: name.into(), path: path.into() })
    }
}

/// The devices that one process offers. Clones share them.
#[derive(Clone, Default)]
pub struct Devices(Arc<RwLock<Vec<Named>>>);

type Named = (String, Arc<Device>);

impl Devices {
    /// Tries the program and adds it. It counts as hung after `timeout` with no progress.
    pub fn add(&self, program: &Program, timeout: Duration) -> Result<(), EngineError> {
        let fault = |fault| EngineError::Fault { path: program.path.clone(), fault };
        let path = program.locate().map_err(fault)?;
        if let Some((_, known)) = self.0.read().iter().find(|(name, _)| *name == program.name) {
            let advice = "has the name of another; give one of them as NAME=PATH";
            return if known.path() == path { Ok(()) } else { Err(fault(advice.into())) };
        }
        let device = Device::identify(path, timeout).map_err(fault)?;
        self.0.write().push((program.name.clone(), Arc::new(device)));
        Ok(())
    }

    /// What to tell the coordinator.
    pub fn offer(&self) -> v1::Offer {
        let offered = |(name, device): &Named| v1::OfferedDevice {
            name: name.clone(),
            engine: Some(device.engine().clone()),
        };
        v1::Offer { devices: self.0.read().iter().map(offered).collect() }
    }

    pub(crate) fn find(&self, engine: &v1::Engine) -> Option<Arc<Device>> {
        self.0.read().iter().map(|(_, device)| device).find(|d| d.engine() == engine).cloned()
    }
}
