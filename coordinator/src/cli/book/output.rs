//! Where the `book` commands write a book: a file in any format, or a folder with its firmware.

use std::path::{Path, PathBuf};

use serde::Serialize;
use tabiya_shared::{
    book::{Book, Document, Format, Layout, Written},
    keys::Keys,
};

use super::{OTHER_KEYS, Reading};
use crate::{
    cli::{Global, study},
    error::{Error, Result},
    operations::books::{self, BookName, Opened},
};

/// How C source is written.
#[derive(clap::Args)]
pub struct SourceArgs {
    /// How C source holds the book: array or packed [default: packed if its name ends so]
    #[arg(long, value_name = "FORMAT")]
    format: Option<Layout>,
    /// Give the C source its own symbols, so that several books can share a firmware
    #[arg(long)]
    pub name: Option<BookName>,
}

pub struct Output {
    path: PathBuf,
    /// The file whose name gives the format, and whose folder may give the keys.
    file: PathBuf,
    pub format: Format,
    is_folder: bool,
    name: Option<BookName>,
}

#[derive(Serialize)]
pub struct Wrote {
    pub output: PathBuf,
    pub entries: usize,
    pub lost: usize,
    /// Entries whose key or move depends on what `--keys-like` left open.
    uncertain: Vec<String>,
}

impl Output {
    pub fn new(path: &Path, source: &SourceArgs) -> Result<Output> {
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let file = if is_folder { path.join("debut_book.c") } else { path.to_owned() };
        let format = Format::of(&file).map_err(|cause| Error::from(cause).at(file.display()))?;
        let format = format.layout().and(source.format).map_or(format, Format::from);
        let name = source.name.clone().filter(|_| format.layout().is_some());
        Ok(Output { path: path.to_owned(), file, format, is_folder, name })
    }

    /// The book at `input`, with the keys to write it by: its own if it has any, and otherwise
    /// those of the output's folder.
    pub fn open(&self, reading: &Reading, input: &Path) -> Result<Opened> {
        if Format::of(input).is_ok_and(Format::has_device_keys) {
            reading.open(input)
        } else {
            reading.open_with(input, reading.keys.keys_between(input, &self.file)?)
        }
    }

    /// Keys that a file came with are kept, since they may well be right for its device.
    pub fn check_keys(&self, input: &Path, document: &Document, keys: &Keys) -> Result<()> {
        if !self.format.has_device_keys() {
            return Ok(());
        }
        let (entries, input) = (&document.book.entries, input.display());
        let foreign = entries.iter().filter(|entry| entry.is_keyed_otherwise(keys)).count();
        let unknown = entries.iter().filter(|entry| entry.line.is_none()).count();
        let is_foreign =
            document.format.has_device_keys() && (foreign + unknown) * 2 > entries.len();
        if is_foreign && self.is_folder {
            return Err(Error::invalid(format!(
                "the firmware would not find the keys of {input}; {OTHER_KEYS}; or convert it with --rekey"
            )));
        }
        if is_foreign || foreign > 0 {
            tracing::warn!(
                "{} keys of {input} do not come from this table and scheme, and were kept as they are; `book convert --rekey` replaces them",
                foreign + if is_foreign { unknown } else { 0 }
            );
        }
        Ok(())
    }

    /// `book` with an entry for every key that this format gives its positions.
    pub fn keyed(&self, book: Book, keys: &Keys) -> Book {
        if self.format.has_device_keys() { book.with_transpositions(keys) } else { book }
    }

    /// `book` in this output's format.
    pub fn encode(&self, global: &Global, book: &Book, keys: &Keys) -> Result<Written> {
        match self.format {
            Format::Pgn => study::pgn(global, book),
            format => Ok(book.write(format, keys)?),
        }
    }

    /// Writes `book`, which is `written` in this output's format. `input` says where it came from,
    /// and `unkeyable` how many of its entries were lost on the way.
    pub fn write(
        self,
        (book, keys): (&Book, &Keys),
        mut written: Written,
        input: impl std::fmt::Display,
        unkeyable: usize,
    ) -> Result<Wrote> {
        let Output { path, format, is_folder, name, .. } = self;
        written.unplaced += unkeyable;
        if written.entries == 0 && written.unplaced > 0 {
            return Err(Error::invalid(format!(
                "every entry of {input} would be lost, as its positions are unknown; {OTHER_KEYS}"
            )));
        }
        if written.entries == 0 && !matches!(format, Format::Pgn | Format::Epd | Format::Session) {
            return Err(Error::invalid(format!("{input} has no moves to write")));
        }
        let layout = format.layout().unwrap_or_default();
        if is_folder {
            books::write_files(&path, &books::render_named(book, keys, layout, name.as_ref())?)?;
        } else if let Some(name) = &name {
            books::write_file(&path, &books::named_source(&written.bytes, name, layout, keys))?;
        } else {
            books::write_file(&path, &written.bytes)?;
        }

        if let Some(loss) = written.loss().filter(|_| !is_folder || unkeyable > 0) {
            tracing::warn!("{} {loss}", path.display());
        }
        let uncertain = if format.has_device_keys() { book.uncertain(keys) } else { vec![] };
        if let Some(first) = uncertain.first() {
            let open = keys.undetermined().join(", ");
            tracing::warn!(
                "uncertain until you settle {open}: {} of the entries, the first being {first}",
                uncertain.len()
            );
        }
        let lost = written.unplaced + written.collided;
        Ok(Wrote { output: path, entries: written.entries, lost, uncertain })
    }
}

impl Wrote {
    pub fn text(&self) -> String {
        format!("wrote {}; entries: {}, lost: {}", self.output.display(), self.entries, self.lost)
    }
}
