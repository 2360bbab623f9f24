//! The name by which a firmware tells one of its books from the others.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use tabiya_shared::{book::Layout, text::excerpt};

/// What the files and symbols of a book with no name begin with.
const UNNAMED: &str = "debut";
const MAX_LENGTH: usize = 64;

/// A book's name, which is part of its C symbols and of the names of its C files.
///
/// ```
/// use tabiya::operations::books::BookName;
///
/// assert!("easy_white".parse::<BookName>().is_ok() && "easy-white".parse::<BookName>().is_err());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct BookName(String);

impl BookName {
    /// What the book's C source is called.
    pub(crate) fn file_name(&self, layout: Layout) -> String {
        layout.file_name().replace(UNNAMED, &self.0)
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
    type Err = String;

    fn from_str(name: &str) -> Result<BookName, String> {
        let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_identifier || name.len() > MAX_LENGTH {
            return Err(format!(
                "`{}` cannot be part of a C symbol; a book's name begins with a letter and has up \
                 to {MAX_LENGTH} letters, digits and underscores, such as easy_white",
                excerpt(name.as_bytes())
            ));
        }
        let lower = name.to_ascii_lowercase();
        if lower == UNNAMED || lower.starts_with("tabiya") {
            return Err(format!("the probe uses `{name}` in its own symbols; choose another name"));
        }
        Ok(BookName(name.into()))
    }
}

impl TryFrom<String> for BookName {
    type Error = String;

    fn try_from(name: String) -> Result<BookName, String> {
        name.parse()
    }
}

impl fmt::Display for BookName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
