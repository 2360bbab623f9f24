//! Playing games over the plain protocol, which `firmware/tabiya_serial.c` answers.
//!
//! Each line is answered before the next is sent, so a board never holds more than one.

use tabiya_proto::Result;
use tabiya_shared::{analysis::Effort, matches::History, message, notation, text::excerpt};

use super::{
    running::{Heard, Protocol, Running},
    uci,
};
use crate::conversation::Conversation;

struct Plain {
    /// How many of the game's moves it has on its board.
    told: usize,
}

pub fn greet(mut engine: Conversation) -> Result<Running> {
    let (name, build) = engine.insist(&["tabiya"], "tabiya", name_and_build)?;
    Ok(Running { build, ..Running::new(engine, Box::new(Plain { told: 0 }), Some(name)) })
}

/// Reads `device NAME`, or `device NAME; BUILD`.
pub fn name_and_build(line: &str) -> Option<(String, Option<String>)> {
    let mut parts = line.strip_prefix("device ")?.splitn(2, ';').map(str::trim);
    Some((excerpt(parts.next()?.as_bytes()), parts.next().map(Into::into)))
}

impl Protocol for Plain {
    fn begin(&mut self, engine: &mut Conversation, _: Effort) -> Result<()> {
        self.told = 0;
        tell(engine, "new")
    }

    fn ask(&mut self, engine: &mut Conversation, history: &History, effort: Effort) -> Result<()> {
        for &m in &history.moves()[self.told..] {
            tell(engine, &notation::uci(m))?;
        }
        self.told = history.moves().len() + 1;
        engine.send(&crate::uci::go(effort));
        Ok(())
    }

    fn hear(&mut self, _: &mut Conversation, line: &str) -> Result<Heard> {
        Ok(match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["move", m] => Heard::Move(m.into()),
            ["resign"] => Heard::Resigns,
            ["info", ..] => uci::progress(line),
            _ => Heard::Nothing,
        })
    }
}

fn tell(engine: &mut Conversation, command: &str) -> Result<()> {
    engine.send(command);
    engine.insist(&[], command, |line| match line {
        "ok" => Some(Ok(())),
        "illegal" => Some(Err(message!("device-refuses-move", m = command))),
        _ => None,
    })?
}
