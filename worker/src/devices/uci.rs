//! Playing games over UCI.

use tabiya_proto::Result;
use tabiya_shared::{analysis::Effort, matches::History, position};

use super::running::{Heard, Protocol, Running};
use crate::{
    conversation::Conversation,
    port::BURST,
    uci::{Greeting, Info},
};

struct Uci;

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
    Ok(Running::new(engine, Box::new(Uci), name))
}

impl Protocol for Uci {
    fn begin(&mut self, engine: &mut Conversation, _: Effort) -> Result<()> {
        engine.send("ucinewgame");
        engine.ask("isready", "readyok", drop)
    }

    fn ask(&mut self, engine: &mut Conversation, history: &History, effort: Effort) -> Result<()> {
        let mut command = match history.line().uci().join(" ") {
            moves if moves.is_empty() => "position startpos".into(),
            moves => format!("position startpos moves {moves}"),
        };
        if engine.process.is_board() && command.len() > BURST {
            command = format!("position fen {}", position::fen(history.position()));
        }
        engine.send(&format!("{command}\n{}", crate::uci::go(effort)));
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
