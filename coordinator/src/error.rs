//! The one error that operations return, and what it means at each door.

use std::{fmt::Display, io, path::Path};
use tabiya_shared::message;

use serde::{Deserialize, Serialize};
use tabiya_shared::message::Message;

/// Makes an [`Error`] from its [`Kind`] and what [`tabiya_shared::message!`] takes.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::error::Error {
            kind: $crate::error::Kind::$kind,
            message: tabiya_shared::message!($($message)*),
        }
    };
}

/// Returns such an error.
macro_rules! bail {
    ($($error:tt)*) => {
        return Err(error!($($error)*))
    };
}

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A setting, request or file is wrong.
    Invalid,
    /// A thing that was named does not exist.
    NotFound,
    /// Input is past a stated limit.
    Limit,
    /// Another process or edit holds what was asked for.
    Conflict,
    /// No known token was given.
    Unauthenticated,
    /// The token or the configuration does not allow it.
    Denied,
    /// The coordinator, Redis or a download cannot be reached.
    Unavailable,
    /// The engine is missing, or a job keeps failing.
    Job,
    /// Reading or writing failed.
    Io,
    /// Stored data is damaged, or of a newer format.
    Store,
    /// A check ran and found faults.
    Faults,
    /// The run was cancelled.
    Cancelled,
}

/// A failure, with a message that says where it lies and what to do.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct Error {
    /// Its kind.
    pub kind: Kind,
    /// For the user.
    pub message: Message,
}

impl Kind {
    /// An error of this kind.
    pub fn error(self, message: impl Display) -> Error {
        Error { kind: self, message: Message::Text(message.to_string()) }
    }

    /// The exit status of a command that fails so.
    pub fn exit_status(self) -> u8 {
        match self {
            Kind::Faults => 1,
            Kind::Invalid | Kind::NotFound | Kind::Limit => 2,
            Kind::Conflict | Kind::Unavailable => 3,
            Kind::Unauthenticated | Kind::Denied => 4,
            Kind::Job => 5,
            Kind::Io | Kind::Store => 6,
            Kind::Cancelled => 130,
        }
    }
}

impl Error {
    /// An [`Kind::Invalid`] error, for `map_err`.
    pub fn invalid(message: impl Display) -> Error {
        Kind::Invalid.error(message)
    }

    /// The system would not start a thread.
    pub(crate) fn no_thread(cause: io::Error) -> Error {
        error!(Io, "no-thread", "cannot start a thread: {cause}", cause)
    }

    /// A failure to `verb` the file at `path`.
    pub fn io(verb: &str, path: &Path, cause: io::Error) -> Error {
        let (path, code) = (path.display(), cause.raw_os_error());
        let message = match verb {
            "read" => message!("cannot-read", "cannot read {path}: {cause}", path, cause),
            "write" => message!("cannot-write", "cannot write {path}: {cause}", path, cause),
            _ => message!("cannot-use-file", "cannot {verb} {path}: {cause}", verb, path, cause),
        };
        match cause.kind() {
            io::ErrorKind::NotFound => Kind::NotFound.error(message),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => error!(
                Io,
                "disk-full", "{message}; free some space and run the command again", message
            ),
            io::ErrorKind::FileTooLarge => error!(
                Io,
                "file-too-large",
                "{message}; raise the limit on the size of files, and run the command again",
                message
            ),
            // Access denied, a sharing violation, and a lock violation.
            _ if cfg!(windows) && matches!(code, Some(5 | 32 | 33)) => error!(
                Io,
                "file-in-use",
                "{message}; if another program has it open, close that and try again",
                message
            ),
            _ => Kind::Io.error(message),
        }
    }

    /// The same error, said of `place`.
    pub fn at(self, place: impl Display) -> Error {
        Error { kind: self.kind, message: self.message.at(place) }
    }

    /// The same error, said of the value of a setting.
    pub fn in_setting(self, name: &str) -> Error {
        Error { kind: self.kind, message: self.message.in_setting(name) }
    }

    /// Its message, as an argument of another.
    pub fn to_argument(&self) -> Message {
        self.message.clone()
    }
}
