//! A stream of bits.

/// Fields of any width, from the lowest bit of each byte up.
#[derive(Default)]
pub(super) struct Bits {
    pub bytes: Vec<u8>,
    pub at: usize,
}

impl Bits {
    pub(super) fn put(&mut self, value: u32, width: u32) {
        for bit in 0..width {
            self.bytes.resize(self.at / 8 + 1, 0);
            self.bytes[self.at / 8] |= ((value >> bit & 1) as u8) << (self.at % 8);
            self.at += 1;
        }
    }

    pub(super) fn take(&mut self, width: u32) -> Option<u32> {
        let word = u32::from_le_bytes(*self.bytes.get(self.at / 8..)?.first_chunk()?);
        let value = word >> (self.at % 8) & ((1 << width) - 1);
        self.at += width as usize;
        Some(value)
    }
}
