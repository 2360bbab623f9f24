//! Lines to and from an engine, in any protocol, with an eye on the clock.

use std::{
    io,
    path::Path,
    sync::mpsc::RecvTimeoutError,
    time::{Duration, Instant},
};

use tabiya_shared::text::excerpt;

use crate::process::Process;

const TICK: Duration = Duration::from_millis(50);
/// A deep iteration may take this many times as long as all those before it.
const SLOWEST_GROWTH: u32 = 10;

/// A running engine. An error is what it did, worded to follow its name.
pub struct Conversation {
    process: Process,
    /// What it is expected to speak, for messages.
    protocol: &'static str,
    timeout: Duration,
    /// Time spent waiting for the engine, without any for which this process was suspended.
    clock: Duration,
    last_words: String,
}

impl Conversation {
    /// Starts the program. It must be dropped by the thread that starts it.
    pub fn start(path: &Path, protocol: &'static str, timeout: Duration) -> io::Result<Self> {
        let (process, clock) = (Process::spawn(path)?, Duration::ZERO);
        Ok(Conversation { process, protocol, timeout, clock, last_words: String::new() })
    }

    /// Writes one command, or several that are parted by line ends.
    pub fn send(&mut self, command: &str) {
        self.process.send(command);
    }

    pub fn now(&self) -> Duration {
        self.clock
    }

    /// When the next sign of life is due from a search that `began` then and has just shown one.
    pub fn deadline(&self, began: Duration) -> Duration {
        self.clock + self.timeout + (self.clock - began) * SLOWEST_GROWTH
    }

    /// Sends `command`, and gives `each` the lines before the one that begins with `answer`.
    pub fn ask(
        &mut self,
        command: &str,
        answer: &str,
        mut each: impl FnMut(String),
    ) -> Result<(), String> {
        self.send(command);
        let deadline = self.deadline(self.clock);
        loop {
            match self.read(deadline, command)? {
                line if line.starts_with(answer) => return Ok(()),
                line => each(line),
            }
        }
    }

    /// The next line, or an empty one after a tick of silence.
    pub fn read(&mut self, deadline: Duration, command: &str) -> Result<String, String> {
        let began = Instant::now();
        let line = self.process.read(TICK);
        self.clock += began.elapsed().min(TICK * 4);
        let fault = match line {
            Err(RecvTimeoutError::Disconnected) => {
                format!("crashed ({}) after `{command}`", self.process.end())
            }
            _ if self.clock > deadline => format!(
                "hangs, or does not speak {}: no answer to `{command}` within --engine-timeout ({})",
                self.protocol,
                humantime::format_duration(self.timeout)
            ),
            Err(RecvTimeoutError::Timeout) => return Ok(String::new()),
            Ok(line) => {
                self.last_words.clone_from(&line);
                return Ok(line);
            }
        };
        Err(match excerpt(self.last_words.as_bytes()) {
            words if words.is_empty() => fault,
            words => format!("{fault}; it last said `{words}`"),
        })
    }

    /// Whether an operator or the system has ended the engine, which is no fault of its own.
    pub fn was_killed(&mut self) -> bool {
        self.process.was_killed()
    }

    /// Ends the engine.
    pub fn end(&mut self) {
        self.process.end();
    }
}
