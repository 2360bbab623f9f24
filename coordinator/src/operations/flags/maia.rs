//! Maia's networks by name, such as `maia-1500`: fetched from their makers once, and then kept.

use std::path::Path;

use super::published::Published;
use crate::{error::Result, files};

/// It names a commit, so its files cannot change.
const FOLDER: &str = "https://raw.githubusercontent.com/CSSLab/maia-chess/\
                      e464f161c295f4246c2082f7b36d646d9bd14e7c/maia_weights";

/// The network that `word` names. A file of that very name comes first.
pub fn named(word: &Path) -> Option<Published> {
    let file = format!("{}.pb.gz", word.display());
    Published::find(FOLDER, "MAIA_MIRROR", &file).filter(|_| !word.is_file())
}

/// The network that `word` names, or else the file.
pub fn read(word: &Path) -> Result<Vec<u8>> {
    named(word).map_or_else(|| files::read(word), |network| network.read())
}
