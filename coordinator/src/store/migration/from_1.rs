//! What format 1 lacked: checksums of its files, and the inputs that each run was given.

use std::fs;

use serde_json::Value;
use tabiya_shared::message;

use crate::{
    error::{Error, Kind, Result},
    store::{
        Inputs, Store,
        folder::{INDEXES, RUNS},
        games::{
            catalog::{self, CATALOG, DOUBT},
            index_file,
        },
        saved::checksum,
    },
};

pub fn add_checksums(store: &Store) -> Result<()> {
    let (folder, mut catalog) = (store.folder(), store.catalog()?);
    let indexes = folder.join(INDEXES);
    for record in &mut catalog.indexes {
        match index_file::read_whole(&indexes.join(&record.file)) {
            Ok(index) => {
                index_file::write_checksums(folder, &record.file, &index)?;
                record.header = Some(index.header());
            }
            // With no header, the index gives an error wherever it is needed.
            Err(error) if error.kind == Kind::Store => {}
            Err(error) => return Err(error),
        }
    }
    // Format 1 deleted these at each start. A part of one is what a kill leaves, but a whole one
    // most likely means that sled has gone back to an older catalog.
    for path in catalog.strays(folder).into_iter().map(|name| indexes.join(name)) {
        if index_file::read_whole(&path).is_ok() {
            let doubt = message!("store-lost-index", path = path.display());
            store.table(catalog::TABLE).put(DOUBT, &doubt.to_string())?;
        } else if path.is_file() {
            fs::remove_file(&path).map_err(|cause| Error::writing(&path, cause))?;
        }
    }
    store.table(catalog::TABLE).put(CATALOG, &catalog)?;

    for entry in fs::read_dir(folder.join(RUNS)).into_iter().flatten().flatten() {
        let (name, path) = (format!("{RUNS}/{}", entry.file_name().display()), entry.path());
        if name.ends_with(".json") {
            let bytes = fs::read(&path).map_err(|cause| Error::reading(&path, cause))?;
            store.saved().checksums.put(name, &checksum(&bytes))?;
        }
    }
    Ok(())
}

/// A run that may start again is given the store as it is now. Later formats may still have such
/// runs of format 1.
pub fn fix_inputs(store: &Store) -> Result<()> {
    for (key, run) in store.table::<Value>("runs").scan([])? {
        let is_over = run["state"] == "done" || run["state"] == "cancelled";
        if let Some(id) = run["id"].as_u64().filter(|_| !is_over)
            && store.inputs().get(key)?.is_none()
        {
            store.fix_inputs(id, Inputs::default())?;
        }
    }
    Ok(())
}
