//! Lines to and from an engine, in any protocol, with an eye on the clock.

use std::{
    io,
    path::Path,
    sync::mpsc::RecvTimeoutError,
    time::{Duration, Instant},
};

use tabiya_shared::{matches::Failure, message, message::Message, text::excerpt};

use crate::process::Process;

const TICK: Duration = Duration::from_millis(50);
/// A deep iteration may take this many times as long as all those before it.
const SLOWEST_GROWTH: u32 = 10;

/// A running engine. An error is what it did, worded to follow its name.
pub struct Conversation {
    pub process: Process,
    /// What it is expected to speak, for messages.
    protocol: Message,
    timeout: Duration,
    /// Time spent waiting for the engine, without any for which this process was suspended.
    clock: Duration,
    last_words: String,
    /// Whether its output has closed.
    pub has_crashed: bool,
}

impl Conversation {
    /// Starts the program. It must be dropped by the thread that starts it.
    pub fn start(path: &Path, protocol: Message, timeout: Duration) -> io::Result<Self> {
        Ok(Conversation {
            process: Process::spawn(path)?,
            protocol,
            timeout,
            clock: Duration::ZERO,
            last_words: String::new(),
            has_crashed: false,
        })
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
    ) -> Result<(), Message> {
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
    pub fn read(&mut self, deadline: Duration, command: &str) -> Result<String, Message> {
        let began = Instant::now();
        let line = self.process.lines.recv_timeout(TICK);
        self.clock += began.elapsed().min(TICK * 4);
        let fault = match line {
            Err(RecvTimeoutError::Disconnected) => {
                self.has_crashed = true;
                let status = self.process.end();
                message!("engine-crashed", status, command)
            }
            _ if self.clock > deadline => message!(
                "engine-hangs",
                protocol = self.protocol,
                command,
                timeout = humantime::format_duration(self.timeout)
            ),
            Err(RecvTimeoutError::Timeout) => return Ok(String::new()),
            Ok(line) => {
                self.last_words.clone_from(&line);
                return Ok(line);
            }
        };
        Err(match excerpt(self.last_words.as_bytes()) {
            words if words.is_empty() => fault,
            words => message!("engine-last-said", fault, words),
        })
    }

    /// Says whose fault it is that the conversation broke down. An operator or the system may have
    /// ended the engine.
    pub fn blame(&mut self, fault: Message) -> Failure {
        if self.process.was_killed() { Failure::Interrupted(fault) } else { Failure::Fault(fault) }
    }
}
