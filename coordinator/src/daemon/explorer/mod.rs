//! Queries over gRPC, and over HTTP as the Lichess explorer takes them.

mod grpc;
pub mod http;

use tabiya_shared::message::Message;

use crate::error::{Error, Result};

/// Reads the words of a parameter called `name`.
fn parse_all<T: std::str::FromStr<Err: Into<Message>>>(
    name: &str,
    words: impl IntoIterator<Item: AsRef<str>>,
) -> Result<Vec<T>> {
    let words = words.into_iter().filter(|word| !word.as_ref().is_empty());
    let refuse = |cause: T::Err| Error::invalid(cause.into().at(name));
    words.map(|word| word.as_ref().parse().map_err(refuse)).collect()
}
