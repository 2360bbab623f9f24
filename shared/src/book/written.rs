//! A book as the bytes of a file.

/// The content of a file, and what did not get into it.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The file.
    pub bytes: Vec<u8>,
    /// The entries in it.
    pub entries: usize,
    /// Entries that this format cannot hold: their position is unknown, or their move illegal.
    pub unplaced: usize,
    /// Entries left out because another position has their 32-bit key.
    pub collided: usize,
}

impl Written {
    /// What the file lacks and why, to follow its name in a sentence.
    pub fn loss(&self) -> Option<String> {
        let causes = [
            (
                self.unplaced,
                "whose position is unknown or move illegal, which its format cannot hold",
            ),
            (self.collided, "whose 32-bit key an earlier position has"),
        ];
        let causes = causes.iter().filter(|(count, _)| *count > 0);
        let causes: Vec<_> = causes.map(|(count, cause)| format!("{count} {cause}")).collect();
        (!causes.is_empty()).then(|| format!("lost entries: {}", causes.join("; ")))
    }
}
