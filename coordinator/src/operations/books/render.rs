//! The set of files that a book is published as.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tabiya_shared::{
    book::{Book, Format, Layout},
    keys::{Keys, Table},
};

use super::{
    BookName, Platform,
    firmware::{self, ENTRY_HEADER, README, TABLE_HEADER},
    name::source_name,
    note::{self, KEYS_NOTE, KeysNote},
    platform::Kit,
};
use crate::{
    error::{Error, Result},
    operations::to_json,
};

/// Files by name. In JSON their contents are in Base64.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    pub fn insert(&mut self, name: &str, content: impl Into<Vec<u8>>) {
        self.0.insert(name.to_owned(), content.into());
    }

    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.0.get(name).map(Vec::as_slice)
    }

    /// The same with no file that has the name of one of a firmware's own, as unpacking an archive
    /// replaces whatever it finds.
    pub fn for_unpacking(mut self) -> Files {
        self.0.remove(TABLE_HEADER);
        for (name, instead) in [(ENTRY_HEADER, "polyglot.h.example"), (README, "TABIYA.md")] {
            if let Some(content) = self.0.remove(name) {
                self.insert(instead, content);
            }
        }
        self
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

/// The book as a C array, a session and a Polyglot book, and in `layout` too, with the kit that
/// its firmware needs. A book with a `name` has C source in `layout` alone.
pub fn render(
    book: &Book,
    keys: &Keys,
    layout: Layout,
    name: Option<&BookName>,
    platform: Platform,
) -> Result<Files> {
    book.check_certain(keys).map_err(Error::invalid)?;
    let write = |file: &str, format: Format| {
        let written = book.write(format, keys)?;
        if let Some(loss) = written.loss() {
            tracing::warn!("{file} {loss}");
        }
        Ok::<_, Error>(written.bytes)
    };
    let mut files = Files::default();
    // Arduino compiles every source of a library.
    let also = if name.is_some() || platform.kit == Kit::Arduino { layout } else { Layout::Array };
    for one in Layout::all().filter(|&one| one == also || one == layout) {
        let file = source_name(name, one);
        files.insert(&file, firmware::book_source(&write(&file, one.into())?, name, one, keys));
    }
    for format in [Format::Session, Format::Polyglot] {
        let file = format.info().file_name;
        files.insert(file, write(file, format)?);
    }
    let (roots, name) = (book.roots.clone(), name.cloned());
    let note = KeysNote { version: note::VERSION, keys: keys.clone(), roots, name, platform };
    files.insert(KEYS_NOTE, to_json(&note)? + "\n");
    if keys.table.is_none() {
        files.insert(TABLE_HEADER, Table::polyglot_header());
    }
    for (file, text) in firmware::files(book, layout, &note)? {
        files.insert(&file, text);
    }
    Ok(files)
}
