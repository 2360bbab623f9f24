//! Where a download stopped, so that the next ingest can go on from there.
//!
//! A checkpoint takes the place of a source's stamp, and is committed with the games before it.
//! Whatever makes the store doubt that it has a source's games forgets its stamp, and so this too.

use serde::{Deserialize, Serialize};

/// A checkpoint lists the games so far that have no Lichess id, if they are no more than this.
pub const MAX_COPIES: usize = 20_000;

/// A place in a download at which reading can begin.
#[derive(Clone, Serialize, Deserialize)]
pub struct Offset {
    /// The stamp of the whole source.
    pub stamp: String,
    pub bytes: u64,
    /// Whether pzstd's frames follow, or else plain text.
    pub compressed: bool,
}

/// An offset, and what the collector knew there.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    pub offset: Offset,
    pub games: u64,
    pub lines: u64,
    /// The text before the offset that was yet to be read, in Base64.
    pub pending: String,
    /// The id of each such game, and how often it has come again.
    pub copies: Vec<(u64, u32)>,
}
