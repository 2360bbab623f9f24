//! The one error that operations return, and what it means at each door.

use std::{fmt::Display, io, path::Path};

use serde::{Deserialize, Serialize};
use tabiya_shared::{message, message::Message};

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
    Io,
    /// Stored data is damaged, or of a newer format.
    Store,
    /// A check ran and found faults.
    Faults,
    Cancelled,
}

/// A failure, with a message that says where it lies and what to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub kind: Kind,
    pub message: Message,
}

impl Kind {
    pub fn error(self, message: impl Into<Message>) -> Error {
        Error { kind: self, message: message.into() }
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
    pub fn invalid(message: impl Into<Message>) -> Error {
        Kind::Invalid.error(message)
    }

    /// The system would not start a thread.
    pub fn no_thread(cause: io::Error) -> Error {
        error!(Io, "no-thread", cause)
    }

    pub fn reading(path: &Path, cause: io::Error) -> Error {
        Error::of_file(message!("cannot-read", path = path.display(), cause), &cause)
    }

    pub fn writing(path: &Path, cause: io::Error) -> Error {
        Error::of_file(message!("cannot-write", path = path.display(), cause), &cause)
    }

    fn of_file(message: Message, cause: &io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::NotFound => Kind::NotFound.error(message),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                error!(Io, "disk-full", message)
            }
            io::ErrorKind::FileTooLarge => error!(Io, "file-too-large", message),
            // Access denied, a sharing violation, and a lock violation.
            _ if cfg!(windows) && matches!(cause.raw_os_error(), Some(5 | 32 | 33)) => {
                error!(Io, "file-in-use", message)
            }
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

impl Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.message.fmt(f)
    }
}

impl std::error::Error for Error {}
