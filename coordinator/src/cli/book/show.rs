//! `tabiya book show`.

use std::path::PathBuf;

use rustc_hash::FxHashSet;
use serde::Serialize;
use tabiya_shared::{
    book::{Entry, Format, Layout, label},
    keys::Keys,
    position,
};

use super::{OTHER_KEYS, Reading};
use crate::{cli::Global, error::Result, operations::books::Opened, table::table};

#[derive(clap::Args)]
pub struct Args {
    /// The book
    book: PathBuf,
    /// List only this many entries, those with the shortest lines
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Shown {
    format: Format,
    entries: usize,
    positions: usize,
    unknown: usize,
    roots: usize,
    array_bytes: usize,
    packed_bytes: Option<usize>,
    moves: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    key: Option<String>,
    line: Option<String>,
    fen: Option<String>,
    uci: String,
    san: String,
    weight: u32,
}

impl Row {
    fn of(entry: &Entry, keys: &Keys) -> Row {
        let (uci, san) = entry.spellings();
        Row {
            key: entry.shown_key(keys).map(|key| key.to_string()),
            line: entry.line.as_ref().map(label),
            fen: entry.position().as_ref().map(position::fen),
            uci,
            san,
            weight: entry.weight,
        }
    }
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let Opened { document, keys } = self.reading.open(&self.book)?;
        let book = &document.book;
        let mut entries: Vec<&Entry> = book.entries.iter().collect();
        entries.sort_by_cached_key(|entry| {
            entry.line.as_ref().map_or((usize::MAX, vec![]), |line| {
                (line.moves.len(), line.moves.iter().map(|m| (m.to(), m.from())).collect())
            })
        });
        let listed = entries.iter().take(self.limit.unwrap_or(usize::MAX));
        let shown = Shown {
            format: document.format,
            entries: entries.len(),
            positions: entries
                .iter()
                .map(|entry| entry.shown_key(&keys))
                .collect::<FxHashSet<_>>()
                .len(),
            unknown: entries.iter().filter(|entry| entry.line.is_none()).count(),
            roots: book.roots.starts.len(),
            array_bytes: Layout::Array.size(book, &keys),
            packed_bytes: Some(Layout::Packed.size(book, &keys))
                .filter(|&bytes| bytes < usize::MAX),
            moves: listed.map(|entry| Row::of(entry, &keys)).collect(),
        };
        if shown.unknown * 2 > shown.entries {
            tracing::warn!("most positions of the book are unknown; {OTHER_KEYS}");
        }
        global.print(&shown, Shown::text)
    }
}

impl Shown {
    fn text(&self) -> String {
        let cells = |row: &Row| {
            let line = match row.line.as_deref() {
                Some("") => "(start)",
                line => line.unwrap_or("(unknown)"),
            };
            [
                row.key.clone().unwrap_or_default(),
                row.san.clone(),
                row.weight.to_string(),
                line.to_owned(),
            ]
        };
        let packed = self.packed_bytes.map_or("too many".into(), |bytes| bytes.to_string());
        format!(
            "{}\n\nentries: {}, positions: {}, entries of unknown position: {}, other roots: {}\n\
             bytes of flash: {} as an array, {packed} packed",
            table(["key", "move", "weight", "after"], self.moves.iter().map(cells)),
            self.entries,
            self.positions,
            self.unknown,
            self.roots,
            self.array_bytes,
        )
    }
}
