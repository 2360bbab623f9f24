//! An engine's process, which dies with its owner.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::{
    peer::{LONGEST_LINE, Peer},
    program_files::{self, ProgramFiles},
};

/// How long an engine has to tidy up after `quit`, before it is killed.
const GRACE: Duration = Duration::from_millis(500);

pub struct Process {
    child: Child,
    lines: Receiver<String>,
    /// Windows ends a job's processes when its last handle closes.
    #[cfg(windows)]
    _job: win32job::Job,
}

impl Process {
    /// Linux ends the process with the calling thread, so that thread must be the one to keep it.
    pub fn spawn(path: &Path, arguments: &[String]) -> io::Result<Process> {
        // macOS makes a pipe private only after making it. An engine that started in between would
        // hold this one's pipes open, and neither end would see the other go.
        static STARTING: Mutex<()> = Mutex::new(());
        let _alone = STARTING.lock();
        let (output, writer) = io::pipe()?;
        let mut command = Command::new(path);
        command.args(arguments).stdin(Stdio::piped()).stderr(writer.try_clone()?).stdout(writer);
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("TABIYA_") {
                command.env_remove(name);
            }
        }
        set_apart(&mut command);
        let (sender, lines) = mpsc::sync_channel(256);
        thread::Builder::new().name("engine output".into()).spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while let Ok(1..) = output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)
                && sender.send(String::from_utf8_lossy(&line).trim().to_owned()).is_ok()
            {
                line.clear();
            }
        })?;
        let child = command.spawn()?;
        Ok(Process {
            #[cfg(windows)]
            _job: tie_to_process(&child).map_err(io::Error::other)?,
            child,
            lines,
        })
    }
}

impl Peer for Process {
    fn send(&mut self, command: &str) {
        if let Some(input) = &mut self.child.stdin {
            input.write_all(format!("{command}\n").as_bytes()).ok();
        }
    }

    fn receive(&mut self, wait: Duration) -> Result<String, RecvTimeoutError> {
        self.lines.recv_timeout(wait)
    }

    /// On Unix, its id is also that of the group of all that it starts.
    fn files(&self) -> ProgramFiles {
        program_files::of_group(self.child.id())
    }

    fn was_killed(&mut self) -> bool {
        #[cfg(unix)]
        if self.child.stdin.is_none() {
            use std::os::unix::process::ExitStatusExt;

            let signal = self.child.wait().ok().and_then(|status| status.signal());
            return matches!(signal, Some(libc::SIGKILL | libc::SIGTERM));
        }
        false
    }

    fn end(&mut self) -> String {
        self.send("quit");
        if self.child.stdin.take().is_some() {
            let asked = Instant::now();
            while GRACE.checked_sub(asked.elapsed()).is_some_and(|left| self.receive(left).is_ok())
            {
            }
            // The whole group, as the engine may be a script that started the real one.
            #[cfg(unix)]
            // SAFETY: the child has not been waited for, so its id is still its own.
            unsafe {
                libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL);
            }
            self.child.kill().ok();
        }
        self.child.wait().map_or_else(|cause| cause.to_string(), |status| status.to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

/// Linux also ties it to this thread. Elsewhere an engine quits when its input closes.
#[cfg(unix)]
fn set_apart(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    command.process_group(0);
    #[cfg(target_os = "linux")]
    // SAFETY: `prctl` is a bare system call, which is safe between fork and exec.
    unsafe {
        command.pre_exec(|| match libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        });
    }
}

/// Ctrl-C goes to every process of a console, and an engine that died of it would seem to have
/// crashed. Its owner ends it instead.
#[cfg(windows)]
fn set_apart(command: &mut Command) {
    use std::os::windows::process::CommandExt;

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

#[cfg(windows)]
fn tie_to_process(child: &Child) -> Result<win32job::Job, win32job::JobError> {
    use std::os::windows::io::AsRawHandle;

    let mut limits = win32job::ExtendedLimitInfo::new();
    let job = win32job::Job::create_with_limit_info(limits.limit_kill_on_job_close())?;
    job.assign_process(child.as_raw_handle() as isize)?;
    Ok(job)
}
