//! Users' files as text.

mod choice;

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub(crate) use choice::choice;
use encoding_rs::{UTF_8, WINDOWS_1252};

use crate::{message, message::Message};

/// Decodes a file as UTF-8, or as its byte order mark says. Lines that are neither are in the code
/// page of Windows that their words suggest, so files that were joined may differ.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if !is_malformed || encoding != UTF_8 {
        return text;
    }
    let words = bytes.split_inclusive(|&c| c <= b' ').filter(|word| str::from_utf8(word).is_err());
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&Vec::from_iter(words.flatten().copied().take(16 << 10)), true);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // A few signs, such as `±` and `½`, pass for letters of the rarer encodings.
    let page = if guess.name().starts_with("windows-125") { guess } else { WINDOWS_1252 };
    let decode = |line| if str::from_utf8(line).is_ok() { UTF_8 } else { page }.decode(line).0;
    String::from_iter(bytes.split_inclusive(|&c| c == b'\n').map(decode)).into()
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
        assert_eq!(decode(b"\xFF\xFEe\x004\x00"), "e4");
    }

    #[test]
    fn a_code_page_is_found_and_leaves_lines_of_utf_8_alone() {
        use encoding_rs::{WINDOWS_1250, WINDOWS_1251};
        for (page, line) in [
            (WINDOWS_1251, "Таль, М."),
            (WINDOWS_1250, "Dvořák"),
            (WINDOWS_1252, "Muñoz"),
            (WINDOWS_1252, "Nf3± e5"),
        ] {
            let joined = ["\u{FEFF}Réti\n".as_bytes(), &page.encode(line).0].concat();
            assert_eq!(decode(&joined), format!("Réti\n{line}"));
        }
    }
}
