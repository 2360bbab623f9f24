//! Names of openings, from tables like those of lichess-org/chess-openings.

use serde::{Deserialize, Serialize};

use crate::{
    line::Line,
    message,
    message::Message,
    text::{at_line, decode},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    /// Its code in the Encyclopaedia of Chess Openings.
    pub eco: String,
    pub name: String,
}

impl Opening {
    /// Control characters become spaces, since names are shown in terminals and written into files.
    pub fn new(eco: &str, name: &str) -> Opening {
        let [eco, name] = [eco, name].map(|text| text.replace(char::is_control, " "));
        Opening { eco, name }
    }
}

fn text(file: &[u8]) -> String {
    decode(file).replace("\r\n", "\n").replace('\r', "\n")
}

/// The columns `eco`, `name` and `pgn`, if these are the cells of a heading.
fn columns<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Option<[usize; 3]> {
    let names = cells.map(|cell| cell.trim_matches([' ', '"', '\u{FEFF}']));
    let column = |name| names.clone().position(|cell| cell.eq_ignore_ascii_case(name));
    Some([column("eco")?, column("name")?, column("pgn")?])
}

/// What parts the cells of the first heading.
fn separator(text: &str) -> Option<char> {
    let of =
        |row: &str| ['\t', ',', ';', '|'].into_iter().find(|&c| columns(row.split(c)).is_some());
    text.lines().take(20).find_map(of)
}

/// Whether a file that begins with `start` is a table of openings.
pub fn is_table(start: &[u8]) -> bool {
    separator(&text(start)).is_some()
}

/// Reads a table with the columns `eco`, `name` and `pgn`, or several that were joined.
pub fn read(file: &[u8]) -> Result<Vec<(Line, Opening)>, Message> {
    let text = text(file);
    let separator = separator(&text).ok_or_else(|| at_line(1, message!("openings-no-heading")))?;
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator as u8)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let (mut openings, mut heading) = (Vec::new(), None);
    let mut row = csv::StringRecord::new();
    while reader
        .read_record(&mut row)
        .map_err(|cause| at_line(reader.position().line(), Message::Text(cause.to_string())))?
    {
        // The reader stands past the row's line end, if it has one.
        let line = reader.position().line()
            - u64::from(text[..reader.position().byte() as usize].ends_with('\n'));
        if let Some(columns) = columns(row.iter()) {
            heading = Some(columns);
            continue;
        }
        let Some(columns) = heading.filter(|_| !row.as_slice().is_empty()) else { continue };
        let [Some(eco), Some(name), Some(moves)] = columns.map(|column| row.get(column)) else {
            return Err(at_line(line, message!("openings-short-row")));
        };
        let moves = moves.parse::<Line>().map_err(|cause| at_line(line, cause.into()))?;
        openings.push((moves, Opening::new(eco, name)));
    }
    Ok(openings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spreadsheet_s_copy_reads_the_same_and_a_fault_names_its_line() {
        let clean = read(b"eco\tname\tpgn\nC20\tKing's Pawn, Open\t1. e4 e5\n").unwrap();
        let saved =
            "\u{FEFF}Openings;;\r\n\r\nPGN;Name;ECO\r\n;;\r\n1.e4 e5;\"King's Pawn, Open\";C20";
        assert_eq!(read(saved.as_bytes()).unwrap(), clean);
        let fault = read(b"eco\tname\tpgn\n\nA00\tOdd\t1. e5\n").unwrap_err();
        assert_eq!(fault.to_string(), "line 3: half-move 1, `e5`, is not legal there");
    }

    #[test]
    fn joined_tables_follow_their_own_headings_and_a_name_has_no_control_character() {
        let joined =
            "eco\tname\tpgn\nA00\tRed\x1B[31m\t1. a3\n\u{FEFF}name\teco\tpgn\nOpen\tC20\t1. e4\n";
        let names = Vec::from_iter(read(joined.as_bytes()).unwrap().into_iter().map(|row| row.1));
        assert_eq!([&names[0].name, &names[1].name, &names[1].eco], ["Red [31m", "Open", "C20"]);
    }

    #[test]
    fn a_row_gives_a_line_and_its_code() {
        let rows = read(b"eco\tname\tpgn\nB20\tSicilian Defense\t1. e4 c5\n").unwrap();
        assert_eq!((rows[0].0.moves.len(), rows[0].1.eco.as_str()), (2, "B20"));
    }
}
