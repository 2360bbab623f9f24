//! Waiting for a device's move, whatever its protocol.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use tabiya_shared::{
    analysis::Effort,
    matches::{Choice, Failure},
    message, notation,
    shakmaty::Chess,
    text::excerpt,
};

use crate::conversation::Conversation;

/// A device's process, and the terms on which it searches.
pub struct Driver {
    pub engine: Conversation,
    pub effort: Effort,
    pub withdrawn: Arc<AtomicBool>,
}

/// One search under way.
pub struct Search<'a> {
    driver: &'a mut Driver,
    began: Duration,
    deadline: Duration,
    depth: u32,
    nodes: u64,
}

impl<'a> Search<'a> {
    /// Sends `commands`, of which the last starts the search.
    pub fn start(driver: &'a mut Driver, commands: &str) -> Search<'a> {
        driver.engine.send(commands);
        let began = driver.engine.now();
        let deadline = driver.engine.deadline(began);
        Search { driver, began, deadline, depth: 0, nodes: 0 }
    }

    /// The engine's next line, which may be empty.
    pub fn read(&mut self) -> Result<String, Failure> {
        let Driver { engine, withdrawn, .. } = self.driver;
        if withdrawn.load(Ordering::Relaxed) {
            return Err(Failure::Interrupted(message!("device-called-off")));
        }
        engine.read(self.deadline, "go").map_err(|fault| engine.blame(fault))
    }

    /// Notes how far the engine says that it has come. A new depth within its limit earns it more
    /// time, so one that ignores the limit comes to count as hung.
    pub fn report(&mut self, depth: u32, nodes: u64) {
        let is_within = match self.driver.effort {
            Effort::Depth(limit) => depth <= limit,
            Effort::Nodes(limit) => nodes <= limit && self.driver.effort.allows(depth, nodes),
        };
        if depth > self.depth && is_within {
            self.deadline = self.driver.engine.deadline(self.began);
        }
        (self.depth, self.nodes) = (self.depth.max(depth), self.nodes.max(nodes));
    }

    /// Fails if what the engine has said shows that it ignored its limit. A small one may say
    /// nothing, and any may stop early once a mate or a forced move `is_decided`.
    pub fn check_limit(&self, is_decided: bool) -> Result<(), Failure> {
        let has_reported = match self.driver.effort {
            Effort::Depth(_) => self.depth > 0,
            Effort::Nodes(_) => self.nodes > 0,
        };
        match self.driver.effort.ignored_by(self.depth, self.nodes, is_decided) {
            Some(sign) if has_reported => {
                Err(Failure::Fault(message!("device-ignores-limit", sign)))
            }
            _ => Ok(()),
        }
    }

    /// Ends with the move that the engine has written as `word`.
    pub fn finish(self, position: &Chess, word: &str) -> Result<Choice, Failure> {
        let m = notation::parse_move(position, word).map_err(|_| {
            let m = excerpt(word.as_bytes());
            Failure::Fault(message!("device-illegal-move", m))
        })?;
        Ok(Choice::Searched(m, self.nodes))
    }
}
