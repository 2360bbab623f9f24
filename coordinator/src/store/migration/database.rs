//! The files of sled in which formats 1 to 3 kept all records.

use std::{
    fs,
    io::ErrorKind::StorageFull,
    path::Path,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use crate::{
    error::{Error, Result},
    files,
    store::{folder, records::Change},
};

/// sled can loop for ever on damaged files. It is given this long for each record, and a second
/// more for each ten megabytes.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Takes changes in their order.
pub type Visit<'a> = &'a mut dyn FnMut(Change<'_>) -> Result<()>;

/// Visits the records that can be read in `database`, and says whether those are all. sled writes to
/// whatever it opens, so it is given copies among the temporary files of `store`.
pub fn read(database: &Path, store: &Path, visit: Visit<'_>) -> Result<bool> {
    if !database.is_dir() || read_copy(database, store, |_| true, visit)? {
        return Ok(true);
    }
    // Without its settings and its snapshot, sled starts from the log alone.
    read_copy(database, store, |name| name != "conf" && !name.starts_with("snap."), visit)?;
    read_copy(database, store, |_| true, visit).map(|_| false)
}

fn read_copy(
    database: &Path,
    store: &Path,
    is_wanted: fn(&str) -> bool,
    visit: Visit<'_>,
) -> Result<bool> {
    let (copy, mut bytes) = (folder::scratch(store)?, 0);
    let put = |from: &Path, to: &Path| {
        if is_wanted(&from.file_name().unwrap_or_default().to_string_lossy()) {
            bytes += std::io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?)?;
        }
        Ok(())
    };
    files::copy_tree(database, "", copy.path(), put)
        .map_err(|cause| Error::writing(store, cause))?;
    let (sender, records) = mpsc::sync_channel(16);
    // Unless it is temporary, sled syncs its files when it is dropped, and panics on a full disk.
    let config = sled::Config::new().path(copy.path()).temporary(true);
    let config = config.cache_capacity(64 << 20).flush_every_ms(None);
    let reader = thread::Builder::new().spawn(move || {
        let (database, mut outcome) = (config.open()?, Ok(()));
        for table in database.tree_names() {
            let tree = database.open_tree(&table)?;
            let send = |row: sled::Result<_>| row.map(|row| _ = sender.send((table.clone(), row)));
            if let Err(error) = tree.iter().try_for_each(send) {
                // What follows the damage is reached from the other end.
                outcome = tree.iter().rev().try_for_each(send).and(Err(error));
            }
        }
        outcome
    });
    let reader = reader.map_err(Error::no_thread)?;
    loop {
        match records.recv_timeout(TIMEOUT + Duration::from_secs(bytes / 10_000_000)) {
            Ok((table, (key, value))) => visit(Change {
                table: &String::from_utf8_lossy(&table),
                key: &key,
                value: Some(&value),
            })?,
            Err(RecvTimeoutError::Timeout) => return Ok(false),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    match reader.join() {
        // A failed write says nothing of the records. sled may pass it on without its number.
        Ok(Err(sled::Error::Io(cause)))
            if cause.to_string().contains("os error") || cause.kind() == StorageFull =>
        {
            Err(Error::writing(store, cause))
        }
        outcome => Ok(matches!(outcome, Ok(Ok(())))),
    }
}
