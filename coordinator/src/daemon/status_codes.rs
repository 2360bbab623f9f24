//! What an error means in gRPC and in HTTP.

use axum::http::StatusCode;
use tabiya_shared::message::Message;
use tonic::Code;

use crate::error::{Error, Kind};

fn codes(kind: Kind) -> (Code, StatusCode) {
    match kind {
        Kind::Invalid => (Code::InvalidArgument, StatusCode::BAD_REQUEST),
        Kind::NotFound => (Code::NotFound, StatusCode::NOT_FOUND),
        Kind::Limit => (Code::ResourceExhausted, StatusCode::BAD_REQUEST),
        Kind::Conflict => (Code::Aborted, StatusCode::CONFLICT),
        Kind::Unauthenticated => (Code::Unauthenticated, StatusCode::UNAUTHORIZED),
        Kind::Denied => (Code::PermissionDenied, StatusCode::FORBIDDEN),
        Kind::Unavailable => (Code::Unavailable, StatusCode::SERVICE_UNAVAILABLE),
        Kind::Job => (Code::FailedPrecondition, StatusCode::INTERNAL_SERVER_ERROR),
        Kind::Faults => (Code::FailedPrecondition, StatusCode::UNPROCESSABLE_ENTITY),
        Kind::Io => (Code::Internal, StatusCode::INTERNAL_SERVER_ERROR),
        Kind::Store => (Code::DataLoss, StatusCode::INTERNAL_SERVER_ERROR),
        Kind::Cancelled => (Code::Cancelled, StatusCode::CONFLICT),
    }
}

impl From<Error> for tonic::Status {
    fn from(error: Error) -> tonic::Status {
        tonic::Status::new(codes(error.kind).0, error.to_string())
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
        let Error { kind, message } = self;
        let body = serde_json::json!({"error": message, "kind": kind, "code": message.code(), "args": message.args()});
        (codes(kind).1, axum::Json(body)).into_response()
    }
}
