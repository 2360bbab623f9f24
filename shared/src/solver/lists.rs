//! Lists of numbers by key, in compressed sparse rows.

/// In a list of targets, an edge that leads to no node.
pub(crate) const NOWHERE: u32 = u32::MAX;

pub(crate) struct Lists {
    /// Where each key's list begins, and where the last one ends.
    first: Vec<u32>,
    pub items: Vec<u32>,
}

impl Lists {
    /// No lists yet.
    pub fn new() -> Lists {
        Lists { first: vec![0], items: Vec::new() }
    }

    /// Groups pairs of a key and an item.
    pub fn of(keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Lists {
        let mut first = vec![0; keys + 1];
        pairs.clone().for_each(|(key, _)| first[key as usize] += 1);
        (1..=keys).for_each(|key| first[key] += first[key - 1]);
        let mut items = vec![0; first[keys] as usize];
        pairs.for_each(|(key, item)| {
            first[key as usize] -= 1;
            items[first[key as usize] as usize] = item;
        });
        Lists { first, items }
    }

    /// Adds the list of the next key.
    pub fn push(&mut self, items: impl Iterator<Item = u32>) {
        self.items.extend(items);
        self.first.push(self.items.len() as u32);
    }

    pub fn keys(&self) -> usize {
        self.first.len() - 1
    }

    #[inline]
    pub fn get(&self, key: usize) -> &[u32] {
        &self.items[self.first[key] as usize..self.first[key + 1] as usize]
    }
}
