//! The set of files that a book is published as.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tabiya_shared::{
    book::{Book, Format, Layout},
    keys::Keys,
    text,
};

use super::{
    BookName,
    firmware::{self, ENTRY_HEADER, TABLE_HEADER},
    note::{self, KEYS_NOTE, KeysNote},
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
        if let Some(header) = self.0.remove(TABLE_HEADER)
            && let Some(source) = self.0.get_mut("tabiya_table.c")
        {
            let (include, header) =
                (format!("#include \"{TABLE_HEADER}\"\n"), text::decode(&header));
            *source = text::decode(source).replace(&include, &header).into_bytes();
        }
        if let Some(header) = self.0.remove(ENTRY_HEADER) {
            self.insert(&format!("{ENTRY_HEADER}.example"), header);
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

/// The book as a C array, a session and a Polyglot book, and in `layout` too, with the probe and
/// the headers that its firmware needs. A book with a `name` has C source in `layout` alone.
pub fn render(book: &Book, keys: &Keys, layout: Layout, name: Option<&BookName>) -> Result<Files> {
    book.check_certain(keys).map_err(Error::invalid)?;
    let write = |file: &str, format: Format| {
        let written = book.write(format, keys)?;
        if let Some(loss) = written.loss() {
            tracing::warn!("{file} {loss}");
        }
        Ok::<_, Error>(written.bytes)
    };
    let mut files = Files::default();
    if let Some(name) = name {
        let file = name.file_name(layout);
        let unnamed = write(&file, layout.into())?;
        files.insert(&file, firmware::named_source(&unnamed, name, layout, keys));
        files.insert(&format!("{name}_book.h"), firmware::named_header(name));
    } else {
        for one in Layout::all().filter(|&one| one == Layout::default() || one == layout) {
            files.insert(one.file_name(), write(one.file_name(), one.into())?);
        }
    }
    for format in [Format::Session, Format::Polyglot] {
        let file = format.info().file_name;
        files.insert(file, write(file, format)?);
    }
    let (roots, name) = (book.roots.clone(), name.cloned());
    let note = KeysNote { version: note::VERSION, keys: keys.clone(), roots, name };
    files.insert(KEYS_NOTE, to_json(&note)? + "\n");
    for (file, text) in firmware::files(keys, layout, note.name.is_some()) {
        files.insert(file, text);
    }
    Ok(files)
}
