//! `book_session.json`: the working file of the Python editor.

mod limits;

use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    Book, BookError, Entry, Roots, StoredKey,
    entry::label,
    records::{Record, Records},
};
use crate::{
    keys::{DeviceKey, Evidence},
    line::{Line, LineError},
    packed_move::PackedMove,
    text,
};

/// How many of a key's lines are tried for each of its entries.
const LINES_TRIED: usize = 8;

/// A session, row for row. Nothing in it is checked or put in order, so one that is read and
/// written again keeps every row, right or wrong.
///
/// ```
/// let json = br#"{"book": [[3562334543, "c7c5", "c5", 3234]]}"#;
/// assert_eq!(tabiya_shared::book::Session::read(json).unwrap().book[0].2, "c5");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a session with \"book\" and \"lines\"")]
pub struct Session {
    #[serde(default)]
    version: Version,
    /// The entries.
    pub book: Vec<BookRow>,
    /// The ways to their positions.
    #[serde(default)]
    pub lines: Vec<LineRow>,
    /// Key, move and weight of each entry whose weight is not 1. Written only if there are any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weights: Vec<(DeviceKey, PackedMove, u16)>,
    /// The book's [`roots`](Book::roots). Written only if there are any.
    #[serde(default, skip_serializing_if = "Roots::is_empty")]
    pub roots: Roots,
    #[serde(flatten)]
    other: Map<String, Value>,
}

/// Key, UCI move, SAN and Polyglot move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(expecting = "a row of key, UCI move, SAN and Polyglot move")]
pub struct BookRow(pub DeviceKey, pub String, pub String, pub PackedMove);

/// A label, the UCI moves that lead to a position, and its key. The moves start from the initial
/// position, unless the label opens with `[FEN "…"]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(expecting = "a row of label, UCI moves and key")]
pub struct LineRow(pub String, pub Vec<String>, pub DeviceKey);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Version(Value);

impl Default for Version {
    fn default() -> Version {
        Version("4.9".into())
    }
}

impl BookRow {
    /// The row for `entry`, with the key and the move code that the device has for it.
    pub fn new(entry: &Entry, key: DeviceKey, code: PackedMove) -> BookRow {
        let (uci, san) = entry.spellings();
        BookRow(key, uci, san, code)
    }
}

impl LineRow {
    /// The row for `line`, whose end has `key`.
    pub fn new(line: &Line, key: DeviceKey) -> LineRow {
        LineRow(format!("{} [{key}]", label(line)).trim_start().to_owned(), line.uci(), key)
    }

    /// Plays the moves.
    pub fn line(&self) -> Result<Line, LineError> {
        let fen = self.0.strip_prefix("[FEN \"").and_then(|rest| rest.split('"').next());
        Line::parse(fen, &self.1.join(" "))
    }
}

impl Session {
    /// Reads the JSON, unless it is past the limits that bound its memory.
    pub fn read(bytes: &[u8]) -> Result<Session, BookError> {
        let json = text::decode(bytes);
        limits::check_text(&json)?;
        let session = serde_json::from_str(&json).map_err(limits::no_session)?;
        limits::check_lines(&session)?;
        Ok(session)
    }

    /// The JSON, a row to a line. It is ASCII, which Python reads under any Windows code page.
    pub fn write(&self) -> String {
        fn inline(value: &Value) -> String {
            match value {
                Value::Array(items) => {
                    format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
                }
                other => other.to_string(),
            }
        }
        fn rows(rows: &[impl Serialize]) -> String {
            let row = |row| inline(&serde_json::to_value(row).expect("a session is plain data"));
            format!("[{}]", rows.iter().map(row).collect::<Vec<_>>().join(",\n    "))
        }
        let any =
            |value: &Value| value.as_array().map_or_else(|| value.to_string(), |all| rows(all));
        let mut fields = vec![
            ("version", any(&self.version.0)),
            ("book", rows(&self.book)),
            ("lines", rows(&self.lines)),
        ];
        fields.extend((!self.weights.is_empty()).then(|| ("weights", rows(&self.weights))));
        fields.extend(
            (!self.roots.is_empty()).then(|| ("roots", rows(&Vec::from(self.roots.clone())))),
        );
        fields.extend(self.other.iter().map(|(name, value)| (name.as_str(), any(value))));

        let mut ascii = String::new();
        for (place, (name, value)) in fields.into_iter().enumerate() {
            let name = format!("{}\n  {}: ", if place == 0 { '{' } else { ',' }, Value::from(name));
            for unit in name.encode_utf16().chain(value.encode_utf16()) {
                match u8::try_from(unit) {
                    Ok(byte @ ..0x80) => ascii.push(byte.into()),
                    _ => write!(ascii, "\\u{unit:04x}").expect("strings take writes"),
                }
            }
        }
        ascii + "\n}\n"
    }

