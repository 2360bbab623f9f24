//! Stops a program at each system call that changes a file, and asks what to do with the call.
//!
//! This uses seccomp's user notifications. A library under `LD_PRELOAD` would miss the renames of
//! `tempfile`, which do not go through libc.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, Seek, Write},
    mem,
    os::{
        fd::{AsRawFd, FromRawFd, OwnedFd},
        unix::{ffi::OsStrExt, fs::FileExt},
    },
    path::PathBuf,
    process::{Child, Command},
    sync::mpsc,
    thread,
};

use libc::{c_int, c_long, seccomp_notif, sock_filter};

/// Which arguments say what file a call is about.
#[derive(Clone, Copy)]
enum Target {
    Descriptor(usize),
    Path(usize),
    /// A folder's descriptor, and after it a path.
    PathAt(usize),
}

const CALLS: [(c_long, &str, Target); 20] = [
    (libc::SYS_write, "write", Target::Descriptor(0)),
    (libc::SYS_writev, "writev", Target::Descriptor(0)),
    (libc::SYS_pwrite64, "pwrite", Target::Descriptor(0)),
    (libc::SYS_sendfile, "copy", Target::Descriptor(0)),
    (libc::SYS_copy_file_range, "copy", Target::Descriptor(2)),
    (libc::SYS_ftruncate, "truncate", Target::Descriptor(0)),
    (libc::SYS_fallocate, "allocate", Target::Descriptor(0)),
    (libc::SYS_fsync, "sync", Target::Descriptor(0)),
    (libc::SYS_fdatasync, "sync", Target::Descriptor(0)),
    (libc::SYS_sync_file_range, "sync_file_range", Target::Descriptor(0)),
    (libc::SYS_mkdir, "mkdir", Target::Path(0)),
    (libc::SYS_mkdirat, "mkdir", Target::PathAt(0)),
    (libc::SYS_linkat, "link", Target::PathAt(2)),
    (libc::SYS_rename, "rename", Target::Path(1)),
    (libc::SYS_renameat, "rename", Target::PathAt(2)),
    (libc::SYS_renameat2, "rename", Target::PathAt(2)),
    (libc::SYS_rmdir, "remove", Target::Path(0)),
    (libc::SYS_unlink, "remove", Target::Path(0)),
    (libc::SYS_unlinkat, "remove", Target::PathAt(0)),
    // Last, since the filter goes on to look at its flags.
    (libc::SYS_openat, "create", Target::PathAt(0)),
];

/// A call that has yet to take effect.
pub struct Call {
    pub name: &'static str,
    pub path: PathBuf,
    raw: seccomp_notif,
}

pub enum Reply {
    Proceed,
    /// Return this at once, in place of the call.
    Return(i64),
    /// Fail with this `errno`.
    Fail(c_int),
    /// Never return, as the program is being killed.
    Hold,
}

impl Call {
    fn read(raw: seccomp_notif) -> Option<Call> {
        let &(_, name, target) = CALLS.iter().find(|call| call.0 == c_long::from(raw.data.nr))?;
        let link = |descriptor: u64| match descriptor as c_int {
            libc::AT_FDCWD => fs::read_link(format!("/proc/{}/cwd", raw.pid)).ok(),
            descriptor => fs::read_link(format!("/proc/{}/fd/{descriptor}", raw.pid)).ok(),
        };
        let path = |folder: u64, address: u64| {
            let bytes = memory(&raw, address, 512).ok()?;
            Some(link(folder)?.join(OsStr::from_bytes(bytes.split(|&byte| byte == 0).next()?)))
        };
        let args = raw.data.args;
        let path = match target {
            Target::Descriptor(at) => link(args[at]),
            Target::Path(at) => path(libc::AT_FDCWD as u64, args[at]),
            Target::PathAt(at) => path(args[at], args[at + 1]),
        };
        Some(Call { name, path: path?, raw })
    }

    /// The file that a sync is about.
    pub fn open(&self) -> io::Result<File> {
        File::open(format!("/proc/{}/fd/{}", self.raw.pid, self.raw.data.args[0]))
    }

