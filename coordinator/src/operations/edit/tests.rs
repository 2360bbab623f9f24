use std::fs;

use serde_json::json;
use tabiya_shared::{
    book::{Book, Entry, Format, LineRow, Session, StoredKey},
    keys::{DeviceKey, Keys},
    line::Line,
    packed_move::PackedMove,
    side::Side,
};
use tempfile::TempDir;

use super::{
    draft::Draft,
    listing::{Summary, Window},
    open::{self, OpenBook},
    open_books::OpenBooks,
    output::{self, Snapshot},
    plan::{self, Change, Plan},
    records::{Edit, Head, Origin, Saved, Step},
};
use crate::{error::Kind, operations::books::KeyHints, store::Store};

const LINES: [&str; 4] = ["e4 c5", "e4 c5 Nf3 d6", "e4 c5 Nf3 d6 d4 cxd4", "d4 d5"];

fn line(moves: &str) -> Line {
    moves.parse().unwrap()
}

fn content(format: Format, lines: &[&str]) -> Vec<u8> {
    let entries = lines.iter().map(|moves| Entry::ending(&line(moves), 1).unwrap()).collect();
    Book { entries, roots: vec![] }.write(format, &Keys::default()).unwrap().bytes
}

fn add(moves: &str, alternative: bool) -> Change {
    Change::Add { lines: vec![line(moves)], side: Side::Black, alternative }
}

fn entries(draft: &Draft) -> Vec<String> {
    let mut all: Vec<_> = draft.rows.present().map(|(_, row)| row.entry.to_string()).collect();
    all.sort();
    all
}

struct Fixture {
    books: std::sync::Arc<OpenBooks>,
    id: String,
    path: std::path::PathBuf,
    folder: TempDir,
}

impl Fixture {
    fn new(name: &str, bytes: Option<Vec<u8>>) -> Fixture {
        let folder = tempfile::tempdir().unwrap();
        let (path, store) =
            (folder.path().join(name), Store::open(&folder.path().join("store")).unwrap());
        fs::write(&path, bytes.unwrap_or_else(|| content(Format::of(&path).unwrap(), &LINES)))
            .unwrap();
        let mut fixture =
            Fixture { books: OpenBooks::of(&store).unwrap(), id: String::new(), path, folder };
        fixture.reopen();
        fixture
    }

    /// As a new process would.
    fn reopen(&mut self) {
        self.books.unload(&self.id);
        let open = OpenBook::new(&self.path, &KeyHints::default(), &[]).unwrap();
        self.id = open.store_in(&self.books.records, None).unwrap();
    }

    fn with<T>(&self, work: impl FnOnce(&mut Draft) -> T) -> T {
        self.books.with(&self.id, |draft| Ok(work(draft))).unwrap()
    }

    fn edit(&self, change: Change, prune: bool) -> Plan {
        self.with(|draft| {
            let plan = plan::plan(draft, &change, prune).unwrap();
            draft.commit(plan.steps.clone()).unwrap();
            plan
        })
    }

    fn remove(&self, text: &str, prune: bool) -> Plan {
        let id = self.with(|draft| {
            draft.rows.present().find(|(_, row)| row.entry.to_string() == text).unwrap().0
        });
        self.edit(Change::RemoveEntry(id), prune)
    }

    fn marks(&self) -> [Vec<String>; 2] {
        let preferences = self.books.records.preferences.get(&self.id).unwrap().unwrap();
        [preferences.pins, preferences.bans]
            .map(|lines| lines.iter().map(Line::to_string).collect())
    }
}

