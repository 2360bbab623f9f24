//! Random runs of everything that can happen to a book, against a model of a few maps.

use std::{collections::BTreeMap, fs};

use fastrand::Rng;
use tabiya_shared::{
    book::{Book, DeviceBook, Document, Entry, Format},
    keys::Keys,
};

use super::{Change, Fixture, Kind, Mark, Summary, add, line};

/// Black's choices. No two lines transpose, so a position is the moves that lead to it.
const MOVES: [&str; 12] = [
    "e4 e5",
    "e4 c5",
    "e4 e6",
    "e4 e5 Nf3 Nc6",
    "e4 e5 Nf3 d6",
    "e4 e5 Nf3 Nc6 Bb5 a6",
    "e4 c5 Nf3 d6",
    "e4 c5 c3 d5",
    "d4 d5",
    "d4 Nf6",
    "d4 d5 c4 e6",
    "d4 Nf6 c4 g6",
];

/// Weights by move.
type Moves = BTreeMap<&'static str, u32>;

fn position(m: &str) -> &str {
    m.rsplit_once(' ').unwrap().0
}

/// Black's moves on the way to `m`, and itself.
fn way(m: &str) -> impl Iterator<Item = &'static str> {
    MOVES.into_iter().filter(move |one| m.starts_with(one))
}

struct Model {
    /// The file as it was opened or rebuilt. A save changes only `on_disk`.
    file: Moves,
    history: Vec<BTreeMap<&'static str, (Mark, u32)>>,
    at: usize,
    on_disk: Moves,
}

impl Model {
    fn marks(&self) -> &BTreeMap<&'static str, (Mark, u32)> {
        &self.history[self.at]
    }

    fn edited(&self, mut book: Moves) -> Moves {
        let pins = || self.marks().iter().filter(|(_, mark)| mark.0 == Mark::Pin);
        book.retain(|m, _| pins().all(|(pin, _)| position(pin) != position(m)));
        for (&m, &(mark, weight)) in self.marks() {
            match mark {
                Mark::Pin => _ = book.insert(m, weight),
                Mark::Ban => _ = book.remove(m),
                Mark::Weight => _ = book.entry(m).and_modify(|own| *own = weight),
            }
        }
        book
    }

    fn shown(&self) -> Moves {
        self.edited(self.file.clone())
    }

    fn commit(&mut self, marks: BTreeMap<&'static str, (Mark, u32)>) {
        if marks != *self.marks() {
            self.history.truncate(self.at + 1);
            self.history.push(marks);
            self.at += 1;
        }
    }

    fn add(&mut self, last: &str, alternative: bool) {
        let (shown, mut marks) = (self.shown(), self.marks().clone());
        for m in way(last) {
            let here = shown.iter().filter(|(other, _)| position(other) == position(m));
            let (kept, replaced): (Moves, Moves) =
                here.partition(|(other, _)| alternative || **other == m);
            if m != last && kept.contains_key(m) && replaced.is_empty() {
                continue;
            }
            marks.retain(|other, _| !replaced.contains_key(other));
            marks.insert(m, (Mark::Pin, kept.values().copied().min().unwrap_or(1)));
            marks.extend(kept.into_iter().map(|(m, weight)| (m, (Mark::Pin, weight))));
        }
        self.commit(marks);
    }
}

fn random_book(random: &mut Rng) -> Moves {
    let mut book = Moves::from([("d4 d5", 1)]);
    for m in MOVES {
        if way(m).all(|one| one == m || book.contains_key(one)) && random.bool() {
            book.insert(m, random.u32(1..4));
        }
    }
    book
}

fn written(book: &Moves, format: Format) -> Vec<u8> {
    let entries =
        book.iter().map(|(m, &weight)| Entry::ending(&line(m), weight).unwrap()).collect();
    Book { entries, ..Book::default() }.write(format, &Keys::default()).unwrap().bytes
}

/// As a device would find them, so that entries that no game reaches count too.
fn read(bytes: &[u8], format: Format) -> Moves {
    let entries = Document::parse(format, bytes).unwrap().book.entries;
    let found = |m: &'static str| {
        let (position, play) = line(m).steps().last().unwrap();
        let key = Some(super::StoredKey::Device(Keys::default().key(&position)));
        let entry = entries
            .iter()
            .find(|entry| entry.key == key && entry.code.to_move(&position) == Some(play));
        Some((m, entry?.weight))
    };
    let book: Moves = MOVES.into_iter().filter_map(found).collect();
    assert_eq!(book.len(), entries.len());
    book
}

/// The moves and weights that a device finds in each position.
fn probed(source: &[u8], format: Format) -> [BTreeMap<String, u32>; MOVES.len()] {
    let book = DeviceBook::of(&Document::parse(format, source).unwrap(), &Keys::default());
    MOVES.map(|m| {
        let moves = book.moves(&line(position(m)).end()).into_iter();
        moves.map(|(m, weight)| (m.to_string(), weight)).collect()
    })
}

