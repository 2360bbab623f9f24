//! A book as the page shows it: lists by the page, and one position's moves.

use serde::{Deserialize, Serialize};
use shakmaty::Position;
use tabiya_shared::{
    book::{Entry, StoredKey, label},
    line::Line,
    notation,
};

use super::{
    draft::Draft,
    marks::{Mark, Marked},
};

const PAGE: usize = 50;
const MAX_PAGE: usize = 1000;
/// A move that loses more than this is warned of.
pub const LOSS_CP: i32 = 60;

/// A line, as the board takes it and as people read it.
#[derive(Serialize, Deserialize)]
pub struct Shown {
    line: Option<Line>,
    text: String,
}

impl Shown {
    pub fn new(line: &Line) -> Shown {
        Shown { line: Some(line.clone()), text: label(line) }
    }

    /// The line ends in the entry's move, if that is legal.
    pub fn entry(entry: &Entry) -> Shown {
        Shown { line: entry.played().or(entry.line.clone()), text: entry.to_string() }
    }
}

/// Which part of a list is wanted.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    pub search: String,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Serialize)]
pub struct Page {
    revision: u64,
    /// The rows that the search finds.
    pub total: usize,
    rows: Vec<Listed>,
}

#[derive(Serialize)]
pub struct Listed {
    id: Option<usize>,
    key: Option<String>,
    #[serde(flatten)]
    shown: Shown,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<u32>,
    #[serde(flatten)]
    edit: MoveEdit,
}

/// How a move has been edited.
#[derive(Serialize)]
struct MoveEdit {
    mark: Option<Mark>,
    /// For a move that an edit brought into the book, whether the engine has checked it.
    #[serde(skip_serializing_if = "Option::is_none")]
    checked: Option<bool>,
    /// What it loses, if that was warned of.
    #[serde(skip_serializing_if = "Option::is_none")]
    loss_cp: Option<i32>,
}

impl MoveEdit {
    fn of(draft: &Draft, marked: Option<&Marked>) -> MoveEdit {
        let check = marked.filter(|one| one.is_new).map(|one| draft.check_of(&one.line));
        let loss_cp = check.flatten().map(|check| check.loss_cp).filter(|&loss| loss > LOSS_CP);
        MoveEdit { mark: marked.map(|one| one.mark), checked: check.map(|c| c.is_some()), loss_cp }
    }
}

/// What was typed into a search box: a line's first moves, or else a key or any part of one.
struct Sought {
    line: Option<Line>,
    text: String,
    decimal: Option<u64>,
}

impl Sought {
    fn new(search: &str) -> Sought {
        // A key may come with its row of a C array or a session around it.
        let text = search.trim_matches(|c: char| c.is_whitespace() || "[]{},;\"".contains(c));
        let text = text.to_lowercase();
        let first = text.split(',').next().unwrap_or_default().trim().trim_end_matches(['u', 'l']);
        let is_key = first.starts_with("0x") || first.parse::<u64>().is_ok();
        let text = if is_key { first.to_owned() } else { text };
        let line = search.parse().ok().filter(|line: &Line| !line.moves.is_empty());
        Sought { line, decimal: text.parse().ok(), text }
    }

    fn finds_key(&self, key: StoredKey) -> bool {
        let (number, width) = match key {
            StoredKey::Device(key) => (key.0.into(), 8),
            StoredKey::Polyglot(key) => (key.0, 16),
        };
        let unpadded =
            self.text.strip_prefix("0x").and_then(|hex| u64::from_str_radix(hex, 16).ok());
        self.text.is_empty()
            || [self.decimal, unpadded].contains(&Some(number))
            || format!("0x{number:0width$x}").contains(&self.text)
    }
}

impl Window {
    fn page<R>(
        &self,
        draft: &Draft,
        found: impl Iterator<Item = R>,
        show: impl Fn(R) -> Listed,
    ) -> Page {
        let found: Vec<R> = found.collect();
        let (total, limit) = (found.len(), self.limit.unwrap_or(PAGE).min(MAX_PAGE));
        let rows = found.into_iter().skip(self.offset).take(limit).map(show).collect();
        Page { revision: draft.revision(), total, rows }
    }

