//! A book's entries and lines while it is edited.
//!
//! A removed row is hidden and an added one goes at the end. So a step takes the same time in a
//! book of any size, a reset restores the order, and rows that nobody touched stay as they were.

use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{Chess, Color, Move, Position};
use tabiya_shared::{
    book::{BookRow, Document, Entry, LineRow, StoredKey, Visit, reachable, reachable_after},
    keys::{DeviceKey, Keys, PolyglotKey},
    line::Line,
    position::PositionId,
};

use super::records::{Step, hash};

pub struct Row {
    pub entry: Entry,
    /// The device's key, if there is any way to know it.
    pub key: StoredKey,
    pub position: Option<PositionId>,
    pub turn: Option<Color>,
    /// Whether these keys fail to explain its own.
    pub foreign: bool,
    pub present: bool,
    /// The weight that it came with.
    first_weight: u32,
}

pub struct ListedLine {
    pub row: LineRow,
    pub present: bool,
}

/// Which entries a book had at one time.
pub struct Presence {
    from_file: Vec<bool>,
    added: Vec<(StoredKey, Entry)>,
}

#[derive(Default)]
pub struct Rows {
    pub keys: Keys,
    /// The file, whose entries have moved to `entries`.
    pub file: Document,
    pub entries: Vec<Row>,
    pub lines: Vec<ListedLine>,
    /// How many of the entries and of the lines are the file's.
    from_file: (usize, usize),
    by_key: FxHashMap<StoredKey, Vec<usize>>,
    by_position: FxHashMap<PositionId, Vec<usize>>,
    lines_by_key: FxHashMap<DeviceKey, Vec<usize>>,
}

