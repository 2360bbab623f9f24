//! What is at the other end of a conversation.

use std::{sync::mpsc::RecvTimeoutError, time::Duration};

use crate::program_files::ProgramFiles;

/// Longer lines are read as several, so that an engine cannot fill the memory.
pub const LONGEST_LINE: u64 = 16 << 10;

/// An engine's process, or a board on a serial port.
pub trait Peer {
    /// Writes `command` and a line end. If the engine has gone, the next read says so.
    fn send(&mut self, command: &str);

    /// The next line, with no space around it.
    fn receive(&mut self, wait: Duration) -> Result<String, RecvTimeoutError>;

    /// Ends it, and says how it ended.
    fn end(&mut self) -> String;

    fn files(&self) -> ProgramFiles {
        ProgramFiles::default()
    }

    /// Whether it has been seen to end by a signal that only others send.
    fn was_killed(&mut self) -> bool {
        false
    }

    fn is_board(&self) -> bool {
        false
    }
}
