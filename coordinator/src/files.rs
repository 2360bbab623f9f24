//! Reading and writing the user's files.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use tempfile::NamedTempFile;

use crate::error::{Error, Kind, Result};

/// The largest book, key table or list of lines that is read whole.
pub const MAX_BYTES: u64 = 256 << 20;

/// Reads a file of at most [`MAX_BYTES`].
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, cause))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Kind::Limit.error(format!(
            "{} is over the limit of {} MiB",
            path.display(),
            MAX_BYTES >> 20
        )));
    }
    Ok(bytes)
}

/// A temporary file in the folder of `path`, to be renamed to it once it is whole.
pub fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `create_new` gives the user's usual permissions, where tempfile's own would be private.
    tempfile::Builder::new().prefix(".tabiya-").make_in(folder, |path| File::create_new(path))
}

/// Replaces `path` with what `fill` writes, or leaves it as it was.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let write = || {
        let mut file = beside(path)?;
        fill(file.as_file_mut())?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| Error::io("write", path, cause))
}

/// Replaces `path` with `bytes`, or leaves it as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}
