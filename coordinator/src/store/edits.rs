//! What the editor leaves for builds, and which books' edits a build takes.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::Book, line::Line, position::PositionId, preferences::Preferences, text::excerpt,
};

use super::Table;
use crate::{
    error::{Error, Result},
    files,
};

/// One book's pins, bans and weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BookEdits {
    #[serde(flatten)]
    pub preferences: Preferences,
    /// Each line's last move has this weight, if the book plays it.
    pub weights: Vec<(Line, u32)>,
    /// Whether builds take them unasked. By default they do if the book has a file.
    pub shared: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<Owner>,
}

/// The book that edits belong to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub id: String,
    pub name: String,
    pub path: Option<PathBuf>,
}

/// Whose edits a build asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EditChoice {
    /// Books by id, name or path. With none, those whose edits are shared.
    pub books: Vec<String>,
    /// Where the book will be written. If an edited book lies there, this is its rebuild, and
    /// takes no other file's edits.
    pub folder: Option<PathBuf>,
}

/// The edits that a build takes.
#[derive(Clone, Debug, Default)]
pub struct Edits(Vec<BookEdits>);

/// What a build took from one book in the editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsedEdits {
    /// Its path, or its name if it has no file.
    pub book: String,
    pub pins: usize,
    pub bans: usize,
    /// The moves that it gives a weight other than 1.
    pub weights: usize,
}

impl EditChoice {
    /// The choice of a command that names `books` and writes into `out`.
    pub fn new(books: &[String], out: &Path) -> EditChoice {
        let named = |book: &String| match located(Path::new(book)) {
            Ok(path) if path.is_file() => path.display().to_string(),
            _ => book.clone(),
        };
        EditChoice {
            books: books.iter().map(named).collect(),
            folder: dunce::canonicalize(out).ok(),
        }
    }
}

/// The path by which the editor knows a file. Its name is left as it is, since that tells the
/// format even if it is a link.
pub fn located(path: &Path) -> Result<PathBuf> {
    let folder = dunce::canonicalize(files::folder_of(path));
    let folder = folder.map_err(|cause| Error::reading(path, cause))?;
    Ok(folder.join(path.file_name().unwrap_or_default()))
}

impl BookEdits {
    fn is_empty(&self) -> bool {
        self.preferences == Preferences::default() && self.weights.is_empty()
    }

    fn path(&self) -> Option<&Path> {
        self.owner.as_ref()?.path.as_deref()
    }

    fn is_called(&self, name: &str) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.id == name || owner.name == name)
            || self.path() == Some(Path::new(name))
    }
}

impl Edits {
    /// Every open book's edits, each with its owner.
    pub(super) fn read(edits: &Table<BookEdits>, owners: &Table<Owner>) -> Result<Vec<BookEdits>> {
        let owned = |row: Result<(Vec<u8>, BookEdits)>| {
            let (key, edits) = row?;
            let id = String::from_utf8_lossy(&key).into_owned();
            Ok(BookEdits { owner: owners.get(&key)?.map(|owner| Owner { id, ..owner }), ..edits })
        };
        edits.scan([]).map(owned).collect()
    }

    pub(super) fn chosen(mut all: Vec<BookEdits>, choice: &EditChoice) -> Result<Edits> {
        for name in &choice.books {
            let count = all.iter().filter(|one| one.is_called(name)).count();
            let name = excerpt(name.as_bytes());
            if count == 0 {
                bail!(NotFound, "edits-no-book", name);
            }
            if count > 1 {
                bail!(Invalid, "edits-several-books", count, name);
            }
        }
        all.retain(|one| !one.is_empty());
        let is_here = |one: &BookEdits| {
            choice.folder.is_some() && one.path().and_then(Path::parent) == choice.folder.as_deref()
        };
        let is_rebuild = all.iter().any(is_here);
        all.retain(|one| {
            if !choice.books.is_empty() {
                return choice.books.iter().any(|name| one.is_called(name));
            }
            let is_upload = one.owner.is_some() && one.path().is_none();
            is_here(one) || one.shared.unwrap_or(!is_upload && !is_rebuild)
        });
        Ok(Edits(all))
    }

