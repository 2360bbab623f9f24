//! One run of the program under test, and how it ended.

use std::{
    fs::File,
    io::{Read, Seek},
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::process::ExitStatusExt,
    },
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::Arc,
    time::Duration,
};

use serde_json::Value;

use super::{
    Failure, Finding,
    calls::{self, Call, Reply},
};

/// The program under test.
#[derive(Clone)]
pub struct Program {
    /// Its full path.
    pub path: PathBuf,
    /// How long it may take before it is held to hang.
    pub patience: Duration,
}

/// How a command ended, if neither by a crash nor by a hang.
#[derive(Debug)]
pub struct Ended {
    /// Its exit status, or none if the harness killed it.
    pub status: Option<i32>,
    /// What it printed, or null if that is no JSON.
    pub json: Value,
    /// Its standard error.
    pub log: String,
}

impl Ended {
    /// Whether it told its user that it had succeeded.
    pub fn is_done(&self) -> bool {
        self.status.map_or(!self.json.is_null(), |status| status == 0)
    }
}

/// A way to signal a process from any thread.
#[derive(Clone)]
pub struct Handle(Arc<OwnedFd>);

impl Handle {
    pub fn signal(&self, signal: libc::c_int) {
        // SAFETY: with a null `info`, the call touches no memory.
        unsafe { libc::syscall(libc::SYS_pidfd_send_signal, self.0.as_raw_fd(), signal, 0_u64, 0) };
    }
}

/// It is killed when it is dropped.
pub struct Process {
    pub handle: Handle,
    child: Child,
    outputs: [File; 2],
}

impl Process {
    pub fn start(
        command: &mut Command,
        decide: impl FnMut(&Call) -> Reply + Send + 'static,
    ) -> Process {
        // Each is opened twice, so that reading does not move the place where the process writes.
        let files = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
        let [stdout, stderr] = files.each_ref().map(|file| file.reopen().unwrap());
        let child =
            calls::spawn(command.stdin(Stdio::null()).stdout(stdout).stderr(stderr), decide);
        let handle = Handle(Arc::new(calls::pidfd(child.id()).unwrap()));
        Process { handle, child, outputs: files.map(|file| file.into_file()) }
    }

    pub fn ends_within(&self, time: Duration) -> bool {
        let fd = self.handle.0.as_raw_fd();
        let mut poll = libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
        // SAFETY: the call gets one `pollfd`, as it is told.
        unsafe { libc::poll(&mut poll, 1, time.as_millis() as i32) > 0 }
    }

    /// What it has printed so far, or null if that is no JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&text(&self.outputs[0])).unwrap_or_default()
    }

    /// Waits for its end. `halted` says whether the harness has killed it.
    pub fn end(mut self, patience: Duration, halted: impl Fn() -> bool) -> Result<Ended, Finding> {
        let in_time = self.ends_within(patience);
        let log = text(&self.outputs[1]);
        if !in_time {
            return Err(Failure::Hang.found(format!("the command does not end: {log}")));
        }
        let status = self.child.wait().unwrap();
        let was_killed = status.signal() == Some(libc::SIGKILL) && halted();
        if log.contains("panicked") || !was_killed && !matches!(status.code(), Some(0..=6)) {
            return Err(Failure::Crash.found(format!("{status}: {log}")));
        }
        Ok(Ended { status: status.code(), json: self.json(), log })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.handle.signal(libc::SIGKILL);
        self.child.wait().ok();
    }
}

fn text(mut file: &File) -> String {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    String::from_utf8_lossy(&bytes).into()
}
