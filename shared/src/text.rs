//! Users' files as text.

mod choice;

use std::{borrow::Cow, collections::BTreeSet};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub(crate) use choice::choice;
use encoding_rs::*;

use crate::{message, message::Message};

/// Decodes a file, or whole lines of one, as UTF-8 or UTF-16. Lines that are neither are in the code
/// page of Windows that their words suggest, so files that were joined may differ.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Some(encoding) = utf16(bytes) {
        return encoding.decode(bytes).0;
    }
    if let Ok(text) = str::from_utf8(bytes) {
        return text.trim_start_matches('\u{FEFF}').into();
    }
    let page = code_page(bytes);
    let decode = |line| if str::from_utf8(line).is_ok() { UTF_8 } else { page }.decode(line).0;
    String::from_iter(bytes.split_inclusive(|c| matches!(c, b'\n' | b'\r')).map(decode)).into()
}

/// The kind of UTF-16 that a file with this `start` is in. Where it has no byte order mark, the
/// zeros beside its Latin letters show it. A Polyglot book has at most one such pair in four.
pub fn utf16(start: &[u8]) -> Option<&'static Encoding> {
    let pairs = start[..start.len().min(512)].as_chunks().0;
    let fits = |unit: fn([u8; 2]) -> u16| {
        let latin = pairs.iter().filter(|&&pair| (9..127).contains(&unit(pair))).count();
        pairs.first().is_some_and(|&pair| unit(pair) == 0xFEFF) || 3 * latin > pairs.len()
    };
    fits(u16::from_le_bytes).then_some(UTF_16LE).or(fits(u16::from_be_bytes).then_some(UTF_16BE))
}

fn code_page(bytes: &[u8]) -> &'static Encoding {
    let words = bytes.split_inclusive(|&c| c <= b' ').filter(|word| str::from_utf8(word).is_err());
    let words = BTreeSet::from_iter(words.take(256).map(|word| &word[..word.len().min(64)]));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    words.iter().for_each(|word| _ = detector.feed(word, false));
    let guess = detector.guess(None, Utf8Detection::Deny);

    let letters = |word: &&[u8]| word.iter().filter(|&&c| c >= 0xC0).count();
    let unmixed = words.iter().filter(|word| !word.iter().any(u8::is_ascii_alphabetic));
    let not_latin: usize = unmixed.map(letters).filter(|&letters| letters > 1).sum();
    if 2 * not_latin > words.iter().map(letters).sum() {
        // A short name could be in any alphabet, and in chess Cyrillic is the commonest.
        let others = [WINDOWS_1253, ISO_8859_7, WINDOWS_1255, WINDOWS_1256];
        return if not_latin > 5 && others.contains(&guess) { guess } else { WINDOWS_1251 };
    }
    // A few signs, such as `±` and `½`, pass for letters of the rarer encodings.
    if guess.name().starts_with("windows-125") { guess } else { WINDOWS_1252 }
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
    fn utf_16_is_known_with_no_mark_and_a_binary_book_is_none() {
        let text = "[White \"Таль\"]\r\n1. e4";
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(decode(&Vec::from_iter(text.encode_utf16().flat_map(bytes))), text);
        }
        assert_eq!(utf16(&b"\x46\x3B\x96\x18\x16\x91\xFC\x9C\0A\0B\0\0\0\0".repeat(9)), None);
    }

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        assert_eq!(decode(b"\xEF\xBB\xBF1. e4"), "1. e4");
        assert_eq!(decode(b"\xFF\xFEe\x004\x00"), "e4");
    }

    #[test]
    fn a_code_page_is_found_and_leaves_lines_of_utf_8_alone() {
        for (page, line) in [
            (WINDOWS_1251, "Таль, М."),
            (WINDOWS_1251, "[White \"Ли\"]"),
            (WINDOWS_1251, "Со"),
            (WINDOWS_1251, "Ян"),
            (WINDOWS_1255, "גלפנד, בוריס"),
            (WINDOWS_1250, "Dvořák"),
            (WINDOWS_1252, "Muñoz"),
            (WINDOWS_1252, "Nf3± e5"),
        ] {
            let joined = ["\u{FEFF}Réti\n".as_bytes(), &page.encode(line).0].concat();
            assert_eq!(decode(&joined), format!("Réti\n{line}"));
        }
    }
}