#[test]
fn the_editor_shows_the_file_with_its_marks_whatever_happens() {
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let on_disk = random_book(&mut random);
        let mut fixture =
            Fixture::new("book_session.json", Some(written(&on_disk, Format::Session)));
        let mut model =
            Model { file: on_disk.clone(), history: vec![BTreeMap::new()], at: 0, on_disk };
        for step in 0..60 {
            let (action, m) = (random.u8(..12), random.choice(MOVES).unwrap());
            act(&mut fixture, &mut model, &mut random, action, m);
            let place = format!("seed {seed}, step {step}, action {action} on {m}");
            compare(&fixture, &model, &place);
        }
    }
}

fn act(fixture: &mut Fixture, model: &mut Model, random: &mut Rng, action: u8, m: &'static str) {
    let (mut marks, shown) = (model.marks().clone(), model.shown());
    match action {
        0..=2 => {
            fixture.edit(add(m, action == 0), false);
            model.add(m, action == 0);
        }
        3 if shown.contains_key(m) => {
            fixture.remove(&line(m).to_string(), false);
            marks.insert(m, (Mark::Ban, 0));
            model.commit(marks);
        }
        4 if shown.contains_key(m) => {
            let weight = shown[m] + random.u32(1..9);
            fixture.edit(Change::Weigh { line: line(m), weight }, false);
            marks.entry(m).or_insert((Mark::Weight, 0)).1 = weight;
            model.commit(marks);
        }
        5 => {
            let m = random.choice(model.marks().keys().copied()).unwrap_or(m);
            fixture.edit(Change::Release(line(m)), false);
            marks.remove(m);
            model.commit(marks);
        }
        6 => {
            assert_eq!(fixture.with(|draft| draft.undo()).is_ok(), model.at > 0);
            model.at = model.at.saturating_sub(1);
        }
        7 => model.at += usize::from(fixture.with(|draft| draft.redo()).is_ok()),
        8 | 11 => {
            if let Err(error) = fixture.save((action == 11).then_some("debut_book.c"), false) {
                return assert!(shown.is_empty() && error.kind == Kind::Invalid, "{error}");
            }
            assert_eq!(read(&fs::read(&fixture.path).unwrap(), Format::Session), shown);
            for (name, format) in SOURCES {
                let Ok(source) = fs::read(fixture.path.with_file_name(name)) else { continue };
                assert_eq!(probed(&source, format), probed(&written(&shown, format), format));
            }
            model.on_disk = shown;
        }
        // A rebuild, with the edits or without them.
        9 => {
            let book = random_book(random);
            let book = if random.bool() { model.edited(book) } else { book };
            let session =
                [written(&book, Format::Session), vec![b' '; random.usize(1..999)]].concat();
            fs::write(&fixture.path, session).unwrap();
            for (name, format) in SOURCES.into_iter().filter(|_| !book.is_empty()) {
                fs::write(fixture.path.with_file_name(name), written(&book, format)).unwrap();
            }
            *model = Model { file: book.clone(), history: vec![marks], at: 0, on_disk: book };
        }
        10 if random.bool() => fixture.reopen(),
        10 => fixture.books.unload(&fixture.id),
        _ => {}
    }
}

const SOURCES: [(&str, Format); 2] =
    [("debut_book.c", Format::Array), ("debut_book_packed.c", Format::Packed)];

fn compare(fixture: &Fixture, model: &Model, place: &str) {
    let text = |m: &str| line(m).to_string();
    let shown: BTreeMap<_, _> =
        model.shown().into_iter().map(|(m, weight)| (text(m), weight)).collect();
    let summary = fixture.with(|draft| {
        let rows: Vec<_> = draft
            .rows
            .present()
            .map(|(_, row)| (row.entry.to_string(), row.entry.weight))
            .collect();
        assert_eq!((rows.len(), rows.into_iter().collect()), (shown.len(), shown), "{place}");
        serde_json::json!(Summary::of(draft))
    });
    let history = serde_json::json!([model.at, model.history.len() - 1 - model.at]);
    assert_eq!(serde_json::json!([summary["undo"], summary["redo"]]), history, "{place}");
    assert!(summary["unsaved"] == true || model.shown() == model.on_disk, "{place}");

    let for_builds = [Mark::Pin, Mark::Ban].map(|wanted| {
        let marked = model.marks().iter().filter(|(_, mark)| mark.0 == wanted);
        sorted(marked.map(|(m, _)| text(m)).collect())
    });
    assert_eq!(fixture.marks().map(sorted), for_builds, "{place}");
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}
