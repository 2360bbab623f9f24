//! The things that a user can ask for. The command line, gRPC, HTTP and the scheduler are doors
//! onto these, and an operation knows neither who asked nor how its answer is shown.

pub mod almanac;
pub mod analyse;
pub mod analyses;
pub mod books;
pub mod build;
pub mod device;
pub mod edit;
pub mod evaluate;
pub mod flags;
pub mod focus;
pub mod ingest;
pub mod maintenance;
pub mod matches;
pub mod openings;
pub mod query;
pub mod releases;
pub mod review;
pub mod runs;
pub mod source;
pub mod study;
pub mod suite;

use std::{fmt::Display, ops::RangeInclusive};

use serde::{Serialize, de::DeserializeOwned};
use tabiya_shared::{
    json,
    line::{Line, LineError, MAX_PLIES, WAS_TOO_LONG},
    message::Message,
};

use self::source::Source;
use crate::{
    context::Context,
    error::{Error, Kind, Result},
};

/// Bounds the memory of reading a request, as its length alone does not.
const MAX_VALUES: usize = 4_000_000;

/// A request that runs wherever the store is: in this process, or on the daemon.
///
/// It holds all of its input, and its output all that is to be written. Apart from its
/// [`sources`](Operation::sources), it names no file, URL or program.
pub trait Operation: Serialize + DeserializeOwned + Send + 'static {
    /// Its name in the protocol and in lists of runs.
    const NAME: &'static str;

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
pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| error!(Invalid, "cannot-send", cause))
}

/// The reverse of [`to_json`].
pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    WAS_TOO_LONG.set(false);
    serde_json::from_slice(json).map_err(|cause| match WAS_TOO_LONG.get() {
        true => error!(Limit, "bad-json", cause),
        false => error!(Invalid, "bad-json", cause),
    })
}

/// Refuses a request that would take too much memory to read.
pub fn check_size(json: &[u8]) -> Result<()> {
    if json::count_values(json) > MAX_VALUES {
        bail!(Limit, "request-too-many-values", most = MAX_VALUES);
    }
    Ok(())
}

/// Refuses a `value` of `setting` that is outside `range`.
pub fn check_range<T: PartialOrd + Display>(
    setting: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if !range.contains(&value) {
        let (least, most) = range.into_inner();
        let setting = Message::setting(setting);
        bail!(Limit, "out-of-range", setting, least, most);
    }
    Ok(())
}

/// Refuses lines past their limit, which JSON leaves room for results to pass.
pub fn check_lines<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Result<()> {
    if lines.into_iter().any(|line| line.moves.len() > MAX_PLIES) {
        bail!(Limit, "request-line-too-long", most = MAX_PLIES);
    }
    Ok(())
}

impl From<LineError> for Error {
    fn from(error: LineError) -> Error {
        if error.is_too_long() { Kind::Limit } else { Kind::Invalid }.error(error)
    }
}