impl Rows {
    pub fn new(mut file: Document, keys: Keys) -> Rows {
        let entries = std::mem::take(&mut file.book.entries);
        let lines = file.session.as_mut().map(|session| std::mem::take(&mut session.lines));
        let mut rows = Rows { keys, file, ..Rows::default() };
        for entry in entries {
            rows.push_entry(entry);
            if lines.is_none() {
                rows.push_line_to_last();
            }
        }
        lines.into_iter().flatten().for_each(|row| rows.push_line(row));
        rows.from_file = (rows.entries.len(), rows.lines.len());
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
        let ids = self.lines_by_key.get(&key).into_iter().flatten();
        ids.copied().filter(|&id| self.lines[id].present)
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

    /// The entry by which a device would find `m` in `position`.
    pub fn find(&self, position: &Chess, m: Move) -> Option<usize> {
        let key = StoredKey::Device(self.keys.key(position));
        let is_found = |row: &Row| row.key == key || row.position.is_none();
        let mut own = self.at(position).into_iter();
        own.find(|&(id, own)| own == m && is_found(&self.entries[id])).map(|own| own.0)
    }

    pub fn holds(&self, position: &Chess, m: Move) -> bool {
        self.find(position, m).is_some()
    }

    /// The entries that came up after the `removed` moves, and that no game comes to now.
    pub fn unreachable_after(&self, removed: Vec<Chess>) -> Vec<usize> {
        let after = reachable_after(removed, &self.file.book.roots, |visit| self.probe(visit));
        self.unreached(after.into_iter().collect())
    }

    /// The entries of the last moves of `lines` that no game comes to.
    pub fn unreachable_among(&self, lines: &[Line]) -> Vec<usize> {
        let starts = self.file.book.roots.starts.iter().map(Line::end);
        let starts: FxHashSet<_> = starts.chain([Chess::default()]).collect();
        let adrift = lines.iter().filter(|line| !starts.contains(&line.start));
        let steps = adrift.filter_map(|line| line.steps().last());
        self.unreached(steps.filter_map(|(position, m)| self.find(&position, m)).collect())
    }

    fn unreached(&self, mut ids: Vec<usize>) -> Vec<usize> {
        // Most edits leave none in doubt, which spares going through the whole book.
        if !ids.is_empty() {
            let reached = reachable(&self.file.book.roots, |visit| self.probe(visit));
            ids.retain(|id| !reached.contains(id));
        }
        ids.sort_unstable();
        ids
    }

    /// The entries and moves of a position, as a walk through the book asks for them.
    fn probe(&self, visit: &Visit) -> Vec<(usize, Option<Move>)> {
        let played =
            |(id, m): (usize, Move)| (id, (self.entries[id].entry.weight > 0).then_some(m));
        self.placed(visit.position).map(played).collect()
    }

    fn legal(&self, id: usize, position: &Chess) -> Option<(usize, Move)> {
        Some((id, self.entries[id].entry.code.to_move(position)?))
    }

    /// Goes back to the file's book.
    pub fn reset(&mut self) {
        for Row { key, position, .. } in self.entries.split_off(self.from_file.0) {
            self.by_key.entry(key).or_default().pop();
            position.and_then(|id| self.by_position.entry(id).or_default().pop());
        }
        for listed in self.lines.split_off(self.from_file.1) {
            self.lines_by_key.entry(listed.row.2).or_default().pop();
        }
        for row in &mut self.entries {
            (row.present, row.entry.weight) = (true, row.first_weight);
        }
        self.lines.iter_mut().for_each(|listed| listed.present = true);
    }

    /// Takes a step on rows, as far as it is not taken already.
    pub fn apply(&mut self, step: &Step) {
        match step {
            Step::Add { line, weight } => self.add(line, Some(*weight)),
            &Step::Remove { key, code, copy } => {
                let id =
                    self.under(key).filter(|&id| self.entries[id].entry.code == code).nth(copy);
                id.into_iter().for_each(|id| self.hide(id));
            }
            Step::RemoveLine(row) => {
                let id = self.lines_under(row.2).filter(|&id| self.lines[id].row == *row).last();
                id.into_iter().for_each(|id| self.lines[id].present = false);
            }
            _ => {}
        }
    }

    /// Sees that the book has the last move of `line`, and at `weight` if one is given.
    pub fn add(&mut self, line: &Line, weight: Option<u32>) {
        let Some(mut entry) = Entry::ending(line, weight.unwrap_or(1)) else { return };
        let Some((position, m)) = entry.step() else { return };
        if let Some(id) = self.find(&position, m) {
            let own = &mut self.entries[id].entry.weight;
            *own = weight.unwrap_or(*own);
            return;
        }
        if self.file.format.has_device_keys() {
            entry.key = Some(StoredKey::Device(self.keys.key(&position)));
            entry.code = self.keys.code(m);
        }
        self.push_entry(entry);
        self.push_line_to_last();
    }

    /// Removes an entry, and the lines of its key if it was the last there.
    pub fn hide(&mut self, id: usize) {
        self.entries[id].present = false;
        let key = self.entries[id].key;
        if let (StoredKey::Device(device), 0) = (key, self.under(key).count()) {
            let lines: Vec<_> = self.lines_under(device).collect();
            lines.into_iter().for_each(|id| self.lines[id].present = false);
        }
    }

    /// The step that removes an entry.
    pub fn removal(&self, id: usize) -> Step {
        self.removal_among(id, self.under(self.entries[id].key))
    }

    fn removal_among(&self, id: usize, ids: impl Iterator<Item = usize>) -> Step {
        let (key, code) = (self.entries[id].key, self.entries[id].entry.code);
        let copy =
            ids.filter(|&other| other < id && self.entries[other].entry.code == code).count();
        Step::Remove { key, code, copy }
    }

    /// How this book differs from the file's, as steps in no particular order.
    pub fn changes(&self) -> Vec<Step> {
        let lines = self.lines[..self.from_file.1].iter().filter(|listed| !listed.present);
        let hidden = (0..self.from_file.0).filter(|&id| !self.entries[id].present);
        let removal =
            |id: usize| self.removal_among(id, self.by_key[&self.entries[id].key].iter().copied());
        let mut steps: Vec<_> = lines.map(|listed| Step::RemoveLine(listed.row.clone())).collect();
        steps.extend(hidden.map(removal));
        for (_, Row { entry, .. }) in self.present().filter(|&(id, _)| !self.is_as_in_file(id)) {
            steps.extend(entry.played().map(|line| Step::Add { line, weight: entry.weight }));
        }

        steps
    }

    fn is_as_in_file(&self, id: usize) -> bool {
        id < self.from_file.0 && self.entries[id].entry.weight == self.entries[id].first_weight
    }

    /// The same for two books of one file if they have the same changes, in any order.
    pub fn fingerprint(&self) -> String {
        let changes = self.changes().into_iter();
        let mut changes: Vec<_> = changes.map(|step| serde_json::json!(step).to_string()).collect();
        changes.sort_unstable();
        hash(changes.concat().as_bytes())
    }

    pub fn presence(&self) -> Presence {
        let (from_file, added) = self.entries.split_at(self.from_file.0);
        let added = added.iter().filter(|row| row.present).map(|row| (row.key, row.entry.clone()));
        Presence {
            from_file: from_file.iter().map(|row| row.present).collect(),
            added: added.collect(),
        }
    }

    /// The entries that have come since `before`, and those that have gone.
    pub fn since(&self, before: &Presence) -> (Vec<Entry>, Vec<Entry>) {
        let now = self.presence();
        let only_in = |own: &Presence, other: &Presence| {
            let known: FxHashSet<_> =
                other.added.iter().map(|(key, entry)| (*key, entry.code)).collect();
            let added =
                own.added.iter().filter(|(key, entry)| !known.contains(&(*key, entry.code)));
            let ids = (0..self.from_file.0).filter(|&id| own.from_file[id] && !other.from_file[id]);
            let from_file = ids.map(|id| &self.entries[id].entry);
            added.map(|(_, entry)| entry).chain(from_file).cloned().collect()
        };
        (only_in(&now, before), only_in(before, &now))
    }

    /// How many entries the file has.
    pub fn in_file(&self) -> usize {
        self.from_file.0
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
        let first_weight = entry.weight;
        let (turn, foreign) = (at.map(|at| at.turn()), stored.is_some() && stored != computed);
        self.entries.push(Row { entry, key, position, turn, foreign, present: true, first_weight });
    }

    /// Gives the newest entry a line, if its key has none.
    fn push_line_to_last(&mut self) {
        if let Some(Row { entry, key: StoredKey::Device(key), .. }) = self.entries.last()
            && let Some(line) = &entry.line
            && self.lines_under(*key).next().is_none()
        {
            self.push_line(LineRow::new(line, *key));
        }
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

        for (id, Row { entry, key, present, .. }) in self.entries.iter().enumerate() {
            let (row, &StoredKey::Device(key), true) = (own.next(), key, present) else { continue };
            session.book.push(row.unwrap_or_else(|| BookRow::new(entry, key, entry.code)));
            let weight = entry.weight.try_into().unwrap_or(u16::MAX);
            if weight != 1 && !self.is_as_in_file(id) {
                weights.push((key, entry.code, weight));
            }
        }
        session.weights.retain(|&(key, code, _)| {
            self.under(StoredKey::Device(key))
                .any(|id| self.is_as_in_file(id) && self.entries[id].entry.code == code)
        });
        session.weights.extend(weights);
        let lines = self.lines.iter().filter(|listed| listed.present);
        session.lines = lines.map(|listed| listed.row.clone()).collect();
        document
    }
}
