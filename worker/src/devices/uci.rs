//! Playing games over UCI.

use tabiya_proto::Result;
use tabiya_shared::{analysis::Effort, matches::History, position};

use super::running::{Heard, Protocol, Running};
use crate::{
    conversation::Conversation,
    uci::{Greeting, Info},
};

/// So many moves fit a board's buffer, with the commands around them.
const MOVES_IN_A_LINE: usize = 4;
/// A mate in one, for a board that adds the moves of the second line to those of the first.
const FOOLS_MATE: &str = "position startpos moves f2f3 e7e5\nposition moves g2g4\ngo depth 3";

/// For a board, whether it takes a game in several lines, as mcu-max does. UCI itself has no short
/// way to give a position, so any other board gets a FEN.
struct Uci(Option<bool>);

pub fn greet(mut engine: Conversation) -> Result<Running> {
    if engine.process.is_board() {
        engine.insist(&["isready"], "isready", |line| (line == "readyok").then_some(()))?;
    }
    let Greeting { name, options, least_hash } = Greeting::ask(&mut engine)?;
    // A device has one core, next to no memory, and no book but the one under test.
    let hash = least_hash.max(1).to_string();
    let off = ["ownbook", "ponder", "uci_chess960"].map(|option| (option, "false"));
    for (option, value) in [("threads", "1"), ("hash", &hash)].into_iter().chain(off) {
        if let Some(spelling) = options.get(option) {
            engine.send(&format!("setoption name {spelling} value {value}"));
        }
    }
    Ok(Running::new(engine, Box::new(Uci(None)), name))
}

impl Protocol for Uci {
    fn begin(&mut self, engine: &mut Conversation, _: Effort) -> Result<()> {
        if engine.process.is_board() && self.0.is_none() {
            engine.send(FOOLS_MATE);
            let is_mate =
                |line: &str| Some(line.strip_prefix("bestmove")?.trim().starts_with("d8h4"));
            self.0 = Some(engine.insist(&[], "go", is_mate)?);
        }
        engine.send("ucinewgame");
        engine.ask("isready", "readyok", drop)
    }

    fn ask(&mut self, engine: &mut Conversation, history: &History, effort: Effort) -> Result<()> {
        let moves = history.line().uci();
        engine.send(&match self.0 {
            Some(false) => format!("position fen {}", position::fen(history.position())),
            None if !moves.is_empty() => format!("position startpos moves {}", moves.join(" ")),
            _ => "position startpos".into(),
        });
        for part in moves.chunks(MOVES_IN_A_LINE).filter(|_| self.0 == Some(true)) {
            engine.ask(&format!("position moves {}\nisready", part.join(" ")), "readyok", drop)?;
        }
        engine.send(&crate::uci::go(effort));
        Ok(())
    }

    fn hear(&mut self, _: &mut Conversation, line: &str) -> Result<Heard> {
        let mut words = line.split_whitespace();
        Ok(match words.next() {
            Some("bestmove") => Heard::Move(words.next().unwrap_or_default().into()),
            Some("info") => progress(line),
            _ => Heard::Nothing,
        })
    }
}

/// Reads an `info` line.
pub fn progress(line: &str) -> Heard {
    let Info { depth, nodes, .. } = Info::parse(line).unwrap_or_default();
    Heard::Progress { depth: depth.unwrap_or(0), nodes: nodes.unwrap_or(0) }
}
