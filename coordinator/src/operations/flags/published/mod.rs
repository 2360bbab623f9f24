//! Files that others publish: fetched once, held against `checksums.txt`, and then kept.

pub mod stockfish;
#[cfg(test)]
mod tests;

use std::{env, io::Read, path::PathBuf};

use indicatif::ProgressBar;
use ring::digest::{SHA256, digest};

use crate::{
    error::Result,
    files,
    operations::{ingest::download::Download, source::archive},
    store::sources::public_name,
};

pub struct Published {
    url: String,
    sha256: String,
    /// Where it is kept.
    copy: PathBuf,
}

impl Published {
    /// The `file` at the URL `folder`, or at the one in the variable `mirror`, if it has a checksum.
    pub fn find(folder: &str, mirror: &str, file: &str) -> Option<Published> {
        let mut lines = include_str!("checksums.txt").lines();
        let sha256 = lines.find_map(|line| line.strip_suffix(file)?.strip_suffix("  "))?.into();
        let folder = env::var(mirror).unwrap_or(folder.into());
        let url = format!("{}/{file}", folder.trim_end_matches('/'));
        let copy = tabiya_worker::uci::cache().unwrap_or_else(env::temp_dir).join(file);
        Some(Published { url, sha256, copy })
    }

    /// Downloads it, unless a whole copy is at hand.
    pub fn read(&self) -> Result<Vec<u8>> {
        if let Some(bytes) = files::read(&self.copy).ok().filter(|copy| sha256(copy) == self.sha256)
        {
            return Ok(bytes);
        }
        let (name, path, mut bytes) = (public_name(&self.url), self.copy.display(), Vec::new());
        let read = Download::from_any_site(&self.url).and_then(|download| {
            let bar = download.rest.identity.length.map_or(ProgressBar::hidden(), ProgressBar::new);
            bar.wrap_read(download).take(files::MAX_BYTES).read_to_end(&mut bytes)
        });
        if let Err(cause) = read.map_err(archive::reason) {
            bail!(Unavailable, "published-unreachable", name, cause, path);
        }
        if sha256(&bytes) != self.sha256 {
            bail!(Invalid, "published-checksum", name);
        }
        // A cache that cannot be written, as in a container, costs only another download.
        files::create_folder(files::folder_of(&self.copy)).ok();
        files::write(&self.copy, &bytes).ok();
        Ok(bytes)
    }
}

fn sha256(bytes: &[u8]) -> String {
    digest(&SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
