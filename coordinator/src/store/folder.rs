//! The store's folder: what lies in it, who has it, and which version it is.

use std::{
    env,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use tabiya_shared::{message, message::Message};
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    error::{Error, Result},
    files,
};

/// The newest layout that this release can open.
pub const FORMAT_VERSION: u32 = 4;

pub const VERSION: &str = "format";
pub const JOURNALS: [&str; 2] = ["journal", "journal-copy"];
pub const INDEXES: &str = "indexes";
pub const CHECKSUMS: &str = "checksums";
pub const RUNS: &str = "runs";
pub const ANALYSES: &str = "analyses";
pub const RESULTS: &str = "results";
/// The folder of sled, which no record names and no backup has.
pub const POSITIONS: &str = "positions";
pub const RELEASES: [&str; 2] = ["releases", "releases-copy"];
/// The folders of the files that records name.
pub const OF_FILES: [&str; 7] =
    [INDEXES, CHECKSUMS, RUNS, ANALYSES, RESULTS, RELEASES[0], RELEASES[1]];
/// Emptied at each start.
pub const TEMPORARY: &str = "tmp";
pub const LOCK: &str = "lock";
pub const OWNER: &str = "owner";
/// Is there from the start of a restore to its end.
pub const RESTORING: &str = "restoring";
/// Is there until an upgrade ends, and names the copy among those set aside that it reads.
pub const UPGRADING: &str = "upgrading";
pub const UPLOADS: &str = "uploads";
/// Holds room for the records of a prune on a full disk.
pub const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 128 << 10;
pub const SET_ASIDE: &str = "set-aside";

/// How long to wait for an owner that has yet to write its name.
const FOR_A_NAME: Duration = Duration::from_secs(1);

/// An error that names damage, and says what to do.
pub fn damage(fault: Message) -> Error {
    error!(Store, "store-damage", fault)
}

pub fn damaged(path: &Path, how: Message) -> Message {
    message!("store-file-damaged", path = path.display(), how)
}

pub fn damaged_or_missing(path: &Path) -> Error {
    damage(message!("store-file-lost", path = path.display()))
}

/// Takes the store for this process, or says who has it.
/// The owner's name is in a file of its own because Windows lets nobody read a locked one.
pub fn lock(folder: &Path) -> Result<File> {
    let began = Instant::now();
    let file = open_lock(folder).map_err(|cause| Error::writing(&folder.join(LOCK), cause))?;
    while let Err(refusal) = file.try_lock() {
        if owner(folder).is_some() || began.elapsed() >= FOR_A_NAME {
            return Err(refused(folder, refusal));
        }
        thread::sleep(Duration::from_millis(10));
    }
    // The name is a courtesy, which a full disk need not stop a command for.
    fs::write(folder.join(OWNER), format!("process {}", std::process::id())).ok();
    Ok(file)
}

fn open_lock(folder: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(folder.join(LOCK))
}

/// Whether this user may not change the store, or nobody may.
pub fn is_read_only(folder: &Path) -> bool {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    open_lock(folder)
        .is_err_and(|cause| matches!(cause.kind(), PermissionDenied | ReadOnlyFilesystem))
}

/// `None` while the name is being written.
fn owner(folder: &Path) -> Option<String> {
    fs::read_to_string(folder.join(OWNER)).ok().filter(|name| !name.is_empty())
}

/// Keeps writers out of the store without writing to it.
pub fn lock_unchanged(folder: &Path) -> Result<Option<File>> {
    let Ok(file) = File::open(folder.join(LOCK)) else { return Ok(None) };
    file.try_lock_shared().map(|()| Some(file)).map_err(|refusal| refused(folder, refusal))
}

fn refused(folder: &Path, refusal: TryLockError) -> Error {
    match refusal {
        TryLockError::WouldBlock => {
            let owner =
                owner(folder).map_or_else(|| message!("store-other-process"), Message::Text);
            error!(Conflict, "store-in-use", folder = folder.display(), owner)
        }
        TryLockError::Error(cause) => Error::writing(&folder.join(LOCK), cause),
    }
}

/// Fails unless the folder has had a store in it.
pub fn require_store(folder: &Path) -> Result<()> {
    let marks = [VERSION, JOURNALS[0], INDEXES, RESTORING];
    if marks.iter().any(|name| folder.join(name).exists()) {
        return Ok(());
    }
    bail!(NotFound, "store-missing", folder = folder.display())
}

/// Whether a restore began here and did not end.
pub fn is_half_restored(folder: &Path) -> bool {
    folder.join(RESTORING).exists() && !folder.join(VERSION).exists()
}

pub fn refuse_half_restored(folder: &Path) -> Result<()> {
    if is_half_restored(folder) {
        bail!(Store, "store-half-restored", folder = folder.display());
    }
    Ok(())
}

