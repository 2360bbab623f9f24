//! Why a file cannot be run as a network.

use crate::{message, message::Message};

crate::error_enum! {
    #[derive(Debug)]
    pub enum NetworkError {
        NotANetwork = "network-unknown-format",
        TooLarge { limit: Message } = "network-too-large",
        Damaged { cause: Message } = "network-damaged",
        Unsupported { feature: Message } = "network-unsupported",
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
        Self::Damaged { cause: message!("network-part", part, cause) }
    }
}
