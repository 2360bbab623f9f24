//! A folder in which commands run, with a disk that can fail and power that can be cut.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, Mutex, MutexGuard},
};

use fastrand::Rng;
use tempfile::TempDir;

use super::{
    Ended, Finding, Program, Tree,
    calls::{Call, Reply},
    disk::Disk,
    process::{Handle, Process},
};

/// A fault that strikes a command at one of its calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interruption {
    /// Every process is killed.
    Kill,
    /// One call fails.
    FailedWrite,
    /// Every call fails from then on, but for those that delete.
    FullDisk,
}

/// The working directory of commands, whose store is `store`.
pub struct Machine {
    pub(super) program: Program,
    state: Arc<Mutex<State>>,
    _folder: TempDir,
}

struct State {
    top: PathBuf,
    disk: Disk,
    processes: Vec<Handle>,
    calls: usize,
    armed: Option<(Interruption, usize)>,
    /// The call that the interruption met.
    struck: Option<String>,
    halted: bool,
}

impl Machine {
    /// A machine whose disk holds `tree`.
    pub fn new(program: &Program, tree: &Tree) -> Machine {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap().join("disk");
        tree.write(&top);
        let state = State {
            disk: Disk::settled(&top),
            top,
            processes: Vec::new(),
            calls: 0,
            armed: None,
            struck: None,
            halted: false,
        };
        Machine { program: program.clone(), state: Arc::new(state.into()), _folder: folder }
    }

    /// The full path of `name`.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.state().top.join(name)
    }

    /// All that is on the disk.
    pub fn tree(&self) -> Tree {
        Tree::read(&self.path(""))
    }

    /// Changes files by other means than a command. All of the disk then counts as synced.
    pub fn alter<T>(&self, change: impl FnOnce(&Path) -> T) -> T {
        let mut state = self.state();
        let result = change(&state.top);
        state.disk = Disk::settled(&state.top);
        result
    }

    /// How many calls have changed or synced files here since it was last armed.
    pub fn calls(&self) -> usize {
        self.state().calls
    }

    /// Has `interruption` strike after `calls` more calls.
    pub fn arm(&self, interruption: Interruption, calls: usize) {
        let mut state = self.state();
        (state.armed, state.calls) = (Some((interruption, calls)), 0);
    }

    /// Lets calls succeed again, if they are failing, and says whether any had failed.
    pub fn make_room(&self) -> bool {
        let mut state = self.state();
        state.struck.is_some() && state.armed.take().is_some() && !state.halted
    }

    /// Ends the interruption, and names the call that it struck, if it took effect.
    pub fn disarm(&self) -> Option<String> {
        let mut state = self.state();
        (state.armed, state.halted) = (None, false);
        state.processes.clear();
        state.struck.take()
    }

    /// Whether a kill has struck.
    pub fn is_halted(&self) -> bool {
        self.state().halted
    }

    /// Drops all that is not synced, or with `luck` a random part of it, and says whether there was
    /// any. No command may be running.
    pub fn cut_power(&self, luck: Option<&mut Rng>) -> bool {
        self.state().disk.cut_power(luck)
    }

    /// Runs a command to its end. Its arguments are the words of `line`.
    pub fn run(&self, line: &str) -> Result<Ended, Finding> {
        self.end(self.start(line)).map_err(|finding| finding.at(line))
    }

    pub(super) fn start(&self, line: &str) -> Process {
        let (top, state) = (self.path(""), self.state.clone());
        let mut command = Command::new(&self.program.path);
        command.args(line.split_whitespace()).arg("--json").current_dir(&top);
        command.env_clear().env("TMPDIR", &top).env("TABIYA_STORE", "store");
        command.env("TABIYA_WORKERS", "1").env("TABIYA_ENGINE", "/usr/games/stockfish");
        let process = Process::start(&mut command, move |call| state.lock().unwrap().decide(call));
        let mut state = self.state();
        state.processes.push(process.handle.clone());
        if state.halted {
            state.halt();
        }
        process
    }

    pub(super) fn end(&self, process: Process) -> Result<Ended, Finding> {
        process.end(self.program.patience, || self.is_halted())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl State {
    fn decide(&mut self, call: &Call) -> Reply {
        if self.halted {
            return Reply::Hold;
        }
        if !call.path.starts_with(&self.top) {
            return Reply::Proceed;
        }
        self.calls += 1;
        let due = self.armed.filter(|&(_, spared)| self.calls > spared);
        due.and_then(|(interruption, _)| self.strike(interruption, call)).unwrap_or_else(|| {
            match call.name {
                // The real disk is spared the wait, as nothing depends on what it holds.
                "sync" => call.open().into_iter().for_each(|file| self.disk.sync(file)),
                // It writes out neither a file's length nor the disk's cache, so it promises nothing.
                "sync_file_range" => {}
                _ => return Reply::Proceed,
            }
            Reply::Return(0)
        })
    }

    fn strike(&mut self, interruption: Interruption, call: &Call) -> Option<Reply> {
        if interruption != Interruption::Kill && call.name == "remove" {
            return None;
        }
        let is_first = self.struck.is_none();
        let path = call.path.strip_prefix(&self.top).ok()?.display();
        self.struck.get_or_insert(format!("call {}, {} {path}", self.calls, call.name));
        if interruption == Interruption::Kill {
            self.halt();
            return Some(Reply::Hold);
        }
        // Every other time, a write is cut short first, and it is the rest that fails.
        let short = (is_first && self.calls.is_multiple_of(2)).then(|| call.write_half()).flatten();
        Some(short.unwrap_or_else(|| match interruption {
            Interruption::FullDisk => Reply::Fail(libc::ENOSPC),
            _ => {
                self.armed = Some((interruption, usize::MAX));
                Reply::Fail(libc::EIO)
            }
        }))
    }

    fn halt(&mut self) {
        self.halted = true;
        self.processes.iter().for_each(|process| process.signal(libc::SIGKILL));
    }
}
