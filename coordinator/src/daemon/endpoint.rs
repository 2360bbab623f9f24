//! The file in a store's folder by which other commands find the daemon that has the store.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    files,
    operations::{from_json, to_json},
};

/// The header that carries the credential.
pub const HEADER: &str = "tabiya-local";

#[derive(Serialize, Deserialize)]
pub struct LocalEndpoint {
    /// A gRPC port on loopback with no TLS, whatever the daemon's public address is.
    pub address: String,
    /// Only the daemon's user can read it, so whoever has it may name any of that user's files.
    pub credential: String,
}

pub fn new_credential() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|cause| error!(Io, "no-random-numbers", cause))?;
    Ok(blake3::Hash::from(bytes).to_string())
}

fn path(folder: &Path) -> PathBuf {
    folder.join("daemon.json")
}

impl LocalEndpoint {
    pub fn write(&self, folder: &Path) -> Result<()> {
        let (json, path) = (to_json(self)?, path(folder));
        // tempfile's files are private to their owner. On Windows they are as private as the folder.
        let write = || {
            let mut file = tempfile::Builder::new().prefix(files::TEMPORARY).tempfile_in(folder)?;
            file.write_all(json.as_bytes())?;
            files::rename(file, &path)
        };
        write().map_err(|cause| Error::writing(&path, cause))
    }

    /// `None` if there is none, or it is another user's.
    pub fn read(folder: &Path) -> Option<LocalEndpoint> {
        from_json(&fs::read(path(folder)).ok()?).ok()
    }

    pub fn remove(folder: &Path) {
        fs::remove_file(path(folder)).ok();
    }
}
