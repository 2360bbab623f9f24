//! A book as EPD: a position a line, with its moves in `bm` and their weights in `weights`.
//! A position with no move is a root, unless `device` gives a move that is left to the device.

use rustc_hash::FxHashSet;
use shakmaty::Square;

use crate::{
    book::{Book, BookError, Entry, Offers, error::check_count, line_up},
    keys::Keys,
    line::{self, Line},
    message,
    message::Message,
    notation,
    pgn::{Part, Skipped},
    position, text,
};

/// Far more than a position with all of its moves takes.
const MAX_LINE_BYTES: usize = 64 << 10;
/// A file with so many faulty lines is something else.
const MAX_SKIPPED: usize = 100_000;

pub(super) fn write(book: &Book) -> String {
    let played = book.entries.iter().filter(|entry| entry.step().is_some());
    let mut entries = Vec::from_iter(played.map(|entry| (0, entry.clone())));
    entries.sort_by_key(|(_, entry)| entry.line.as_ref().map(|line| line.moves.len()));

    let mut text = String::new();
    for start in &book.roots.starts {
        text += &format!("{}\n", position::epd(&start.end()));
    }
    for (position, m) in book.roots.device_steps() {
        text += &format!("{} device {};\n", position::epd(&position), notation::san(&position, m));
    }
    for mut row in line_up(entries, &Keys::default()).into_iter().flat_map(Offers::into_values) {
        let (position, mut seen) = (row[0].position().unwrap_or_default(), FxHashSet::default());
        row.retain(|entry| seen.insert(entry.spellings().1));
        let sans = Vec::from_iter(row.iter().map(|entry| entry.spellings().1));
        text += &format!("{} bm {};", position::epd(&position), sans.join(" "));
        if row.iter().any(|entry| entry.weight != 1) {
            let weights = Vec::from_iter(row.iter().map(|entry| entry.weight.to_string()));
            text += &format!(" weights {};", weights.join(" "));
        }
        text.push('\n');
    }
    text
}

/// One line of EPD, which may be a bare FEN, or a position as UCI gives it.
pub struct EpdRow {
    /// Its position.
    pub line: Line,
    /// The words of its operations. A string is one, and keeps its opening quote.
    words: Vec<String>,
}

impl EpdRow {
    /// Reads a line, unless it is blank or a comment.
    pub fn parse(text: &str) -> Result<Option<EpdRow>, Message> {
        let text = text.trim_start_matches('\u{FEFF}').trim();
        if text.is_empty() || text.starts_with(['#', '%', ';']) || text.starts_with("//") {
            return Ok(None);
        } else if text.len() > MAX_LINE_BYTES {
            return Err(message!("epd-long-line", MAX_LINE_BYTES));
        } else if !EpdRow::resembles(text) {
            return Err(message!("position-no-fen"));
        }
        let (fen, rest) = split_row(text);
        let moves = rest.strip_prefix("moves ").filter(|moves| !moves.contains(';'));
        let line = Line::parse(Some(&*fen).filter(|fen| *fen != "startpos"), moves.unwrap_or(""))?;
        // Between two quotes lies a string, in which a `;` ends nothing.
        let parts = Vec::from_iter(rest.split(['"', '“', '”']));
        let words =
            (1..).zip(&parts).flat_map(|(nth, part)| match nth % 2 == 0 && nth < parts.len() {
                true => vec![format!("\"{part}")],
                false => part.replace(';', " ; ").split_whitespace().map(String::from).collect(),
            });
        Ok(Some(EpdRow { line, words: words.collect() }))
    }

    /// Whether `text` is meant as a position, even if it is a faulty one.
    pub fn resembles(text: &str) -> bool {
        let first = text.split(|c: char| c.is_whitespace() || c == ';').find(|it| !it.is_empty());
        first.is_some_and(|it| it == "startpos" || it.matches('/').count() > 2 && !it.contains(':'))
    }

    /// The operands of `opcode`, even if the `;` before it is missing.
    pub fn operands(&self, opcode: &str) -> Option<String> {
        let each = self.words.split(|word| word == ";").filter_map(|words| {
            let place = words.iter().position(|word| word.eq_ignore_ascii_case(opcode))?;
            Some(words[place + 1..].join(" ").replace('"', ""))
        });
        each.reduce(|all, more| all + " " + &more)
    }
}

/// The position on each line of an EPD file or of a list of FENs, and the lines that have none.
///
/// ```
/// let text = b"# Endgames\n4k3/8/8/8/8/8/8/R3K3 w Q - bm O-O-O; id \"one\";\n";
/// assert_eq!(tabiya_shared::book::read_positions(text).unwrap().0.len(), 1);
/// ```
pub fn read_positions(bytes: &[u8]) -> Result<(Vec<Line>, Vec<Skipped>), BookError> {
    let (book, skipped) = read_rows(bytes, |book, row| {
        book.roots.starts.push(row.line);
        Ok(())
    })?;
    Ok((book.roots.starts, skipped))
}

pub(super) fn read(bytes: &[u8]) -> Result<(Book, Vec<Skipped>), BookError> {
    read_rows(bytes, add_row)
}

