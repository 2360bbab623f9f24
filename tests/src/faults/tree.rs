//! A folder's whole content, in memory.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

/// Files with their bytes, and folders with none, by their paths below the top.
#[derive(Clone, Default, PartialEq)]
pub struct Tree(pub BTreeMap<PathBuf, Option<Vec<u8>>>);

impl Tree {
    /// Reads all that is below `top`.
    pub fn read(top: &Path) -> Tree {
        let entry = |path: PathBuf| {
            let full = top.join(&path);
            (path, full.is_file().then(|| fs::read(full).unwrap()))
        };
        Tree(Tree::paths(top).map(entry).collect())
    }

    /// The paths of all that is below `top`.
    pub fn paths(top: &Path) -> impl Iterator<Item = PathBuf> {
        let entries = walkdir::WalkDir::new(top).min_depth(1).sort_by_file_name().into_iter();
        entries.flatten().map(move |entry| entry.path().strip_prefix(top).unwrap().to_owned())
    }

    /// Makes this all that is below `top`.
    pub fn write(&self, top: &Path) {
        fs::remove_dir_all(top).ok();
        fs::create_dir_all(top).unwrap();
        for (path, bytes) in &self.0 {
            match bytes {
                Some(bytes) => fs::write(top.join(path), bytes).unwrap(),
                None => fs::create_dir(top.join(path)).unwrap(),
            }
        }
    }

    /// The files, without the folders.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.0.iter().filter_map(|(path, bytes)| Some((path.as_path(), bytes.as_deref()?)))
    }

    /// The paths that only one of the two has, or whose bytes differ.
    pub fn differences<'a>(&'a self, other: &'a Tree) -> impl Iterator<Item = &'a Path> {
        let new = other.0.keys().filter(|&path| !self.0.contains_key(path));
        let changed = self.0.keys().filter(|&path| self.0.get(path) != other.0.get(path));
        changed.chain(new).map(PathBuf::as_path)
    }
}
