//! Arena's ABK books: a tree of moves in records of 28 bytes, after a header as long as 900 of them.

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Move, Role, Square};

use crate::{
    book::{Book, BookError, Entry, MAX_PLIES_IN_ALL, error::check_count},
    line::{Line, MAX_PLIES},
    message,
    packed_move::PackedMove,
    position::{PositionId, after},
};

const MAGIC: &[u8] = b"\x03ABK";
const RECORD_BYTES: usize = 28;
/// The record of the first move from the initial position.
const ROOT: usize = 900;

/// A byte each of origin, target, promotion and priority. Then six little-endian `i32`: games, wins,
/// losses, flags, and the records of the first reply and of the next alternative.
struct Record<'a>(&'a [u8; RECORD_BYTES]);

impl Record<'_> {
    /// The field at a byte offset, if it is positive.
    fn number(&self, offset: usize) -> Option<u32> {
        i32::from_le_bytes(*self.0[offset..].first_chunk()?).try_into().ok().filter(|&n| n > 0)
    }

    fn play(&self, position: &Chess) -> Option<Move> {
        let promotions =
            [None, Some(Role::Rook), Some(Role::Knight), Some(Role::Bishop), Some(Role::Queen)];
        let promotion = *promotions.get(usize::from((self.0[2] as i8).unsigned_abs()))?;
        let (origin, target) =
            (Square::try_from(self.0[0]).ok()?, Square::try_from(self.0[1]).ok()?);
        PackedMove::new(origin, target, promotion).to_move(position)
    }

    /// Priority × games, where a move that was entered by hand counts as one game.
    fn weight(&self) -> u32 {
        self.number(4).unwrap_or(1).saturating_mul(self.0[3].into())
    }
}

