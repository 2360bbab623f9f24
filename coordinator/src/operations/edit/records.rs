//! What the store keeps of a book that is being edited. Each table goes by the book's id.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::SystemTime,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::{Format, Layout, LineRow, Roots, StoredKey},
    keys::Keys,
    line::Line,
    packed_move::PackedMove,
    side::Side,
    text::{self, excerpt},
};

use crate::{
    error::Result,
    files,
    operations::books::{self, BookName},
    store::{BookEdits, Store, Table},
};

/// The file that a book was opened from. Only opening writes it, and only editing writes a
/// [`Head`], so the two need no common lock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub name: String,
    /// Where it is saved; none for an upload.
    pub path: Option<PathBuf>,
    pub format: Format,
    pub keys: Keys,
    pub roots: Roots,
    /// Of its content.
    pub hash: String,
    /// Goes up when anything but the editor's Save has changed the file.
    pub generation: u64,
    /// When that was.
    pub modified: Option<SystemTime>,
    /// The hash of the build's note of keys beside it.
    pub keys_note: Option<String>,
    /// How many edited uploads of the same file there were before this one.
    #[serde(default)]
    pub copy: u32,
    /// What tells it from earlier and later books of its folder; none for a copy.
    pub identity: Option<String>,
    /// Its name among the other books of its firmware.
    pub symbol: Option<BookName>,
    /// For a book with no folder of its own to hold its report.
    pub report: Option<Reported>,
    /// For such a book, the recipe of its last rebuild. It never comes from an upload.
    pub recipe: Option<String>,
}

/// The figures that a build's report gives for its book.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    pub side: Side,
    pub format: Layout,
    pub entries: usize,
    pub book_moves_per_game: f64,
    pub outlook: Option<Forecast>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    pub elo: f64,
}

/// Where a book stands in its log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Head {
    /// Goes up with every edit, undo and redo.
    pub changes: u64,
    /// The edits in force.
    pub done: usize,
    /// Those and the ones that can be redone.
    pub total: usize,
    /// The edits that were made on earlier files, and cannot be undone.
    pub floor: usize,
    /// The [`Origin::generation`] that the rest were made on.
    pub generation: u64,
    /// The side that the user has said the book plays.
    pub side: Option<Side>,
    pub saved: Option<Saved>,
    /// The hash of each file that the editor wrote, which it may replace with no backup.
    pub written: BTreeMap<String, String>,
}

/// The last time that the book was written to its own file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub generation: u64,
    pub hash: String,
    /// The fingerprint of the rows that it holds.
    pub changes: Option<String>,
}

/// What the engine said of a line's last move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub line: Line,
    pub loss_cp: i32,
    /// The engine's own move, in SAN.
    pub best: String,
    /// The moves to a mate that it misses or, below zero, that it allows.
    pub mate: Option<i32>,
}

/// What one undo takes back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub steps: Vec<Step>,
    /// If an earlier release saved the book just after it: the file's generation, and the steps on
    /// rows that lead from that file to the saved one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<(u64, Vec<Step>)>,
}

/// A part of an edit. Where it gives a line, the last move is meant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Pins a move, and may give it a weight.
    Play {
        line: Line,
        weight: Option<u32>,
        is_new: bool,
    },
    /// Bans it.
    Avoid(Line),
    Weigh {
        line: Line,
        weight: u32,
    },
    /// Takes its mark away.
    Lift(Line),
    /// The marks of its position also remove the entries that they leave unreachable.
    Prune(Line),
    // Steps on the rows of one file.
    Add {
        line: Line,
        weight: u32,
    },
    /// `copy` counts among the entries with this key and move, as a file may have duplicates.
    Remove {
        key: StoredKey,
        code: PackedMove,
        copy: usize,
    },
    RemoveLine(LineRow),
}

/// What was last built or measured of a book from the page.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trials {
    /// The settings of its last build.
    pub settings: Option<serde_json::Value>,
    /// The report of its last match, with the hash of the rows that played.
    pub played: Option<(String, serde_json::Value)>,
}

#[derive(Clone)]
pub struct Records {
    pub store: Store,
    pub origins: Table<Origin>,
    pub heads: Table<Head>,
    pub for_builds: Table<BookEdits>,
    pub trials: Table<Trials>,
    /// By id and line.
    checks: Table<Check>,
    /// By id and hash, compressed and in Base64.
    contents: Table<String>,
    /// By id and place in the log.
    edits: Table<Edit>,
}

pub fn hash(content: &[u8]) -> String {
    blake3::hash(content).to_string()
}

impl Origin {
    /// The files that hold the book of its folder, if that is this book.
    pub fn own_files(&self) -> Vec<String> {
        books::own_files(self.symbol.as_ref())
    }

    /// Its file, if it is its folder's own book and not a copy.
    pub fn own_path(&self) -> Option<&Path> {
        self.path.as_deref().filter(|_| self.own_files().contains(&self.name))
    }

    /// The same, with the identity that its folder gives it now.
    pub fn identified(self) -> Origin {
        let identity = self.own_path().and_then(|path| books::identity(path, self.symbol.as_ref()));
        Origin { identity, ..self }
    }

    /// The text of its recipe, and the folder that the recipe's relative paths start from, which is
    /// empty for a book in the store. A copy has its folder's recipe until it is rebuilt.
    pub fn recipe(&self) -> Result<Option<(String, PathBuf)>> {
        let folder = self.path.as_deref().map_or(Path::new(""), files::folder_of);
        let text = match (&self.recipe, &self.path) {
            (None, Some(path)) => {
                let bytes =
                    files::read_if_present(&books::recipe_path(path, self.symbol.as_ref()))?;
                bytes.map(|bytes| text::decode(&bytes).to_string())
            }
            (kept, _) => kept.clone(),
        };
        Ok(text.map(|text| (text, folder.to_owned())))
    }

