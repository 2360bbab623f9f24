//! Waiting for a device's move, whatever its protocol.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use tabiya_shared::{
    analysis::Effort,
    matches::{Choice, Failure},
    notation,
    shakmaty::Chess,
    text::excerpt,
};

use crate::conversation::Conversation;

/// One search under way.
pub struct Search<'a> {
    engine: &'a mut Conversation,
    effort: Effort,
    withdrawn: &'a AtomicBool,
    began: Duration,
    deadline: Duration,
    depth: u32,
    nodes: u64,
}

impl<'a> Search<'a> {
    /// Sends `commands`, of which the last starts the search.
    pub fn start(
        engine: &'a mut Conversation,
        commands: &str,
        effort: Effort,
        withdrawn: &'a AtomicBool,
    ) -> Search<'a> {
        engine.send(commands);
        let began = engine.now();
        let deadline = engine.deadline(began);
        Search { engine, effort, withdrawn, began, deadline, depth: 0, nodes: 0 }
    }

    /// The engine's next line, which may be empty.
    pub fn read(&mut self) -> Result<String, Failure> {
        if self.withdrawn.load(Ordering::Relaxed) {
            return Err(Failure::Interrupted("was called off".into()));
        }
        self.engine.read(self.deadline, "go").map_err(|fault| failure(self.engine, fault))
    }

    /// Notes how far the engine says that it has come. A new depth within its limit earns it more
    /// time, so one that ignores the limit comes to count as hung.
    pub fn report(&mut self, depth: u32, nodes: u64) {
        let is_within = match self.effort {
            Effort::Depth(limit) => depth <= limit,
            Effort::Nodes(limit) => nodes <= limit && self.effort.allows(depth, nodes),
        };
        if depth > self.depth && is_within {
            self.deadline = self.engine.deadline(self.began);
        }
        (self.depth, self.nodes) = (self.depth.max(depth), self.nodes.max(nodes));
    }

    /// Ends with the move that the engine has written as `word`.
    pub fn finish(self, position: &Chess, word: &str) -> Result<Choice, Failure> {
        let m = notation::parse_move(position, word).map_err(|_| {
            Failure::Fault(format!("played the illegal move `{}`", excerpt(word.as_bytes())))
        })?;
        Ok(Choice::Searched(m, self.nodes))
    }
}

/// Says whose fault it is that a conversation broke down.
pub fn failure(engine: &mut Conversation, fault: String) -> Failure {
    if engine.was_killed() { Failure::Interrupted(fault) } else { Failure::Fault(fault) }
}
