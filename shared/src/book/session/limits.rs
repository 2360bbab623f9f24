//! Refuses a session that would take too much memory, before that memory is spent.
//!
//! The limits leave room for five times the largest book that a build makes.

use rustc_hash::FxHashMap;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::Session;
use crate::{
    json::count_values,
    line::{self, MAX_PLIES},
    message,
    message::Message,
};

const MAX_ROWS: usize = 500_000;
const MAX_VALUES: usize = 12_000_000;
/// Values outside the rows: the roots, and what other programs have put there.
const MAX_OTHER_VALUES: usize = 500_000;

/// The rows of a session, unread.
#[derive(Deserialize)]
#[serde(expecting = "a session with \"book\" and \"lines\"")]
struct Rows<'a> {
    #[serde(borrow)]
    book: Option<&'a RawValue>,
    #[serde(borrow)]
    lines: Option<&'a RawValue>,
    #[serde(borrow)]
    weights: Option<&'a RawValue>,
}

pub fn no_session(cause: serde_json::Error) -> Message {
    message!("session-malformed", cause)
}

fn within(count: usize, limit: usize, what: impl Fn() -> Message) -> Result<(), Message> {
    if count > limit {
        return Err(message!("session-limit", limit, what = what()));
    }
    Ok(())
}

pub fn check_text(json: &str) -> Result<(), Message> {
    let mut values = count_values(json.as_bytes());
    within(values, MAX_VALUES, || message!("session-values"))?;
    if values <= MAX_OTHER_VALUES {
        return Ok(());
    }
    let Rows { book, lines, weights } = serde_json::from_str(json).map_err(no_session)?;
    for rows in [book, lines, weights].into_iter().flatten().map(RawValue::get) {
        let count = serde_json::from_str::<Vec<IgnoredAny>>(rows).map_or(0, |rows| rows.len());
        within(count, MAX_ROWS, || message!("session-rows"))?;
        values = values.saturating_sub(count_values(rows.as_bytes()));
    }
    within(values, MAX_OTHER_VALUES, || message!("session-other"))
}

/// Each entry gets a copy of its line, so one long line counts once for each.
pub fn check_lines(session: &Session) -> Result<(), Message> {
    let mut by_key = FxHashMap::<_, usize>::default();
    for (number, row) in (1..).zip(&session.lines) {
        let plies: usize = row.1.iter().map(|word| line::words(word).count().max(1)).sum();
        within(plies, MAX_PLIES, || message!("session-line", number))?;
        *by_key.entry(row.2).or_default() += plies;
    }
    let plies = session.book.iter().filter_map(|row| by_key.get(&row.0)).sum();
    within(plies, MAX_VALUES, || message!("session-plies"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(book: usize, plies: usize, other: usize) -> Result<Session, String> {
        let list = |item: &str, count| vec![item; count].join(",");
        let (book, moves) = (list(r#"[1,"","",0]"#, book), list(r#""g1f3""#, plies));
        let json =
            format!(r#"{{"book":[{book}],"lines":[["",[{moves}],1]],"x":[{}]}}"#, list("0", other));
        Session::read(json.as_bytes()).map_err(|error| error.to_string())
    }

    #[test]
    fn each_limit_is_named() {
        assert!(read(12_000, 1000, 1000).is_ok());
        for ((book, plies, other), limit) in [
            ((1, 1001, 0), "1000 half-moves in line 1"),
            ((12_001, 1000, 0), "12000000 half-moves in all"),
            ((1, 1, 500_000), "500000 JSON values outside"),
            ((500_001, 1, 0), "500000 rows"),
        ] {
            assert!(read(book, plies, other).unwrap_err().contains(limit), "{limit}");
        }
    }
}
