//! The private files in a store's folder by which its user finds the daemon, and gets in.

use std::{fs, io::Write, path::Path};

use serde::{Deserialize, Serialize};
use tabiya_worker::link::SECRET_FILE;

use crate::{
    error::{Error, Result},
    files,
    operations::{from_json, to_json},
};

/// The header that carries the credential.
pub const HEADER: &str = "tabiya-local";
const FILE: &str = "daemon.json";
/// Leads a browser to the page.
pub const REDIRECT_FILE: &str = "page.html";

#[derive(Serialize, Deserialize)]
pub struct LocalEndpoint {
    /// A gRPC port on loopback with no TLS, whatever the daemon's public address is.
    pub address: String,
    /// Only the daemon's user can read it, so whoever has it may name any of that user's files.
    pub credential: String,
}

/// tempfile's files are private to their owner. On Windows they are as private as the folder.
pub fn write_private(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let folder = files::folder_of(path);
        let mut file = tempfile::Builder::new().prefix(files::TEMPORARY).tempfile_in(folder)?;
        file.write_all(text.as_bytes())?;
        files::rename(file, path)
    };
    write().map_err(|cause| Error::writing(path, cause))
}

impl LocalEndpoint {
    pub fn write(&self, folder: &Path, secret: &str) -> Result<()> {
        write_private(&folder.join(SECRET_FILE), secret)?;
        write_private(&folder.join(FILE), &to_json(self)?)
    }

    /// `None` if there is none, or it is another user's.
    pub fn read(folder: &Path) -> Option<LocalEndpoint> {
        from_json(&fs::read(folder.join(FILE)).ok()?).ok()
    }

    pub fn remove(folder: &Path) {
        for name in [FILE, SECRET_FILE, REDIRECT_FILE] {
            fs::remove_file(folder.join(name)).ok();
        }
    }
}
