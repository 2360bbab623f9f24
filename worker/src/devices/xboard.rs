//! Playing games over the Chess Engine Communication Protocol, which xboard speaks.
//!
//! The engine is kept in force mode and told to `go` for each move, so that a book may move for it
//! at any time. Nothing is sent while it thinks, since the protocol lets any command cut that short.

use std::{collections::BTreeMap, thread, time::Duration};

use tabiya_proto::Result;
use tabiya_shared::{analysis::Effort, matches::History, message, notation, text::excerpt};

use super::running::{Heard, Protocol, Running};
use crate::conversation::Conversation;

/// How long the protocol gives an engine that does not say when its features are complete. A board
/// takes no longer to boot.
const FEATURE_WAIT: Duration = Duration::from_secs(2);
/// Seconds a move beside a limit of depth, which is not a time control. Fairy-Max takes a hundred
/// times as many for analysis.
const AMPLE_SECONDS: u32 = 10_000;

/// The variety of the protocol that an engine speaks.
#[derive(Clone, Copy, PartialEq)]
pub struct Dialect {
    /// An engine of the protocol's first version has none.
    pub has_features: bool,
    /// The command that limits its depth. An engine with none gets a second for each move.
    pub depth: Option<&'static str>,
}

#[derive(Default)]
struct Xboard {
    depth: Option<&'static str>,
    /// What the engine has said of itself.
    features: BTreeMap<String, String>,
    /// How many of the game's moves it has on its board.
    told: usize,
    /// The moves that were sent for this search.
    sent: Vec<String>,
    /// The number of the last `ping`.
    pings: u32,
    /// Whether a claim cannot be left over from the last move.
    is_current: bool,
}

pub fn greet(mut engine: Conversation, dialect: Dialect) -> Result<Running> {
    let mut xboard = Xboard { depth: dialect.depth, ..Xboard::default() };
    if dialect.has_features {
        xboard.read_features(&mut engine)?;
        // Only now, as a board does not read while it lists them.
        xboard.features.keys().for_each(|name| engine.send(&format!("accepted {name}")));
    } else {
        if engine.process.is_board() {
            thread::sleep(FEATURE_WAIT);
        }
        engine.send("xboard");
    }
    if let Some(variants) = xboard.features.get("variants")
        && !variants.split(',').any(|variant| variant.trim() == "normal")
    {
        return Err(message!("device-no-chess", variants = excerpt(variants.as_bytes())));
    }
    // A device has one core and next to no memory.
    for (feature, command) in [("memory", "memory 1"), ("smp", "cores 1")] {
        if xboard.has(feature) {
            engine.send(command);
        }
    }
    // Without `ping`, nothing parts one game's output from the next's. Engines so old, such as
    // Micro-Max, also keep their hash tables in ways that show only once in many games.
    let allows_reuse = xboard.has("ping") && xboard.switch("reuse").unwrap_or(true);
    let name = xboard.features.get("myname").cloned();
    Ok(Running { allows_reuse, ..Running::new(engine, Box::new(xboard), name) })
}

impl Xboard {
    fn read_features(&mut self, engine: &mut Conversation) -> Result<()> {
        let first = |line: &str| features(line).map(|_| line.to_owned());
        let mut line = engine.insist(&["xboard\nprotover 2"], "protover 2", first)?;
        let (deadline, mut heard) = (engine.deadline(engine.clock), engine.clock);
        loop {
            for (name, value) in features(&line).into_iter().flat_map(pairs) {
                self.features.insert(name.into(), value.into());
                heard = engine.clock;
            }
            if self.switch("done").unwrap_or(engine.clock > heard + FEATURE_WAIT) {
                return Ok(());
            }
            line = engine.read(deadline, "protover 2")?;
        }
    }

    /// Waits until the engine has obeyed all commands, if it has a way to say so.
    fn catch_up(&mut self, engine: &mut Conversation) -> Result<()> {
        let mut heard = Ok(());
        if self.has("ping") {
            self.pings += 1;
            let [ping, pong] = ["ping", "pong"].map(|word| format!("{word} {}", self.pings));
            engine.ask(&ping, &pong, |line| heard = heard.clone().and(self.check(&line)))?;
        }
        heard
    }

