//! Reading a book, with what lies beside it.

use std::path::Path;

use bytesize::ByteSize;
use shakmaty::Chess;
use tabiya_shared::{
    book::{self, Book, BookError, Document, Format, Roots},
    json,
    keys::Keys,
    line::Line,
    pgn::Tree,
    text,
};
use tabiya_worker::resources;

use super::render::{KEYS_NOTE, KeysNote};
use crate::{
    error::{Error, Kind, Result},
    files,
    operations::source::Unpacked,
};

/// What the costliest commands take for an entry beyond reading it, with a margin: for one whose
/// line is yet to be found, and for one that has a line of so many half-moves.
const BYTES_WITHOUT_LINE: u64 = 2500;
const fn bytes_with_line(plies: usize) -> u64 {
    1200 + 32 * plies as u64
}

/// Limits on a file of roots, pins or bans, in which each variation becomes a whole line.
const MAX_LINES: usize = 100_000;
const MAX_PLIES_IN_ALL: usize = 10_000_000;
/// Enough for the keys and the most roots that a build takes.
const MAX_NOTE_VALUES: usize = 500_000;

/// A book file, and the keys that it was read with.
#[derive(Clone, Debug)]
pub struct Opened {
    /// The file's content.
    pub document: Document,
    /// The keys that the flags, or the files beside it, gave.
    pub keys: Keys,
}

impl Opened {
    /// Reads the book at `path`, which may start from `roots` and from those of the build that
    /// wrote its folder.
    pub fn read(path: &Path, keys: Keys, roots: &Roots) -> Result<Opened> {
        let mut document = parse(path)?;
        check_room(&document.book).map_err(|error| error.at(path.display()))?;
        let format = document.format;
        let has_only_keys = format.layout().is_some() || format == Format::Polyglot;
        let note = if has_only_keys { read_note(folder_of(path))? } else { None };
        let mut roots = roots.clone();
        roots.join(note.as_ref().map(|note| note.roots.clone()).unwrap_or_default());
        document.locate(&keys, &roots);
        Ok(Opened { document, keys })
    }
}

/// Refuses a book that this process has not the memory to work on. Finding its positions, and
/// whatever is done with them then, takes several times what reading it took.
fn check_room(book: &Book) -> Result<()> {
    let lines = book
        .entries
        .iter()
        .map(|entry| entry.line.as_ref())
        .chain(book.roots.starts.iter().chain(&book.roots.device_moves).map(Some));
    let bytes = |line: Option<&Line>| match line.map_or(0, |line| line.moves.len()) {
        0 => BYTES_WITHOUT_LINE,
        plies => bytes_with_line(plies),
    };
    let (count, needed) = (book.entries.len(), lines.map(bytes).sum());
    match resources::memory_left() {
        Some(left) if left < needed => Err(Kind::Limit.error(format!(
            "its {count} entries need about {} more, and this process's limit on memory leaves {}; raise that limit",
            ByteSize(needed),
            ByteSize(left)
        ))),
        _ => Ok(()),
    }
}

/// Reads the book at `path`, in the format that its extension names, or else as PGN or EPD.
pub fn load(path: &Path, keys: &Keys) -> Result<Book> {
    Ok(Opened::read(path, keys.clone(), &Roots::default())?.document.book)
}

/// Reads the book at `path` without looking for its positions, which is enough to probe it.
pub(crate) fn parse(path: &Path) -> Result<Document> {
    let here = |cause| Error::from(cause).at(path.display());
    let file = Unpacked::read(path)?;
    let format = file.format.ok_or(BookError::UnknownFormat).map_err(here)?;
    let document = Document::parse(format, &file.bytes).map_err(here)?;
    warn(file.warnings(document.skipped()));
    Ok(document)
}

/// The ends of the lines of a PGN file, or the positions of any other file as EPD.
pub fn read_roots(path: &Path) -> Result<Vec<Line>> {
    let file = Unpacked::read(path)?;
    let roots = match file.format {
        Some(Format::Pgn) => lines_of(&file),
        _ => {
            warn(file.warnings(&[]));
            book::read_positions(&file.bytes).map_err(Error::from)
        }
    };
    if roots.as_ref().is_ok_and(Vec::is_empty) {
        tracing::warn!("{} holds no game and no position, so it gives no roots", path.display());
    }
    roots.map_err(|error| error.at(path.display()))
}

/// The line to the end of each variation of a PGN file.
pub(crate) fn pgn_lines(path: &Path) -> Result<Vec<Line>> {
    lines_of(&Unpacked::of(path, files::read(path)?, files::MAX_BYTES)?)
}

fn warn(warnings: Vec<String>) {
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
}

fn lines_of(file: &Unpacked) -> Result<Vec<Line>> {
    let (games, warnings) = file.games()?;
    warn(warnings);
    let (mut lines, mut plies) = (Vec::new(), 0);
    for line in games.trees.iter().flat_map(Tree::lines) {
        plies += line.moves.len();
        if lines.len() == MAX_LINES || plies > MAX_PLIES_IN_ALL {
            return Err(Kind::Limit.error(format!(
                "the file is over the limit of {MAX_LINES} lines, or of {MAX_PLIES_IN_ALL} half-moves in all of them"
            )));
        }
        lines.push(line);
    }
    Ok(lines)
}

/// The positions that games begin in.
pub(crate) fn starts(roots: &[Line]) -> Vec<Chess> {
    let starts = roots;
    if starts.is_empty() { vec![Chess::default()] } else { starts.iter().map(Line::end).collect() }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

pub(super) fn read_note(folder: &Path) -> Result<Option<KeysNote>> {
    let path = folder.join(KEYS_NOTE);
    if !path.exists() {
        return Ok(None);
    }
    let refuse = |cause: String| {
        Error::invalid(format!(
            "{}: {cause}; build the book again, or delete this file",
            path.display()
        ))
    };
    let bytes = files::read(&path)?;
    let source = text::decode(&bytes);
    if json::count_values(source.as_bytes()) > MAX_NOTE_VALUES {
        return Err(refuse(format!("it is over the limit of {MAX_NOTE_VALUES} JSON values")));
    }
    let value: serde_json::Value = source.parse().map_err(|cause| refuse(format!("{cause}")))?;
    if value["version"] != KeysNote::VERSION {
        return Err(refuse(format!(
            "it has version {}, and this Tabiya reads {}",
            value["version"],
            KeysNote::VERSION
        )));
    }
    let note: KeysNote =
        serde_json::from_value(value).map_err(|cause| refuse(cause.to_string()))?;
    note.keys.scheme.check().map_err(|cause| refuse(cause.to_string()))?;
    Ok(Some(note))
}