    /// Does the first half of a `write` for the program, as a disk does when it fills up. That
    /// happens only past the end of a file, where the bytes need new room.
    pub fn write_half(&self) -> Option<Reply> {
        let [descriptor, address, length, ..] = self.raw.data.args;
        let half = Some(length as usize / 2).filter(|&half| self.name == "write" && half > 0)?;
        let status = fs::read_to_string(format!("/proc/{}/status", self.raw.pid)).ok()?;
        let process = status.lines().find_map(|line| line.strip_prefix("Tgid:"))?;
        let process = pidfd(process.trim().parse().ok()?).ok()?;
        // SAFETY: the call touches no memory, and gives a new descriptor.
        let file = unsafe {
            owned(libc::syscall(libc::SYS_pidfd_getfd, process.as_raw_fd(), descriptor, 0))
        };
        let mut file = File::from(file.ok()?);
        if file.stream_position().ok()? + (half as u64) < file.metadata().ok()?.len() {
            return None;
        }
        let written = file.write(&memory(&self.raw, address, half).ok()?).ok()?;
        Some(Reply::Return(written as i64))
    }
}

/// Up to `length` bytes of the caller's memory.
fn memory(call: &seccomp_notif, address: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    let read = File::open(format!("/proc/{}/mem", call.pid))?.read_at(&mut bytes, address)?;
    bytes.truncate(read);
    Ok(bytes)
}

/// A handle on a process which, unlike its id, never comes to mean another.
pub fn pidfd(id: u32) -> io::Result<OwnedFd> {
    // SAFETY: the call touches no memory, and gives a new descriptor.
    unsafe { owned(libc::syscall(libc::SYS_pidfd_open, id, 0)) }
}

/// # Safety
/// `result` is that of a call which gives a new descriptor.
unsafe fn owned(result: c_long) -> io::Result<OwnedFd> {
    match result {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: nothing else owns a new descriptor.
        _ => Ok(unsafe { OwnedFd::from_raw_fd(result as c_int) }),
    }
}

/// Starts `command`, and has `decide` answer its calls and those of its children.
pub fn spawn(command: &mut Command, decide: impl FnMut(&Call) -> Reply + Send + 'static) -> Child {
    let (sender, listener) = mpsc::channel();
    thread::spawn(move || listener.recv().map(|listener| answer(listener, decide)));
    // A filter binds the thread that installs it for good, so that thread does nothing else.
    let start = move || {
        sender.send(install_filter()?).expect("the other thread waits");
        command.spawn()
    };
    thread::scope(|scope| scope.spawn(start).join().unwrap()).expect("the program starts")
}

fn install_filter() -> io::Result<OwnedFd> {
    let op = |code: u32, k: u32, jt: usize, jf: usize| sock_filter {
        code: code as u16,
        jt: jt as u8,
        jf: jf as u8,
        k,
    };
    let load = |offset: usize| op(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32, 0, 0);
    let equal = |number: c_long, yes, no| op(libc::BPF_JMP | libc::BPF_JEQ, number as u32, yes, no);
    let ([plain @ .., open], mut program) = (CALLS, vec![load(0)]);
    // A jump counts the instructions that it passes over.
    program.extend(plain.iter().zip(0..).map(|(call, n)| equal(call.0, plain.len() - n + 2, 0)));
    program.extend([
        equal(open.0, 0, 3),
        load(mem::offset_of!(libc::seccomp_data, args) + 2 * size_of::<u64>()),
        op(libc::BPF_JMP | libc::BPF_JSET, (libc::O_CREAT | libc::O_TRUNC) as u32, 0, 1),
        op(libc::BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0),
        op(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
    ]);
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
    let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
    // SAFETY: the kernel copies the program, and gives a new descriptor.
    unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64);
        owned(libc::syscall(libc::SYS_seccomp, mode, flags, &program))
    }
}

/// Returns once no process is left under the filter.
fn answer(listener: OwnedFd, mut decide: impl FnMut(&Call) -> Reply) {
    let mut poll = libc::pollfd { fd: listener.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: each call gets the structure that it expects, and all zeros are a `seccomp_notif`.
    unsafe {
        while libc::poll(&mut poll, 1, -1) < 0 || poll.revents & libc::POLLIN != 0 {
            let mut raw: seccomp_notif = mem::zeroed();
            if libc::ioctl(poll.fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut raw) < 0 {
                continue;
            }
            let mut reply = libc::seccomp_notif_resp { id: raw.id, val: 0, error: 0, flags: 0 };
            match Call::read(raw).map_or(Reply::Proceed, |call| decide(&call)) {
                Reply::Proceed => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
                Reply::Return(value) => reply.val = value,
                Reply::Fail(errno) => reply.error = -errno,
                Reply::Hold => continue,
            }
            libc::ioctl(poll.fd, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply);
        }
    }
}