fn add_row(book: &mut Book, row: EpdRow) -> Result<(), Message> {
    let moves_of = |text: String| {
        let position = row.line.end();
        let parse =
            |word| notation::parse_move(&position, word).map_err(|it| it.of(&text::excerpt(word)));
        let moves = line::words(&text).map(parse).collect::<Result<Vec<_>, _>>()?;
        if moves.is_empty() { Err(message!("epd-no-move")) } else { Ok(moves) }
    };
    let Some(moves) = row.operands("bm").or_else(|| row.operands("sm")) else {
        match row.operands("device") {
            Some(text) => book.roots.device_moves.push(row.line.then(moves_of(text)?[0])),
            None => book.roots.starts.push(row.line),
        }
        return Ok(());
    };
    let moves = moves_of(moves)?;
    let weights = row.operands("weights").unwrap_or("1 ".repeat(moves.len())).replace(',', " ");
    let weight = |text: &str| {
        text.parse().map_err(|_| message!("epd-weight", text = text::excerpt(text.as_bytes())))
    };
    let weights = weights.split_whitespace().map(weight).collect::<Result<Vec<u32>, _>>()?;
    if weights.len() != moves.len() {
        return Err(message!("epd-weights", moves = moves.len(), weights = weights.len()));
    }
    let entry = |(m, weight)| Entry::new(row.line.clone(), m, weight);
    book.entries.extend(moves.into_iter().zip(weights).map(entry));
    Ok(())
}

/// Passes over titles above the first position, and fails only if no row can be read.
fn read_rows(
    bytes: &[u8],
    add: fn(&mut Book, EpdRow) -> Result<(), Message>,
) -> Result<(Book, Vec<Skipped>), BookError> {
    let (text, mut book, mut skipped) = (text::decode(bytes), Book::default(), Vec::new());
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let mut has_title = false;
    for (line, text) in lines {
        let is_prose = !text.contains('/') && !EpdRow::resembles(text);
        match EpdRow::parse(text).and_then(|row| row.map_or(Ok(()), |row| add(&mut book, row))) {
            Err(_) if book == Book::default() && is_prose => has_title = true,
            Err(cause) if skipped.len() == MAX_SKIPPED => Err(text::at_line(line, cause))?,
            Err(cause) => skipped.push(Skipped { game: 0, part: Part::Line, line, cause }),
            Ok(()) => {}
        }
        check_count(book.entries.len() + book.roots.starts.len())?;
    }
    let fault = skipped.first().cloned().map(Skipped::fault);
    match fault.or_else(|| has_title.then(|| message!("epd-no-fen"))) {
        Some(fault) if book == Book::default() => Err(fault.into()),
        _ => Ok((book, skipped)),
    }
}

/// A row's FEN, and the operations after it. Writers leave out the FEN's last fields, or put dashes
/// for its counters, so it ends before the first word that can be none of its fields.
fn split_row(line: &str) -> (String, String) {
    let (head, tail) = line.split_at(line.find(';').unwrap_or(line.len()));
    let words: Vec<&str> = head.split_whitespace().collect();
    let is_field = |&(place, word): &(usize, &&str)| match place {
        0 | 1 => place == 0 || words[0] != "startpos",
        _ if word.chars().all(|c| c == '-' || c.is_ascii_digit()) => true,
        2 => word.chars().all(|c| "KQkqAHah".contains(c)),
        3 => word.parse::<Square>().is_ok(),
        _ => false,
    };
    let (fields, operations) =
        words.split_at(words.iter().enumerate().take_while(is_field).count());
    let (board, counters) = fields.split_at(fields.len().min(4));
    let counters = counters.iter().filter(|word| word.parse::<u32>().is_ok()).take(2);
    let fen: Vec<&str> = board.iter().chain(counters).copied().collect();
    (fen.join(" "), operations.join(" ") + tail)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::book::tests::book_of;

    fn read(bytes: &[u8]) -> Result<Book, BookError> {
        Ok(super::read(bytes)?.0)
    }

    #[test]
    fn a_book_reads_back_with_its_lines() {
        let mut book = book_of(&["e4 c5", "e4 e5", "e4 c5 Nf3 d6"]);
        book.entries[0].weight = 3;
        let text = write(&book);
        assert!(text.starts_with(
            "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - bm c5 e5; weights 3 1;\n"
        ));
        let mut read = read(text.as_bytes()).unwrap();
        read.recover(&Keys::default());
        assert_eq!(read, book);
    }

    #[test]
    fn a_best_move_is_never_lost_in_silence() {
        let row = |rest: &str| read(format!("4k3/8/8/8/8/8/8/R3K3 w {rest}").as_bytes());
        for rest in
            ["- - - bm Ra2;", "- - - - bm Ra2", "- - 0 1 - bm Ra2", "Q bm Ra2", "- -;bm Ra2"]
        {
            assert_eq!(row(rest).unwrap().entries.len(), 1, "{rest}");
        }
        for rest in
            ["acd 9 bm Ra2;", "bm Ra8 +;", "bm 1. Ra2 !", "id \"open; bm Ra2;", "bm\u{A0}Ra2"]
        {
            assert_eq!(row(&format!("- - {rest}")).unwrap().entries.len(), 1, "{rest}");
        }
        assert_eq!(row("- - bm Ra2; bm Ra3;").unwrap().entries.len(), 2);
        assert!(row("- - bm ;").unwrap_err().to_string().contains("no move"));
    }

    #[test]
    fn rows_as_people_write_them() {
        let text = "My endings\r\n\r\n4k3/8/8/8/8/8/8/R3K3 w Q - 0 40 c0 \"a; bm Ra2;\"; BM 0-0-0, a1a8\r\n\
                    4k3/8/8/8/8/8/8/R3K3\tb - -;\r\n";
        let book = read(text.as_bytes()).unwrap();
        let moves: Vec<_> = book.entries.iter().map(|entry| entry.spellings().1).collect();
        assert_eq!(
            (moves, book.roots.starts.len()),
            (vec!["O-O-O".to_owned(), "Ra8+".to_owned()], 1)
        );
        let fault = read(b"\n4k3/8/8/8/8/8/8/R3K3 w - - bm Qa2;").unwrap_err();
        assert_eq!(fault.to_string(), "line 2: `Qa2` is not legal there");
    }
}
