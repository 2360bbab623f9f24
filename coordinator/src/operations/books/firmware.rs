//! The C files that go into the firmware beside a book.

use tabiya_shared::{
    book::Layout,
    keys::{EnPassant, FirstSquare, Keys, Player, Table},
    line::Line,
    shakmaty::{Chess, Position, Square},
};

use super::BookName;

pub const TABLE_HEADER: &str = "zobrist_table.h";
pub(super) const ENTRY_HEADER: &str = "polyglot.h";

const SOURCES: [(&str, &str); 6] = [
    ("polyglot.h", include_str!("../../../firmware/polyglot.h")),
    ("tabiya_probe.h", include_str!("../../../firmware/tabiya_probe.h")),
    ("tabiya_probe.c", include_str!("../../../firmware/tabiya_probe.c")),
    ("tabiya_self_test.c", include_str!("../../../firmware/tabiya_self_test.c")),
    ("tabiya_micromax.h", include_str!("../../../firmware/tabiya_micromax.h")),
    ("tabiya_micromax.c", include_str!("../../../firmware/tabiya_micromax.c")),
];

const LICENCE: &str = "/* SPDX-License-Identifier: 0BSD */\n";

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
pub(super) fn files(keys: &Keys, layout: Layout, is_named: bool) -> Vec<(&'static str, String)> {
    let mut files = SOURCES.map(|(name, source)| (name, source.to_owned())).to_vec();
    files.push(("tabiya_config.h", config(keys, layout, is_named)));
    files.push(("tabiya_table.c", table(keys)));
    files.extend(keys.table.is_none().then(|| (TABLE_HEADER, Table::polyglot_header())));
    files
}

/// The `unnamed` C source of a book, with symbols of its own and the `tabiya_book` that the probe
/// reads it through.
pub fn named_source(unnamed: &[u8], name: &BookName, layout: Layout, keys: &Keys) -> Vec<u8> {
    // The array format leaves it to polyglot.h to say where a book lies, and that knows no names.
    let placement = format!(
        "\n#if defined __AVR__ && !defined TABIYA_NO_PROGMEM\n\
         extern const polyglot_entry_t {name}_book[] __attribute__((__progmem__));\n#endif\n\
         const polyglot_entry_t"
    );
    let source = name.renamed(&String::from_utf8_lossy(unnamed));
    let source = source.replacen("\nconst polyglot_entry_t", &placement, 1);
    let (data, rows) = match layout {
        Layout::Array => (format!("{name}_book"), format!("(int)(sizeof {name}_book / 8)")),
        Layout::Packed => (format!("{name}_book_packed"), "0".into()),
    };
    let find = reader(layout, keys);
    format!(
        "{source}\n#include \"tabiya_probe.h\"\n\n\
         /* If this does not link, the probe was written for other keys, or for no named book. */\n\
         unsigned {find}(const tabiya_book *book, uint32_t key, tabiya_entry *found, unsigned room);\n\n\
         const tabiya_book tabiya_book_{name} = {{{find}, {data}, {rows}}};\n"
    )
    .into_bytes()
}

pub(super) fn named_header(name: &BookName) -> String {
    format!(
        "{LICENCE}#ifndef TABIYA_BOOK_{name}_H\n#define TABIYA_BOOK_{name}_H\n\n\
         #include \"tabiya_probe.h\"\n\n\
         #ifdef __cplusplus\nextern \"C\"\n#else\nextern\n#endif\n\
         const tabiya_book tabiya_book_{name};\n\n#endif\n"
    )
}

/// The probe's function that reads a named book. Its name ends in a hash of the keys.
fn reader(layout: Layout, keys: &Keys) -> String {
    let known = SELF_TEST.iter().map(|line| keys.key(&end_of(line)).0);
    let hash = checksum(keys.table().values().iter().copied().chain(known));
    format!("tabiya_find_{layout}_{hash:08X}")
}

fn checksum(values: impl IntoIterator<Item = u32>) -> u32 {
    values.into_iter().fold(0, |sum, value| sum.wrapping_mul(31).wrapping_add(value))
}

fn end_of(line: &str) -> Chess {
    line.parse::<Line>().expect("the self-test's lines are legal").end()
}

fn config(keys: &Keys, layout: Layout, is_named: bool) -> String {
    let scheme = &keys.scheme;
    let name =
        |choice: EnPassant| format!("TABIYA_EN_PASSANT_{}", choice.to_string().to_uppercase());
    let define = |&choice: &EnPassant| format!("#define {} {}\n", name(choice), choice as u8);
    format!(
        include_str!("tabiya_config.h.in"),
        scheme = scheme,
        choices = EnPassant::ALL.iter().map(define).collect::<String>(),
        checksum = checksum(keys.table().values().iter().copied()),
        known = SELF_TEST.iter().map(|line| known_key(line, keys)).collect::<String>(),
        layout = layout.probe_config(),
        unnamed = u8::from(!is_named),
        named = u8::from(is_named),
        find_array = reader(Layout::Array, keys),
        find_packed = reader(Layout::Packed, keys),
        black_first = u8::from(scheme.first_color == Player::Black),
        flip = if scheme.first_square == FirstSquare::A8 { 56 } else { 0 },
        turn_black = u8::from(scheme.turn == Player::Black),
        castling = scheme.castling.map(|index| index.to_string()).join(", "),
        en_passant = name(scheme.en_passant),
        index = scheme.en_passant_index,
    )
}

/// A row of the self-test: the key at the end of `line`, and that position as a `tabiya_position`.
fn known_key(line: &str, keys: &Keys) -> String {
    let position = end_of(line);
    let board = Square::ALL.map(|square| {
        let piece = position.board().piece_at(square);
        piece.map_or(0, |piece| u8::from(piece.role) + piece.color.fold_wb(0, 8)).to_string()
    });
    let corners = [Square::H1, Square::A1, Square::H8, Square::A8].into_iter().zip([1, 2, 4, 8]);
    let rights =
        corners.filter(|&(corner, _)| position.castles().castling_rights().contains(corner));
    format!(
        "\t{{{}U, {{{{{}}}, {}, {}, {}}}}}, \\\n",
        keys.key(&position),
        board.join(","),
        position.turn().fold_wb(0, 1),
        rights.map(|(_, bit)| bit).sum::<u8>(),
        position.maybe_ep_square().map_or(0, u8::from),
    )
}

/// A user's header may call its array anything and define it in any way, so its values are copied.
fn table(keys: &Keys) -> String {
    let source = keys.table.as_ref().map_or(format!("#include \"{TABLE_HEADER}\"\n"), |table| {
        let row = |values: &[u32]| {
            values.iter().map(|value| format!("0x{value:08X}U,")).collect::<Vec<_>>().join(" ")
        };
        let rows: Vec<String> = table.values().chunks(7).map(row).collect();
        format!("static const uint32_t zobrist_table[781] = {{\n\t{}\n}};\n", rows.join("\n\t"))
    });
    format!(
        "{LICENCE}/* The table behind the book's keys. If the firmware already holds it, leave this file out\n \
         * and define tabiya_zobrist beside that table. */\n\
         #include \"tabiya_probe.h\"\n\n#include \"tabiya_config.h\"\n\n\
         #if TABIYA_PROGMEM\nstatic const uint32_t zobrist_table[781] TABIYA_FLASH;\n#endif\n\
         {source}\n\
         uint32_t tabiya_zobrist(unsigned index)\n{{\n\treturn (uint32_t)TABIYA_READ_32(&zobrist_table[index]);\n}}\n"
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
