//! `tabiya book convert`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use tabiya_shared::{
    book::{Document, Format, Layout, StoredKey},
    keys::Keys,
    shakmaty::Position,
    side::Side,
};

use super::{OTHER_KEYS, Reading};
use crate::{
    cli::Global,
    error::{Error, Result},
    flags::KeyArgs,
    operations::books::{self, Opened},
};

#[derive(clap::Args)]
pub struct Args {
    /// The book to read
    input: PathBuf,
    /// The file to write, or a folder (end it with /) for all that a build writes
    output: PathBuf,
    /// How C source holds the book: array or packed [default: packed if its name ends so]
    #[arg(long, value_name = "FORMAT")]
    format: Option<Layout>,
    /// Keep only this side's moves
    #[arg(long, default_value = "both")]
    side: Side,
    /// Replace the book's keys with those that the key flags give
    #[arg(long)]
    rekey: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Converted {
    output: PathBuf,
    entries: usize,
    lost: usize,
    /// Entries whose key or move depends on what `--keys-like` left open.
    uncertain: Vec<String>,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let is_folder = self.output.is_dir()
            || self.output.to_string_lossy().ends_with(std::path::is_separator);
        let file = if is_folder { self.output.join("debut_book.c") } else { self.output.clone() };
        let format = Format::of(&file).map_err(|cause| Error::from(cause).at(file.display()))?;
        let format = format.layout().and(self.format).map_or(format, Format::from);
        let Opened { mut document, keys } = self.open(&file)?;
        let unkeyable = self.select(&mut document);
        if format.has_device_keys() {
            self.check_keys(&document, &keys, is_folder)?;
            document.book = std::mem::take(&mut document.book).with_transpositions(&keys);
        }

        let mut written = document.write(format, &keys)?;
        written.unplaced += unkeyable;
        if written.entries == 0 && written.unplaced > 0 {
            let input = self.input.display();
            return Err(Error::invalid(format!(
                "every entry of {input} would be lost, as its positions are unknown; {OTHER_KEYS}"
            )));
        }
        if written.entries == 0 && !matches!(format, Format::Pgn | Format::Epd | Format::Session) {
            return Err(Error::invalid(format!("{} has no moves to write", self.input.display())));
        }
        if is_folder {
            let files = books::render(&document.book, &keys, self.format.unwrap_or_default())?;
            books::write_files(&self.output, &files)?;
        } else {
            books::write_file(&self.output, &written.bytes)?;
        }

        if let Some(loss) = written.loss().filter(|_| !is_folder || unkeyable > 0) {
            tracing::warn!("{} {loss}", self.output.display());
        }
        let uncertain =
            if format.has_device_keys() { document.book.uncertain(&keys) } else { vec![] };
        if let Some(first) = uncertain.first() {
            let open = keys.undetermined().join(", ");
            tracing::warn!(
                "uncertain until you settle {open}: {} of the entries, the first being {first}",
                uncertain.len()
            );
        }
        let lost = written.unplaced + written.collided;
        let converted =
            Converted { output: self.output, entries: written.entries, lost, uncertain };
        global.print(&converted, |Converted { output, entries, lost, .. }| {
            format!("wrote {}; entries: {entries}, lost: {lost}", output.display())
        })
    }

    /// The input, and the keys for the output.
    fn open(&self, output: &Path) -> Result<Opened> {
        let (input, flags) = (&self.input, &self.reading.keys);
        if self.rekey {
            let opened = self.reading.open_with(input, KeyArgs::default().keys_of(input)?)?;
            Ok(Opened { keys: flags.keys()?, ..opened })
        } else if Format::of(input).is_ok_and(Format::has_device_keys) {
            self.reading.open(input)
        } else {
            self.reading.open_with(input, flags.keys_between(input, output)?)
        }
    }

    /// Applies `--side` and `--rekey`, and counts the entries that have no position to key anew.
    fn select(&self, document: &mut Document) -> usize {
        if self.side != Side::Both || self.rekey {
            document.session = None;
        }
        let book = &mut document.book;
        book.entries.retain(|entry| {
            entry.position().is_none_or(|at| self.side.colors().contains(&at.turn()))
        });
        if !self.rekey {
            return 0;
        }
        *book = book.by_position();
        book.entries.extract_if(.., |entry| matches!(entry.key, Some(StoredKey::Device(_)))).count()
    }

    /// Keys that a file came with are kept, since they may well be right for its device.
    fn check_keys(&self, document: &Document, keys: &Keys, with_firmware: bool) -> Result<()> {
        let (entries, input) = (&document.book.entries, self.input.display());
        let foreign = entries.iter().filter(|entry| entry.is_keyed_otherwise(keys)).count();
        let unknown = entries.iter().filter(|entry| entry.line.is_none()).count();
        let is_foreign =
            document.format.has_device_keys() && (foreign + unknown) * 2 > entries.len();
        if is_foreign && with_firmware {
            return Err(Error::invalid(format!(
                "the firmware would not find the keys of {input}; {OTHER_KEYS}; or add --rekey"
            )));
        }
        if is_foreign || foreign > 0 {
            tracing::warn!(
                "{} keys of {input} do not come from this table and scheme, and were kept as they are; --rekey replaces them",
                foreign + if is_foreign { unknown } else { 0 }
            );
        }
        Ok(())
    }
}
