//! Where games come from.

pub mod archive;
mod unpacked;

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Deserializer, Serialize};
use tabiya_shared::message::Message;
pub use unpacked::Unpacked;

use crate::{
    error::{Error, Result},
    store::sources::public_name,
};

/// One stream of PGN, plain or compressed, or of opening names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// What the store knows it as: its full path, the [`public_name`] of its URL, or `stdin`.
    #[serde(deserialize_with = "without_secrets")]
    pub name: String,
    pub location: Location,
}

fn without_secrets<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    String::deserialize(input).map(|name| public_name(&name))
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    /// In a file on the machine that runs the operation.
    File(PathBuf),
    /// Behind an HTTP or HTTPS address.
    Url(String),
    Stdin,
}

/// The endings of the files that are read from a folder or an archive, besides other archives.
const ENDINGS: [&str; 2] = ["pgn", "tsv"];

/// Whether a file that was not named by itself should be read, or else be named as unreadable.
pub fn is_wanted(path: &Path) -> bool {
    let is_read =
        [&ENDINGS[..], &archive::ENDINGS].iter().any(|any| archive::has_ending(path, any));
    !is_hidden(path) && (is_read || archive::is_unread(path))
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// The sources that a user means by files, folders, patterns such as `*.pgn`, URLs and `-`. Each
/// file of a folder is one.
pub fn resolve(words: &[String]) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for word in words {
        match url::Url::parse(word) {
            _ if word == "-" => {
                sources.push(Source { name: "stdin".into(), location: Location::Stdin })
            }
            Ok(url) if matches!(url.scheme(), "http" | "https") => {
                let name = public_name(url.as_str());
                sources.push(Source { name, location: Location::Url(url.into()) });
            }
            _ => {
                for path in expand(word)? {
                    sources.extend(files(&path)?.into_iter().map(|path| Source {
                        name: path.display().to_string(),
                        location: Location::File(path),
                    }));
                }
            }
        }
    }
    Ok(sources)
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |cause| Error::reading(path, cause);
    let kind = path.metadata().map_err(unreadable)?.file_type();
    // A pipe, as from a shell's `<(…)`, has no canonical path.
    if !kind.is_dir() && !kind.is_file() {
        return Ok(vec![std::path::absolute(path).map_err(unreadable)?]);
    }
    let mut found = Vec::new();
    let entries = walkdir::WalkDir::new(dunce::canonicalize(path).map_err(unreadable)?);
    for entry in entries.follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|cause| unreadable(io::Error::other(cause)))?;
        if entry.file_type().is_file() && (entry.depth() == 0 || is_wanted(entry.path())) {
            found.push(entry.into_path());
        }
    }
    if found.is_empty() {
        let endings = [&ENDINGS[..], &archive::ENDINGS].concat().join(", .");
        bail!(NotFound, "source-empty-folder", path = path.display(), endings);
    }
    Ok(found)
}

/// The paths that `word` stands for, in order. The shells of Windows leave `*` and `?` to the
/// program, as a settings file does. A file of that very name comes before any pattern.
fn expand(word: &str) -> Result<Vec<PathBuf>> {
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
    paths.retain(|path| !is_hidden(path));
    if paths.is_empty() {
        bail!(NotFound, "source-no-match", word);
    }
    Ok(paths)
}
