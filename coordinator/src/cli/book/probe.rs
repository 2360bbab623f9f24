//! `tabiya book probe` and `tabiya book key`.

use std::path::PathBuf;

use serde::Serialize;
use tabiya_shared::{
    book::{Format, Lookup},
    keys::{DeviceKey, PolyglotKey, Scheme},
    notation, position,
};

use crate::{
    cli::Global,
    error::Result,
    flags::{KeyArgs, PositionArgs},
    operations::books,
    table::table,
};

#[derive(clap::Args)]
pub struct Args {
    /// The book
    book: PathBuf,
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    keys: KeyArgs,
}

#[derive(Serialize)]
struct Probed {
    fen: String,
    key: String,
    moves: Vec<Answer>,
}

#[derive(Serialize)]
struct Answer {
    uci: String,
    san: String,
    weight: u32,
    share: f64,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let position = self.position.line()?.end();
        let (keys, document) = (self.keys.keys_of(&self.book)?, books::parse(&self.book)?);
        let mut moves = Lookup::new(&document.book, &keys).moves(&position);
        if moves.is_empty() && document.format == Format::Session {
            moves = Lookup::new(&document.book.by_position(), &keys).moves(&position);
            if !moves.is_empty() {
                tracing::warn!(
                    "found by its line, under another key; a device with these keys would miss it"
                );
            }
        }
        let total: f64 = moves.iter().map(|&(_, weight)| f64::from(weight)).sum();
        let answer = |&(m, weight): &(_, u32)| Answer {
            uci: notation::uci(m),
            san: notation::san(&position, m),
            weight,
            share: f64::from(weight) / total,
        };
        let key = match document.format {
            Format::Polyglot => PolyglotKey::of(&position).to_string(),
            _ => keys.key(&position).to_string(),
        };
        let probed = Probed {
            fen: position::fen(&position),
            key,
            moves: moves.iter().map(answer).collect(),
        };
        global.print(&probed, Probed::text)
    }
}

impl Probed {
    fn text(&self) -> String {
        if self.moves.is_empty() {
            return format!("out of book: no move under {}", self.key);
        }
        let cells = |answer: &Answer| {
            [
                answer.san.clone(),
                answer.uci.clone(),
                answer.weight.to_string(),
                format!("{:.1}%", answer.share * 100.0),
            ]
        };
        table(["move", "uci", "weight", "share"], self.moves.iter().map(cells))
    }
}

#[derive(clap::Args)]
pub struct KeyOf {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    keys: KeyArgs,
}

#[derive(Serialize)]
struct Keyed {
    fen: String,
    key: String,
    decimal: DeviceKey,
    polyglot: String,
    scheme: Scheme,
    certain: bool,
    undetermined: Vec<String>,
}

impl KeyOf {
    pub fn run(self, global: &Global) -> Result<()> {
        let (position, keys) = (self.position.line()?.end(), self.keys.keys()?);
        let keyed = Keyed {
            fen: position::fen(&position),
            key: keys.key(&position).to_string(),
            decimal: keys.key(&position),
            polyglot: PolyglotKey::of(&position).to_string(),
            scheme: keys.scheme,
            certain: keys.is_certain(&position, None),
            undetermined: keys.undetermined(),
        };
        global.print(&keyed, |Keyed { fen, key, decimal, polyglot, scheme, certain, .. }| {
            let doubt = if *certain { "" } else { ", which depends on what is undetermined" };
            format!("key       {key} ({}){doubt}\npolyglot  {polyglot}\nfen       {fen}\nscheme    {scheme}", decimal.0)
        })
    }
}