    /// What the book's C source is called.
    pub fn source_name(&self, layout: Layout) -> String {
        books::source_name(self.symbol.as_ref(), layout)
    }

    /// The `bytes` of the book in `format`, with its own symbols if that is C.
    pub fn with_symbols(&self, bytes: Vec<u8>, format: Format) -> Vec<u8> {
        match self.symbol.as_ref().zip(format.layout()) {
            Some((symbol, layout)) => books::book_source(&bytes, Some(symbol), layout, &self.keys),
            None => bytes,
        }
    }

    /// The last save, unless the file has been read anew since.
    pub fn saved<'a>(&self, head: &'a Head) -> Option<&'a Saved> {
        head.saved.as_ref().filter(|saved| saved.generation == self.generation)
    }

    /// Whether `content` is what the editor last read from the file or wrote to it.
    pub fn is_current(&self, head: &Head, content: &[u8]) -> bool {
        *self.saved(head).map_or(&self.hash, |saved| &saved.hash) == hash(content)
    }
}

impl Records {
    pub fn of(store: &Store) -> Records {
        Records {
            store: store.clone(),
            origins: store.table("editor-origins"),
            heads: store.table("editor-heads"),
            for_builds: store.book_edits(),
            trials: store.table("editor-trials"),
            checks: store.table("editor-checks"),
            contents: store.table("editor-contents"),
            edits: store.table("editor-edits"),
        }
    }

    pub fn origin(&self, id: &str) -> Result<Origin> {
        let missing = || error!(NotFound, "editor-no-book", book = excerpt(id.as_bytes()));
        self.origins.get(id)?.ok_or_else(missing)
    }

    pub fn head(&self, id: &str) -> Result<Head> {
        Ok(self.heads.get(id)?.unwrap_or_default())
    }

    pub fn content(&self, id: &str, origin: &Origin) -> Result<Vec<u8>> {
        let text = self.contents.get(format!("{id}/{}", origin.hash))?;
        let packed = text.and_then(|text| BASE64_STANDARD.decode(text).ok());
        packed
            .and_then(|packed| zstd::decode_all(&packed[..]).ok())
            .ok_or_else(|| error!(Store, "editor-damaged", name = origin.name))
    }

    /// The old content stays until the origin names the new, so a kill leaves one of them whole.
    pub fn put_origin(&self, id: &str, origin: &Origin, content: &[u8]) -> Result<()> {
        let packed = zstd::encode_all(content, 1).expect("memory takes writes");
        let old = self.origins.get(id)?.filter(|old| old.hash != origin.hash);
        self.contents.put(format!("{id}/{}", origin.hash), &BASE64_STANDARD.encode(packed))?;
        self.origins.put(id, origin)?;
        old.map_or(Ok(()), |old| self.contents.remove(format!("{id}/{}", old.hash)))?;
        self.store.flush()
    }

    pub fn edits(&self, id: &str, head: &Head) -> Result<Vec<Edit>> {
        Ok(self.edits.values(format!("{id}/"))?.into_iter().take(head.total).collect())
    }

    pub fn put_edit(&self, id: &str, place: usize, edit: &Edit) -> Result<()> {
        self.edits.put(format!("{id}/{place:010}"), edit)
    }

    pub fn checks(&self, id: &str) -> Result<Vec<Check>> {
        self.checks.values(format!("{id}/"))
    }

    pub fn put_checks(&self, id: &str, checks: &[Check]) -> Result<()> {
        let key = |line: &Line| format!("{id}/{}", hash(format!("{line:?}").as_bytes()));
        self.checks.apply(checks.iter().map(|check| (key(&check.line), Some(check.clone()))))
    }

    /// Moves a book whose file another has taken into the store, with its edits, and leaves `id`
    /// with none.
    pub fn set_aside(&self, id: &str, old: &Origin) -> Result<()> {
        let head = self.head(id)?;
        if head.done > 0 {
            let aside = &hash(format!("{id}/{}", old.generation).as_bytes())[..id.len()];
            for (place, edit) in self.edits(id, &head)?.iter().enumerate() {
                self.put_edit(aside, place, edit)?;
            }
            self.put_checks(aside, &self.checks(id)?)?;
            self.heads.put(aside, &head)?;
            self.for_builds.put(aside, &self.for_builds.get(id)?.unwrap_or_default())?;
            let origin = Origin { path: None, copy: old.copy + 1, ..old.clone() };
            self.put_origin(aside, &origin, &self.content(id, old)?)?;
        }
        self.heads.put(id, &Head { changes: head.changes, ..Head::default() })?;
        self.for_builds.remove(id)?;
        self.trials.remove(id)
    }

    /// Deletes all that is kept of a book. The origin goes last, so this can be done again.
    pub fn forget(&self, id: &str) -> Result<()> {
        let origin = self.origin(id)?;
        self.heads.remove(id)?;
        self.for_builds.remove(id)?;
        self.trials.remove(id)?;
        self.checks.clear(format!("{id}/"))?;
        self.edits.clear(format!("{id}/"))?;
        self.contents.remove(format!("{id}/{}", origin.hash))?;
        self.origins.remove(id)?;
        self.store.flush()
    }
}
