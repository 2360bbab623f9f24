//! Finding what a device speaks, and starting its sessions.

use std::time::Duration;

use tabiya_proto::Result;
use tabiya_shared::{message, message::Message};

use super::{
    plain,
    program::Place,
    running::Running,
    uci,
    xboard::{self, Dialect},
};
use crate::{
    conversation::Conversation, peer::Peer, port::Port, process::Process, uci::DEFAULT_TIMEOUT,
};

/// The rates at which a board is greeted, unless one is given.
const BAUDS: [u32; 2] = [115_200, 9_600];
/// How long a board may think in silence, unless a timeout is given.
const BOARD_TIMEOUT: Duration = Duration::from_secs(300);
/// Every protocol's greeting. An engine that passes over them all shows itself by moving.
const GREETINGS: [&str; 3] = [
    "uci\nxboard\nprotover 2",
    "xboard\nprotover 2\ntabiya",
    "xboard\nprotover 2\nnew\nst 1\nsd 1\ngo",
];
/// A board is not told to move, since nothing could stop its search.
const BOARD_GREETINGS: [&str; 1] = ["\ntabiya\nuci\nxboard\nprotover 2"];

pub struct Launcher {
    pub place: Place,
    pub timeout: Option<Duration>,
    /// Only a board has one.
    pub baud: Option<u32>,
    pub speech: Speech,
}

#[derive(Clone, Copy)]
pub enum Speech {
    Uci,
    Xboard(Dialect),
    Plain,
}

impl Speech {
    pub fn name(self) -> &'static str {
        match self {
            Speech::Uci => "uci",
            Speech::Xboard(_) => "xboard",
            Speech::Plain => "plain",
        }
    }

    /// The protocol that a `line` in answer to the greetings shows, if any.
    fn of(line: &str) -> Option<Speech> {
        let xboard = |has_features| Speech::Xboard(Dialect { has_features, depth: Some("sd") });
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["uciok"] | ["id", "name", ..] => Some(Speech::Uci),
            _ if xboard::features(line).is_some() => Some(xboard(true)),
            _ if xboard::is_complaint(line) && line.contains("protover") => Some(xboard(false)),
            ["move", _] | [_, "...", _] => Some(xboard(false)),
            _ => plain::name_and_build(line).map(|_| Speech::Plain),
        }
    }
}

impl Launcher {
    /// Greets the device in all protocols at once. That session is then thrown away, since an
    /// engine that speaks several may be left between them.
    pub fn detect(place: Place, timeout: Option<Duration>) -> Result<Launcher> {
        let mut launcher = Launcher { place, timeout, baud: None, speech: Speech::Plain };
        if !Port::is_at(&launcher.place.path) {
            return Ok(Launcher { speech: launcher.greet(&GREETINGS)?, ..launcher });
        }
        let given = launcher.place.arguments.join(" ");
        let mut greet = |baud| {
            launcher.baud = Some(baud);
            launcher.greet(&BOARD_GREETINGS)
        };
        let speech = match &given[..] {
            "" => greet(BAUDS[0]).or_else(|fault| greet(BAUDS[1]).map_err(|_| fault)),
            baud => greet(baud.parse().map_err(|_| message!("port-baud"))?),
        };
        Ok(Launcher { speech: speech?, ..launcher })
    }

    /// A program that crashes is greeted again without `uci`. Fairy-Max takes that word for a move,
    /// with squares from whatever its stack holds, and HoiChess quits at any word that it does not know.
    fn greet(&self, greetings: &[&str]) -> Result<Speech> {
        let mut engine = self.connect(message!("any-protocol"))?;
        match engine.insist(greetings, "uci`, `protover 2` and `tabiya", Speech::of) {
            Err(fault) if engine.has_crashed && greetings.len() > 1 => {
                self.greet(&greetings[1..]).map_err(|_| fault)
            }
            greeted => greeted,
        }
    }

    fn connect(&self, protocol: Message) -> Result<Conversation> {
        let Place { path, arguments } = &self.place;
        let cannot_start = |cause: std::io::Error| message!("device-cannot-start", cause);
        let peer: Box<dyn Peer> = match self.baud {
            Some(baud) => Box::new(Port::open(path, baud).map_err(cannot_start)?),
            None => Box::new(Process::spawn(path, arguments).map_err(cannot_start)?),
        };
        Ok(Conversation::new(peer, protocol, self.timeout.unwrap_or(DEFAULT_TIMEOUT)))
    }

    pub fn start(&self) -> Result<Running> {
        let engine = self.connect(Message::Text(self.speech.name().into()))?;
        let mut running = match self.speech {
            Speech::Uci => uci::greet(engine),
            Speech::Xboard(dialect) => xboard::greet(engine, dialect),
            Speech::Plain => plain::greet(engine),
        }?;
        if self.baud.is_some() {
            running.engine.timeout = self.timeout.unwrap_or(BOARD_TIMEOUT);
        }
        Ok(running)
    }
}
