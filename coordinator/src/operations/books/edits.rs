//! Which books' edits a build takes.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::Book, line::Line, position::PositionId, preferences::Preferences, text::excerpt,
};

use super::{
    BookName,
    folder::{identity, own_files},
};
use crate::{
    error::{Error, Result},
    files,
    store::{BookEdits, Owner, Store},
};

/// Whose edits a build asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EditChoice {
    /// Books by id, name or path. With none, the book of `folder`.
    pub books: Vec<String>,
    /// Where the book will be written.
    pub folder: Option<PathBuf>,
}

/// The edits that a build takes.
#[derive(Clone, Debug, Default)]
pub struct Edits(Vec<BookEdits>);

/// What a build took from one book in the editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsedEdits {
    /// What a recipe calls a book that has no file.
    #[serde(skip)]
    pub id: Option<String>,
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

impl Owner {
    fn is_called(&self, name: &str) -> bool {
        self.id == name || self.name == name || self.path.as_deref() == Some(Path::new(name))
    }

    /// Whether it is the book that `folder` has now.
    fn is_book_of(&self, folder: &Path) -> bool {
        let name = self.symbol.as_ref().and_then(|name| name.parse().ok());
        let is_at =
            |path: &PathBuf| own_files(name.as_ref()).iter().any(|file| folder.join(file) == *path);
        self.path.as_ref().is_some_and(|path| {
            is_at(path) && path.exists() && identity(path, name.as_ref()) == self.identity
        })
    }
}

impl Edits {
    /// Those that a build of the book called `name` takes. A folder's other books keep theirs.
    pub fn chosen(store: &Store, choice: &EditChoice, name: Option<&BookName>) -> Result<Edits> {
        let mut all = store.all_edits()?;
        for name in &choice.books {
            let count = all.iter().filter(|one| one.owner.is_called(name)).count();
            let name = excerpt(name.as_bytes());
            if count == 0 {
                bail!(NotFound, "edits-no-book", name);
            }
            if count > 1 {
                bail!(Invalid, "edits-several-books", count, name);
            }
        }
        all.retain(|one| one.preferences != Preferences::default() || !one.weights.is_empty());
        if choice.books.is_empty() {
            all.retain(|one| one.owner.symbol == name.map(BookName::to_string));
            all.retain(|one| choice.folder.as_ref().is_some_and(|at| one.owner.is_book_of(at)));
        } else {
            all.retain(|one| choice.books.iter().any(|name| one.owner.is_called(name)));
        }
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
            book: match &one.owner.path {
                Some(path) => path.display().to_string(),
                None => one.owner.name.clone(),
            },
            id: one.owner.path.is_none().then(|| one.owner.id.clone()),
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

    #[test]
    fn edits_that_were_stored_with_a_rule_for_sharing_are_read() {
        let stored = r#"{"pins": [{"moves": "e2e4"}], "bans": [], "weights": [], "shared": true}"#;
        assert_eq!(serde_json::from_str::<BookEdits>(stored).unwrap().preferences.pins.len(), 1);
    }

    #[test]
    fn a_weight_goes_to_its_move_alone() {
        let entry = |moves: &str| Entry::ending(&moves.parse().unwrap(), 1).unwrap();
        let mut book = Book { entries: vec![entry("e4 c5"), entry("e4 e5")], ..Book::default() };
        let one = BookEdits {
            weights: vec![("e4 c5".parse().unwrap(), 3)],
            owner: Owner { name: "a1".into(), ..Owner::default() },
            ..BookEdits::default()
        };
        let edits = Edits(vec![one]);
        edits.reweigh(&mut book);
        assert_eq!(book.entries.iter().map(|entry| entry.weight).collect::<Vec<_>>(), [3, 1]);
        assert_eq!(edits.used()[0].to_string(), "edits of a1: 0 pins, 0 bans, 1 weight");
    }
}
