//! A store and a backup in format 1, with the answers that their own release gave.
//!
//! The archive holds `store`, `backup.tar`, the `inputs` that they were made from, and
//! `answers.json`. Its analyses are by Stockfish 15.1, as Debian 12 builds it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{
    Daemon, Finding, Item, Machine, Program, Tree,
    games::{Game, Query},
    item::{self, SOURCES},
    question::Question,
};
use crate::project_root;

const ANSWERS: &str = "answers.json";

/// The content of the archive.
pub struct Fixture {
    /// Its files and folders, but for the answers.
    pub tree: Tree,
    /// By request.
    pub answers: BTreeMap<String, Value>,
}

impl Fixture {
    /// What its store holds, besides the output of run 1, which made the analyses.
    pub const ITEMS: [Item; 7] = [
        Item::Games(0),
        Item::Games(1),
        Item::Openings,
        Item::Analyses(0),
        Item::Release(0),
        Item::Edit(0),
        Item::Edit(1),
    ];

    fn path() -> PathBuf {
        project_root().join("tests/fixtures/store/format-1.tar.zst")
    }

    /// Its tree after 598cb25 has upgraded the store and replaced the backup.
    pub fn in_format_3(&self) -> Tree {
        let mut tree = unpack(&Fixture::path().with_file_name("format-1-to-3.tar.zst"));
        tree.0
            .extend(self.tree.0.clone().into_iter().filter(|(path, _)| path.starts_with("inputs")));
        tree
    }

    /// Reads the archive.
    pub fn read() -> Fixture {
        let mut tree = unpack(&Fixture::path());
        let answers = tree.0.remove(Path::new(ANSWERS)).flatten().unwrap();
        Fixture { tree, answers: serde_json::from_slice(&answers).unwrap() }
    }

    /// The id of the book that is being edited.
    pub(super) fn book(&self) -> &str {
        self.answers["/api/books"][0]["id"].as_str().unwrap()
    }

    /// Writes the archive anew with `program`, which must be a release of format 1.
    pub fn write(program: &Program) -> Result<(), Finding> {
        let machine = Machine::new(program, &Tree::default());
        item::inputs().write(&machine.path("inputs"));
        let run = |machine: &Machine, line: &str| {
            machine.run(line).map(|ended| assert!(ended.is_done(), "{line}: {}", ended.log))
        };
        let add = |item: Item| run(&machine, &item.command().unwrap());
        [Item::Games(0), Item::Openings].into_iter().try_for_each(add)?;
        let daemon = Daemon::start(&machine, "store")?.unwrap();
        add(Item::Analyses(0))?;
        let book = daemon.ask(r#"/api/books {"name": "mine.json"}"#)?.unwrap();
        let book = book["id"].as_str().unwrap();
        for request in Fixture::ITEMS.iter().filter_map(|item| item.request(book)) {
            daemon.ask(&request)?.unwrap();
        }
        daemon.stop()?;
        // An ingest comes last, so that damage at the tail of sled's log falls on its games.
        [Item::Release(0), Item::Games(1)].into_iter().try_for_each(add)?;
        assert_eq!(fs::read(machine.path("store/format")).unwrap(), b"1\n");
        fs::remove_dir_all(machine.path("book-0")).unwrap();

        // Opening a store writes to it, so a copy is asked.
        let mut tree = machine.tree();
        let copy = Machine::new(program, &tree);
        run(&copy, "store backup backup.tar")?;
        let answers = serde_json::to_vec(&record_answers(&copy, book)?).unwrap();
        tree.0.insert("backup.tar".into(), fs::read(copy.path("backup.tar")).ok());
        tree.0.insert(ANSWERS.into(), Some(answers));
        pack(&tree);
        Ok(())
    }
}

/// The games of each source in the folder `inputs` of `tree`.
pub fn sources(tree: &Tree) -> Vec<BTreeMap<String, Game>> {
    let read = |(name, _): (&str, _)| {
        let bytes = tree.0[Path::new(&format!("inputs/{name}.pgn"))].as_ref().unwrap();
        Game::read_all(str::from_utf8(bytes).unwrap())
    };
    SOURCES.into_iter().map(read).collect()
}

/// The questions for stores of those sources.
pub fn questions(sources: &[BTreeMap<String, Game>], book: &str) -> Vec<Question> {
    Question::all(Query::spread_over(sources.iter().flat_map(BTreeMap::values)), book)
}

fn record_answers(machine: &Machine, book: &str) -> Result<BTreeMap<String, Value>, Finding> {
    let questions =
        questions(&sources(&machine.tree()), book).into_iter().chain([Question::output(1)]);
    let mut requests: Vec<String> = questions.map(|question| question.request).collect();
    requests.extend(["/api/books", "/api/releases", "/api/runs/1"].map(String::from));
    let parts = ["", "/entries", "/marks", "/files/debut_book.c"];
    requests.extend(parts.map(|part| format!("/api/books/{book}{part}")));
    let daemon = Daemon::start(machine, "store")?.unwrap();
    let answers = daemon.ask_all(requests.iter().map(String::as_str))?;
    Ok(answers.into_iter().map(|(request, answer)| (request.into(), answer.unwrap())).collect())
}

fn unpack(path: &Path) -> Tree {
    let file = zstd::Decoder::new(File::open(path).unwrap()).unwrap();
    let mut tree = Tree::default();
    for entry in tar::Archive::new(file).entries().unwrap() {
        let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        let is_file = entry.header().entry_type().is_file();
        tree.0.insert(entry.path().unwrap().components().collect(), is_file.then_some(bytes));
    }
    tree
}

fn pack(tree: &Tree) {
    let file = zstd::Encoder::new(File::create(Fixture::path()).unwrap(), 19).unwrap();
    let mut archive = tar::Builder::new(file);
    for (path, bytes) in &tree.0 {
        let mut header = tar::Header::new_gnu();
        let kind =
            if bytes.is_some() { tar::EntryType::Regular } else { tar::EntryType::Directory };
        let bytes = bytes.as_deref().unwrap_or_default();
        header.set_entry_type(kind);
        header.set_mode(if kind.is_dir() { 0o755 } else { 0o644 });
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, path, bytes).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap();
}
