//! Why a file cannot be run as a network.

use thiserror::Error;

/// Why [`Network::read`](super::Network::read) refused a file.
#[derive(Debug, Error)]
pub enum NetworkError {
    /// The file is of some other kind.
    #[error("this is not a network in Lc0's format; give a weights file such as maia-1500.pb.gz")]
    NotANetwork,
    /// The file is past one of the limits.
    #[error("the network has more than {limit} {unit}; use a smaller one, such as Maia")]
    TooLarge {
        /// The most that is accepted.
        limit: usize,
        /// What the limit counts.
        unit: &'static str,
    },
    /// The file is cut short, or its layers do not fit together.
    #[error("the network is damaged or incomplete ({0}); download it again")]
    Damaged(String),
    /// The file is a network of a design that Tabiya does not run.
    #[error(
        "the network has {0}, which Tabiya does not run; use a convolutional network such as \
         Maia, or let Lc0 run this one as an engine"
    )]
    Unsupported(&'static str),
}

impl NetworkError {
    pub(super) fn damaged(reason: impl ToString) -> Self {
        Self::Damaged(reason.to_string())
    }

    /// Says in which part of the network the damage lies.
    pub(super) fn within(self, part: &str) -> Self {
        match self {
            Self::Damaged(reason) => Self::Damaged(format!("{part}: {reason}")),
            other => other,
        }
    }
}