    /// Fails if `line` complains of the limit or of a move. Engines also complain of commands that
    /// they can do without.
    fn check(&self, line: &str) -> Result<()> {
        if !is_complaint(line) {
            return Ok(());
        }
        line.split([' ', ':']).try_for_each(|word| match word {
            "nps" => Err(message!("device-no-nps")),
            _ if self.depth == Some(word) => Err(message!("device-no-sd")),
            m if self.sent.iter().any(|sent| sent == m) => Err(message!("device-refuses-move", m)),
            _ => Ok(()),
        })
    }

    fn switch(&self, name: &str) -> Option<bool> {
        self.features.get(name).map(|value| value != "0")
    }

    fn has(&self, name: &str) -> bool {
        self.switch(name).unwrap_or(false)
    }
}

impl Protocol for Xboard {
    fn begin(&mut self, engine: &mut Conversation, effort: Effort) -> Result<()> {
        let limit = match (effort, self.depth) {
            (Effort::Depth(depth), Some(command)) => {
                format!("st {AMPLE_SECONDS}\n{command} {depth}")
            }
            (Effort::Depth(_), None) => "st 1".into(),
            _ if self.switch("nps") == Some(false) => return Err(message!("device-no-nps")),
            (Effort::Nodes(nodes), _) => format!("st 1\nnps {nodes}"),
        };
        engine.send(&format!("new\nforce\neasy\npost\n{limit}"));
        self.told = 0;
        // Fairy-Max may crash at a command that it does not know.
        self.catch_up(engine).map_err(|fault| match effort {
            Effort::Nodes(_) if engine.has_crashed => message!("device-no-nps"),
            _ => fault,
        })
    }

    fn ask(&mut self, engine: &mut Conversation, history: &History, _: Effort) -> Result<()> {
        let steps = history.positions().iter().zip(history.moves()).skip(self.told);
        let spell = |(position, &m)| match self.has("san") {
            true => notation::san(position, m),
            false => notation::uci(m),
        };
        self.sent = steps.map(spell).collect();
        let prefix = if self.has("usermove") { "usermove " } else { "" };
        for m in self.sent.clone() {
            engine.send(&format!("{prefix}{m}"));
            // A board may search to see that a move is legal, and reads nothing meanwhile.
            if engine.process.is_board() {
                self.catch_up(engine)?;
            }
        }
        self.pings += 1;
        let ping = if self.has("ping") { format!("ping {}\n", self.pings) } else { String::new() };
        engine.send(&format!("{ping}go"));
        self.is_current = !self.has("ping");
        self.told = history.moves().len() + 1;
        Ok(())
    }

    fn hear(&mut self, engine: &mut Conversation, line: &str) -> Result<Heard> {
        self.check(line)?;
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["pong", number] => self.is_current |= number.parse() == Ok(self.pings),
            ["move", m, ..] | [_, "...", m] => {
                engine.send("force");
                return Ok(Heard::Move(m.into()));
            }
            ["resign", ..] | [_, "resigns", ..] => return Ok(Heard::Resigns),
            // By the protocol, to claim a result that the rules do not give is to forfeit.
            ["1-0" | "0-1" | "1/2-1/2", ..] if self.is_current || line.contains("resign") => {
                return Ok(Heard::Resigns);
            }
            [depth, _, _, nodes, ..] => {
                // Micro-Max reports depth 0 when it checks a move, with the last search's nodes.
                let depth = depth.trim_end_matches(|c: char| c.is_ascii_punctuation());
                if let (Ok(depth @ 1..), Ok(nodes)) = (depth.parse(), nodes.parse()) {
                    return Ok(Heard::Progress { depth, nodes });
                }
            }
            _ => {}
        }
        Ok(Heard::Nothing)
    }
}

/// The features that `line` announces, perhaps after a prompt.
pub fn features(line: &str) -> Option<&str> {
    line.split_once("feature ").map(|(_, rest)| rest).filter(|rest| rest.contains('='))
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
    ["illegal move", "invalid move", "error", "unknown command"]
        .iter()
        .any(|start| line.starts_with(start))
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