    pub fn entries(&self, draft: &Draft) -> Page {
        let sought = Sought::new(&self.search);
        let found = draft.rows.present().filter(|(_, row)| match (&sought.line, &row.entry.line) {
            (None, _) => sought.finds_key(row.key),
            (Some(start), Some(line)) if start.moves.len() == line.moves.len() + 1 => {
                row.entry.played().as_ref() == Some(start)
            }
            (Some(start), line) => {
                line.as_ref().is_some_and(|line| line.moves.starts_with(&start.moves))
            }
        });
        self.page(draft, found, |(id, row)| Listed {
            id: Some(id),
            key: Some(row.key.to_string()),
            shown: Shown::entry(&row.entry),
            weight: Some(row.entry.weight),
            edit: MoveEdit::of(draft, row.entry.step().and_then(|(at, m)| draft.marks.get(&at, m))),
        })
    }

    pub fn lines(&self, draft: &Draft) -> Page {
        let sought = Sought::new(&self.search);
        let moves = sought.line.as_ref().map(Line::uci);
        let present = draft.rows.lines.iter().enumerate().filter(|(_, listed)| listed.present);
        let found = present.map(|(id, listed)| (id, &listed.row)).filter(|(_, row)| match &moves {
            Some(moves) => row.1.starts_with(moves),
            None => {
                sought.finds_key(StoredKey::Device(row.2))
                    || row.0.to_lowercase().contains(&sought.text)
            }
        });
        self.page(draft, found, |(id, row)| Listed {
            id: Some(id),
            key: Some(row.2.to_string()),
            shown: Shown { line: row.line().ok(), text: row.0.clone() },
            weight: None,
            edit: MoveEdit::of(draft, None),
        })
    }

    /// Pins, bans and weights, the newest first.
    pub fn marks(&self, draft: &Draft) -> Page {
        self.page(draft, draft.marks.all().into_iter().rev(), |(_, marked)| Listed {
            id: None,
            key: None,
            shown: Shown::new(&marked.line),
            weight: marked.weight,
            edit: MoveEdit::of(draft, Some(marked)),
        })
    }
}

/// What a book says of one position.
#[derive(Serialize)]
pub struct Probe {
    revision: u64,
    key: String,
    moves: Vec<ProbedMove>,
}

#[derive(Serialize)]
struct ProbedMove {
    uci: String,
    san: String,
    /// The entry's id and weight, if the book plays the move.
    id: Option<usize>,
    weight: Option<u32>,
    #[serde(flatten)]
    edit: MoveEdit,
    /// Whether the book has an answer to it.
    answered: bool,
    /// Whether the device is expected to find it by itself, with the book going on behind it.
    left_to_device: bool,
}

impl Probe {
    pub fn of(draft: &Draft, line: &Line) -> Probe {
        let (rows, position) = (&draft.rows, line.end());
        let own = rows.at(&position);
        let device_moves = rows.file.book.roots.by_position();
        let moves = position.legal_moves().into_iter().filter_map(|m| {
            let id = own.iter().find(|own| own.1 == m).map(|own| own.0);
            let (mark, after) = (draft.marks.get(&position, m), line.then(m).end());
            let answered = !rows.at(&after).is_empty() || device_moves.get(&after).is_some();
            let left_to_device = own.is_empty() && device_moves.get(&position) == Some(m);
            (id.is_some() || mark.is_some() || answered || left_to_device).then(|| ProbedMove {
                uci: notation::uci(m),
                san: notation::san(&position, m),
                id,
                weight: id.map(|id| rows.entries[id].entry.weight),
                edit: MoveEdit::of(draft, mark),
                answered,
                left_to_device,
            })
        });
        Probe {
            revision: draft.revision(),
            key: rows.keys.key(&position).to_string(),
            moves: moves.collect(),
        }
    }
}
