//! The promises that a store can break.

use std::fmt;

/// A kind of broken promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    /// An answer was neither right nor an error.
    WrongAnswer,
    /// Something that was done, and was not itself damaged, is gone.
    LostData,
    /// A panic, or death by a signal.
    Crash,
    /// A command, a request or a run did not end.
    Hang,
    /// `store check` passed a store that then failed, or failed one that had no damage.
    WrongCheck,
    /// `store check` changed the store.
    CheckWrote,
    /// A backup was neither whole nor absent, or a good one was replaced by a bad one.
    BadBackup,
    /// A restore was neither all nor nothing, or could not be run again.
    BadRestore,
    /// A temporary file outlived the next start.
    Leftover,
    /// An error about damage did not say what to do.
    UnclearError,
    /// Work did not go on once the fault was over, or after a repair.
    NoRecovery,
}

impl Failure {
    /// Each kind, with its name in a report.
    pub const ALL: [(Failure, &str); 11] = [
        (Failure::WrongAnswer, "a wrong answer"),
        (Failure::LostData, "sound data lost"),
        (Failure::Crash, "a crash"),
        (Failure::Hang, "a hang"),
        (Failure::WrongCheck, "a check with the wrong result"),
        (Failure::CheckWrote, "a check that changed the store"),
        (Failure::BadBackup, "a backup that was not whole"),
        (Failure::BadRestore, "a restore left half done"),
        (Failure::Leftover, "a temporary file left"),
        (Failure::UnclearError, "an error that did not name `store repair`"),
        (Failure::NoRecovery, "no way back to a working store"),
    ];

    pub(super) fn found(self, detail: impl fmt::Display) -> Finding {
        Finding { failure: self, detail: detail.to_string() }
    }
}

/// One broken promise.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its kind.
    pub failure: Failure,
    /// What was seen.
    pub detail: String,
}

impl Finding {
    pub(super) fn at(self, place: &str) -> Finding {
        self.failure.found(format!("{place}: {}", self.detail))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {:.1500}", self.failure, self.detail.trim_end())
    }
}
