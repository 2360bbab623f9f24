//! `tabiya book show`.

use std::path::PathBuf;

use rustc_hash::FxHashSet;
use serde::Serialize;
use tabiya_shared::{
    book::{Entry, Format, Layout, label},
    position,
};

use super::{Reading, or_start, other_keys};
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
        let row = |entry: &&Entry| {
            let (uci, san) = entry.spellings();
            let key = entry.shown_key(&keys).map(|key| key.to_string());
            let fen = entry.position().as_ref().map(position::fen);
            Row { key, line: entry.line.as_ref().map(label), fen, uci, san, weight: entry.weight }
        };
        let positions: FxHashSet<_> = entries.iter().map(|entry| entry.shown_key(&keys)).collect();
        let shown = Shown {
            format: document.format,
            entries: entries.len(),
            positions: positions.len(),
            unknown: entries.iter().filter(|entry| entry.line.is_none()).count(),
            roots: book.roots.starts.len(),
            array_bytes: Layout::Array.size(book, &keys),
            packed_bytes: Some(Layout::Packed.size(book, &keys)).filter(|&n| n < usize::MAX),
            moves: entries.iter().take(self.limit.unwrap_or(usize::MAX)).map(row).collect(),
        };
        if shown.unknown * 2 > shown.entries {
            tracing::warn!("most positions of the book are unknown; {}", other_keys());
        }
        global.print(&shown, Shown::text)
    }
}

impl Shown {
    fn text(&self) -> String {
        let cells = |Row { key, line, san, weight, .. }: &Row| {
            let line = line.as_deref().map_or("(unknown)".into(), or_start);
            [key.clone().unwrap_or_default(), san.clone(), weight.to_string(), line]
        };
        let Shown { entries, positions, unknown, roots, array_bytes, .. } = self;
        let packed = self.packed_bytes.map_or("too many".into(), |bytes| bytes.to_string());
        let moves = table(["key", "move", "weight", "after"], self.moves.iter().map(cells));
        format!(
            "{moves}\n\nentries: {entries}, positions: {positions}, entries of unknown position: \
             {unknown}, other roots: {roots}\n\
             bytes of flash: {array_bytes} as an array, {packed} packed"
        )
    }
}
