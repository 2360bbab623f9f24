//! What a protocol must do for a device to play over it.

use tabiya_shared::{analysis::Effort, matches::History, message::Message};

use crate::conversation::Conversation;

/// The state of a protocol with one device. An error is what the device did.
pub trait Protocol {
    /// What the device has called itself.
    fn name(&self) -> Option<&str>;

    /// What it has said to tell its firmware from every other build.
    fn build(&self) -> Option<&str> {
        None
    }

    /// Whether it offers to play several games in one session.
    fn allows_reuse(&self) -> bool {
        true
    }

    fn begin(&mut self, engine: &mut Conversation, effort: Effort) -> Result<(), Message>;

    /// Brings the device's board up to `history`, and starts its search.
    fn ask(
        &mut self,
        engine: &mut Conversation,
        history: &History,
        effort: Effort,
    ) -> Result<(), Message>;

    /// Reads a line that came during a search.
    fn hear(&mut self, engine: &mut Conversation, line: &str) -> Result<Heard, Message>;
}

pub enum Heard {
    Move(String),
    Resigns,
    Progress { depth: u32, nodes: u64 },
    Nothing,
}
