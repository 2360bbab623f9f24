//! The files that go into the firmware beside a book, from the templates in `coordinator/firmware`.
//!
//! In a template, `<%value%>` stands for a value, and `<?…?>` for a condition or a loop.

use std::cmp::Reverse;

use clap::ValueEnum;
use serde_json::{Value, json};
use tabiya_shared::{
    book::{Book, Layout},
    keys::{FirstSquare, Keys, Player},
    line::Line,
    position,
    shakmaty::{Chess, Position, Square},
};

use super::{
    BookName,
    name::source_name,
    note::KeysNote,
    platform::{Kit, Target},
};
use crate::{error::Result, markup};

pub const TABLE_HEADER: &str = "zobrist_table.h";
pub(super) const ENTRY_HEADER: &str = "polyglot.h";
pub(super) const README: &str = "README.md";
/// The only file that lies in a folder of its own.
pub(super) const SKETCH: &str = "examples/TryBook/TryBook.ino";

/// No object of avr-gcc is larger.
const MAX_AVR_BYTES: usize = 32_767;

/// Our templates' signs, and what [`markup`] has for them.
const TAGS: [(&str, &str); 6] = [
    ("{", "\\{"),
    ("<%", "{"),
    ("%>", " | unescaped}"),
    ("<?", "{{"),
    ("?>\n", "}}"),
    ("?>", "}}"),
];

macro_rules! templates {
    ($($kits:expr => $($name:literal)+,)+) => {
        &[$($((&$kits, $name, include_str!(concat!("../../../firmware/", $name))),)+)+]
    };
}

/// The kits that have each file. One whose text comes out empty is not written.
const TEMPLATES: &[(&[Kit], &str, &str)] = templates! {
    [Kit::C, Kit::Arduino, Kit::Micropython, Kit::Rust] => "README.md.in" "tabiya_table.c.in",
    [Kit::C, Kit::Arduino] => "tabiya_probe.h" "tabiya_probe.c" "tabiya_config.h.in" "tabiya_example.c.in",
    [Kit::C, Kit::Arduino] => "tabiya_micromax.h" "tabiya_micromax.c" "tabiya_self_test.c",
    [Kit::C, Kit::Arduino] => "tabiya_serial.h" "tabiya_serial.c" "polyglot.h.in" "debut_book.h.in",
    [Kit::Arduino] => "library.properties.in" "examples/TryBook/TryBook.ino.in",
    [Kit::Micropython] => "debut_book.py.in",
    [Kit::Rust] => "debut_book.rs.in",
};

/// Between them these tell apart every reading of a table: both turns, each castling right, and a
/// double push that no pawn can take, that a pawn can, and that only a pinned pawn could.
const SELF_TEST: [&str; 5] = [
    "1. e4 c5 2. Nf3",
    "1. Nf3 Nf6 2. Rg1 Rg8 3. e4",
    "1. e4 Nf6 2. e5 Rg8 3. Ke2 d5",
    "1. Nc3 Nc6 2. Rb1 Rb8",
    "1. e4 e5 2. d4 exd4 3. e5 Qe7 4. a3 d5",
];

/// Each file's name and text.
pub(super) fn files(book: &Book, layout: Layout, note: &KeysNote) -> Result<Vec<(String, String)>> {
    let values = values(book, layout, note)?;
    let of_kit = TEMPLATES.iter().filter(|(kits, ..)| kits.contains(&note.platform.kit));
    let files = of_kit.map(|(_, file, template)| {
        let file = file.trim_end_matches(".in");
        let file = note.name.as_ref().map_or(file.into(), |name| name.renamed(file));
        (file, fill(template, &values))
    });
    Ok(files.filter(|(_, text)| !text.is_empty()).collect())
}

fn fill(template: &str, values: &Value) -> String {
    let template = TAGS.iter().fold(template.into(), |text: String, (a, b)| text.replace(a, b));
    markup::fill(&template, values)
}