#[test]
fn every_format_takes_edits_verifies_and_reads_back() {
    for name in ["a.json", "a.c", "a_packed.c", "a.bin", "a.pgn", "a.epd"] {
        let fixture = Fixture::new(name, None);
        fixture.edit(add("d4 d5 c4 e6 Nc3 Nf6 Bg5 Be7 e3 O-O", false), false);
        assert_eq!(fixture.remove("1. e4 c5 2. Nf3 d6", true).stranded.len(), 1, "{name}");
        assert!(fixture.with(|draft| Snapshot::of(draft).verify()).unwrap().ok, "{name}");
        fixture.with(|draft| output::save(draft, None)).unwrap();
        let saved = Fixture::new(name, Some(fs::read(&fixture.path).unwrap()));
        assert_eq!(
            saved.with(|draft| entries(draft)),
            fixture.with(|draft| entries(draft)),
            "{name}"
        );
        assert_eq!(saved.with(|draft| entries(draft)).len(), 6, "{name}");
    }
}

#[test]
fn a_replaced_move_is_unpinned_and_an_alternative_pins_both() {
    let fixture = Fixture::new("a.json", None);
    fixture.edit(add("d4 Nf6", true), false);
    assert_eq!(fixture.marks(), [vec!["1. d4 Nf6", "1. d4 d5"], vec![]]);
    let plan = fixture.edit(add("d4 f5", false), false);
    assert_eq!((plan.removed.len(), plan.stranded.len()), (2, 0));
    fixture.remove("1. e4 c5 2. Nf3 d6 3. d4 cxd4", false);
    assert_eq!(fixture.marks(), [["1. d4 f5"], ["1. e4 c5 2. Nf3 d6 3. d4 cxd4"]]);
    fixture.edit(Change::Release(line("d4 f5")), false);
    assert!(fixture.marks()[0].is_empty());
    fixture.books.close(&fixture.id).unwrap();
    assert_eq!(fixture.books.records.preferences.scan([]).count(), 0);
}

#[test]
fn an_entry_that_another_move_order_reaches_is_not_stranded() {
    let lines = ["d4 d5", "d4 d5 Nf3 Nf6", "Nf3 d5", "d4 d5 c4 e6"];
    let fixture = Fixture::new("a.json", Some(content(Format::Session, &lines)));
    let stranded = fixture.remove("1. d4 d5", false).stranded;
    assert_eq!(stranded.iter().map(Entry::to_string).collect::<Vec<_>>(), ["1. d4 d5 2. c4 e6"]);
}

#[test]
fn any_run_of_edits_reloads_the_same_and_undoes_to_the_file() {
    let mut session = Session::read(&content(Format::Session, &LINES)).unwrap();
    session.book.push(session.book[0].clone());
    session.lines.push(LineRow("no such move".into(), vec!["e2e5".into()], DeviceKey(7)));
    let mut fixture = Fixture::new("a.json", Some(session.write().into_bytes()));
    let (mut random, file) =
        (fastrand::Rng::with_seed(1), |draft: &mut Draft| draft.rows.document().session.unwrap());
    let moves = [
        "e4 e5",
        "e4 c5 Nf3 Nc6",
        "e4 c5 Nf3 d6 d4 cxd4",
        "d4 Nf6 c4 g6",
        "d4 d5",
        "Nf3 d5 d4 Nf6",
    ];
    for _ in 0..150 {
        let change = match random.u8(..4) {
            0 => Change::RemoveEntry(random.usize(..12)),
            1 => Change::RemoveLine(random.usize(..12)),
            _ => add(random.choice(moves).unwrap(), random.bool()),
        };
        fixture.with(|draft| match random.u8(..6) {
            0 => draft.undo().ok(),
            1 => draft.redo().ok(),
            _ => plan::plan(draft, &change, random.bool())
                .ok()
                .map(|plan| draft.commit(plan.steps).unwrap()),
        });
    }
    let (edited, marks) = (fixture.with(file), fixture.marks());
    assert_ne!(edited, session);
    fixture.reopen();
    assert_eq!((fixture.with(file), fixture.marks()), (edited, marks));
    fixture.with(|draft| while draft.undo().is_ok() {});
    assert_eq!(fixture.with(file), session);
    assert!(fixture.marks().iter().all(Vec::is_empty));
}

