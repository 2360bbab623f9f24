//! A board on a serial port, which has one session at a time.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    sync::mpsc::RecvTimeoutError,
    thread,
    time::Duration,
};

use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};
use serial2::{KeepSettings, SerialPort};
use tabiya_shared::message;

use crate::peer::{LONGEST_LINE, Peer};

/// The bytes that an Arduino's buffer of 64 holds.
const ROOM: usize = 63;
/// The time in which a board is trusted to empty its buffer.
const PAUSE: Duration = Duration::from_millis(200);

pub struct Port {
    input: BufReader<SerialPort>,
    /// The part of a line that has come so far.
    line: Vec<u8>,
    /// The bytes that have been written since the board last spoke or was given time.
    unread: usize,
    /// Released after the port is closed, as it comes last.
    _turn: ReentrantMutexGuard<'static, ()>,
}

impl Port {
    #[cfg(unix)]
    pub fn is_at(path: &Path) -> bool {
        path.metadata()
            .is_ok_and(|file| std::os::unix::fs::FileTypeExt::is_char_device(&file.file_type()))
    }

    #[cfg(windows)]
    pub fn is_at(path: &Path) -> bool {
        let name = path.to_string_lossy().to_uppercase();
        name.strip_prefix("COM").is_some_and(|number| number.parse::<u16>().is_ok())
    }

    /// Waits for the sessions of other threads. One of this thread's or of another program's is an
    /// error. Opening resets most boards, as starting does a process.
    pub fn open(path: &Path, baud: u32) -> io::Result<Port> {
        static TURNS: Mutex<BTreeMap<PathBuf, &ReentrantMutex<()>>> = Mutex::new(BTreeMap::new());
        let turns = *TURNS.lock().entry(path.into()).or_insert_with(|| Box::leak(Box::default()));
        let _turn = turns.lock();
        let port = SerialPort::open(path, KeepSettings)?;
        // Windows gives a port to only one owner anyway.
        #[cfg(unix)]
        std::fs::File::from(std::os::fd::OwnedFd::from(port.try_clone()?))
            .try_lock()
            .map_err(|_| io::Error::other(message!("port-in-use")))?;
        let mut settings = port.get_configuration()?;
        serial2::IntoSettings::apply_to_settings(baud, &mut settings)?;
        port.set_configuration(&settings)?;
        port.discard_buffers()?;
        // A board with its own USB says nothing without this. A pseudo-terminal has no such wire.
        port.set_dtr(true).ok();
        Ok(Port { input: BufReader::new(port), line: Vec::new(), unread: 0, _turn })
    }
}

impl Peer for Port {
    fn send(&mut self, command: &str) {
        let text = format!("{command}\n");
        for part in text.split_inclusive('\n').flat_map(|line| line.as_bytes().chunks(ROOM)) {
            self.unread += part.len();
            if self.unread > ROOM {
                thread::sleep(PAUSE);
                self.unread = part.len();
            }
            self.input.get_ref().write_all(part).ok();
        }
    }

    fn receive(&mut self, wait: Duration) -> Result<String, RecvTimeoutError> {
        self.input.get_mut().set_read_timeout(wait).ok();
        let room = LONGEST_LINE - self.line.len() as u64;
        match self.input.by_ref().take(room).read_until(b'\n', &mut self.line) {
            Ok(1..) => {
                self.unread = 0;
                Ok(String::from_utf8_lossy(&std::mem::take(&mut self.line)).trim().into())
            }
            Err(cause) if cause.kind() == io::ErrorKind::TimedOut => Err(RecvTimeoutError::Timeout),
            _ => Err(RecvTimeoutError::Disconnected),
        }
    }

    fn end(&mut self) -> String {
        message!("port-closed").to_string()
    }

    fn is_board(&self) -> bool {
        true
    }
}
