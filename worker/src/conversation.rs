//! Lines to and from an engine, in any protocol, with an eye on the clock.

use std::{
    collections::VecDeque,
    sync::mpsc::RecvTimeoutError,
    time::{Duration, Instant},
};

use tabiya_proto::Result;
use tabiya_shared::{message, message::Message};

use crate::peer::Peer;

const TICK: Duration = Duration::from_millis(50);
/// A deep iteration may take this many times as long as all those before it.
const SLOWEST_GROWTH: u32 = 10;

/// How soon a greeting is sent again.
const AGAIN: Duration = Duration::from_millis(500);
/// An error is shown with up to so many of the engine's lines, of so many characters.
const LAST_LINES: usize = 10;
const LAST_WIDTH: usize = 300;

/// A running engine. An error is what it did, worded to follow its name.
pub struct Conversation {
    pub process: Box<dyn Peer>,
    /// What it is expected to speak, for messages.
    protocol: Message,
    pub timeout: Duration,
    /// Time spent waiting for the engine, without any for which this process was suspended.
    pub clock: Duration,
    /// What it has said since the last command or report of its search.
    last_words: VecDeque<String>,
    /// Whether its output has closed.
    pub has_crashed: bool,
}

impl Conversation {
    pub fn new(process: Box<dyn Peer>, protocol: Message, timeout: Duration) -> Self {
        let (clock, last_words, has_crashed) = Default::default();
        Conversation { process, protocol, timeout, clock, last_words, has_crashed }
    }

    /// Writes one command, or several that are parted by line ends.
    pub fn send(&mut self, command: &str) {
        self.last_words.clear();
        self.process.send(command);
    }

    /// When the next sign of life is due from a search that `began` then and has just shown one.
    pub fn deadline(&self, began: Duration) -> Duration {
        self.clock + self.timeout + (self.clock - began) * SLOWEST_GROWTH
    }

    /// Sends `command`, and gives `each` the lines before the one that begins with `answer`.
    pub fn ask(&mut self, command: &str, answer: &str, mut each: impl FnMut(String)) -> Result<()> {
        self.send(command);
        let deadline = self.deadline(self.clock);
        loop {
            match self.read(deadline, command)? {
                line if line.starts_with(answer) => return Ok(()),
                line => each(line),
            }
        }
    }

    /// Waits for a line that is an `answer` to `command`. Meanwhile it sends each of `greetings` in
    /// turn, and the last again and again: a board is deaf while it boots, and GNU Chess reads only
    /// one line of the first that it is sent.
    pub fn insist<T>(
        &mut self,
        mut greetings: &[&str],
        command: &str,
        mut answer: impl FnMut(&str) -> Option<T>,
    ) -> Result<T> {
        let (deadline, mut due) = (self.deadline(self.clock), self.clock);
        loop {
            if let [greeting, rest @ ..] = greetings
                && self.clock >= due
            {
                self.process.send(greeting);
                greetings = if rest.is_empty() { greetings } else { rest };
                due = self.clock + AGAIN;
            }
            if let Some(answer) = answer(&self.read(deadline, command)?) {
                return Ok(answer);
            }
        }
    }

    /// The next line, or an empty one after a tick of silence.
    pub fn read(&mut self, deadline: Duration, command: &str) -> Result<String> {
        let began = Instant::now();
        let line = self.process.receive(TICK);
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
                self.remember(&line);
                return Ok(line);
            }
        };
        let words = self.last_words.make_contiguous().join(" ");
        Err(match words.replace(char::is_control, " ") {
            words if words.is_empty() => fault,
            words => message!("engine-last-said", fault, words),
        })
    }

    fn remember(&mut self, line: &str) {
        if line.starts_with("info depth") || line.starts_with(|c: char| c.is_ascii_digit()) {
            self.last_words.clear();
        } else if self.last_words.len() == LAST_LINES {
            self.last_words.pop_front();
        }
        self.last_words.extend((!line.is_empty()).then(|| line.chars().take(LAST_WIDTH).collect()));
    }
}
