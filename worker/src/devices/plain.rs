//! Playing games over the plain protocol, which `firmware/tabiya_serial.c` answers.
//!
//! Each line is answered before the next is sent, so a board never holds more than one.

use tabiya_shared::{
    analysis::Effort, matches::History, message, message::Message, notation, text::excerpt,
};

use super::{
    protocol::{Heard, Protocol},
    uci,
};
use crate::conversation::Conversation;

pub struct Plain {
    name: String,
    build: Option<String>,
    /// How many of the game's moves it has on its board.
    told: usize,
}

impl Plain {
    pub fn greet(engine: &mut Conversation) -> Result<Plain, Message> {
        engine.insist(&["tabiya"], "tabiya", Plain::read_greeting)
    }

    /// Reads `device NAME`, or `device NAME; BUILD`.
    pub fn read_greeting(line: &str) -> Option<Plain> {
        let mut parts = line.strip_prefix("device ")?.splitn(2, ';').map(str::trim);
        let name = excerpt(parts.next()?.as_bytes());
        Some(Plain { name, build: parts.next().map(Into::into), told: 0 })
    }
}

impl Protocol for Plain {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn build(&self) -> Option<&str> {
        self.build.as_deref()
    }

    fn begin(&mut self, engine: &mut Conversation, _: Effort) -> Result<(), Message> {
        self.told = 0;
        tell(engine, "new")
    }

    fn ask(
        &mut self,
        engine: &mut Conversation,
        history: &History,
        effort: Effort,
    ) -> Result<(), Message> {
        for &m in &history.moves()[self.told..] {
            tell(engine, &notation::uci(m))?;
        }
        self.told = history.moves().len() + 1;
        engine.send(&crate::uci::go(effort));
        Ok(())
    }

    fn hear(&mut self, _: &mut Conversation, line: &str) -> Result<Heard, Message> {
        Ok(match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["move", m] => Heard::Move(m.into()),
            ["resign"] => Heard::Resigns,
            ["info", ..] => uci::progress(line),
            _ => Heard::Nothing,
        })
    }
}

fn tell(engine: &mut Conversation, command: &str) -> Result<(), Message> {
    engine.send(command);
    engine.insist(&[], command, |line| match line {
        "ok" => Some(Ok(())),
        "illegal" => Some(Err(message!("device-refuses-move", m = command))),
        _ => None,
    })?
}
