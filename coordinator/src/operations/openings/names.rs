//! Finds the positions that the name of an opening, or a range of ECO codes, stands for.

use std::{collections::BTreeSet, ops::RangeInclusive};

use tabiya_shared::{
    games::openings::Opening, line::Line, message, preferences::OpeningBan, text::excerpt,
};

use crate::{
    error::{Error, Result},
    spelling,
    store::Store,
};

/// The command that gives a store the names that Lichess uses.
const INGEST: &str = "tabiya ingest \
                      https://raw.githubusercontent.com/lichess-org/chess-openings/master/{a,b,c,d,e}.tsv";

/// All the named positions of a store.
pub struct Names(Vec<Row>);

struct Row {
    line: Line,
    opening: Opening,
    /// The [`plain`] parts of its name: the family, then each variation.
    parts: Vec<String>,
}

/// The numbers of some rows.
pub type Selection = BTreeSet<usize>;

fn plain(name: &str) -> String {
    spelling::plain(name).replace("defence", "defense").replace("centre", "center")
}

/// Whether `name` is `words`, or goes on from them with more words.
fn begins_with(name: &str, words: &str) -> bool {
    name.strip_prefix(words).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// The codes that `C00`, `C00-C19` or `C00-19` means.
fn codes(text: &str) -> Option<RangeInclusive<String>> {
    let is_code = |code: &str| matches!(code.as_bytes(), [b'A'..=b'E', b'0'..=b'9', b'0'..=b'9']);
    let text = spelling::plain(text).to_ascii_uppercase();
    let (first, last) = text.split_once(' ').unwrap_or((&text, &text));
    let volume = Some(first).filter(|first| is_code(first))?.split_at(1).0;
    let last = if last.len() == 2 { format!("{volume}{last}") } else { last.to_owned() };
    is_code(&last).then(|| first.min(&last).to_owned()..=first.max(&last).to_owned())
}

impl Names {
    pub fn of(store: &Store) -> Result<Names> {
        let row = |(line, opening): (Line, Opening)| {
            let parts = opening.name.split([':', ',']).map(plain).collect();
            Row { line, opening, parts }
        };
        Ok(Names(store.named_lines()?.into_iter().map(row).collect()))
    }

    fn matching(&self, is_meant: impl Fn(&Row) -> bool) -> Selection {
        (0..self.0.len()).filter(|&row| is_meant(&self.0[row])).collect()
    }

    /// The positions of an opening and of all its variations. It may be named by its first words,
    /// or by a variation alone, as long as that leaves no doubt.
    pub fn select(&self, wanted: &str) -> Result<Selection> {
        if self.0.is_empty() {
            bail!(NotFound, "no-opening-names", command = INGEST);
        }
        let name = excerpt(wanted.as_bytes());
        if let Some(codes) = codes(wanted) {
            let rows = self.matching(|row| codes.contains(&row.opening.eco.to_uppercase()));
            return Some(rows)
                .filter(|rows| !rows.is_empty())
                .ok_or_else(|| error!(NotFound, "no-such-eco", name));
        }
        let words = plain(wanted);
        let whole = self.matching(|row| begins_with(&row.parts.join(" "), &words));
        let is_family = whole.iter().any(|&row| self.0[row].parts[0] == words);
        let rows = match whole.is_empty() {
            true => self.matching(|row| {
                (1..row.parts.len()).any(|from| begins_with(&row.parts[from..].join(" "), &words))
            }),
            false => whole,
        };
        let families: BTreeSet<_> = rows.iter().map(|&row| &self.0[row].parts[0]).collect();
        if families.len() == 1 || is_family {
            return Ok(rows);
        }
        let near = if families.is_empty() { self.matching(|_| true) } else { rows };
        // A family, such as the Queen's Gambit Declined, need not have a position of its own.
        let names = near.iter().map(|&row| self.0[row].opening.name.as_str());
        let names: BTreeSet<&str> =
            names.flat_map(|name| name.split(':').take(1).chain([name])).collect();
        let fault = match families.len() {
            0 => message!("no-such-opening", name),
            _ => message!("opening-ambiguous", name),
        };
        Err(Error::invalid(spelling::suggest(fault, wanted, names)))
    }

    /// The line by which a book enters the opening `wanted`: the shortest that has just this name,
    /// or else the shortest of all.
    pub fn main_line(&self, wanted: &str) -> Result<Line> {
        let (words, rows) = (plain(wanted), self.select(wanted)?);
        let rank =
            |row: &&Row| (row.parts.join(" ") != words, row.line.moves.len(), row.parts.len());
        let shortest = rows.into_iter().map(|row| &self.0[row]).min_by_key(rank);
        Ok(shortest.expect("a selection has a row").line.clone())
    }

    pub fn ban(&self, banned: &Selection) -> OpeningBan {
        OpeningBan::new(
            self.0.iter().enumerate().map(|(at, row)| (&row.line, banned.contains(&at))),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_as_people_type_them() {
        for text in ["C00-C19", "c00 – c19", "C00-19", "C19..C00"] {
            assert_eq!(codes(text), Some("C00".into()..="C19".into()), "{text}");
        }
        assert_eq!(codes("b90"), Some("B90".into()..="B90".into()));
        assert!(
            ["", "F00", "C0", "Réti", "C00-é", "C00 C01 C02"].iter().all(|t| codes(t).is_none())
        );
    }
}
