//! A device at play, whatever its protocol.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use tabiya_proto::Result;
use tabiya_shared::{
    analysis::Effort,
    matches::{Choice, Failure, History, Player, Rng},
    message,
    message::Message,
    notation::parse_move,
    shakmaty::{Chess, Role, uci::UciMove},
    text::excerpt,
};

use crate::conversation::Conversation;

/// The faults that show that a device has another position on its board.
const DISAGREEMENTS: [&str; 2] = ["device-illegal-move", "device-refuses-move"];

/// The state of a protocol with one device. An error is what the device did.
pub trait Protocol {
    fn begin(&mut self, engine: &mut Conversation, effort: Effort) -> Result<()>;

    /// Brings the device's board up to `history`, and starts its search.
    fn ask(&mut self, engine: &mut Conversation, history: &History, effort: Effort) -> Result<()>;

    /// Reads a line that came during a search.
    fn hear(&mut self, engine: &mut Conversation, line: &str) -> Result<Heard>;
}

pub enum Heard {
    Move(String),
    Resigns,
    Progress { depth: u32, nodes: u64 },
    Nothing,
}

/// A device's session. It must be dropped by the thread that starts it, and after any failure.
pub struct Running {
    pub engine: Conversation,
    pub protocol: Box<dyn Protocol>,
    /// What the device has called itself.
    pub name: Option<String>,
    /// What it has said to tell its firmware from every other build.
    pub build: Option<String>,
    pub effort: Effort,
    pub withdrawn: Arc<AtomicBool>,
    /// Whether it may play another game.
    pub allows_reuse: bool,
    /// The depth and nodes of each search of this game, or 0 where it did not say.
    pub reached: Vec<(u32, u64)>,
}

impl Player for Running {
    fn begin(&mut self) -> Result<(), Failure> {
        self.reached.clear();
        self.protocol.begin(&mut self.engine, self.effort).map_err(|fault| self.blame(fault))
    }

    fn choose(&mut self, history: &History, _: Rng) -> Result<Choice, Failure> {
        // Small engines take every promotion for a queen, and lose track of the board after another.
        let is_misled = || {
            history.moves().iter().any(|m| m.promotion().is_some_and(|role| role != Role::Queen))
        };
        let choice = match self.search(history) {
            Err(fault) if DISAGREEMENTS.contains(&fault.code()) && is_misled() => {
                Ok(Choice::Resigns)
            }
            found => found.map_err(|fault| self.blame(fault)),
        };
        // One that resigns may still be thinking, and its move would be read in the next game.
        self.allows_reuse &= choice != Ok(Choice::Resigns);
        choice
    }
}

impl Running {
    pub fn new(engine: Conversation, protocol: Box<dyn Protocol>, name: Option<String>) -> Running {
        let (build, withdrawn, reached) = Default::default();
        let effort = Effort::Depth(1);
        Running { engine, protocol, name, build, effort, withdrawn, allows_reuse: true, reached }
    }

    /// It is not the device's fault if it was called off, or ended by an operator or the system.
    fn blame(&mut self, cause: Message) -> Failure {
        let was_stopped =
            self.withdrawn.load(Ordering::Relaxed) || self.engine.process.was_killed();
        Failure { cause, is_fault: !was_stopped }
    }

    /// Each new depth within its limit earns the device more time, so one that searches on past
    /// its limit runs out of time.
    fn search(&mut self, history: &History) -> Result<Choice> {
        let Running { engine, protocol, effort, .. } = self;
        protocol.ask(engine, history, *effort)?;
        let began = engine.clock;
        let mut deadline = engine.deadline(began);
        let (mut deepest, mut most, mut is_within) = (0, 0, true);
        while !self.withdrawn.load(Ordering::Relaxed) {
            let line = engine.read(deadline, "go").map_err(|fault| {
                match is_within || engine.has_crashed {
                    true => fault,
                    false => message!("device-ignores-limit", depth = deepest, nodes = most),
                }
            })?;
            match protocol.hear(engine, &line)? {
                Heard::Move(word) => {
                    self.reached.push((deepest, most));
                    return choice(history.position(), &word, most);
                }
                Heard::Resigns => return Ok(Choice::Resigns),
                Heard::Progress { depth, nodes } => {
                    is_within &= match *effort {
                        Effort::Depth(limit) => depth <= limit,
                        Effort::Nodes(limit) => nodes <= limit && effort.allows(depth, nodes),
                    };
                    if depth > deepest && is_within {
                        deadline = engine.deadline(began);
                    }
                    (deepest, most) = (deepest.max(depth), most.max(nodes));
                }
                Heard::Nothing => {}
            }
        }
        Err(message!("device-called-off"))
    }
}

/// What an engine means by the move `word`. A promotion with no letter makes a queen, and an
/// engine that finds no move worth playing has given up.
fn choice(position: &Chess, word: &str, nodes: u64) -> Result<Choice> {
    let queen = format!("{word}q").parse::<UciMove>().ok().and_then(|m| m.to_move(position).ok());
    match queen.or(parse_move(position, word).ok()) {
        Some(m) => Ok(Choice::Searched(m, nodes)),
        None if ["(none)", "0000", "a1a1"].contains(&word) => Ok(Choice::Resigns),
        None => Err(message!("device-illegal-move", m = excerpt(word.as_bytes()))),
    }
}

#[cfg(test)]
mod tests {
    use tabiya_shared::{notation, position::parse_fen};

    use super::*;

    #[test]
    fn a_promotion_with_no_letter_makes_a_queen() {
        let position = parse_fen("7k/8/8/8/8/8/3p4/7K b - - 0 1").unwrap();
        let read = |word| match choice(&position, word, 1) {
            Ok(Choice::Searched(m, _)) => notation::uci(m),
            Ok(_) => "resigns".into(),
            Err(fault) => fault.code().into(),
        };
        let moves = ["d2d1", "d2d1n", "(none)", "d2e1"].map(read);
        assert_eq!(moves, ["d2d1q", "d2d1n", "resigns", "device-illegal-move"]);
        let beside_a_bishop = parse_fen("7k/8/8/8/8/7K/bp6/8 b - - 0 1").unwrap();
        let Ok(Choice::Searched(m, _)) = choice(&beside_a_bishop, "b2b1", 1) else { panic!() };
        assert_eq!(notation::uci(m), "b2b1q");
    }
}
