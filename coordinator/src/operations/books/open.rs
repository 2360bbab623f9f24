//! Reading a book, with what lies beside it.

use std::path::Path;

use bytesize::ByteSize;
use shakmaty::Chess;
use tabiya_shared::{
    book::{self, Book, Document, Format, Roots},
    keys::Keys,
    line::Line,
    pgn::Node,
    study,
};
use tabiya_worker::resources;

use super::note::KeysNote;
use crate::{
    error::{Error, Result},
    files,
    operations::source::Unpacked,
};

/// Limits on a file of roots, pins or bans, in which each variation becomes a whole line.
const MAX_LINES: usize = 100_000;
const MAX_PLIES: usize = 10_000_000;

/// A book file, and the keys that it was read with.
pub struct Opened {
    pub document: Document,
    pub keys: Keys,
}

impl Opened {
    /// Reads the book at `path`, which may start from `roots` and from those of the build that
    /// wrote its folder.
    pub fn read(path: &Path, keys: Keys, roots: &Roots) -> Result<Opened> {
        let mut document = parse(path)?;
        check_room(&document.book).map_err(|error| error.at(path.display()))?;
        let mut roots = roots.clone();
        if !document.format.has_positions() {
            roots.join(KeysNote::beside(path)?.map(|note| note.roots).unwrap_or_default());
        }
        document.locate(&keys, &roots);
        Ok(Opened { document, keys })
    }
}

/// Refuses a book that this process has not the memory to work on. Finding its positions, and
/// whatever is done with them then, takes several times what reading it took.
fn check_room(book: &Book) -> Result<()> {
    // What the costliest commands take for an entry, with a margin.
    let bytes = |line: Option<&Line>| match line.map_or(0, |line| line.moves.len()) {
        0 => 2500,
        plies => 1200 + 32 * plies as u64,
    };
    let roots = book.roots.starts.iter().chain(&book.roots.device_moves).map(Some);
    let needed = book.entries.iter().map(|entry| entry.line.as_ref()).chain(roots).map(bytes).sum();
    if let Some(left) = resources::memory_left().filter(|&left| left < needed) {
        bail!(
            Limit,
            "book-no-memory",
            count = book.entries.len(),
            needed = ByteSize(needed),
            left = ByteSize(left)
        );
    }
    Ok(())
}

/// Reads the book at `path`, in the format that its extension names, or else as PGN or EPD.
pub fn load(path: &Path, keys: &Keys) -> Result<Book> {
    Ok(Opened::read(path, keys.clone(), &Roots::default())?.document.book)
}

/// Reads the book at `path` without looking for its positions, which is enough to probe it.
pub fn parse(path: &Path) -> Result<Document> {
    let here = |cause| Error::from(cause).at(path.display());
    let file = Unpacked::read(path)?;
    let format = file.format.ok_or_else(Format::unknown).map_err(here)?;
    let document = Document::parse(format, &file.bytes).map_err(here)?;
    file.warnings(document.skipped()).iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(document)
}

/// The ends of the lines of a PGN file, or the positions of any other file as EPD.
pub fn read_roots(path: &Path) -> Result<Vec<Line>> {
    let file = Unpacked::read(path)?;
    let roots = if file.format == Some(Format::Pgn) {
        lines_of(&file, |_| true)
    } else {
        book::read_positions(&file.bytes).map_err(Error::from).map(|(roots, skipped)| {
            file.warnings(&skipped).iter().for_each(|warning| tracing::warn!("{warning}"));
            roots
        })
    };
    if roots.as_ref().is_ok_and(Vec::is_empty) {
        tracing::warn!("{} holds no game and no position, so it gives no roots", path.display());
    }
    roots.map_err(|error| error.at(path.display()))
}

/// The line to the end of each variation of a PGN file, if its last move is `wanted`.
pub fn pgn_lines(path: &Path, wanted: fn(&Node) -> bool) -> Result<Vec<Line>> {
    lines_of(&Unpacked::of(path, files::read(path)?, files::MAX_BYTES)?, wanted)
}

fn lines_of(file: &Unpacked, wanted: fn(&Node) -> bool) -> Result<Vec<Line>> {
    let (games, warnings) = file.games()?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let (mut lines, mut plies) = (Vec::new(), 0);
    for line in games.trees.iter().flat_map(|tree| study::lines(tree, wanted)) {
        plies += line.moves.len();
        if lines.len() == MAX_LINES || plies > MAX_PLIES {
            bail!(Limit, "file-too-many-lines", MAX_LINES, MAX_PLIES);
        }
        lines.push(line);
    }
    Ok(lines)
}

/// The positions that games begin in.
pub fn starts(roots: &[Line]) -> Vec<Chess> {
    if roots.is_empty() { vec![Chess::default()] } else { roots.iter().map(Line::end).collect() }
}
