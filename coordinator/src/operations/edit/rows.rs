//! A book's entries and lines while it is edited.
//!
//! A removed row is hidden and an added one goes at the end. So a step takes the same time in a
//! book of any size, undoing it restores the order, and rows that nobody touched stay as they were.

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Color, Move, Position};
use tabiya_shared::{
    book::{
        BookRow, Document, Entry, LineRow, Roots, StoredKey, Visit, reachable, reachable_after,
    },
    keys::{DeviceKey, Keys, PolyglotKey},
    line::Line,
    position::PositionId,
};

use super::records::Step;

pub struct Row {
    pub entry: Entry,
    /// The device's key, if there is any way to know it.
    pub key: StoredKey,
    pub position: Option<PositionId>,
    pub turn: Option<Color>,
    /// Whether these keys fail to explain its own.
    pub foreign: bool,
    pub present: bool,
}

pub struct ListedLine {
    pub row: LineRow,
    pub present: bool,
}

/// One change to the lists, as undo needs it.
pub enum Flip {
    PushedEntry,
    PushedLine,
    HidEntry(usize),
    HidLine(usize),
}

pub struct Rows {
    pub keys: Keys,
    /// The file, whose entries have moved to `entries`.
    pub file: Document,
    pub entries: Vec<Row>,
    pub lines: Vec<ListedLine>,
    by_key: FxHashMap<StoredKey, Vec<usize>>,
    by_position: FxHashMap<PositionId, Vec<usize>>,
    lines_by_key: FxHashMap<DeviceKey, Vec<usize>>,
}

impl Rows {
    pub fn new(mut file: Document, keys: Keys) -> Rows {
        let entries = std::mem::take(&mut file.book.entries);
        let lines = file.session.as_mut().map(|session| std::mem::take(&mut session.lines));
        let (by_key, by_position, lines_by_key) = Default::default();
        let mut rows =
            Rows { keys, file, entries: vec![], lines: vec![], by_key, by_position, lines_by_key };
        for entry in entries {
            rows.push_entry(entry);
            if lines.is_none() {
                rows.push_line_to_last();
            }
        }
        lines.into_iter().flatten().for_each(|row| rows.push_line(row));
        rows
    }

    /// The entries that are in the book, with their ids.
    pub fn present(&self) -> impl Iterator<Item = (usize, &Row)> {
        self.entries.iter().enumerate().filter(|(_, row)| row.present)
    }

    pub fn under(&self, key: StoredKey) -> impl Iterator<Item = usize> {
        self.by_key.get(&key).into_iter().flatten().copied().filter(|&id| self.entries[id].present)
    }

    pub fn lines_under(&self, key: DeviceKey) -> impl Iterator<Item = usize> {
        self.lines_by_key
            .get(&key)
            .into_iter()
            .flatten()
            .copied()
            .filter(|&id| self.lines[id].present)
    }

    /// The legal moves of the entries that are known to be for `position`.
    pub fn placed(&self, position: &Chess) -> impl Iterator<Item = (usize, Move)> {
        let ids = self.by_position.get(&PositionId::of(position)).into_iter().flatten();
        ids.filter(|&&id| self.entries[id].present).filter_map(|&id| self.legal(id, position))
    }

    /// Those, and the ones of unknown position that its key finds.
    pub fn at(&self, position: &Chess) -> Vec<(usize, Move)> {
        let keys = [
            StoredKey::Device(self.keys.key(position)),
            StoredKey::Polyglot(PolyglotKey::of(position)),
        ];
        let keyed = keys.into_iter().flat_map(|key| self.under(key));
        let keyed = keyed.filter(|&id| self.entries[id].position.is_none());
        self.placed(position).chain(keyed.filter_map(|id| self.legal(id, position))).collect()
    }

    /// Whether a device would find `m` in `position`.
    pub fn holds(&self, position: &Chess, m: Move) -> bool {
        let key = StoredKey::Device(self.keys.key(position));
        let is_found = |row: &Row| row.key == key || row.position.is_none();
        self.at(position).into_iter().any(|(id, own)| own == m && is_found(&self.entries[id]))
    }

    /// The entries that came up after the `removed` moves, and that no game comes to now.
    pub fn unreachable_after(&self, removed: Vec<Chess>) -> Vec<usize> {
        let device_moves = Roots::of(&self.file.book.roots).by_position();
        let probe = |visit: &Visit| {
            let played = |(id, m): (usize, Move)| {
                (Some(id), (self.entries[id].entry.weight > 0).then_some(m))
            };
            let mut moves: Vec<_> = self.placed(visit.position).map(played).collect();
            if moves.is_empty() {
                moves.extend(device_moves.get(visit.position).map(|m| (None, Some(m))));
            }
            moves
        };
        let mut ids: Vec<_> = reachable_after(removed, probe).into_iter().flatten().collect();
        // Most removals are of leaves, which spares going through the whole book.
        if !ids.is_empty() {
            let reached = reachable(&self.file.book.roots, probe);
            ids.retain(|id| !reached.contains(&Some(*id)));
        }
        ids.sort_unstable();
        ids
    }

    fn legal(&self, id: usize, position: &Chess) -> Option<(usize, Move)> {
        Some((id, self.entries[id].entry.code.to_move(position)?))
    }

