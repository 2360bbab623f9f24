//! Whether the store's disk takes writes.

use std::{
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::error::{Error, Result};

const PROBE_EVERY: Duration = Duration::from_millis(250);
/// A probe writes at least a block, and no more than the largest index.
const PROBE_BYTES: (u64, u64) = (4 << 10, 64 << 20);

/// Remembers a failed write until one like it succeeds.
#[derive(Default)]
pub struct Health(Mutex<Option<Failure>>);

struct Failure {
    error: Error,
    /// A limit on the size of files fails a write by its offset, and a full disk by its size.
    offset: u64,
    size: u64,
    tried: Instant,
}

impl Health {
    /// Notes that `size` bytes could not be written at `offset` of a file, and passes the error on.
    pub fn note(&self, error: Error, offset: u64, size: u64) -> Error {
        let mut failure = self.0.lock();
        let (offset, size) = failure
            .as_ref()
            .map_or((offset, size), |old| (old.offset.max(offset), old.size.max(size)));
        *failure = Some(Failure { error: error.clone(), offset, size, tried: Instant::now() });
        error
    }

    /// Gives the last failure, unless such a write succeeds in `folder` now.
    pub fn check(&self, folder: &Path) -> Result<()> {
        let mut failure = self.0.lock();
        let Some(Failure { error, offset, size, tried }) = &mut *failure else { return Ok(()) };
        if tried.elapsed() >= PROBE_EVERY {
            if probe(folder, *offset, *size).is_ok() {
                *failure = None;
                return Ok(());
            }
            *tried = Instant::now();
        }
        Err(error.clone())
    }
}

fn probe(folder: &Path, offset: u64, size: u64) -> io::Result<()> {
    let (mut file, written) =
        (tempfile::tempfile_in(folder)?, size.clamp(PROBE_BYTES.0, PROBE_BYTES.1));
    file.seek(SeekFrom::Start(offset + size.saturating_sub(written)))?;
    io::copy(&mut io::repeat(1).take(written), &mut file)?;
    file.sync_data()
}
