//! Where the `book` commands write a book: a file in any format, or a folder with its firmware.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tabiya_shared::{
    book::{Format, Layout, Report},
    message::Message,
};

use super::{Reading, other_keys};
use crate::{
    cli::{Global, study},
    error::{Error, Result},
    operations::books::{self, BookName, Opened},
};

#[derive(clap::Args)]
pub struct SourceArgs {
    /// How C source holds the book: array or packed [default: packed if its name ends so]
    #[arg(long, value_name = "FORMAT")]
    format: Option<Layout>,
    /// Give the C source its own symbols, so that several books can share a firmware
    #[arg(id = "book_name", long = "name", value_name = "NAME")]
    pub name: Option<BookName>,
}

pub struct Output {
    path: PathBuf,
    /// The file whose name gives the format, and whose folder may give the keys.
    file: PathBuf,
    pub format: Format,
    name: Option<BookName>,
}

impl Output {
    pub fn new(path: &Path, source: &SourceArgs) -> Result<Output> {
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let file = if is_folder { path.join(Layout::default().file_name()) } else { path.into() };
        let format = Format::of(&file).and_then(Format::writable);
        let format = format.map_err(|cause| Error::from(cause).at(file.display()))?;
        let name = source.name.clone().filter(|_| format.layout().is_some());
        Ok(Output { path: path.to_owned(), file, format: format.in_layout(source.format), name })
    }

    fn is_folder(&self) -> bool {
        self.path != self.file
    }

    /// The book at `input`, with the keys to write it by: its own if it has any, and otherwise
    /// those of the output's folder.
    pub fn open(&self, reading: &Reading, input: &Path) -> Result<Opened> {
        if Format::of(input).is_ok_and(Format::has_device_keys) {
            return reading.open(input);
        }
        reading.open_with(input, reading.keys.hints().keys_between(input, &self.file)?)
    }

    /// Keys that a file came with are kept, since they may well be right for its device.
    pub fn check_keys(&self, input: &Path, Opened { document, keys }: &Opened) -> Result<()> {
        if !self.format.has_device_keys() {
            return Ok(());
        }
        let (entries, input) = (&document.book.entries, input.display());
        let foreign = entries.iter().filter(|entry| entry.is_keyed_otherwise(keys)).count();
        let unknown = entries.iter().filter(|entry| entry.line.is_none()).count();
        let is_foreign =
            document.format.has_device_keys() && (foreign + unknown) * 2 > entries.len();
        if is_foreign && self.is_folder() {
            bail!(Invalid, "convert-foreign-keys", input, advice = other_keys());
        }
        if is_foreign || foreign > 0 {
            tracing::warn!(
                "{} keys of {input} do not come from this table and scheme, and were kept as they are; `book convert --rekey` replaces them",
                foreign + if is_foreign { unknown } else { 0 }
            );
        }
        Ok(())
    }

    /// Writes a book, and says what was written, as JSON and as text. `input` is where it came
    /// from, and `unkeyable` how many of its entries were lost on the way.
    pub fn write(
        &self,
        global: &Global,
        Opened { document, keys }: &Opened,
        input: Message,
        unkeyable: usize,
    ) -> Result<(Value, String)> {
        let (Output { path, format, name, .. }, book) = (self, &document.book);
        let mut written = if *format == Format::Pgn {
            study::pgn(global, book)?
        } else {
            document.write(*format, keys)?
        };
        written.unplaced += unkeyable;
        if written.entries == 0 && written.unplaced > 0 {
            bail!(Invalid, "convert-all-lost", input, advice = other_keys());
        }
        if written.entries == 0 && !format.has_positions() {
            bail!(Invalid, "convert-no-moves", input);
        }
        let layout = format.layout().unwrap_or_default();
        if self.is_folder() {
            books::write_files(path, &books::render(book, keys, layout, name.as_ref())?)?;
        } else if let Some(name) = name {
            books::write_file(path, &books::named_source(&written.bytes, name, layout, keys))?;
        } else {
            books::write_file(path, &written.bytes)?;
        }
        let output = path.display().to_string();
        if let Some(loss) = written.loss().filter(|_| !self.is_folder() || unkeyable > 0) {
            tracing::warn!("{output} {loss}");
        }
        let uncertain = if format.has_device_keys() { book.uncertain(keys) } else { vec![] };
        let report = Report { undetermined: keys.undetermined(), uncertain, ..Report::default() };
        report.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        let (entries, lost) = (written.entries, written.unplaced + written.collided);
        let json = json!({"output": output, "entries": entries, "lost": lost, "uncertain": report.uncertain});
        Ok((json, format!("wrote {output}; entries: {entries}, lost: {lost}")))
    }
}