    /// Takes a step, as far as it is not taken already, and notes in `flips` how to undo it.
    pub fn apply(&mut self, step: &Step, flips: &mut Vec<Flip>) {
        match step {
            Step::Add { line, weight } => self.add(line, *weight, flips),
            &Step::Remove { key, code, copy } => {
                let id =
                    self.under(key).filter(|&id| self.entries[id].entry.code == code).nth(copy);
                let Some(id) = id else { return };
                self.entries[id].present = false;
                flips.push(Flip::HidEntry(id));
                let is_last = self.under(key).next().is_none();
                if let (StoredKey::Device(key), true) = (key, is_last) {
                    let lines: Vec<_> = self.lines_under(key).collect();
                    lines.into_iter().for_each(|id| self.hide_line(id, flips));
                }
            }
            Step::RemoveLine(row) => {
                let id = self.lines_under(row.2).filter(|&id| self.lines[id].row == *row).last();
                id.into_iter().for_each(|id| self.hide_line(id, flips));
            }
            Step::Pin(_) | Step::Ban(_) | Step::Release(_) => {}
        }
    }

    pub fn revert(&mut self, flips: Vec<Flip>) {
        for flip in flips.into_iter().rev() {
            match flip {
                Flip::HidEntry(id) => self.entries[id].present = true,
                Flip::HidLine(id) => self.lines[id].present = true,
                Flip::PushedEntry => {
                    let Some(Row { key, position, .. }) = self.entries.pop() else { continue };
                    self.by_key.entry(key).or_default().pop();
                    position.and_then(|id| self.by_position.entry(id).or_default().pop());
                }
                Flip::PushedLine => {
                    let Some(listed) = self.lines.pop() else { continue };
                    self.lines_by_key.entry(listed.row.2).or_default().pop();
                }
            }
        }
    }

    fn add(&mut self, line: &Line, weight: u32, flips: &mut Vec<Flip>) {
        let Some(mut entry) = Entry::ending(line, weight) else { return };
        let Some((position, m)) = entry.step().filter(|(at, m)| !self.holds(at, *m)) else {
            return;
        };
        if self.file.format.has_device_keys() {
            entry.key = Some(StoredKey::Device(self.keys.key(&position)));
            entry.code = self.keys.code(m);
        }
        self.push_entry(entry);
        flips.push(Flip::PushedEntry);
        flips.extend(self.push_line_to_last().then_some(Flip::PushedLine));
    }

    fn hide_line(&mut self, id: usize, flips: &mut Vec<Flip>) {
        self.lines[id].present = false;
        flips.push(Flip::HidLine(id));
    }

    fn push_entry(&mut self, entry: Entry) {
        let (id, at) = (self.entries.len(), entry.position());
        let computed = at.as_ref().map(|at| StoredKey::Device(self.keys.key(at)));
        let stored = entry.key.filter(|key| matches!(key, StoredKey::Device(_)));
        let key = stored.or(computed).or(entry.key).expect("an entry has a key or a position");
        let position = at.as_ref().map(PositionId::of);
        self.by_key.entry(key).or_default().push(id);
        if let Some(position) = position {
            self.by_position.entry(position).or_default().push(id);
        }
        let (turn, foreign) = (at.map(|at| at.turn()), stored.is_some() && stored != computed);
        self.entries.push(Row { entry, key, position, turn, foreign, present: true });
    }

    /// Gives the newest entry a line, and says whether it needed one.
    fn push_line_to_last(&mut self) -> bool {
        let Some(Row {
            entry: Entry { line: Some(line), .. }, key: StoredKey::Device(key), ..
        }) = self.entries.last()
        else {
            return false;
        };
        let row = self.lines_under(*key).next().is_none().then(|| LineRow::new(line, *key));
        row.map(|row| self.push_line(row)).is_some()
    }

    fn push_line(&mut self, row: LineRow) {
        self.lines_by_key.entry(row.2).or_default().push(self.lines.len());
        self.lines.push(ListedLine { row, present: true });
    }

    /// The book as it stands, with its entries in the order of [`present`](Rows::present).
    pub fn document(&self) -> Document {
        let mut document = self.file.clone();
        document.book.entries = self.present().map(|(_, row)| row.entry.clone()).collect();
        let Some(session) = &mut document.session else { return document };
        let mut own = std::mem::take(&mut session.book).into_iter();
        let mut weights = Vec::new();
        for Row { entry, key, present, .. } in &self.entries {
            match (own.next(), key, present) {
                (Some(row), _, true) => session.book.push(row),
                (None, &StoredKey::Device(key), true) => {
                    let (uci, san) = entry.spellings();
                    session.book.push(BookRow(key, uci, san, entry.code));
                    let weight = entry.weight.try_into().unwrap_or(u16::MAX);
                    weights.extend((weight != 1).then_some((key, entry.code, weight)));
                }
                _ => {}
            }
        }
        let from_file = self.file.session.as_ref().map_or(0, |session| session.book.len());
        session.weights.retain(|&(key, code, _)| {
            self.under(StoredKey::Device(key))
                .any(|id| id < from_file && self.entries[id].entry.code == code)
        });
        session.weights.extend(weights);
        session.lines = self
            .lines
            .iter()
            .filter(|listed| listed.present)
            .map(|listed| listed.row.clone())
            .collect();
        document
    }
}
