//! Clients' sources, spooled in the store's folder until their run has ended.

use std::{fs, path::PathBuf, time::Duration};

use futures_util::{Stream, TryStreamExt};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;

use super::{Run, State};
use crate::{
    error::{Error, Kind, Result},
    files,
    store::{Store, UPLOADS},
};

/// How long an upload waits for a run to name it.
pub const UNCLAIMED_LIFE: Duration = Duration::from_secs(24 * 3600);

fn folder(store: &Store) -> PathBuf {
    store.folder().join(UPLOADS)
}

/// Spools a whole upload or nothing, and gives its id.
pub async fn spool<B: AsRef<[u8]>>(
    store: &Store,
    pieces: impl Stream<Item = Result<B>>,
) -> Result<String> {
    let mut pieces = std::pin::pin!(pieces);
    let id = format!("{:032x}", fastrand::u128(..));
    let path = folder(store).join(&id);
    let failure = |cause| Error::writing(&path, cause);
    files::create_folder(&folder(store)).map_err(failure)?;
    let (file, temporary) = files::beside(&path).map_err(failure)?.into_parts();
    let mut file = tokio::fs::File::from_std(file);
    while let Some(piece) = pieces.try_next().await.map_err(|error| match error {
        error if error.kind == Kind::Limit => error.in_setting("max-upload"),
        error => error,
    })? {
        file.write_all(piece.as_ref()).await.map_err(failure)?;
    }
    file.flush().await.map_err(failure)?;
    file.sync_all().await.map_err(failure)?;
    files::rename(NamedTempFile::from_parts(file, temporary), &path).map_err(failure)?;
    files::sync_folder(&folder(store)).map_err(failure)?;
    Ok(id)
}

pub fn path(store: &Store, id: &str) -> Result<PathBuf> {
    Some(folder(store).join(id))
        .filter(|path| id.bytes().all(|c| c.is_ascii_hexdigit()) && path.is_file())
        .and_then(|path| std::path::absolute(path).ok())
        .ok_or_else(|| error!(NotFound, "upload-gone"))
}

pub fn remove(store: &Store, id: &str) {
    fs::remove_file(folder(store).join(id)).ok();
}

/// Deletes what is older than `age` and of no use to any of `runs`.
pub fn sweep(store: &Store, runs: &[Run], age: Duration) {
    let needy = || runs.iter().filter(|run| !matches!(run.state, State::Done | State::Cancelled));
    for file in fs::read_dir(folder(store)).into_iter().flatten().flatten() {
        let needed = needy().flat_map(|run| &run.uploads).any(|id| file.file_name() == **id);
        let modified = file.metadata().and_then(|metadata| metadata.modified());
        if !needed && modified.is_ok_and(|time| time.elapsed().unwrap_or_default() >= age) {
            fs::remove_file(file.path()).ok();
        }
    }
}
