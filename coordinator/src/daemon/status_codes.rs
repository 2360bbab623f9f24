//! What an error means in gRPC and in HTTP.

use axum::http::StatusCode;
use tabiya_shared::message::Message;
use tonic::Code;

use crate::error::{Error, Kind};

impl From<Error> for tonic::Status {
    fn from(error: Error) -> tonic::Status {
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
        tonic::Status::new(code, error.to_string())
    }
}

impl From<tonic::Status> for Error {
    fn from(status: tonic::Status) -> Error {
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
        Error { kind, message: Message::Text(status.message().into()) }
    }
}

impl axum::response::IntoResponse for Error {
    fn into_response(self) -> axum::response::Response {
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
        let Error { kind, message } = self;
        let body = serde_json::json!({"error": message, "kind": kind, "code": message.code(), "args": message.args()});
        (status, axum::Json(body)).into_response()
    }
}
