//! Compressed files as others publish them.

/// A Zstandard file as pzstd writes it, but with frames of `frame` bytes of text.
pub fn pzstd(text: &[u8], frame: usize) -> Vec<u8> {
    let framed = |text| {
        let frame = zstd::encode_all(text, 1).unwrap();
        [&b"\x50\x2A\x4D\x18\x04\0\0\0"[..], &(frame.len() as u32).to_le_bytes(), &frame].concat()
    };
    text.chunks(frame).flat_map(framed).collect()
}
