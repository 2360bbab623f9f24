//! Polyglot books: big-endian rows of key, move, weight and four bytes for learning.

use crate::{
    book::{BookError, Entry, StoredKey, error::check_count, records::Record},
    keys::PolyglotKey,
    message,
    packed_move::PackedMove,
};

const ROW: usize = 16;

pub(super) fn write(records: &[Record<PolyglotKey>]) -> Vec<u8> {
    let row = |Record { key, code, weight }: &Record<PolyglotKey>| {
        (u128::from(key.0) << 64 | u128::from(code.0) << 48 | u128::from(*weight) << 32)
            .to_be_bytes()
    };
    records.iter().flat_map(row).collect()
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Entry>, BookError> {
    let (rows, rest) = bytes.as_chunks::<ROW>();
    // An editor or a transfer as text may have ended the file with a newline.
    if !rest.iter().all(|byte| b"\r\n\x1A".contains(byte)) {
        return Err(message!("polyglot-cut", length = bytes.len()).into());
    }
    check_count(rows.len())?;
    // Some programs keep a text header in rows with the key 0.
    let rows = rows.iter().map(|&row| u128::from_be_bytes(row)).skip_while(|row| row >> 64 == 0);
    // Others pad the file with rows that have neither a move nor a weight.
    let rows = rows.filter(|row| (row >> 32) as u32 != 0);
    let entry = |row: u128| {
        let key = StoredKey::Polyglot(PolyglotKey((row >> 64) as u64));
        Entry::stored(key, PackedMove((row >> 48) as u16), (row >> 32) as u16)
    };
    Ok(rows.map(entry).collect())
}

#[cfg(test)]
mod tests {
    use shakmaty::Chess;

    use super::*;
    use crate::{
        book::{Book, Lookup, tests::book_of},
        keys::Keys,
        line::Line,
        notation,
        position::parse_fen,
    };

    fn code(uci: &str) -> PackedMove {
        PackedMove::new(uci[..2].parse().unwrap(), uci[2..].parse().unwrap(), None)
    }

    /// A file with the given moves in one position, read as a book that starts there.
    fn book_at(position: &Chess, moves: &[(&str, u16)]) -> Book {
        let key = PolyglotKey::of(position);
        let rows: Vec<_> =
            moves.iter().map(|&(uci, weight)| Record { key, code: code(uci), weight }).collect();
        let mut book = Book {
            entries: read(&write(&rows)).unwrap(),
            roots: crate::book::Roots::at(vec![Line::at(position.clone())]),
        };
        book.recover(&Keys::default());
        book
    }

    fn probe(fen: &str, moves: &[(&str, u16)]) -> Vec<String> {
        let position = parse_fen(fen).unwrap();
        let found = Lookup::new(&book_at(&position, moves), &Keys::default()).moves(&position);
        found
            .iter()
            .map(|&(m, weight)| format!("{} {weight}", notation::san(&position, m)))
            .collect()
    }

    #[test]
    fn a_row_is_as_the_format_says() {
        let bytes = write(&book_of(&["e4"]).polyglot_records().rows);
        assert_eq!(bytes, 0x463b_9618_1691_fc9c_031c_0001_0000_0000_u128.to_be_bytes());
        assert!(read(&bytes[..15]).unwrap_err().to_string().contains("cut short"));
    }

    #[test]
    fn a_row_with_no_move_and_no_weight_is_no_entry() {
        let row = write(&book_of(&["e4"]).polyglot_records().rows);
        let filler = |key: u128| (key << 64).to_be_bytes();
        let padded = [&filler(7), &row[..], &filler(u64::MAX.into()), &filler(0)].concat();
        assert_eq!(read(&padded).unwrap(), read(&row).unwrap());
    }

    #[test]
    fn a_rook_or_queen_on_the_e_file_does_not_castle() {
        assert_eq!(
            probe("8/8/8/3k4/8/8/1K6/4R3 w", &[("e1h1", 2), ("e1a1", 1)]),
            ["Rh1 2", "Ra1 1"]
        );
        assert_eq!(
            probe("4q3/1k6/8/8/3K4/8/8/8 b", &[("e8h8", 2), ("e8a8", 1)]),
            ["Qh8+ 2", "Qa8 1"]
        );
    }

    #[test]
    fn both_spellings_of_castling_are_one_move() {
        let (fen, moves) = ("4k3/8/8/8/8/8/8/4K2R w K", [("e1g1", 3), ("e1h1", 4)]);
        assert_eq!(probe(fen, &moves), ["O-O 7"]);
        let rows = book_at(&parse_fen(fen).unwrap(), &moves).polyglot_records().rows;
        assert!(
            matches!(rows[..], [Record { code: written, weight: 7, .. }] if written == code("e1h1"))
        );
    }

    #[test]
    fn weights_are_scaled_and_never_to_zero() {
        let mut book = book_of(&["e4", "d4", "a3", "h4"]);
        for (entry, weight) in book.entries.iter_mut().zip([4_000_000, 2_000_000, 1, 0]) {
            entry.weight = weight;
        }
        let weights: Vec<u16> = book.polyglot_records().rows.iter().map(|row| row.weight).collect();
        assert_eq!(weights, [65_535, 32_768, 1, 0]);
    }

    #[test]
    fn weight_zero_and_illegal_moves_are_never_played() {
        let fen = "4k3/8/8/8/8/8/4P3/4K3 w";
        assert_eq!(probe(fen, &[("e2e4", 0), ("e2e3", 1)]), ["e3 1"]);
        assert!(probe(fen, &[("e2e5", 9)]).is_empty());
    }
}
