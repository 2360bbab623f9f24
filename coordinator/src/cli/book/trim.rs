//! `tabiya book trim`.

use std::{num::NonZeroUsize, path::PathBuf};

use tabiya_shared::{
    book::{self, Limit},
    message::Argument,
};

use super::output::{Output, SourceArgs};
use crate::{
    cli::Global,
    error::Result,
    operations::{
        books::{self, Opened, trim},
        flags,
    },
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
}

impl Args {
    pub fn run(mut self, global: &Global) -> Result<()> {
        self.source.name = self.source.name.or(books::name_of(&self.book)?);
        let mut output = Output::new(&self.out, self.source)?;
        let Opened { document, keys } = output.open(&self.book, false)?;
        let all = document.book.entries.len();
        let mut book = trim::by_worth(document.book);
        let budget = self.budget.map_or(usize::MAX, NonZeroUsize::get);
        book.entries.truncate(budget);
        if self.flash.is_some() || output.format.has_device_keys() {
            let layout = output.format.layout().unwrap_or_default();
            let limit = self.flash.map_or(Limit::Entries(budget), |b| Limit::Bytes(layout, b));
            book = book::reduce(book, &keys, &[], limit).book;
        }
        if book.entries.is_empty() && all > 0 {
            bail!(Invalid, "trim-no-room");
        }
        let trimmed = all.saturating_sub(book.entries.len());
        let opened = Opened { document: book.into(), keys };
        let (mut json, text) = output.write(global, &opened, self.book.display().to_argument())?;
        json["trimmed"] = trimmed.into();
        global.print(&json, |_| format!("{text}, trimmed: {trimmed}"))
    }
}