    pub(super) fn of(book: &Book, records: &Records<DeviceKey>) -> Session {
        let mut session = Session { roots: book.roots.clone(), ..Session::default() };
        for (&Record { key, code, weight }, &source) in records.rows.iter().zip(&records.sources) {
            let entry = &book.entries[source];
            session.book.push(BookRow::new(entry, key, code));
            if weight != 1 {
                session.weights.push((key, code, weight));
            }
            if session.lines.last().is_none_or(|last| last.2 != key) {
                session.lines.extend(entry.line.as_ref().map(|line| LineRow::new(line, key)));
            }
        }
        session
    }

    /// The book, with one entry for each row of [`book`](Session::book), in its order.
    pub fn to_book(&self) -> Book {
        let mut rows: FxHashMap<DeviceKey, Vec<&LineRow>> = FxHashMap::default();
        for row in &self.lines {
            let rows = rows.entry(row.2).or_default();
            rows.extend((rows.len() < LINES_TRIED).then_some(row));
        }
        let weights: FxHashMap<_, _> =
            self.weights.iter().map(|&(key, code, weight)| ((key, code), weight)).collect();
        let entry = |&BookRow(key, _, _, code): &BookRow| {
            let rows = rows.get(&key).map_or(&[][..], Vec::as_slice);
            let lines = || rows.iter().filter_map(|row| row.line().ok());
            let fits = |line: &Line| rows.len() == 1 || code.to_move(&line.end()).is_some();
            let line = lines().find(fits).or_else(|| lines().next());
            let weight = *weights.get(&(key, code)).unwrap_or(&1);
            Entry { line, ..Entry::stored(StoredKey::Device(key), code, weight) }
        };
        Book { entries: self.book.iter().map(entry).collect(), roots: self.roots.clone() }
    }

    /// What the session shows of its key scheme.
    pub fn evidence(&self) -> Evidence {
        let castling = |entry: &Entry| {
            entry.step().filter(|(_, m)| m.is_castle()).map(|(_, m)| (m, entry.code))
        };
        let key = |row: &LineRow| Some((row.line().ok()?.end(), row.2));
        Evidence {
            keys: self.lines.iter().filter_map(key).collect(),
            castlings: self.to_book().entries.iter().filter_map(castling).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{book::Format, keys::Keys};

    const SAMPLE: &str = r#"{
  "version": "4.9",
  "book": [[17585579, "d7d6", "d6", 3307]],
  "lines": [["1. e4 c5 2. Nf3 [0x010C55AB]", ["e2e4", "c7c5", "g1f3"], 17585579]]
}
"#;

    #[test]
    fn the_text_is_that_of_the_python_tools() {
        let book = Session::read(SAMPLE.as_bytes()).unwrap().to_book();
        assert_eq!(book.entries[0].to_string(), "1. e4 c5 2. Nf3 d6");
        assert_eq!(book.write(Format::Session, &Keys::default()).unwrap().bytes, SAMPLE.as_bytes());
    }

    #[test]
    fn every_row_is_kept_right_or_wrong() {
        let text = r#"{"version": 4.8, "book": [[9, "zz", "", 65535], [1, "e7e5", "e5", 3364], [9, "zz", "", 65535]],
            "lines": [["Сицилианская 𝔸 \"<b>\"", ["e2e5"], 7], ["", [], 1]], "theme": {"dark": true}}"#;
        let written = Session::read(text.as_bytes()).unwrap().write();
        assert!(written.is_ascii());
        assert_eq!(written.parse::<Value>().unwrap(), text.parse::<Value>().unwrap());
    }
}
