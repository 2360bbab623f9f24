//! The name by which a firmware tells one of its books from the others.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use tabiya_shared::{book::Layout, message, message::Message, text::excerpt};

/// What the files and symbols of a book with no name begin with.
const UNNAMED: &str = "debut";
const MAX_LENGTH: usize = 64;

/// A book's name, which is part of its C symbols and of the names of its C files.

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct BookName(String);

/// What the C source of the book with that `name` is called.
pub fn source_name(name: Option<&BookName>, layout: Layout) -> String {
    layout.file_name().replace(UNNAMED, name.map_or(UNNAMED, |name| &name.0))
}

impl BookName {
    /// What its recipe is called once a later book has the folder's `recipe.toml`.
    pub(super) fn recipe_name(&self) -> String {
        format!("{self}_book.toml")
    }

    /// The named book that a file so called belongs to.
    pub(super) fn of_file(file: &str) -> Option<BookName> {
        file.rsplit_once("_book")?.0.parse().ok()
    }

    /// The `unnamed` source of a book, with its symbols renamed.
    pub(super) fn renamed(&self, unnamed: &str) -> String {
        unnamed.replace(&format!("{UNNAMED}_book"), &format!("{self}_book"))
    }

    /// The name of the book in some C source, if Tabiya wrote it with one.
    pub(super) fn in_source(source: &str) -> Option<BookName> {
        source.split_once("const tabiya_book tabiya_book_")?.1.split_once(' ')?.0.parse().ok()
    }
}

impl FromStr for BookName {
    type Err = Message;

    fn from_str(name: &str) -> Result<BookName, Message> {
        let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_identifier || name.len() > MAX_LENGTH {
            return Err(message!("book-name-not-c", name = excerpt(name.as_bytes())));
        }
        let lower = name.to_ascii_lowercase();
        if lower == UNNAMED || lower.starts_with("tabiya") {
            return Err(message!("book-name-taken", name));
        }
        Ok(BookName(name.into()))
    }
}

impl TryFrom<String> for BookName {
    type Error = Message;

    fn try_from(name: String) -> Result<BookName, Message> {
        name.parse()
    }
}

impl fmt::Display for BookName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_c_identifier_that_the_probe_does_not_use() {
        assert!("easy_white".parse::<BookName>().is_ok());
        let code = |name: &str| name.parse::<BookName>().unwrap_err().code().to_owned();
        assert_eq!([code("easy-white"), code(&"a".repeat(MAX_LENGTH + 1))], ["book-name-not-c"; 2]);
        assert_eq!([code("Debut"), code("tabiya_1")], ["book-name-taken"; 2]);
    }
}