fn values(
    book: &Book,
    layout: Layout,
    KeysNote { keys, name, platform, .. }: &KeysNote,
) -> Result<Value> {
    let (scheme, table, data) = (&keys.scheme, keys.table().values(), layout.encode(book, keys)?);
    let footprint = platform.footprint(data.len(), layout, keys, name.is_some());
    let has_c = matches!(platform.kit, Kit::C | Kit::Arduino);
    if has_c && footprint.target == Target::Avr && data.len() > MAX_AVR_BYTES {
        bail!(Limit, "book-too-large-for-avr", bytes = data.len(), most = MAX_AVR_BYTES);
    }
    let known = SELF_TEST
        .map(end_of)
        .map(|at| json!({"key": keys.key(&at).to_string(), "position": initialiser(&at)}));
    let numbers =
        |row: &[u32]| Vec::from_iter(row.iter().map(|value| format!("0x{value:08X}U,"))).join(" ");
    let kits = Kit::value_variants()
        .iter()
        .map(|&kit| (format!("{kit:?}").to_lowercase(), kit == platform.kit));
    Ok(json!({
        "kit": Value::from_iter(kits),
        "has_c": has_c,
        "name": name,
        "module": name.as_ref().map_or("debut_book".into(), |name| format!("{name}_book")),
        "source": source_name(name.as_ref(), layout),
        "book": name.as_ref().map_or("0".into(), |name| format!("&tabiya_book_{name}")),
        "entries": book.entries.len(),
        "sample": sample(book),
        "packed": layout == Layout::Packed,
        "bytes": data.len(),
        "footprint": footprint,
        "data": escaped(&data),
        "computed": keys.is_computed(),
        "table": Vec::from_iter(table.chunks(7).map(numbers)),
        "table_data": escaped(&Vec::from_iter(table.iter().flat_map(|value| value.to_le_bytes()))),
        "table_checksum": format!("0x{:08X}", checksum(table.iter().copied())),
        "keys_hash": keys_hash(keys),
        "known": known,
        "scheme": scheme.to_string(),
        "black_first": u8::from(scheme.first_color == Player::Black),
        "flip": if scheme.first_square == FirstSquare::A8 { 56 } else { 0 },
        "turn_black": u8::from(scheme.turn == Player::Black),
        "castling": scheme.castling.map(|index| index.to_string()).join(", "),
        "en_passant": scheme.en_passant as u8,
        "en_passant_index": scheme.en_passant_index,
    }))
}

/// The heaviest move of the book's earliest position.
fn sample(book: &Book) -> Option<Value> {
    let playable = book.entries.iter().filter(|entry| entry.weight > 0);
    let placed = playable.filter_map(|entry| Some((entry.line.as_ref()?, entry)));
    let (line, entry) =
        placed.min_by_key(|(line, entry)| (line.moves.len(), Reverse(entry.weight)))?;
    let ((at, _), (uci, san)) = (entry.step()?, entry.spellings());
    let (fen, line) = (position::fen(&at), line.to_string());
    Some(json!({"fen": fen, "line": line, "position": initialiser(&at), "uci": uci, "san": san}))
}

/// The lines of a byte string, in Python and in Rust.
fn escaped(bytes: &[u8]) -> Vec<String> {
    bytes.chunks(24).map(|row| row.iter().map(|byte| format!("\\x{byte:02x}")).collect()).collect()
}

/// The `plain` C source of a book, with what keeps it from a probe that has other keys. With a `name`
/// it gets symbols of its own, and the `tabiya_book` that the probe reads it through.
pub fn book_source(plain: &[u8], name: Option<&BookName>, layout: Layout, keys: &Keys) -> Vec<u8> {
    let plain = String::from_utf8_lossy(plain);
    let values = json!({
        "source": name.map_or(plain.to_string(), |name| name.renamed(&plain)),
        "name": name,
        "packed": layout == Layout::Packed,
        "computed": keys.is_computed(),
        "keys_hash": keys_hash(keys),
    });
    fill(include_str!("../../../firmware/book.c.in"), &values).into_bytes()
}

/// What tells these keys from all others in C.
fn keys_hash(keys: &Keys) -> String {
    let known = SELF_TEST.iter().map(|line| keys.key(&end_of(line)).0);
    format!("{:08X}", checksum(keys.table().values().iter().copied().chain(known)))
}

fn checksum(values: impl IntoIterator<Item = u32>) -> u32 {
    values.into_iter().fold(0, |sum, value| sum.wrapping_mul(31).wrapping_add(value))
}

fn end_of(line: &str) -> Chess {
    line.parse::<Line>().expect("the self-test's lines are legal").end()
}

/// The position as a `tabiya_position` in C.
fn initialiser(position: &Chess) -> String {
    let board = Square::ALL.map(|square| {
        let piece = position.board().piece_at(square);
        piece.map_or(0, |piece| u8::from(piece.role) + piece.color.fold_wb(0, 8)).to_string()
    });
    let corners = [Square::H1, Square::A1, Square::H8, Square::A8].into_iter().zip([1, 2, 4, 8]);
    let rights =
        corners.filter(|&(corner, _)| position.castles().castling_rights().contains(corner));
    format!(
        "{{{{{}}}, {}, {}, {}}}",
        board.join(","),
        position.turn().fold_wb(0, 1),
        rights.map(|(_, bit)| bit).sum::<u8>(),
        position.maybe_ep_square().map_or(0, u8::from),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_self_test_has_each_kind_of_double_push() {
        let kinds = SELF_TEST.map(|line| {
            let end = line.parse::<Line>().unwrap().end();
            [end.maybe_ep_square(), end.pseudo_legal_ep_square(), end.legal_ep_square()]
                .iter()
                .flatten()
                .count()
        });
        assert_eq!(kinds, [0, 1, 3, 0, 2]);
    }
}
