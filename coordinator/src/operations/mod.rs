//! The things that a user can ask for. The command line, gRPC, HTTP and the scheduler are doors
//! onto these, and an operation knows neither who asked nor how its answer is shown.

pub mod almanac;
pub mod analyse;
pub mod books;
pub mod build;
pub(crate) mod edit;
pub mod evaluate;
pub mod ingest;
pub mod maintenance;
pub mod query;
pub mod releases;
pub mod source;

use serde::{Serialize, de::DeserializeOwned};

use self::source::Source;
use crate::{
    context::Context,
    error::{Error, Result},
};

/// A request that runs wherever the store is: in this process, or on the daemon.
///
/// It holds all of its input, and its output all that is to be written. Apart from its
/// [`sources`](Operation::sources), it names no file, URL or program.
pub trait Operation: Serialize + DeserializeOwned + Send + 'static {
    /// Its name in the protocol and in lists of runs.
    const NAME: &'static str;

    /// What it gives.
    type Output: Serialize + DeserializeOwned + Send + 'static;

    /// Refuses bad settings and those past a limit, before any work is done.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The games that it reads, for the client to upload or the daemon to allow.
    fn sources(&mut self) -> &mut [Source] {
        &mut []
    }

    /// Does the work, on a thread that may block. Running it again after a crash is harmless.
    fn run(self, context: &Context) -> Result<Self::Output>;
}

/// An operation or an output as it travels and is saved.
pub(crate) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::invalid(format!("cannot be sent: {cause}")))
}

/// The reverse of [`to_json`].
pub(crate) fn from_json<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|cause| Error::invalid(format!("bad JSON: {cause}")))
}
