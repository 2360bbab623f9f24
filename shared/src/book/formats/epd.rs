//! A book as EPD: a position a line, with its moves in `bm` and their weights in `weights`.
//! A position with no move is a root, unless `device` gives a move that is left to the device.

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Move, Square};

use crate::{
    book::{Book, BookError, Entry, error::check_count},
    line::Line,
    message,
    message::Message,
    notation, position, text,
};

/// Far more than a position with all of its moves takes.
const MAX_LINE_BYTES: usize = 64 << 10;

pub(super) fn write(book: &Book) -> String {
    let mut steps: Vec<_> =
        book.entries.iter().filter_map(|entry| Some((entry, entry.step()?))).collect();
    steps.sort_by_key(|(entry, _)| entry.line.as_ref().map(|line| line.moves.len()));
    let mut indices: FxHashMap<&Chess, usize> = FxHashMap::default();
    let mut rows: Vec<(&Chess, Vec<(Move, u32)>)> = Vec::new();
    for (entry, (position, m)) in &steps {
        let index = *indices.entry(position).or_insert(rows.len());
        if index == rows.len() {
            rows.push((position, Vec::new()));
        }
        if rows[index].1.iter().all(|(known, _)| known != m) {
            rows[index].1.push((*m, entry.weight));
        }
    }

    let mut text = String::new();
    for start in &book.roots.starts {
        text += &format!("{}\n", position::epd(&start.end()));
    }
    for (position, m) in book.roots.device_steps() {
        text += &format!("{} device {};\n", position::epd(&position), notation::san(&position, m));
    }
    for (position, moves) in rows {
        let sans: Vec<_> = moves.iter().map(|&(m, _)| notation::san(position, m)).collect();
        text += &format!("{} bm {};", position::epd(position), sans.join(" "));
        if moves.iter().any(|&(_, weight)| weight != 1) {
            let weights: Vec<_> = moves.iter().map(|(_, weight)| weight.to_string()).collect();
            text += &format!(" weights {};", weights.join(" "));
        }
        text.push('\n');
    }
    text
}

/// The position on each line of an EPD file, or of a list of FENs.
///
/// ```
/// let text = b"# Endgames\n4k3/8/8/8/8/8/8/R3K3 w Q - bm O-O-O; id \"one\";\n";
/// assert_eq!(tabiya_shared::book::read_positions(text).unwrap().len(), 1);
/// ```
pub fn read_positions(bytes: &[u8]) -> Result<Vec<Line>, BookError> {
    let mut positions = Vec::new();
    each_row(bytes, |position, _| {
        positions.push(Line::at(position));
        Ok(())
    })?;
    Ok(positions)
}

pub(super) fn read(bytes: &[u8]) -> Result<Book, BookError> {
    let mut book = Book::default();
    each_row(bytes, |position, operations| add_row(&mut book, Line::at(position), operations))?;
    Ok(book)
}

fn add_row(book: &mut Book, line: Line, operations: &str) -> Result<(), Message> {
    let moves =
        operands(operations, "bm").or_else(|| operands(operations, "sm")).unwrap_or_default();
    if moves.is_empty() && unquoted_words(operations).flatten().any(|word| word == "bm") {
        return Err(message!("epd-no-move"));
    }
    let weights = operands(operations, "weights").unwrap_or(vec!["1"; moves.len()]);
    if weights.len() != moves.len() {
        return Err(message!("epd-weights", moves = moves.len(), weights = weights.len()));
    }
    check_count(book.entries.len() + book.roots.starts.len() + moves.len())?;
    let quote = |word: &str| text::excerpt(word.as_bytes());
    let parse = |word| {
        notation::parse_move(&line.start, word)
            .map_err(|cause| message!("epd-move", word = quote(word), cause))
    };
    match (&moves[..], operands(operations, "device").as_deref()) {
        ([], Some(&[word])) => book.roots.device_moves.push(line.then(parse(word)?)),
        ([], _) => book.roots.starts.push(line.clone()),
        _ => {}
    }
    for (word, weight) in moves.into_iter().zip(weights) {
        let refuse = |_| message!("epd-weight", text = quote(weight));
        book.entries.push(Entry::new(line.clone(), parse(word)?, weight.parse().map_err(refuse)?));
    }
    Ok(())
}

/// Gives `row` each position and what follows it. Comments, and titles above the first position,
/// are passed over.
fn each_row(
    bytes: &[u8],
    mut row: impl FnMut(Chess, &str) -> Result<(), Message>,
) -> Result<(), BookError> {
    let text = text::decode(bytes);
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let lines = lines.map(|line| line.trim_start_matches('\u{FEFF}').trim());
    let is_comment = |line: &str| line.starts_with(['#', '%', ';']) || line.starts_with("//");
    let mut lines =
        (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !is_comment(line)).peekable();
    let has_text = lines.peek().is_some();
    let mut count = 0;
    for (number, line) in lines.skip_while(|(_, line)| line.matches('/').count() < 4) {
        if line.len() > MAX_LINE_BYTES {
            return Err(message!("epd-long-line", number, MAX_LINE_BYTES).into());
        }
        let (fen, operations) = split_row(line);
        let position = position::parse_fen(&fen).map_err(Message::from);
        position
            .and_then(|position| row(position, &operations))
            .map_err(|cause| text::at_line(number, cause))?;
        count += 1;
        check_count(count)?;
    }
    if has_text && count == 0 {
        return Err(message!("epd-no-fen").into());
    }
    Ok(())
}

/// A row's FEN, and the operations after it. Writers leave out the FEN's last fields, or put dashes
/// for its counters, so it ends before the first word that can be none of its fields.
fn split_row(line: &str) -> (String, String) {
    let (head, tail) = line.split_at(line.find(';').unwrap_or(line.len()));
    let words: Vec<&str> = head.split_whitespace().collect();
    let is_field = |&(place, word): &(usize, &&str)| match place {
        0 | 1 => true,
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

/// The words of each operation, outside its strings.
fn unquoted_words(operations: &str) -> impl Iterator<Item = impl Iterator<Item = &str>> {
    let outside_strings = operations.split('"').step_by(2);
    let each = outside_strings.flat_map(|part| part.split(';'));
    each.map(|operation| operation.split([' ', '\t', ',']).filter(|word| !word.is_empty()))
}

fn operands<'a>(operations: &'a str, opcode: &str) -> Option<Vec<&'a str>> {
    unquoted_words(operations)
        .find_map(|mut words| words.next()?.eq_ignore_ascii_case(opcode).then(|| words.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{book::tests::book_of, keys::Keys};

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
        assert!(row("- - acd 9 bm Ra2;").unwrap_err().to_string().contains("no `;`"));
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
