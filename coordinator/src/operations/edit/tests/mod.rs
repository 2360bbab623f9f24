mod model;

use std::fs;

use serde_json::{Value, json};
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
    listing::Window,
    marks::Mark,
    open::{OpenBook, UploadBook},
    open_books::OpenBooks,
    output::Snapshot,
    plan::{self, Change, Plan},
    records::{Edit, Head, Saved, Step},
    save::{SaveBook, Wrote},
    summary::Summary,
};
use crate::{
    error::{Kind, Result},
    operations::books::KeyHints,
    store::Store,
};

const LINES: [&str; 4] = ["e4 c5", "e4 c5 Nf3 d6", "e4 c5 Nf3 d6 d4 cxd4", "d4 d5"];

fn line(moves: &str) -> Line {
    moves.parse().unwrap()
}

fn content(format: Format, lines: &[&str]) -> Vec<u8> {
    let entries = lines.iter().map(|moves| Entry::ending(&line(moves), 1).unwrap()).collect();
    Book { entries, ..Book::default() }.write(format, &Keys::default()).unwrap().bytes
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
        let mut fixture = Fixture { books: OpenBooks::of(&store), id: String::new(), path, folder };
        fixture.reopen();
        fixture
    }

    /// As a new process would.
    fn reopen(&mut self) {
        self.books.unload(&self.id);
        let open = OpenBook::new(&self.path, &KeyHints::default(), &[]).unwrap();
        self.id = open.store_in(&self.books).unwrap();
    }

    fn with<T>(&self, work: impl FnOnce(&mut Draft) -> T) -> T {
        self.books.with(&self.id, |draft| Ok(work(draft))).unwrap()
    }

    fn edit(&self, change: Change, prune: bool) -> Plan {
        self.with(|draft| {
            let plan = plan::plan(draft, &change, prune).unwrap();
            if !plan.steps.is_empty() {
                draft.commit(plan.steps.clone()).unwrap();
            }
            plan
        })
    }

    fn remove(&self, text: &str, prune: bool) -> Plan {
        let id = self.with(|draft| {
            draft.rows.present().find(|(_, row)| row.entry.to_string() == text).unwrap().0
        });
        self.edit(Change::RemoveEntry(id), prune)
    }

    fn save(&self, name: Option<&str>, overwrite: bool) -> Result<Wrote> {
        let save: SaveBook =
            serde_json::from_value(json!({"name": name, "overwrite": overwrite})).unwrap();
        self.with(|draft| save.write(&self.books, draft))
    }

    fn marks(&self) -> [Vec<String>; 2] {
        let preferences = self.books.records.for_builds.get(&self.id).unwrap().unwrap().preferences;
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
        assert!(fixture.with(|draft| Snapshot::of(draft).verify()).ok, "{name}");
        fixture.save(None, false).unwrap();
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
    assert_eq!(fixture.books.records.for_builds.scan([]).unwrap().len(), 0);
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
fn saving_backs_up_once_and_follows_a_file_that_changed() {
    let mut fixture = Fixture::new("a.json", None);
    for moves in ["c4 e5", "Nf3 d5"] {
        fixture.edit(add(moves, false), false);
        assert!(fixture.with(|draft| Summary::of(draft).unsaved));
        fixture.save(None, false).unwrap();
    }
    assert_eq!(
        fs::read(fixture.folder.path().join("a.json.bak")).unwrap(),
        content(Format::Session, &LINES)
    );
    assert!(!fixture.folder.path().join("a.json.2.bak").exists());
    fixture.reopen();
    assert!(!fixture.with(|draft| Summary::of(draft).unsaved));

    fs::write(&fixture.path, content(Format::Session, &["g3 g6", "c4 e5"])).unwrap();
    assert_eq!(fixture.with(|draft| entries(draft)), ["1. Nf3 d5", "1. c4 e5", "1. g3 g6"]);
    let outside = fixture.save(Some("../debut_book.c"), false);
    assert_eq!(outside.err().unwrap().kind, Kind::NotFound);
}

#[test]
fn a_saved_edit_is_lifted_like_any_other() {
    let mut fixture = Fixture::new("a.json", None);
    let before = fixture.with(|draft| entries(draft));
    fixture.edit(add("e4 c5 Nf3 Nc6", false), true);
    fixture.remove("1. d4 d5", false);
    fixture.save(None, false).unwrap();
    fixture.reopen();
    for moves in ["e4 c5 Nf3 Nc6", "d4 d5"] {
        fixture.edit(Change::Release(line(moves)), false);
    }
    assert_eq!(fixture.with(|draft| entries(draft)), before);
    assert!(fixture.with(|draft| Summary::of(draft).unsaved));
}

#[test]
fn a_key_is_found_however_it_is_spelt() {
    let (fixture, key) = (Fixture::new("a.json", None), Keys::default().key(&line("d4").end()));
    let found = |search: &str| {
        let window = Window { search: search.into(), ..Window::default() };
        fixture.with(|draft| (window.entries(draft).total, window.lines(draft).total))
    };
    for search in [
        format!("{key}"),
        format!(" {key}U "),
        format!("{key}U,"),
        format!("{{{key}U, 3307, 1}},"),
        format!("{:x}", key.0),
        key.0.to_string(),
    ] {
        assert_eq!(found(&search), (1, 1), "{search}");
    }
    assert_eq!([found(""), found("1. e4 c5"), found("zz")], [(4, 4), (3, 2), (0, 0)]);
}

#[test]
fn what_a_pin_removed_is_not_removed_from_a_rebuilt_book() {
    let fixture = Fixture::new("a.json", None);
    assert_eq!(fixture.edit(add("e4 e6", false), true).stranded.len(), 2);
    assert!(fixture.edit(add("e4 d6", false), false).stranded.is_empty());
    assert_eq!(fixture.with(|draft| entries(draft)), ["1. d4 d5", "1. e4 d6"]);
    fixture.edit(Change::Release(line("e4 d6")), false);
    assert_eq!(fixture.with(|draft| entries(draft)).len(), LINES.len());
    fixture.with(Draft::undo).unwrap();
    fixture.save(None, false).unwrap();

    // The rebuilt book comes to a position of the removed lines by another move order.
    let rebuilt = ["e4 d6", "e4 d6 Nf3 c5", "e4 d6 Nf3 c5 d4 cxd4"];
    fs::write(&fixture.path, content(Format::Session, &rebuilt)).unwrap();
    assert_eq!(fixture.with(|draft| entries(draft)), rebuilt.map(|moves| line(moves).to_string()));
    assert!(!fixture.with(|draft| Summary::of(draft).unsaved));
}

#[test]
fn a_newer_or_unreadable_file_is_replaced_only_when_asked() {
    let fixture = Fixture::new("a.json", None);
    let source = fixture.path.with_file_name("debut_book.c");
    fixture.edit(add("c4 e5", false), false);
    fs::write(&source, content(Format::Array, &["g3 g6"])).unwrap();
    fs::write(&fixture.path, "{").unwrap();
    assert!(fixture.with(|draft| draft.file_error.is_some()));
    for name in [None, Some("debut_book.c")] {
        assert_eq!(fixture.save(name, false).err().unwrap().kind, Kind::Conflict);
    }
    fixture.save(Some("debut_book.c"), true).unwrap();
    assert_eq!(
        fs::read(source.with_added_extension("bak")).unwrap(),
        content(Format::Array, &["g3 g6"])
    );
    assert!(fixture.with(|draft| draft.file_error.is_none() && entries(draft).len() == 5));
}

#[test]
fn a_named_book_keeps_its_symbols_and_its_one_source() {
    let (name, layout) = ("easy".parse().unwrap(), tabiya_shared::book::Layout::Packed);
    let unnamed = content(Format::Packed, &LINES);
    let source =
        crate::operations::books::book_source(&unnamed, Some(&name), layout, &Keys::default());
    let fixture = Fixture::new("easy_book_packed.c", Some(source.clone()));
    fixture.edit(add("c4 e5", false), false);
    fixture.save(Some("easy_book.c"), false).unwrap();
    let saved = fs::read_to_string(&fixture.path).unwrap();
    assert!(saved.contains("tabiya_book_easy") && saved.as_bytes() != source);
    assert!(!fixture.path.with_file_name("easy_book.c").exists());
}

#[test]
fn a_move_that_no_game_reaches_is_found() {
    let fixture = Fixture::new("a.json", None);
    let from = |moves: &str, then: &str| {
        let fen = tabiya_shared::position::fen(&line(moves).end());
        let lines = vec![Line::parse(Some(&fen), then).unwrap()];
        fixture
            .edit(Change::Add { lines, side: Side::Black, alternative: false }, false)
            .unreachable
            .len()
    };
    assert_eq!((from("d4 d5 c4", "e6"), from("d4 f5 c4", "e6")), (0, 1));
}

#[test]
fn an_upload_is_fresh_and_keeps_its_edits_from_other_builds() {
    let mut fixture = Fixture::new("a.json", None);
    let books = fixture.books.clone();
    let upload = || {
        UploadBook { name: "b.json".into(), ..UploadBook::default() }
            .store_in(&books.records)
            .unwrap()
    };
    fixture.id = upload();
    assert_eq!(upload(), fixture.id);
    fixture.edit(add("c4 e5", false), false);
    assert_ne!(upload(), fixture.id);
    let taken =
        crate::operations::books::Edits::chosen(&books.records.store, &Default::default(), None);
    assert_eq!(taken.unwrap().preferences(), []);
}

/// A log of version 1 that replaced 1... c5 and the lines behind it, banned 1... d5, and has an
/// alternative to redo.
fn replacing_and_banning() -> Vec<Value> {
    let (e5, c5) = (json!({"moves": "e2e4 e7e5"}), json!({"moves": "e2e4 c7c5"}));
    vec![
        json!([{"add": {"line": e5, "weight": 1}}, {"pin": e5}, removal(LINES[0]), {"release": c5}, removal(LINES[1]), removal(LINES[2])]),
        json!([removal(LINES[3]), {"ban": {"moves": "d2d4 d7d5"}}]),
        json!([{"add": {"line": c5, "weight": 1}}, {"pin": c5}, {"pin": e5}]),
    ]
}

fn removal(moves: &str) -> Value {
    let (position, m) = line(moves).steps().last().unwrap();
    let (key, code) = (Keys::default().key(&position), Keys::default().code(m));
    json!({"remove": {"key": {"device": key}, "code": code, "copy": 0}})
}

/// A book whose store is upgraded from format 3, with `done` edits of a `log` of version 1 in force.
fn with_first_version_of_log(log: Vec<Value>, done: usize, generation: u64) -> Fixture {
    let (fixture, total) = (Fixture::new("a.json", None), log.len());
    let (store, id) = (&fixture.books.records.store, &fixture.id);
    let put = |table: &str, key: &str, record| store.table(table).put(key, &record).unwrap();
    for (place, steps) in log.into_iter().enumerate() {
        put(
            "editor-edits",
            &format!("{id}/{place:010}"),
            json!({"number": place + 1, "steps": steps}),
        );
    }
    put(
        "editor-heads",
        id,
        json!({"changes": 4, "done": done, "total": total, "saved": null, "written": {}}),
    );
    let hash = fixture.books.records.origin(id).unwrap().hash;
    let origin = json!({"name": "a.json", "path": fixture.path, "format": "session", "keys": {}, "roots": [], "hash": hash, "generation": generation});
    put("editor-origins", id, origin);
    let Fixture { books, id, path, folder } = fixture;
    drop(books);
    fs::write(folder.path().join("store/format"), "3").unwrap();
    let books = OpenBooks::of(&Store::open(&folder.path().join("store")).unwrap());
    Fixture { books, id, path, folder }
}

#[test]
fn what_a_log_of_version_1_released_or_passed_through_stays_in_the_book() {
    let at = |moves: &str| json!(line(moves));
    let added = |moves| json!({"add": {"line": at(moves), "weight": 1}});
    let shown = |log: Vec<Value>| {
        let done = log.len();
        with_first_version_of_log(log, done, 0).with(|draft| entries(draft))
    };
    let mut released = replacing_and_banning()[..2].to_vec();
    released.extend(["e4 e5", "d4 d5"].map(|moves| json!([{"release": at(moves)}])));
    assert_eq!(shown(released), ["1. e4 e5"]);

    let alternative = json!([added("d4 f5"), {"pin": at("d4 f5")}, {"pin": at("d4 d5")}]);
    assert_eq!(shown(vec![alternative, json!([{"release": at("d4 d5")}])]).len(), 5);

    let behind = "d4 d5 c4 e6";
    let both = json!([added(behind), {"pin": at(behind)}, added("d4 f5"), {"pin": at("d4 f5")}]);
    assert_eq!(shown(vec![both]).len(), 6);
}

#[test]
fn a_log_of_version_1_carries_over() {
    let fixture = with_first_version_of_log(replacing_and_banning(), 2, 0);
    let shown = || fixture.with(|draft| entries(draft));
    assert_eq!(shown(), ["1. e4 e5"]);
    assert_eq!(fixture.marks(), [["1. e4 e5"], ["1. d4 d5"]]);
    fixture.with(Draft::redo).unwrap();
    assert_eq!(shown(), ["1. e4 c5", "1. e4 e5"]);
    fixture.with(Draft::undo).unwrap();
    fixture.edit(Change::Release(line("e4 e5")), false);
    assert_eq!(shown(), ["1. e4 c5"]);
    fixture.with(|draft| while draft.undo().is_ok() {});
    assert_eq!(shown().len(), 4);

    let fixture = with_first_version_of_log(replacing_and_banning(), 2, 1);
    assert_eq!(fixture.with(|draft| entries(draft)), ["1. e4 e5"]);
    fs::write(&fixture.path, content(Format::Session, &["e4 e5", "Nf3 c5", "Nf3 c5 e4 d6"]))
        .unwrap();
    assert_eq!(fixture.with(|draft| entries(draft)).len(), 3);
}

#[test]
fn stored_records_keep_their_form() {
    let remove =
        Step::Remove { key: StoredKey::Device(DeviceKey(7)), code: PackedMove(3307), copy: 0 };
    let steps = vec![
        Step::Play { line: line("e4"), weight: Some(2), is_new: true },
        Step::Avoid(line("d4")),
        Step::Weigh { line: line("e4"), weight: 3 },
        Step::Lift(line("c4")),
        Step::Prune(line("d4")),
        Step::RemoveLine(LineRow("a".into(), vec!["e2e4".into()], DeviceKey(7))),
    ];
    let saved = Some(Saved { generation: 1, hash: "ab".into(), changes: None });
    let head =
        Head { changes: 3, done: 1, total: 2, floor: 1, generation: 1, saved, ..Head::default() };
    let golden = json!([
        {"number": 2, "steps": [
            {"play": {"line": {"moves": "e2e4"}, "weight": 2, "is_new": true}},
            {"avoid": {"moves": "d2d4"}},
            {"weigh": {"line": {"moves": "e2e4"}, "weight": 3}},
            {"lift": {"moves": "c2c4"}}, {"prune": {"moves": "d2d4"}},
            {"remove_line": ["a", ["e2e4"], 7]},
        ], "saved": [1, [{"remove": {"key": {"device": 7}, "code": 3307, "copy": 0}}]]},
        {"changes": 3, "done": 1, "total": 2, "floor": 1, "generation": 1, "saved": {"generation": 1, "edit": 2, "hash": "ab"}},
    ]);
    let edit = Edit { steps, saved: Some((1, vec![remove])) };
    assert_eq!((edit, head), serde_json::from_value(golden).unwrap());
}
