//! Has a UCI engine analyse positions.
//!
//! Every search is single-threaded and starts from a cleared hash table and fixed move counters,
//! so that its result depends on nothing but the search and the engine.

mod engine;
mod greeting;
mod info;
mod iterations;
mod locate;
mod remarks;

use std::{
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

pub use engine::Engine;
pub(crate) use engine::go;
pub(crate) use greeting::Greeting;
pub(crate) use info::Info;
pub use locate::cache;
use tabiya_shared::{message, message::Message};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct EngineArgs {
    /// The UCI engine [default: Stockfish, wherever it is found]
    #[arg(long, value_name = "PATH")]
    pub engine: Option<PathBuf>,
    /// A UCI option, such as Hash=64; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    pub engine_option: Vec<EngineOption>,
    /// How long the engine may stay silent before it counts as hung [default: 15s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub engine_timeout: Option<Duration>,
}

/// How long an engine or a device may stay silent, unless `--engine-timeout` is given.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);

/// A value for one of the engine's options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineOption {
    /// In lower case, as UCI ignores the case of names.
    name: String,
    value: String,
}

impl std::fmt::Display for EngineOption {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

impl FromStr for EngineOption {
    type Err = Message;

    fn from_str(text: &str) -> Result<EngineOption, Message> {
        let (name, value) = text.split_once('=').ok_or_else(|| message!("option-spelling"))?;
        let name = name.trim().to_lowercase();
        if text.contains(char::is_control) {
            return Err(message!("option-control-character"));
        }
        if matches!(&name[..], "threads" | "multipv" | "uci_chess960" | "ponder" | "ownbook") {
            return Err(message!("option-reserved"));
        }
        Ok(EngineOption { name, value: value.trim().to_owned() })
    }
}

/// The program at `path` crashed, hung, talked nonsense or lacks something.
pub(crate) fn fault_of(path: &Path, fault: Message) -> Message {
    message!("engine-fault", path = path.display(), fault)
}
