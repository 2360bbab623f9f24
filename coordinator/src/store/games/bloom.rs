//! A Bloom filter of game ids, which spares nearly every new game a search through the store.

use tabiya_shared::games::GameId;

/// Each id sets four bits of one word, so it costs one cache miss.
pub struct Bloom(Vec<u64>);

impl Bloom {
    pub fn new(bytes: usize) -> Bloom {
        Bloom(vec![0; bytes / 8 + 1])
    }

    pub fn bytes(&self) -> usize {
        self.0.len() * 8
    }

    #[inline]
    fn place(&self, id: GameId) -> (usize, u64) {
        let hash = id.mixed(1);
        let word = (u128::from(hash) * self.0.len() as u128) >> 64;
        (word as usize, (0..4).fold(0, |bits, n| bits | 1 << (hash >> (6 * n) & 63)))
    }

    #[inline]
    pub fn insert(&mut self, id: GameId) {
        let (word, bits) = self.place(id);
        self.0[word] |= bits;
    }

    #[inline]
    pub fn may_hold(&self, id: GameId) -> bool {
        let (word, bits) = self.place(id);
        self.0[word] & bits == bits
    }
}
