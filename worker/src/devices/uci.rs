//! Playing games over UCI.

use tabiya_shared::{
    analysis::Eval,
    matches::{Choice, Failure, History},
    message::Message,
    shakmaty::Position,
};

use super::search::{Driver, Search};
use crate::{
    conversation::Conversation,
    uci::{Greeting, Info},
};

/// A device has one core, next to no memory, and no book but the one under test.
const OPTIONS: [(&str, &str); 4] =
    [("threads", "1"), ("hash", "1"), ("ownbook", "false"), ("ponder", "false")];

/// Sets the engine up, and gives its name.
pub fn greet(engine: &mut Conversation) -> Result<Option<String>, Message> {
    let Greeting { name, options } = Greeting::ask(engine)?;
    for (option, value) in OPTIONS {
        if let Some(spelling) = options.get(option) {
            engine.send(&format!("setoption name {spelling} value {value}"));
        }
    }
    Ok(name)
}

pub fn begin(engine: &mut Conversation) -> Result<(), Failure> {
    engine.send("ucinewgame");
    engine.ask("isready", "readyok", drop).map_err(|fault| engine.blame(fault))
}

pub fn choose(driver: &mut Driver, history: &History) -> Result<Choice, Failure> {
    let moves = match history.line().uci().join(" ") {
        moves if moves.is_empty() => moves,
        moves => format!(" moves {moves}"),
    };
    let commands = format!("position startpos{moves}\n{}", crate::uci::go(driver.effort));
    let mut search = Search::start(driver, &commands);
    let mut is_decided = history.position().legal_moves().len() == 1;
    loop {
        let line = search.read()?;
        let mut words = line.split_whitespace();
        match words.next() {
            Some("bestmove") => {
                search.check_limit(is_decided)?;
                return search.finish(history.position(), words.next().unwrap_or_default());
            }
            Some("info") => {
                let info = Info::parse(&line).unwrap_or_default();
                is_decided |= matches!(info.eval, Some(Eval::Mate(_)));
                search.report(info.depth.unwrap_or(0), info.nodes.unwrap_or(0));
            }
            _ => {}
        }
    }
}