#[test]
fn saving_backs_up_once_and_spares_a_file_that_changed() {
    let mut fixture = Fixture::new("a.json", None);
    for moves in ["c4 e5", "Nf3 d5"] {
        fixture.edit(add(moves, false), false);
        assert!(fixture.with(|draft| Summary::of(draft).unsaved));
        fixture.with(|draft| output::save(draft, None)).unwrap();
    }
    assert_eq!(
        fs::read(fixture.folder.path().join("a.json.bak")).unwrap(),
        content(Format::Session, &LINES)
    );
    assert!(!fixture.folder.path().join("a.json.2.bak").exists());
    fixture.reopen();
    assert!(!fixture.with(|draft| Summary::of(draft).unsaved));

    fs::write(&fixture.path, content(Format::Session, &["g3 g6", "c4 e5"])).unwrap();
    assert_eq!(fixture.with(|draft| output::save(draft, None)).err().unwrap().kind, Kind::Conflict);
    open::reread(&fixture.books.records, fixture.books.records.origin(&fixture.id).unwrap())
        .unwrap();
    assert_eq!(fixture.with(|draft| entries(draft)), ["1. Nf3 d5", "1. c4 e5", "1. g3 g6"]);
    let outside = fixture.with(|draft| output::save(draft, Some("../debut_book.c")));
    assert_eq!(outside.err().unwrap().kind, Kind::NotFound);
}

#[test]
fn a_key_is_found_however_it_is_spelt() {
    let (fixture, key) = (Fixture::new("a.json", None), Keys::default().key(&line("d4").end()));
    let found = |search: &str| {
        let window = Window { search: search.into(), ..Window::default() };
        fixture.with(|draft| (window.entries(draft).total, window.lines(draft).total))
    };
    for search in [format!("{key}"), format!(" {key}U "), format!("{:x}", key.0), key.0.to_string()]
    {
        assert_eq!(found(&search), (1, 1), "{search}");
    }
    assert_eq!([found(""), found("1. e4 c5"), found("zz")], [(4, 4), (3, 2), (0, 0)]);
}

#[test]
fn stored_records_keep_their_form() {
    let steps = vec![
        Step::Add { line: line("e4 c5"), weight: 1 },
        Step::Remove { key: StoredKey::Device(DeviceKey(7)), code: PackedMove(3307), copy: 0 },
        Step::RemoveLine(LineRow("a".into(), vec!["e2e4".into()], DeviceKey(7))),
        Step::Pin(line("e4")),
        Step::Ban(line("d4")),
        Step::Release(line("c4")),
    ];
    let saved = Some(Saved { generation: 1, edit: 2, hash: "ab".into() });
    let head = Head {
        changes: 3,
        done: 1,
        total: 2,
        saved,
        written: [("a.c".into(), "cd".into())].into(),
    };
    let (name, path, hash) = ("a.c".into(), Some("b/a.c".into()), "ef".into());
    let origin = Origin {
        name,
        path,
        format: Format::Array,
        keys: Keys::default(),
        roots: vec![],
        hash,
        generation: 1,
    };
    let golden = json!([
        {"number": 2, "steps": [
            {"add": {"line": {"moves": "e2e4 c7c5"}, "weight": 1}},
            {"remove": {"key": {"device": 7}, "code": 3307, "copy": 0}},
            {"remove_line": ["a", ["e2e4"], 7]},
            {"pin": {"moves": "e2e4"}}, {"ban": {"moves": "d2d4"}}, {"release": {"moves": "c2c4"}},
        ]},
        {"changes": 3, "done": 1, "total": 2, "saved": {"generation": 1, "edit": 2, "hash": "ab"}, "written": {"a.c": "cd"}},
        {"name": "a.c", "path": "b/a.c", "format": "array", "keys": {}, "roots": [], "hash": "ef", "generation": 1},
    ]);
    assert_eq!((Edit { number: 2, steps }, head, origin), serde_json::from_value(golden).unwrap());
}
