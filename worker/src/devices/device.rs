//! Knowing a device from all others, and running it.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
    time::Duration,
};

use prost::Message;
use tabiya_proto::v1;
use tabiya_shared::{
    analysis::Effort,
    book::DeviceBook,
    matches::{Choice, Dice, Failure, Game, History, Pairing, Player},
    shakmaty::{Color, Position},
};

use super::{
    uci::{self, UciPlayer},
    xboard::{self, FEATURE_WAIT, Features, XboardPlayer},
};
use crate::conversation::Conversation;

const SAMPLE_EFFORT: Effort = Effort::Depth(2);
const SAMPLE_PLIES: u32 = 16;

/// A program that has been tried. An error is what it did, worded to follow its name.
pub struct Device {
    launcher: Launcher,
    engine: v1::Engine,
    file: blake3::Hash,
    sample: Game,
}

struct Launcher {
    path: PathBuf,
    protocol: Protocol,
    timeout: Duration,
}

#[derive(Clone, Copy)]
enum Protocol {
    Uci,
    Xboard { has_features: bool },
}

/// A device's process. It must be dropped by the thread that starts it, and after any failure.
pub struct Running {
    engine: Conversation,
    name: Option<String>,
    /// `None` over UCI.
    features: Option<Features>,
}

impl Device {
    /// Finds the program's protocol, and has two of its processes play one short game. The
    /// fingerprint covers the file, which changes with any edit of a firmware's engine, and that
    /// game, which is all that shows of the engine behind a script.
    pub(super) fn identify(path: PathBuf, timeout: Duration) -> Result<Device, String> {
        let (file, protocol) = (hash(&path)?, detect(&path, timeout)?);
        let launcher = Launcher { path, protocol, timeout };
        let mut first = launcher.start()?;
        let (sample, again) = (first.sample()?, launcher.start()?.sample()?);
        if again.line != sample.line {
            launcher.start()?.repeat(&sample)?;
            launcher.start()?.repeat(&again)?;
        }
        let mut played = v1::PlayedGame::from(&sample);
        played.nodes.retain(|_| again == sample);
        let mut fingerprint = [0; 8];
        let mut hasher = blake3::Hasher::new();
        hasher.update(file.as_bytes()).update(&played.encode_to_vec());
        hasher.finalize_xof().fill(&mut fingerprint);
        let stem = || launcher.path.file_stem().unwrap_or_default().to_string_lossy().into();
        let name = first.name.unwrap_or_else(stem);
        let engine = v1::Engine { name, fingerprint: u64::from_be_bytes(fingerprint) };
        Ok(Device { launcher, engine, file, sample })
    }

    /// Its own name, and its fingerprint.
    pub fn engine(&self) -> &v1::Engine {
        &self.engine
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.launcher.path
    }

    /// Starts a process, unless the program has changed since it was tried.
    pub(crate) fn start(&self) -> Result<Running, String> {
        if hash(self.path())? != self.file {
            return Err("has changed since Tabiya started; start again to use the new one".into());
        }
        let mut running = self.launcher.start()?;
        running.repeat(&self.sample)?;
        if running.allows_reuse() { Ok(running) } else { self.launcher.start() }
    }
}

fn hash(path: &Path) -> Result<blake3::Hash, String> {
    let hash =
        File::open(path).and_then(|f| Ok(blake3::Hasher::new().update_reader(f)?.finalize()));
    hash.map_err(|cause| format!("cannot be read: {cause}"))
}

fn spawn(path: &Path, protocol: &'static str, timeout: Duration) -> Result<Conversation, String> {
    Conversation::start(path, protocol, timeout).map_err(|cause| format!("cannot start: {cause}"))
}

/// Greets a process in both protocols at once. It is then thrown away, since one that speaks both
/// may be left between them. One that crashes is greeted again without `uci`: Fairy-Max takes that
/// word for a move, with squares from whatever its stack holds.
fn detect(path: &Path, timeout: Duration) -> Result<Protocol, String> {
    greet(path, "uci\nxboard\nprotover 2", timeout).or_else(|fault| {
        match fault.starts_with("crashed") {
            true => greet(path, "xboard\nprotover 2", timeout).map_err(|_| fault),
            false => Err(fault),
        }
    })
}

fn greet(path: &Path, greeting: &str, timeout: Duration) -> Result<Protocol, String> {
    let mut engine = spawn(path, "UCI or xboard", timeout)?;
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
    fn start(&self) -> Result<Running, String> {
        Ok(match self.protocol {
            Protocol::Uci => {
                let mut engine = spawn(&self.path, "UCI", self.timeout)?;
                Running { name: uci::greet(&mut engine)?, engine, features: None }
            }
            Protocol::Xboard { has_features } => {
                let mut engine = spawn(&self.path, "xboard", self.timeout)?;
                let features = Features::ask(&mut engine, has_features)?;
                Running { name: features.name(), engine, features: Some(features) }
            }
        })
    }
}

impl Running {
    /// The engine as a player, which stops once `withdrawn` is set.
    pub fn player<'a>(
        &'a mut self,
        effort: Effort,
        withdrawn: &'a AtomicBool,
    ) -> Box<dyn Player + 'a> {
        let engine = &mut self.engine;
        match &self.features {
            None => Box::new(UciPlayer { engine, effort, withdrawn }),
            Some(features) => {
                Box::new(XboardPlayer { engine, features, effort, withdrawn, told: 0 })
            }
        }
    }

    /// Whether it may play another game.
    pub fn allows_reuse(&self) -> bool {
        self.features.as_ref().is_none_or(Features::allow_reuse)
    }

    fn sample(&mut self) -> Result<Game, String> {
        let (book, never) = (DeviceBook::default(), AtomicBool::new(false));
        let game = sample_pairing(&book).play(&mut self.player(SAMPLE_EFFORT, &never), &mut Random);
        game.map_err(|incident| incident.to_string())
    }

    fn repeat(&mut self, sample: &Game) -> Result<(), String> {
        let (book, never) = (DeviceBook::default(), AtomicBool::new(false));
        let mut player = self.player(SAMPLE_EFFORT, &never);
        let repeated = sample_pairing(&book).repeat(sample, sample.color, &mut player);
        repeated.map_err(|incident| incident.to_string())
    }
}

fn sample_pairing(book: &DeviceBook) -> Pairing<'_> {
    Pairing { book, color: Color::Black, dice: Dice::new(0, 0), stop_after: Some(SAMPLE_PLIES) }
}

/// Plays any legal move.
struct Random;

impl Player for Random {
    fn choose(&mut self, history: &History, dice: Dice) -> Result<Choice, Failure> {
        let moves = history.position().legal_moves().into_iter().map(|m| (m, 1.0));
        Ok(dice.pick(moves).map_or(Choice::Resigns, Choice::Known))
    }
}
