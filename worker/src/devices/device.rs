//! Knowing a device from all others, and running it.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use prost::Message as _;
use tabiya_proto::v1;
use tabiya_shared::{
    analysis::Effort,
    book::DeviceBook,
    matches::{Choice, Failure, Game, History, Pairing, Player, Rng},
    message,
    message::Message,
    shakmaty::{Color, Position},
};

use super::{
    search::Driver,
    uci,
    xboard::{self, FEATURE_WAIT, Xboard},
};
use crate::{conversation::Conversation, program_files};

const SAMPLE_EFFORT: Effort = Effort::Depth(2);
const SAMPLE_PLIES: u32 = 16;

/// A program that has been tried. An error is what it did, worded to follow its name.
pub struct Device {
    pub launcher: Launcher,
    pub engine: v1::Engine,
    /// The files that it runs besides its own.
    others: Vec<PathBuf>,
    hashes: Vec<[u8; 32]>,
    sample: Game,
}

pub struct Launcher {
    pub path: PathBuf,
    protocol: Protocol,
    pub timeout: Duration,
}

#[derive(Clone, Copy)]
enum Protocol {
    Uci,
    Xboard { has_features: bool },
}

/// A device's process. It must be dropped by the thread that starts it, and after any failure.
pub struct Running {
    pub driver: Driver,
    name: Option<String>,
    /// `None` over UCI.
    xboard: Option<Xboard>,
}

impl Device {
    /// Finds the program's protocol, and has two of its processes play one short game. The
    /// fingerprint covers its files, which change with any edit of a firmware's engine, and that
    /// game, which shows something of an engine whose files cannot be seen.
    pub(super) fn identify(path: PathBuf, timeout: Duration) -> Result<Device, Message> {
        let launcher = Launcher { protocol: detect(&path, timeout)?, path, timeout };
        let mut first = launcher.start()?;
        let (sample, files) = (first.sample()?, first.driver.engine.process.files());
        let mut second = launcher.start()?;
        let again = second.sample()?;
        let others = files.unchanged(&second.driver.engine.process.files());
        let hashes = hashes(&launcher.path, &others)?;
        if again.line != sample.line {
            launcher.start()?.repeat(&sample)?;
            launcher.start()?.repeat(&again)?;
        }
        let mut played = v1::PlayedGame::from(&sample);
        played.nodes.retain(|_| again == sample);
        let mut fingerprint = [0; 8];
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(&hashes[0])
            .update(&played.encode_to_vec())
            .update(hashes[1..].as_flattened());
        hasher.finalize_xof().fill(&mut fingerprint);
        let stem = || launcher.path.file_stem().unwrap_or_default().to_string_lossy().into();
        let name = first.name.unwrap_or_else(stem);
        let engine = v1::Engine { name, fingerprint: u64::from_be_bytes(fingerprint) };
        Ok(Device { launcher, engine, others, hashes, sample })
    }

    /// Starts a process, unless the program has changed since it was tried.
    pub(crate) fn start(&self) -> Result<Running, Message> {
        if hashes(&self.launcher.path, &self.others)? != self.hashes {
            return Err(message!("device-changed"));
        }
        let mut running = self.launcher.start()?;
        running.repeat(&self.sample)?;
        if running.allows_reuse() { Ok(running) } else { self.launcher.start() }
    }
}

fn hashes(path: &Path, others: &[PathBuf]) -> Result<Vec<[u8; 32]>, Message> {
    program_files::hashes(path, others).map_err(|cause| message!("device-unreadable", cause))
}

fn spawn(path: &Path, protocol: Message, timeout: Duration) -> Result<Conversation, Message> {
    Conversation::start(path, protocol, timeout)
        .map_err(|cause| message!("device-cannot-start", cause))
}

/// Greets a process in both protocols at once. It is then thrown away, since one that speaks both
/// may be left between them. One that crashes is greeted again without `uci`: Fairy-Max takes that
/// word for a move, with squares from whatever its stack holds.
fn detect(path: &Path, timeout: Duration) -> Result<Protocol, Message> {
    let start = || spawn(path, message!("uci-or-xboard"), timeout);
    let mut engine = start()?;
    match greet(&mut engine, "uci\nxboard\nprotover 2", timeout) {
        Err(fault) if engine.has_crashed => {
            greet(&mut start()?, "xboard\nprotover 2", timeout).map_err(|_| fault)
        }
        greeted => greeted,
    }
}

fn greet(
    engine: &mut Conversation,
    greeting: &str,
    timeout: Duration,
) -> Result<Protocol, Message> {
    engine.send(greeting);
    let (deadline, mut complained) = (engine.deadline(engine.now()), None);
    while complained.is_none_or(|then| engine.now() < then + FEATURE_WAIT.min(timeout / 2)) {
        let line = engine.read(deadline, "uci` and `protover 2")?;
        if line == "uciok" || line.starts_with("id name ") {
            return Ok(Protocol::Uci);
        } else if line.starts_with("feature ") {
            return Ok(Protocol::Xboard { has_features: true });
        } else if xboard::is_complaint(&line) {
            complained.get_or_insert(engine.now());
        }
    }
    Ok(Protocol::Xboard { has_features: false })
}

impl Launcher {
    fn start(&self) -> Result<Running, Message> {
        let protocol = if matches!(self.protocol, Protocol::Uci) { "UCI" } else { "xboard" };
        let mut engine = spawn(&self.path, Message::Text(protocol.into()), self.timeout)?;
        let (name, xboard) = match self.protocol {
            Protocol::Uci => (uci::greet(&mut engine)?, None),
            Protocol::Xboard { has_features } => {
                let xboard = Xboard::greet(&mut engine, has_features)?;
                (xboard.name(), Some(xboard))
            }
        };
        let driver = Driver { engine, effort: SAMPLE_EFFORT, withdrawn: Default::default() };
        Ok(Running { driver, name, xboard })
    }
}

impl Player for Running {
    fn begin(&mut self) -> Result<(), Failure> {
        match &mut self.xboard {
            Some(xboard) => xboard.begin(&mut self.driver),
            None => uci::begin(&mut self.driver.engine),
        }
    }

    fn choose(&mut self, history: &History, _: Rng) -> Result<Choice, Failure> {
        match &mut self.xboard {
            Some(xboard) => xboard.choose(&mut self.driver, history),
            None => uci::choose(&mut self.driver, history),
        }
    }
}

impl Running {
    /// Whether it may play another game.
    pub fn allows_reuse(&self) -> bool {
        self.xboard.as_ref().is_none_or(Xboard::allow_reuse)
    }

    fn sample(&mut self) -> Result<Game, Message> {
        let game = sample_pairing(&DeviceBook::default()).play(self, &mut Random);
        game.map_err(|incident| incident.message())
    }

    fn repeat(&mut self, sample: &Game) -> Result<(), Message> {
        let repeated = sample_pairing(&DeviceBook::default()).repeat(sample, sample.color, self);
        repeated.map_err(|incident| incident.message())
    }
}

fn sample_pairing(book: &DeviceBook) -> Pairing<'_> {
    Pairing { book, color: Color::Black, rng: Rng::new(0, 0), stop_after: Some(SAMPLE_PLIES) }
}

/// Plays any legal move.
struct Random;

impl Player for Random {
    fn choose(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure> {
        let moves = history.position().legal_moves().into_iter().map(|m| (m, 1.0));
        Ok(rng.pick(moves).map_or(Choice::Resigns, Choice::Known))
    }
}
