//! What a run reads besides its request: the store's games, the editor's pins and bans, and the
//! files that it names. They are fixed when it is submitted, and last through restarts and retries.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{
    BookEdits, Games, Owner, Store, Table,
    games::{RunGames, index_file},
};
use crate::error::{Error, Result};

/// A file is known by this much of its start and of its end, since a dump takes minutes to read.
const SAMPLE: u64 = 16 << 20;

/// What a run's handle on the store shows in place of the present.
#[derive(Default, Serialize, Deserialize)]
pub struct Inputs {
    /// The game store keeps these in a record of its own.
    #[serde(skip)]
    games: Option<Games>,
    edits: Vec<BookEdits>,
    files: BTreeMap<PathBuf, Fingerprint>,
}

#[derive(Serialize, Deserialize)]
struct Fingerprint {
    length: u64,
    checksum: u64,
    /// Stands in for the part of a large file that the checksum leaves out.
    modified: Option<SystemTime>,
}

impl Inputs {
    /// The files that a run names, as they are now. One that cannot be read is left for the run to
    /// report.
    pub fn naming(paths: Vec<PathBuf>) -> Inputs {
        let fingerprint = |path: PathBuf| {
            let about = path.metadata().ok().filter(|about| about.is_file())?;
            let (length, checksum) = (about.len(), sample(&path, about.len()).ok()?);
            let modified = about.modified().ok().filter(|_| length > 2 * SAMPLE);
            Some((path, Fingerprint { length, checksum, modified }))
        };
        Inputs { files: paths.into_iter().filter_map(fingerprint).collect(), ..Inputs::default() }
    }
}

impl Store {
    /// The games that the store holds now, or that this handle's run was given.
    pub fn games(&self) -> Games {
        let given = self.1.as_ref().and_then(|run| run.games.clone());
        given.unwrap_or_else(|| self.game_store().games())
    }

    /// The edits that the editor saved, by the id of their book.
    pub fn book_edits(&self) -> Table<BookEdits> {
        self.table("preferences")
    }

    /// Every open book's edits with its owner: now, or as this handle's run was given them.
    pub fn all_edits(&self) -> Result<Vec<BookEdits>> {
        if let Some(fixed) = &self.1 {
            return Ok(fixed.edits.clone());
        }
        let mut all = Vec::new();
        for (id, edits) in self.book_edits().scan([])? {
            let owner: Owner = self.table("editor-origins").get(&id)?.unwrap_or_default();
            let owner = Owner { id: String::from_utf8_lossy(&id).into_owned(), ..owner };
            all.push(BookEdits { owner, ..edits });
        }
        Ok(all)
    }

    /// How much of the file at `path` this handle's run was given, if it names that file. What has
    /// been added to its end since is not the run's, and any other change is an error.
    pub fn fixed_length(&self, path: &Path) -> Result<Option<u64>> {
        let Some(was) = self.1.as_ref().and_then(|fixed| fixed.files.get(path)) else {
            return Ok(None);
        };
        let unreadable = |cause| Error::reading(path, cause);
        let now = path.metadata().map_err(unreadable)?;
        let is_rewritten = now.len() == was.length
            && was.modified.is_some_and(|was| Some(was) != now.modified().ok());
        if is_rewritten
            || now.len() < was.length
            || sample(path, was.length).map_err(unreadable)? != was.checksum
        {
            bail!(Conflict, "run-file-changed", path = path.display());
        }
        Ok(Some(was.length))
    }

    /// Fixes the inputs of `run`, for good after the next flush.
    pub fn fix_inputs(&self, run: u64, named: Inputs) -> Result<()> {
        self.game_store().keep_for_run(run)?;
        self.inputs().put(run.to_be_bytes(), &Inputs { edits: self.all_edits()?, ..named })
    }

    /// A handle that shows the inputs of `run`.
    pub fn for_run(&self, run: u64) -> Result<Store> {
        let inputs = self.inputs().get(run.to_be_bytes())?;
        let inputs = inputs.ok_or_else(|| error!(NotFound, "run-games-set-aside"))?;
        let games = self.game_store().of_run(run)?;
        Ok(Store(self.0.clone(), Some(Arc::new(Inputs { games, ..inputs }))))
    }

    /// A handle that shows the store as it is now, whichever run this one is for.
    pub fn present(&self) -> Store {
        Store(self.0.clone(), None)
    }

    /// Lets go of the inputs of a run that will not start again.
    pub fn release_inputs(&self, run: u64) -> Result<()> {
        self.game_store().release(run).and_then(|()| self.inputs().remove(run.to_be_bytes()))
    }

    /// The bytes of the replaced indexes that are kept for `runs` and for no other.
    pub fn bytes_kept_for(&self, runs: &[u64]) -> Result<u64> {
        let mut kept = self.catalog()?.retained;
        for (key, RunGames { files, .. }) in self.table("run-games").scan([])? {
            if runs.iter().all(|run| key != run.to_be_bytes()) {
                kept.retain(|index| !files.contains(&index.file));
            }
        }
        Ok(self.saved().size(kept.iter().flat_map(|index| index_file::paths(&index.file))))
    }

    pub(super) fn inputs(&self) -> Table<Inputs> {
        Table::new(&self.0.records, "run-inputs")
    }
}

/// A checksum of the first and the last part of the first `length` bytes of a file.
fn sample(path: &Path, length: u64) -> io::Result<u64> {
    let (mut file, mut hash, mut bytes) = (File::open(path)?, Xxh3::new(), Vec::new());
    let first = length.min(SAMPLE);
    for part in [0..first, length.saturating_sub(SAMPLE).max(first)..length] {
        bytes.clear();
        file.seek(SeekFrom::Start(part.start))?;
        (&mut file).take(part.end - part.start).read_to_end(&mut bytes)?;
        hash.update(&bytes);
    }
    Ok(hash.digest())
}
