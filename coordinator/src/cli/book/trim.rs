//! `tabiya book trim`.

use std::{num::NonZeroUsize, path::PathBuf};

use serde::Serialize;
use tabiya_shared::book::{self, Format, Limit};

use super::{
    Reading,
    output::{Output, SourceArgs, Wrote},
};
use crate::{
    cli::Global,
    error::{Error, Result},
    flags,
    operations::books::{self, Opened, trim},
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("size").required(true))]
pub struct Args {
    /// The book to read
    book: PathBuf,
    /// The most entries to keep
    #[arg(long, value_name = "N", group = "size")]
    budget: Option<NonZeroUsize>,
    /// The most flash for the book as C source, such as 12000 or 12k, in place of --budget
    #[arg(long, value_name = "SIZE", value_parser = flags::flash, group = "size")]
    flash: Option<usize>,
    /// The file to write, or a folder (end it with /) for all that a build writes
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    wrote: Wrote,
    trimmed: usize,
}

impl Args {
    pub fn run(mut self, global: &Global) -> Result<()> {
        self.source.name = self.source.name.or(books::name_of(&self.book)?);
        let output = Output::new(&self.out, &self.source)?;
        let Opened { document, keys } = output.open(&self.reading, &self.book)?;
        output.check_keys(&self.book, &document, &keys)?;
        let all = document.book.entries.len();
        let mut book = trim::by_worth(document.book);
        let budget = self.budget.map_or(usize::MAX, NonZeroUsize::get);
        book.entries.truncate(budget);
        if self.flash.is_some() || Format::has_device_keys(output.format) {
            let layout = output.format.layout().unwrap_or_default();
            let limit = self.flash.map_or(Limit::Entries(budget), |b| Limit::Bytes(layout, b));
            book = book::reduce(book, &keys, &[], limit).book;
        }
        if book.entries.is_empty() && all > 0 {
            return Err(Error::invalid("--flash has no room for an entry; raise it"));
        }
        let (written, trimmed) =
            (output.encode(global, &book, &keys)?, all.saturating_sub(book.entries.len()));
        let wrote = output.write((&book, &keys), written, self.book.display(), 0)?;
        global.print(&Summary { wrote, trimmed }, |Summary { wrote, trimmed }| {
            format!("{}, trimmed: {trimmed}", wrote.text())
        })
    }
}
