//! Why a file cannot be run as a network.

use crate::{message, message::Message};

crate::error_enum! {
    /// Why [`Network::read`](super::Network::read) refused a file.
    #[derive(Debug)]
    pub enum NetworkError {
        NotANetwork = (
            "network-unknown-format",
            "this is not a network in Lc0's format; give a weights file such as maia-1500.pb.gz"
        ),
        TooLarge { limit: Message } = (
            "network-too-large",
            "the network has more than {limit}; use a smaller one, such as Maia"
        ),
        Damaged { cause: Message } = (
            "network-damaged",
            "the network is damaged or incomplete ({cause}); download it again"
        ),
        Unsupported { feature: Message } = (
            "network-unsupported",
            "the network has {feature}, which Tabiya does not run; use a convolutional network \
             such as Maia, or let Lc0 run this one as an engine"
        ),
    }
}

impl NetworkError {
    /// The decoder's own words.
    pub(super) fn undecodable(cause: impl ToString) -> Self {
        Self::Damaged { cause: Message::Text(cause.to_string()) }
    }

    /// Says in which part of the network the damage lies.
    pub(super) fn within(self, part: Message) -> Self {
        let Self::Damaged { cause } = self else { return self };
        Self::Damaged { cause: message!("network-part", "{part}: {cause}", part, cause) }
    }
}