/// A move that several move orders lead to is one entry, with the sum of their weights.
pub(super) fn read(bytes: &[u8]) -> Result<Book, BookError> {
    if !bytes.starts_with(MAGIC) {
        return Err(message!("abk-magic").into());
    }
    let (records, rest) = bytes.as_chunks::<RECORD_BYTES>();
    if records.len() < ROOT || !rest.is_empty() {
        return Err(message!("abk-cut").into());
    }
    let (mut book, mut line, mut plies) = (Book::default(), Line::default(), 0);
    let (mut is_read, mut places) = (vec![false; records.len()], FxHashMap::default());
    let mut waiting = Vec::from_iter((records.len() > ROOT).then(|| (ROOT, Chess::default(), 0)));
    while let Some((index, position, ply)) = waiting.pop() {
        let record = records.get(index).filter(|_| index >= ROOT);
        let record = Record(record.ok_or_else(|| message!("abk-link", index))?);
        if std::mem::replace(&mut is_read[index], true) {
            return Err(message!("abk-cycle", index).into());
        }
        if ply >= MAX_PLIES || plies > MAX_PLIES_IN_ALL {
            return Err(message!("abk-deep", line = MAX_PLIES, all = MAX_PLIES_IN_ALL).into());
        }
        let m = record.play(&position).ok_or_else(|| message!("abk-illegal", index))?;
        line.moves.truncate(ply);
        let place = *places.entry((PositionId::of(&position), m)).or_insert_with(|| {
            plies += ply;
            book.entries.push(Entry::new(line.clone(), m, 0));
            book.entries.len() - 1
        });
        check_count(book.entries.len())?;
        book.entries[place].weight = book.entries[place].weight.saturating_add(record.weight());
        line.moves.push(m);
        let next = after(&position, m);
        waiting.extend(record.number(24).map(|other| (other as usize, position, ply)));
        waiting.extend(record.number(20).map(|reply| (reply as usize, next, ply + 1)));
    }
    Ok(book)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        book::{Document, Format},
        keys::Keys,
        message::Message,
    };

    /// A file of records: a move in UCI, its priority, its games, its first reply and its alternative.
    fn file(records: &[(&str, u8, i32, i32, i32)]) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        bytes.resize(ROOT * RECORD_BYTES, 0);
        for &(uci, priority, games, reply, other) in records {
            let square = |name: &str| u8::from(name.parse::<Square>().unwrap());
            let promotion = ["", "r", "n", "b", "q"].iter().position(|&role| role == &uci[4..]);
            bytes.extend([
                square(&uci[..2]),
                square(&uci[2..4]),
                promotion.unwrap() as u8,
                priority,
            ]);
            bytes.extend([games, 0, 0, 0, reply, other].map(i32::to_le_bytes).as_flattened());
        }
        bytes
    }

    fn one_line(moves: &str) -> Vec<u8> {
        let records = moves.split_whitespace().zip(901..).map(|(uci, next)| (uci, 5, 1, next, -1));
        let mut records: Vec<_> = records.collect();
        records.last_mut().unwrap().3 = -1;
        file(&records)
    }

    fn entries(bytes: &[u8]) -> Vec<String> {
        let book = Document::parse(Format::Abk, bytes).unwrap().book;
        book.entries.iter().map(|entry| format!("{entry} {}", entry.weight)).collect()
    }

    fn code(bytes: &[u8]) -> String {
        Message::from(read(bytes).unwrap_err()).args()["cause"].code().into()
    }

    #[test]
    fn a_tree_becomes_entries_and_transpositions_add_up() {
        let bytes = file(&[
            ("d2d4", 5, 10, 901, 904),
            ("d7d5", 1, 0, 902, -1),
            ("g1f3", 1, 1, 903, -1),
            ("g8f6", 2, 3, -1, -1),
            ("g1f3", 0, 7, 905, -1),
            ("d7d5", 1, 1, 906, -1),
            ("d2d4", 1, 1, 907, -1),
            ("g8f6", 1, 4, -1, -1),
        ]);
        let entries = entries(&bytes);
        assert_eq!(entries.len(), 7);
        assert_eq!(entries[..2], ["1. d4 50", "1. d4 d5 1"]);
        assert_eq!(entries[3..5], ["1. d4 d5 2. Nf3 Nf6 10", "1. Nf3 0"]);
        assert!(read(&file(&[])).unwrap().entries.is_empty());
    }

    #[test]
    fn castling_and_promotion_are_read() {
        let line = one_line("e2e4 d7d5 e4d5 c7c6 d5c6 g8f6 c6b7 e7e6 b7a8n f8e7 a2a3 e8g8");
        assert!(entries(&line)[11].ends_with("5. bxa8=N Be7 6. a3 O-O 5"));
    }

    #[test]
    fn damage_is_named() {
        let sound = one_line("e2e4 e7e5");
        assert_eq!(code(&sound[1..]), "abk-magic");
        assert_eq!(code(&sound[..sound.len() - 1]), "abk-cut");
        assert_eq!(code(&sound[..RECORD_BYTES]), "abk-cut");
        assert_eq!(code(&sound[..sound.len() - RECORD_BYTES]), "abk-link");
        assert_eq!(code(&file(&[("e2e4", 5, 1, 3, -1)])), "abk-link");
        assert_eq!(code(&file(&[("e2e4", 5, 1, -1, 900)])), "abk-cycle");
        assert_eq!(code(&one_line("e2e5")), "abk-illegal");
        let longest = "g1f3 g8f6 f3g1 f6g8 ".repeat(MAX_PLIES / 4);
        assert_eq!(entries(&one_line(&longest)).len(), 4);
        assert_eq!(code(&one_line(&(longest + "e2e4"))), "abk-deep");
    }

    #[test]
    fn no_damaged_byte_causes_a_panic() {
        let sound = one_line("e2e4 e7e5 g1f3");
        for at in ROOT * RECORD_BYTES..sound.len() {
            for byte in [0, 5, 64, 0x80, 0x84, 0xFF] {
                let mut damaged = sound.clone();
                damaged[at] = byte;
                assert!(read(&damaged).map_or(true, |book| book.entries.len() <= 3));
            }
        }
    }

    #[test]
    fn it_cannot_be_written() {
        let error = Book::default().write(Format::Abk, &Keys::default()).unwrap_err();
        assert!(error.to_string().starts_with("Arena books can be read but not written"));
    }
}
