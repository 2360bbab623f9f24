//! Reading files, and writing them so that neither a kill nor a power cut leaves half of one.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// The largest book, key table or list of lines that is read whole.
pub const MAX_BYTES: u64 = 256 << 20;

/// A temporary file's name is this and six letters or digits.
pub const TEMPORARY: &str = ".tabiya-";

/// Reads a file of at most [`MAX_BYTES`].
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::reading(path, cause))?;
    if bytes.len() as u64 > MAX_BYTES {
        bail!(Limit, "file-over-limit", place = path.display(), limit = MAX_BYTES >> 20);
    }
    Ok(bytes)
}

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    path.exists().then(|| read(path)).transpose()
}

/// A temporary file in the folder of `path`, to be renamed to it once it is whole. Those that
/// killed processes left there are deleted.
pub fn beside(path: &Path) -> io::Result<NamedTempFile> {
    sweep(folder_of(path));
    // `create_new` gives the user's usual permissions, where tempfile's own would be private.
    tempfile::Builder::new().prefix(TEMPORARY).make_in(folder_of(path), |path| {
        let file = File::create_new(path)?;
        // The lock tells a sweep that it is in use. One on Windows would also keep readers out.
        #[cfg(not(windows))]
        file.lock().ok();
        // Another process may have swept it up before the lock; tempfile then tries another name.
        if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
    })
}

/// Deletes the temporary files in `folder` that nobody has open.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_temporary(&entry.file_name().to_string_lossy())
            && let Some(_held) = hold_if_unused(&entry.path())
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}

#[cfg(not(windows))]
fn hold_if_unused(path: &Path) -> Option<File> {
    File::open(path).ok().filter(|file| file.try_lock().is_ok())
}

/// Windows refuses to open a file on these terms while anyone has it open to write.
#[cfg(windows)]
fn hold_if_unused(path: &Path) -> Option<File> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_DELETE: u32 = 4;
    File::options().read(true).share_mode(FILE_SHARE_DELETE).open(path).ok()
}

pub fn is_temporary(name: &str) -> bool {
    name.strip_prefix(TEMPORARY)
        .is_some_and(|rest| rest.len() == 6 && rest.bytes().all(|c| c.is_ascii_alphanumeric()))
}

/// Puts a finished temporary file in the place of `path`, for good.
pub fn replace(file: NamedTempFile, path: &Path) -> io::Result<()> {
    file.as_file().sync_all()?;
    rename(file, path)?;
    sync_folder(folder_of(path))
}

/// Puts a temporary file in the place of `path`, and syncs nothing. It stays open until then, so
/// that no sweep takes it.
pub fn rename<F>(mut file: NamedTempFile<F>, path: &Path) -> io::Result<()> {
    fs::rename(file.path(), path)?;
    file.disable_cleanup(true);
    Ok(())
}

/// Makes the names in `folder` survive a power cut. Windows has no such call, nor do some network
/// file systems.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(cause) if matches!(cause.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        outcome => outcome,
    }
}

/// Makes `folder` and those above it, for good.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
    let missing: Vec<&Path> = folder.ancestors().take_while(is_missing).collect();
    if missing.is_empty() && folder.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    missing.into_iter().try_for_each(|made| sync_folder(folder_of(made)))
}

/// Keeps others who call this out of `folder` until the answer is dropped. It is empty on a file
/// system that has no locks.
pub fn lock_folder(folder: &Path) -> io::Result<Option<File>> {
    if let Ok(itself) = File::open(folder)
        && itself.lock().is_ok()
    {
        return Ok(Some(itself));
    }
    // Windows and NFS lock only a file that is open to write.
    let path = folder.join(".tabiya.lock");
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    Ok(file.lock().is_ok().then_some(file))
}

/// Gives a file a second name, or copies it where the file system has no links.
pub fn link(from: &Path, to: &Path) -> io::Result<()> {
    fs::hard_link(from, to).or_else(|_| copy(from, to))
}

/// Copies a file to a new one, whose bytes reach the disk.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let mut copy = File::create_new(to)?;
    io::copy(&mut File::open(from)?, &mut copy).and_then(|_| copy.sync_all())
}

/// Has `put` give each file at or under `part` of the folder `from` the same place in `to`.
pub fn copy_tree(
    from: &Path,
    part: &str,
    to: &Path,
    mut put: impl FnMut(&Path, &Path) -> io::Result<()>,
) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(from.join(part)).follow_links(true).contents_first(true) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(&target).and_then(|()| sync_folder(&target))?;
        } else {
            fs::create_dir_all(folder_of(&target)).and_then(|()| put(entry.path(), &target))?;
        }
    }
    Ok(())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A temporary file [`beside`] `path` whose `bytes` have reached the disk.
pub fn staged(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let write = || {
        let mut file = beside(path)?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all().map(|()| file)
    };
    write().map_err(|cause| Error::writing(path, cause))
}

/// Replaces `path` with `bytes`, or leaves it as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let renamed = rename(staged(path, bytes)?, path);
    renamed.and_then(|()| sync_folder(folder_of(path))).map_err(|cause| Error::writing(path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_what_was_abandoned_and_leaves_what_is_being_written() {
        let folder = tempfile::tempdir().unwrap();
        let (path, abandoned) = (folder.path().join("book"), folder.path().join(".tabiya-abc123"));
        let mut file = beside(&path).unwrap();
        file.write_all(b"whole").and_then(|()| fs::write(&abandoned, "half")).unwrap();
        sweep(folder.path());
        assert!(!abandoned.exists());
        replace(file, &path).unwrap();
        assert_eq!(read(&path).unwrap(), b"whole");
    }
}