/// Deletes all that a store or a backup may have in `folder`, its version first.
pub fn clear(folder: &Path) -> io::Result<()> {
    let others = [VERSION, UPGRADING, RESERVE, TEMPORARY, POSITIONS];
    for name in others.into_iter().chain(JOURNALS).chain(OF_FILES) {
        let path = folder.join(name);
        if path.exists() {
            remove(&path)?;
        }
    }
    files::sweep(folder);
    Ok(())
}

fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

/// The version that the store says it has, if it says any.
pub fn version(folder: &Path) -> Result<Option<u32>> {
    let path = folder.join(VERSION);
    if !path.exists() {
        return Ok(None);
    }
    match tabiya_shared::text::decode(&files::read(&path)?).trim().parse::<u32>() {
        Ok(version @ 1..) => known(folder, version).map(Some),
        _ => Err(damage(damaged(&path, message!("store-no-version")))),
    }
}

/// Refuses a version that is later than ours.
pub fn known(folder: &Path, version: u32) -> Result<u32> {
    if version > FORMAT_VERSION {
        bail!(Store, "store-newer", folder = folder.display(), version, newest = FORMAT_VERSION);
    }
    Ok(version)
}

pub fn write_version(folder: &Path, version: u32) -> Result<()> {
    files::write(&folder.join(VERSION), format!("{version}\n").as_bytes())
}

/// Makes the folders that are missing, and deletes what killed processes left. A temporary copy
/// stays while a reader holds its lock.
pub fn prepare(folder: &Path) -> Result<()> {
    for name in OF_FILES.into_iter().chain([TEMPORARY]) {
        let path = folder.join(name);
        files::create_folder(&path).map_err(|cause| Error::writing(&path, cause))?;
    }
    let list = |folder| fs::read_dir(folder).into_iter().flatten().flatten();
    let prefix = prefix_outside(folder);
    let outside =
        list(env::temp_dir()).filter(|it| it.file_name().to_string_lossy().starts_with(&prefix));
    for path in list(folder.join(TEMPORARY)).chain(outside).map(|entry| entry.path()) {
        if lock_unchanged(&path).is_ok() {
            remove(&path).ok();
        }
    }
    for inner in ["", UPLOADS].into_iter().chain(OF_FILES) {
        files::sweep(&folder.join(inner));
    }
    Ok(())
}

/// Makes the reserve, if there is room for it.
pub fn reserve(folder: &Path) {
    let path = folder.join(RESERVE);
    let is_there = path.metadata().is_ok_and(|about| about.len() == RESERVE_BYTES as u64);
    if !is_there && fs::write(&path, vec![0; RESERVE_BYTES]).is_err() {
        fs::remove_file(path).ok();
    }
}

/// A folder on the store's disk that goes when it is dropped, or at the next start. A store that
/// cannot be written to has it among the system's temporary files.
pub fn scratch(folder: &Path) -> Result<TempDir> {
    let path = folder.join(TEMPORARY);
    tempfile::tempdir_in(&path)
        .or_else(|cause| if is_read_only(folder) { scratch_outside(folder) } else { Err(cause) })
        .map_err(|cause| Error::writing(&path, cause))
}

/// The same among the system's temporary files, where no other user may read it.
pub fn scratch_outside(folder: &Path) -> io::Result<TempDir> {
    let (mut builder, prefix) = (tempfile::Builder::new(), prefix_outside(folder));
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(&prefix).tempdir()
}

fn prefix_outside(folder: &Path) -> String {
    let path = dunce::canonicalize(folder).unwrap_or_default();
    format!(".tabiya-{:016x}-", xxh3_64(path.as_os_str().as_encoded_bytes()))
}

/// Keeps the file `name` of the store among those that are set aside, if it is there.
pub fn copy_aside(folder: &Path, name: impl AsRef<Path>) -> Result<Option<PathBuf>> {
    put_aside(folder, &folder.join(&name), name.as_ref(), files::link)
}

/// Moves a file or folder of the store among those that are set aside, if it is there.
pub fn move_aside(folder: &Path, name: impl AsRef<Path>) -> Result<Option<PathBuf>> {
    put_aside(folder, &folder.join(&name), name.as_ref(), |from, to| fs::rename(from, to))
}

/// Has `put` set `from` aside under `name`, which is numbered if it is taken.
pub fn put_aside(
    folder: &Path,
    from: &Path,
    name: &Path,
    put: fn(&Path, &Path) -> io::Result<()>,
) -> Result<Option<PathBuf>> {
    let first = folder.join(SET_ASIDE).join(name);
    if from.symlink_metadata().is_err() {
        return Ok(None);
    }
    let numbered = (2..).map(|number: u32| first.with_added_extension(number.to_string()));
    let to = [first.clone()].into_iter().chain(numbered).find(|path| !path.exists());
    let to = to.expect("some number is free");
    files::create_folder(files::folder_of(&to))
        .and_then(|()| put(from, &to))
        .and_then(|()| {
            [&to, from].iter().try_for_each(|path| files::sync_folder(files::folder_of(path)))
        })
        .map_err(|cause| Error::writing(from, cause))?;
    Ok(Some(to))
}
