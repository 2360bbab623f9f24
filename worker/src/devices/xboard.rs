//! Playing games over the Chess Engine Communication Protocol, which xboard speaks.
//!
//! The engine is kept in force mode and told to `go` for each move, so that a book may move for it
//! at any time. Nothing is sent while it thinks, since the protocol lets any command cut that short.

use std::{collections::HashMap, time::Duration};

use tabiya_shared::{
    analysis::Effort,
    matches::{Choice, Failure, History},
    message,
    message::Message,
    notation,
    text::excerpt,
};

use super::search::{Driver, Search};
use crate::conversation::Conversation;

/// How long the protocol gives an engine that does not say when its features are complete.
pub const FEATURE_WAIT: Duration = Duration::from_secs(2);
/// Seconds a move beside a limit of depth, which is not a time control. Fairy-Max takes a hundred
/// times as many for analysis.
const AMPLE_SECONDS: u32 = 10_000;

/// The state of the protocol with one process.
#[derive(Default)]
pub struct Xboard {
    /// What the engine has said of itself.
    features: HashMap<String, String>,
    /// How many of the game's moves it has on its board.
    told: usize,
}

impl Xboard {
    /// Asks for its features. An engine of the protocol's first version has none, and is not asked.
    pub fn greet(engine: &mut Conversation, has_features: bool) -> Result<Xboard, Message> {
        let mut xboard = Xboard::default();
        engine.send(if has_features { "xboard\nprotover 2" } else { "xboard" });
        let (deadline, mut heard) = (engine.deadline(engine.now()), None);
        let is_over = |heard: Option<Duration>, now| heard.is_some_and(|t| now > t + FEATURE_WAIT);
        while has_features && !xboard.switch("done").unwrap_or(is_over(heard, engine.now())) {
            let line = engine.read(deadline, "protover 2")?;
            for (name, value) in line.strip_prefix("feature ").into_iter().flat_map(pairs) {
                engine.send(&format!("accepted {name}"));
                xboard.features.insert(name.into(), value.into());
                heard = Some(engine.now());
            }
        }
        // A device has one core and next to no memory.
        for (feature, command) in [("memory", "memory 1"), ("smp", "cores 1")] {
            if xboard.has(feature) {
                engine.send(command);
            }
        }
        Ok(xboard)
    }

    pub fn name(&self) -> Option<String> {
        self.features.get("myname").map(|name| excerpt(name.as_bytes()))
    }

    /// Whether one process may play several games.
    pub fn allow_reuse(&self) -> bool {
        self.switch("reuse").unwrap_or(true)
    }

    pub fn begin(&mut self, driver: &mut Driver) -> Result<(), Failure> {
        let limit = match driver.effort {
            Effort::Depth(depth) => format!("st {AMPLE_SECONDS}\nsd {depth}"),
            Effort::Nodes(_) if self.switch("nps") == Some(false) => {
                return Err(Failure::Fault(no_node_limit()));
            }
            Effort::Nodes(nodes) => format!("st 1\nnps {nodes}"),
        };
        driver.engine.send(&format!("new\nforce\neasy\npost\n{limit}"));
        self.told = 0;
        Ok(())
    }

    pub fn choose(&mut self, driver: &mut Driver, history: &History) -> Result<Choice, Failure> {
        let steps = history.positions().iter().zip(history.moves()).skip(self.told);
        let spell = |(position, &m)| match self.has("san") {
            true => notation::san(position, m),
            false => notation::uci(m),
        };
        let moves: Vec<String> = steps.map(spell).collect();
        let prefix = if self.has("usermove") { "usermove " } else { "" };
        let mut commands: String = moves.iter().map(|m| format!("{prefix}{m}\n")).collect();
        // A claim that comes before the pong may be left from the last move, or the last game.
        let (pings, mut has_ponged) = (self.has("ping"), false);
        commands += if pings { "ping 1\ngo" } else { "go" };

        let mut search = Search::start(driver, &commands);
        let choice = loop {
            let line = search.read()?;
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                _ if is_complaint(&line) => {
                    if let Some(fault) = fault(&line, &moves) {
                        return Err(Failure::Fault(fault));
                    }
                }
                ["pong", ..] => has_ponged = true,
                ["move", m, ..] | [_, "...", m] => break search.finish(history.position(), m)?,
                ["resign", ..] if has_ponged || self.told > 0 || !pings => break Choice::Resigns,
                // By the protocol, to claim a result that the rules do not give is to forfeit.
                ["1-0" | "0-1" | "1/2-1/2", ..] if has_ponged || self.told > 0 && !pings => {
                    break Choice::Resigns;
                }
                [depth, _, _, nodes, ..] => {
                    let depth = depth.trim_end_matches(|c: char| c.is_ascii_punctuation());
                    if let (Ok(depth), Ok(nodes)) = (depth.parse(), nodes.parse()) {
                        search.report(depth, nodes);
                    }
                }
                _ => {}
            }
        };
        driver.engine.send("force");
        self.told = history.moves().len() + 1;
        Ok(choice)
    }

    fn switch(&self, name: &str) -> Option<bool> {
        self.features.get(name).map(|value| value != "0")
    }

    fn has(&self, name: &str) -> bool {
        self.switch(name).unwrap_or(false)
    }
}

/// The `NAME=VALUE` pairs of a line, where a value may be in double quotes.
fn pairs(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (name, rest) = text.split_once('=')?;
        let (rest, end) = rest.strip_prefix('"').map_or((rest, ' '), |quoted| (quoted, '"'));
        let value;
        (value, text) = rest.split_once(end).unwrap_or((rest, ""));
        Some((name.trim(), value))
    })
}

/// Whether an engine says with `line` that it has not done as it was told.
pub fn is_complaint(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    line.starts_with("illegal move") || line.starts_with("error")
}

/// The fault, if the complaint is of the limit or of one of `moves`. Engines also complain of
/// commands that they can do without.
fn fault(complaint: &str, moves: &[String]) -> Option<Message> {
    complaint.split([' ', ':']).find_map(|word| match word {
        "nps" => Some(no_node_limit()),
        "sd" => Some(message!("device-no-sd")),
        _ if moves.iter().any(|m| m == word) => Some(message!("device-refuses-move", m = word)),
        _ => None,
    })
}

fn no_node_limit() -> Message {
    message!("device-no-nps")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_may_be_quoted_and_hold_signs_of_equality() {
        let found: Vec<_> = pairs(r#"myname="A b=c 1.0"  ping=1 done=0"#).collect();
        assert_eq!(found, [("myname", "A b=c 1.0"), ("ping", "1"), ("done", "0")]);
    }
}