    pub fn preferences(&self) -> Vec<Preferences> {
        self.0.iter().map(|one| one.preferences.clone()).collect()
    }

    /// Gives the entries of `book` their edited weights.
    pub fn reweigh(&self, book: &mut Book) {
        let by_move = |(line, weight): &(Line, u32)| Some((line.last_move()?, *weight));
        let weights: FxHashMap<_, _> =
            self.0.iter().flat_map(|one| &one.weights).filter_map(by_move).collect();
        for entry in book.entries.iter_mut().filter(|_| !weights.is_empty()) {
            let edited = entry.step().and_then(|(at, m)| weights.get(&(PositionId::of(&at), m)));
            entry.weight = edited.copied().unwrap_or(entry.weight);
        }
    }

    pub fn used(&self) -> Vec<UsedEdits> {
        let used = |one: &BookEdits| UsedEdits {
            book: match (one.path(), &one.owner) {
                (Some(path), _) => path.display().to_string(),
                (None, owner) => owner.as_ref().map_or("a book", |owner| &owner.name).to_owned(),
            },
            pins: one.preferences.pins.len(),
            bans: one.preferences.bans.len(),
            weights: one.weights.iter().filter(|(_, weight)| *weight != 1).count(),
        };
        self.0.iter().map(used).collect()
    }
}

impl fmt::Display for UsedEdits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted =
            |(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let parts = [(self.pins, "pin"), (self.bans, "ban"), (self.weights, "weight")];
        write!(f, "edits of {}: {}", self.book, parts.map(counted).join(", "))
    }
}

#[cfg(test)]
mod tests {
    use tabiya_shared::book::Entry;

    use super::*;
    use crate::error::Kind;

    fn edited(id: &str, name: &str, folder: Option<&str>, shared: Option<bool>) -> BookEdits {
        let path = folder.map(|folder| Path::new(folder).join(name));
        BookEdits {
            weights: vec![("e4 c5".parse().unwrap(), 3)],
            shared,
            owner: Some(Owner { id: id.into(), name: name.into(), path }),
            ..BookEdits::default()
        }
    }

    #[test]
    fn a_build_takes_its_own_books_edits_and_an_uploads_only_if_asked() {
        let all = vec![
            edited("1", "a.json", Some("/white"), None),
            edited("2", "a.json", Some("/black"), None),
            edited("3", "copy.json", None, None),
            edited("4", "release.json", None, Some(true)),
        ];
        let taken = |books: &[&str], folder: &str| {
            let books = books.iter().map(|&book| book.into()).collect();
            let edits =
                Edits::chosen(all.clone(), &EditChoice { books, folder: Some(folder.into()) });
            edits.map(|edits| {
                edits.0.into_iter().map(|one| one.owner.unwrap().id).collect::<String>()
            })
        };
        assert_eq!(taken(&[], "/new").unwrap(), "124");
        assert_eq!(taken(&[], "/black").unwrap(), "24");
        assert_eq!(taken(&["copy.json", "/white/a.json"], "/black").unwrap(), "13");
        assert_eq!(taken(&["a.json"], "/new").unwrap_err().kind, Kind::Invalid);
        assert_eq!(taken(&["5"], "/new").unwrap_err().kind, Kind::NotFound);
    }

    #[test]
    fn a_weight_goes_to_its_move_alone() {
        let entry = |moves: &str| Entry::ending(&moves.parse().unwrap(), 1).unwrap();
        let mut book = Book { entries: vec![entry("e4 c5"), entry("e4 e5")], ..Book::default() };
        let edits = Edits(vec![edited("1", "a.json", None, None)]);
        edits.reweigh(&mut book);
        assert_eq!(book.entries.iter().map(|entry| entry.weight).collect::<Vec<_>>(), [3, 1]);
        assert_eq!(edits.used()[0].to_string(), "edits of a.json: 0 pins, 0 bans, 1 weight");
    }
}
