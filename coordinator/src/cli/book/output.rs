//! Where the `book` commands write a book: a file in any format, or a folder with its firmware.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tabiya_shared::{
    book::{Format, Layout},
    message::Message,
    pgn::Part,
};

use super::{Reading, other_keys};
use crate::{
    cli::{Global, study},
    error::{Error, Result},
    operations::books::{
        self, BookName, KEYS_NOTE, KeyHints, Opened, Platform, located, own_files,
    },
};

#[derive(clap::Args)]
pub struct SourceArgs {
    /// How C source holds the book: array or packed [default: packed if its name ends so]
    #[arg(long, value_name = "FORMAT")]
    format: Option<Layout>,
    /// Give the C source its own symbols, so that several books can share a firmware
    #[arg(id = "book_name", long = "name", value_name = "NAME")]
    pub name: Option<BookName>,
    #[command(flatten)]
    platform: Platform,
    /// Write the book even if some of its entries are lost on the way
    #[arg(long)]
    allow_loss: bool,
    #[command(flatten)]
    reading: Reading,
}

pub struct Output {
    path: PathBuf,
    /// The file whose name gives the format, and whose folder may give the keys.
    file: PathBuf,
    pub format: Format,
    source: SourceArgs,
    /// How many entries of the inputs could not be given the output's keys.
    pub lost: usize,
    /// Whether an input is the book that the output's folder has.
    is_same_book: bool,
}

impl Output {
    pub fn new(path: &Path, mut source: SourceArgs) -> Result<Output> {
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let file = if is_folder { path.join(Layout::default().file_name()) } else { path.into() };
        let format = Format::of(&file).and_then(Format::writable);
        let format = format.map_err(|cause| Error::from(cause).at(file.display()))?;
        if !is_folder && source.platform.kit != Default::default() {
            bail!(Invalid, "kit-needs-folder", path = path.display());
        }
        source.name.take_if(|_| format.layout().is_none());
        let format = format.in_layout(source.format);
        Ok(Output { path: path.to_owned(), file, format, source, lost: 0, is_same_book: false })
    }

    fn is_folder(&self) -> bool {
        self.path != self.file
    }

    /// The book at `input`, with the keys to write it by: those of the output's folder if it has
    /// any, and otherwise its own. With `rekey`, the flags do not tell how to read it, but how to
    /// write it.
    pub fn open(&mut self, input: &Path, rekey: bool) -> Result<Opened> {
        let hints = &self.source.reading.keys;
        let is_keyed = Format::of(input).is_ok_and(Format::has_device_keys);
        let folder_has_keys = if is_keyed && !self.is_folder() {
            self.file.with_file_name(KEYS_NOTE).exists()
        } else {
            books::has_keys(&self.file)
        };
        let home = if rekey || folder_has_keys { &self.file } else { input };
        let is_chosen = rekey || self.format.has_device_keys() && (folder_has_keys || !is_keyed);
        let wanted = is_chosen.then(|| hints.keys_to_write(Some(home))).transpose()?;
        let no_flags =
            KeyHints { working_table: hints.working_table.clone(), ..KeyHints::default() };
        let own = match &wanted {
            Some(keys) if !is_keyed => keys.clone(),
            _ if rekey => no_flags.keys_of(input)?,
            _ => hints.keys_of(input)?,
        };
        let mut opened = self.source.reading.open_with(input, own)?;
        let parts = opened.document.skipped().iter().map(|one| one.part);
        if let count @ 1.. =
            parts.filter(|part| matches!(part, Part::Game | Part::Variation)).count()
            && !self.source.allow_loss
        {
            bail!(Invalid, "convert-skips", input = input.display(), count);
        }
        if let Some(keys) = wanted.filter(|keys| rekey || !keys.is_like(&opened.keys)) {
            self.lost += opened.document.book.forget_keys();
            opened.document.session = None;
            opened.keys = keys;
        }
        self.check_keys(input, &opened)?;

        let is_input =
            |file: &String| located(&self.file.with_file_name(file)).ok() == located(input).ok();
        self.is_same_book |= own_files(self.source.name.as_ref()).iter().any(is_input);
        Ok(opened)
    }

    /// Keys that a file came with are kept, since they may well be right for its device. But a
    /// folder's probe would not find them.
    fn check_keys(&self, input: &Path, Opened { document, keys }: &Opened) -> Result<()> {
        if self.is_folder() && document.book.has_foreign_keys(keys) {
            bail!(Invalid, "convert-foreign-keys", input = input.display(), advice = other_keys());
        }
        let foreign = document.book.entries.iter().filter(|entry| entry.is_keyed_otherwise(keys));
        if let count @ 1.. = foreign.count()
            && self.format.has_device_keys()
        {
            tracing::warn!(
                "{count} keys of {} do not come from this table and scheme, and were kept as they are; `book convert --rekey` replaces them",
                input.display()
            );
        }
        Ok(())
    }

    /// Writes a book, and says what was written, as JSON and as text. `input` is where it came
    /// from.
    pub fn write(
        &self,
        global: &Global,
        Opened { document, keys }: &Opened,
        input: Message,
    ) -> Result<(Value, String)> {
        let (Output { path, format, source, .. }, book) = (self, &document.book);
        let SourceArgs { name, platform, allow_loss, .. } = source;
        let mut written = if *format == Format::Pgn {
            study::pgn(global, book)?
        } else {
            document.write(*format, keys)?
        };
        written.unplaced += self.lost;
        if written.entries == 0 && written.unplaced > 0 {
            bail!(Invalid, "convert-all-lost", input, advice = other_keys());
        }
        if written.entries == 0 && !format.has_positions() {
            bail!(Invalid, "convert-no-moves", input);
        }
        if let Some(loss) = written.loss().filter(|_| !allow_loss) {
            bail!(Invalid, "convert-would-lose", input, loss);
        }
        if format.has_device_keys() {
            book.check_certain(keys).map_err(Error::invalid)?;
        }
        let layout = format.layout().unwrap_or_default();
        if self.is_folder() {
            let write =
                if self.is_same_book { books::write_files } else { books::write_another_book };
            write(path, &books::render(book, keys, layout, name.as_ref(), *platform)?)?;
        } else if let Some(name) = name {
            books::write_file(path, &books::book_source(&written.bytes, Some(name), layout, keys))?;
        } else {
            books::write_file(path, &written.bytes)?;
        }
        let output = path.display().to_string();
        let entries = written.entries;
        let lost = written.unplaced + written.collided + document.skipped().len();
        let mut json = json!({"output": output, "entries": entries, "lost": lost});
        if self.is_folder() {
            let bytes = layout.size(book, keys);
            let footprint = platform.footprint(bytes, layout, keys, name.is_some());
            json["total_bytes"] = footprint.total_bytes.into();
            json["stack_bytes"] = footprint.stack_bytes.into();
            tracing::info!("{}", footprint.sentence(bytes));
        }
        Ok((json, format!("wrote {output}; entries: {entries}, lost: {lost}")))
    }
}
