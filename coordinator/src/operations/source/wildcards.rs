//! `*` and `?` in a path. The shells of Windows leave them to the program, as a settings file does.

use std::path::{Path, PathBuf};

use tabiya_shared::message::Message;

use crate::error::{Error, Result};

/// The paths that `word` stands for, in order. A file of that very name comes before any pattern.
pub fn expand(word: &str) -> Result<Vec<PathBuf>> {
    if !word.contains(['*', '?']) || Path::new(word).exists() {
        return Ok(vec![word.into()]);
    }
    // Brackets are commoner in names, such as `Games [2024]`, than in patterns.
    let pattern = word.replace('[', "[[]");
    let options = glob::MatchOptions { case_sensitive: false, ..Default::default() };
    let matches = glob::glob_with(&pattern, options)
        .map_err(|cause| Error::invalid(Message::Text(cause.msg.into()).at(word)))?;
    let mut paths = matches
        .collect::<Result<Vec<_>, _>>()
        .map_err(|failure| Error::reading(word.as_ref(), failure.into()))?;
    paths.retain(|path| !super::is_hidden(path));
    if paths.is_empty() {
        bail!(NotFound, "source-no-match", word);
    }
    Ok(paths)
}
