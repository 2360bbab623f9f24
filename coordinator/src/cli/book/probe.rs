//! `tabiya book probe` and `tabiya book key`.

use std::path::PathBuf;

use serde_json::json;
use tabiya_shared::{
    book::{Format, KeyKind, Lookup},
    keys::PolyglotKey,
    notation, position,
};

use crate::{
    cli::Global,
    error::Result,
    operations::{
        books,
        flags::{KeyArgs, PositionArgs},
    },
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
        let (mut answers, mut rows) = (Vec::new(), Vec::new());
        for (m, weight) in moves {
            let (uci, san) = (notation::uci(m), notation::san(&position, m));
            let share = f64::from(weight) / total;
            answers.push(json!({"uci": uci, "san": san, "weight": weight, "share": share}));
            rows.push([san, uci, weight.to_string(), format!("{:.1}%", share * 100.0)]);
        }
        let key = match document.format.keys() {
            Some(KeyKind::Polyglot) => PolyglotKey::of(&position).to_string(),
            Some(KeyKind::Device) | None => keys.key(&position).to_string(),
        };
        global.print(
            &json!({"fen": position::fen(&position), "key": key, "moves": answers}),
            |_| {
                if rows.is_empty() {
                    return format!("out of book: no move under {key}");
                }
                table(["move", "uci", "weight", "share"], rows)
            },
        )
    }
}

#[derive(clap::Args)]
pub struct KeyOf {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    keys: KeyArgs,
}

impl KeyOf {
    pub fn run(self, global: &Global) -> Result<()> {
        let (position, keys) = (self.position.line()?.end(), self.keys.keys_for(None)?);
        let (fen, key) = (position::fen(&position), keys.key(&position));
        let (polyglot, scheme) = (PolyglotKey::of(&position), keys.scheme);
        let certain = keys.is_certain(&position, None);
        let json = json!({
            "fen": fen,
            "key": key.to_string(),
            "decimal": key,
            "polyglot": polyglot.to_string(),
            "scheme": scheme,
            "certain": certain,
            "undetermined": keys.undetermined(),
        });
        let doubt = if certain { "" } else { ", which depends on what is undetermined" };
        let text = format!(
            "key       {key} ({}){doubt}\npolyglot  {polyglot}\nfen       {fen}\nscheme    {scheme}",
            key.0
        );
        global.print(&json, |_| &text)
    }
}
