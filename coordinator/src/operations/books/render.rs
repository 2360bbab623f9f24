//! The set of files that a book is published as.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tabiya_shared::{
    book::{Book, Format, Layout},
    keys::Keys,
    line::Line,
};

use super::firmware;
use crate::error::{Error, Result};

pub(super) const SESSION: &str = "book_session.json";
pub(super) const KEYS_NOTE: &str = "book_keys.json";

/// Files by name. In JSON their contents are in Base64.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    /// Adds a file, or replaces it.
    pub fn insert(&mut self, name: &str, content: impl Into<Vec<u8>>) {
        self.0.insert(name.to_owned(), content.into());
    }

    /// The content of a file.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.0.get(name).map(Vec::as_slice)
    }

    /// Each name and content, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(name, content)| (name.as_str(), content.as_slice()))
    }
}

impl Serialize for Files {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.iter().map(|(name, content)| (name, BASE64_STANDARD.encode(content))))
    }
}

impl<'de> Deserialize<'de> for Files {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Files, D::Error> {
        let decode = |(name, text): (String, String)| {
            BASE64_STANDARD.decode(text).map(|content| (name, content))
        };
        let files = BTreeMap::<String, String>::deserialize(input)?.into_iter().map(decode);
        files.collect::<Result<_, _>>().map(Files).map_err(de::Error::custom)
    }
}

/// What a file of bare keys cannot say of itself, so that it can be read with no flags.
#[derive(Serialize, Deserialize)]
pub(super) struct KeysNote {
    pub version: u32,
    pub keys: Keys,
    pub roots: Vec<Line>,
}

impl KeysNote {
    pub(super) const VERSION: u32 = 1;
}

/// The book as a C array, a session and a Polyglot book, and in `layout` too, with the
/// probe and the headers that its firmware needs.
pub fn render(book: &Book, keys: &Keys, layout: Layout) -> Result<Files> {
    let mut files = Files::default();
    let sources = Layout::all().filter(|&one| one == Layout::default() || one == layout);
    let sources = sources.map(|layout| (layout.file_name(), layout.into()));
    for (name, format) in
        sources.chain([(SESSION, Format::Session), ("book.bin", Format::Polyglot)])
    {
        let written = book.write(format, keys)?;
        if let Some(loss) = written.loss() {
            tracing::warn!("{name} {loss}");
        }
        files.insert(name, written.bytes);
    }
    let note =
        KeysNote { version: KeysNote::VERSION, keys: keys.clone(), roots: book.roots.clone() };
    files.insert(KEYS_NOTE, serde_json::to_string(&note).map_err(Error::invalid)? + "\n");
    firmware::files(keys, layout).into_iter().for_each(|(name, text)| files.insert(name, text));
    Ok(files)
}
