//! Users' files as text.

mod choice;

use std::borrow::Cow;

pub(crate) use choice::choice;

use crate::{message, message::Message};

/// Decodes a file as UTF-8, or as its byte order mark says. Bytes that fit neither become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Turns a file in UTF-16 into UTF-8. Any other keeps its bytes, since PGN may be in a code page.
pub fn narrow(bytes: &[u8]) -> Cow<'_, [u8]> {
    match bytes {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => decode(bytes).into_owned().into_bytes().into(),
        _ => bytes.into(),
    }
}

/// A piece of input that is short and plain enough to quote in a message.
pub fn excerpt(bytes: &[u8]) -> String {
    const LONGEST: usize = 100;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]);
    let ellipsis = if bytes.len() > LONGEST { "…" } else { "" };
    text.replace(char::is_control, " ") + ellipsis
}

/// `cause`, said of a file's line.
pub fn at_line(line: impl std::fmt::Display, cause: Message) -> Message {
    message!("book-line", line, cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        assert_eq!(decode(b"\xEF\xBB\xBF1. e4"), "1. e4");
        assert_eq!(*narrow(b"\xFF\xFEe\x004\x00"), *b"e4");
    }
}
