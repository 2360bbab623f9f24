//! A process in the background.

use std::{
    fs,
    process::{Child, Command, ExitStatus, Stdio},
};

use tempfile::NamedTempFile;

use super::wait_until;

/// It is killed when it is dropped, and shows its log if the test is failing.
pub struct Process {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    /// Starts `command`.
    pub fn start(command: &mut Command) -> Process {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command.stdin(Stdio::null());
        let child =
            command.stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap()).spawn();
        Process { child: child.unwrap_or_else(|e| panic!("{command:?}: {e}")), stdout, stderr }
    }

    /// Its standard output so far.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stdout).unwrap()).into()
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stderr).unwrap()).into()
    }

    /// Whether it has yet to end.
    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Waits for its end.
    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        wait_until("a process ends", || !self.is_running());
        self.child.wait().unwrap()
    }

    /// Waits for it to succeed, and gives its output.
    #[track_caller]
    pub fn succeeds(&mut self) -> String {
        assert!(self.wait().success(), "{}", self.log());
        self.output()
    }

    /// Waits for it to fail, naming `cause`.
    #[track_caller]
    pub fn fails(&mut self, cause: &str) {
        assert!(
            !self.wait().success() && self.log().contains(cause),
            "no `{cause}`: {}",
            self.log()
        );
    }

    /// Ends it with no warning, as SIGKILL does.
    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }

    /// Sends it a signal.
    #[cfg(unix)]
    pub fn signal(&self, signal: libc::c_int) {
        send(self.child.id(), signal);
    }

    /// Has its writes fail past so many bytes of a file, as on a full disk; `None` lifts the limit.
    #[cfg(target_os = "linux")]
    pub fn limit_files(&self, bytes: Option<u64>) {
        let limit = libc::rlimit {
            rlim_cur: bytes.unwrap_or(libc::RLIM_INFINITY),
            rlim_max: libc::RLIM_INFINITY,
        };
        let id = self.child.id() as libc::pid_t;
        // SAFETY: the one pointer is to a live `rlimit`.
        assert_eq!(
            unsafe { libc::prlimit(id, libc::RLIMIT_FSIZE, &limit, std::ptr::null_mut()) },
            0
        );
    }

    /// The ids of the processes that it has started: its engines.
    pub fn children(&self) -> Vec<u32> {
        let parent = self.child.id().to_string();
        let all = Command::new("ps").args(["-A", "-o", "ppid=,pid="]).output().unwrap().stdout;
        let child =
            |line: &str| line.trim().strip_prefix(&parent)?.strip_prefix(' ')?.trim().parse().ok();
        String::from_utf8(all).unwrap().lines().filter_map(child).collect()
    }

    /// Kills its engines.
    #[cfg(unix)]
    pub fn kill_children(&self) {
        self.children().into_iter().for_each(|child| send(child, libc::SIGKILL));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let last: Vec<_> = log.lines().rev().take(40).collect();
            eprintln!("--- process {} ---", self.child.id());
            last.into_iter().rev().for_each(|line| eprintln!("{line}"));
        }
    }
}

/// Whether a process exists and is no zombie.
pub fn is_alive(id: u32) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", &id.to_string()]).output().unwrap();
    state.stdout.trim_ascii().first().is_some_and(|&state| state != b'Z')
}

#[cfg(unix)]
fn send(id: u32, signal: libc::c_int) {
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(id as libc::pid_t, signal) };
}
