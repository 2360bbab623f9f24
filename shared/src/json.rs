//! Measures JSON before it is read.
//!
//! Two bytes of JSON can become hundreds in memory, so a limit on a text's length does not bound
//! what reading it takes. A limit on its values does.

/// The values in `json`, however deep. An array or object counts too, and twice if it is empty.
/// Text that is no JSON gives no fewer than a reader would take before it failed.
pub fn count_values(json: &[u8]) -> usize {
    let (mut count, mut in_string, mut bytes) = (1, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => drop(bytes.next()),
            b'[' | b'{' | b',' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_within_a_string_are_not_values() {
        assert_eq!(count_values(br#"{"a": [1, 2], "b": "[,\",]"}"#), 5);
    }
}
