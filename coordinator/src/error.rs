//! The one error that operations return, and what it means at each door.

use std::{fmt::Display, io, path::Path};

use serde::{Deserialize, Serialize};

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
    pub message: String,
}

impl Kind {
    /// An error of this kind.
    pub fn error(self, message: impl Display) -> Error {
        Error { kind: self, message: message.to_string() }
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

    /// A failure to `verb` the file at `path`.
    pub fn io(verb: &str, path: &Path, cause: io::Error) -> Error {
        let (kind, advice) = match cause.kind() {
            io::ErrorKind::NotFound => (Kind::NotFound, ""),
            io::ErrorKind::StorageFull => (Kind::Io, "; free some space and run the command again"),
            _ => (Kind::Io, ""),
        };
        kind.error(format!("cannot {verb} {}: {cause}{advice}", path.display()))
    }

    /// The same error, said of `place`.
    pub fn at(self, place: impl Display) -> Error {
        self.kind.error(format!("{place}: {}", self.message))
    }
}

impl From<Error> for tonic::Status {
    fn from(error: Error) -> tonic::Status {
        use tonic::Code;
        let code = match error.kind {
            Kind::Invalid => Code::InvalidArgument,
            Kind::NotFound => Code::NotFound,
            Kind::Limit => Code::ResourceExhausted,
            Kind::Conflict => Code::Aborted,
            Kind::Unauthenticated => Code::Unauthenticated,
            Kind::Denied => Code::PermissionDenied,
            Kind::Unavailable => Code::Unavailable,
            Kind::Job | Kind::Faults => Code::FailedPrecondition,
            Kind::Io => Code::Internal,
            Kind::Store => Code::DataLoss,
            Kind::Cancelled => Code::Cancelled,
        };
        tonic::Status::new(code, error.message)
    }
}

impl From<tonic::Status> for Error {
    fn from(status: tonic::Status) -> Error {
        use tonic::Code;
        let kind = match status.code() {
            Code::InvalidArgument | Code::Unimplemented => Kind::Invalid,
            Code::NotFound => Kind::NotFound,
            Code::ResourceExhausted | Code::OutOfRange => Kind::Limit,
            Code::Aborted | Code::AlreadyExists => Kind::Conflict,
            Code::Unauthenticated => Kind::Unauthenticated,
            Code::PermissionDenied => Kind::Denied,
            Code::Unavailable | Code::Unknown | Code::DeadlineExceeded | Code::Ok => {
                Kind::Unavailable
            }
            Code::FailedPrecondition => Kind::Job,
            Code::Internal => Kind::Io,
            Code::DataLoss => Kind::Store,
            Code::Cancelled => Kind::Cancelled,
        };
        kind.error(status.message())
    }
}

impl axum::response::IntoResponse for Error {
    fn into_response(self) -> axum::response::Response {
        use axum::http::StatusCode;
        let status = match self.kind {
            Kind::Invalid | Kind::Limit => StatusCode::BAD_REQUEST,
            Kind::NotFound => StatusCode::NOT_FOUND,
            Kind::Conflict | Kind::Cancelled => StatusCode::CONFLICT,
            Kind::Unauthenticated => StatusCode::UNAUTHORIZED,
            Kind::Denied => StatusCode::FORBIDDEN,
            Kind::Faults => StatusCode::UNPROCESSABLE_ENTITY,
            Kind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            Kind::Job | Kind::Io | Kind::Store => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, axum::Json(serde_json::json!({"error": self.message, "kind": self.kind})))
            .into_response()
    }
}
