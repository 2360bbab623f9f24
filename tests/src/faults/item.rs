//! The things that a schedule puts into a store. None depends on another, so each has one right
//! answer whatever else the store holds.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use serde_json::{Value, json};

use super::Tree;
use crate::synthetic;

/// Each source's name and games. They overlap, and their sizes are such that `b` and `d` get
/// indexes of their own after `a`, while `c` merges what is there.
pub const SOURCES: [(&str, Range<usize>); 4] =
    [("a", 0..120), ("b", 90..130), ("c", 110..180), ("d", 172..190)];
const OPENINGS: &str = "eco\tname\tpgn\nB00\tKing's Pawn\t1. e4\nA40\tQueen's Pawn\t1. d4\n";
/// The first of these is the deeper, so that it is the one which queries show.
const NODES: [u32; 2] = [2000, 200];
/// A first move in UCI, and the reply that an edit adds.
pub const EDITS: [(&str, &str); 4] =
    [("d2d4", "g8f6"), ("e2e4", "c7c6"), ("c2c4", "e7e5"), ("g1f3", "d7d5")];
const RELEASES: usize = 3;

/// Something that a store holds or lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    /// A source of games.
    Games(usize),
    /// A source of openings' names.
    Openings,
    /// The analyses of a small build.
    Analyses(usize),
    /// The release of a recipe.
    Release(usize),
    /// An edit to the book that the fixture has open.
    Edit(usize),
}

/// All that a store should hold.
#[derive(Clone, Default)]
pub struct Holdings {
    pub items: BTreeSet<Item>,
    /// The outputs of a daemon's runs, as they were when the runs had just ended.
    pub outputs: BTreeMap<u64, Value>,
}

impl Item {
    pub(super) fn all() -> impl Iterator<Item = Item> {
        let sources = (0..SOURCES.len()).map(Item::Games).chain([Item::Openings]);
        let builds = (0..NODES.len()).map(Item::Analyses).chain((0..RELEASES).map(Item::Release));
        sources.chain(builds).chain((0..EDITS.len()).map(Item::Edit))
    }

    /// The source called `name`.
    pub fn source(name: &str) -> Option<Item> {
        Item::all().find(|item| item.source_name() == Some(name))
    }

    pub(super) fn source_name(self) -> Option<&'static str> {
        match self {
            Item::Games(number) => Some(SOURCES[number].0),
            Item::Openings => Some("openings"),
            _ => None,
        }
    }

    /// The command that adds it. An edit has none, and is a request to a daemon.
    pub fn command(self) -> Option<String> {
        Some(match self {
            // A store's first source, so that it answers for every position that a game reaches.
            Item::Games(0) => "ingest inputs/a.pgn --name a --min-games 1".into(),
            Item::Games(_) => format!("ingest inputs/{0}.pgn --name {0}", self.source_name()?),
            Item::Openings => "ingest inputs/openings.tsv --name openings".into(),
            Item::Analyses(number) => {
                let nodes = NODES[number];
                format!("build --stages 2,2 --nodes {nodes} --ignore-edits --out book-{number}")
            }
            Item::Release(n) => format!("releases rebuild recipe-{n} --config inputs/recipes.toml"),
            Item::Edit(_) => return None,
        })
    }

    /// The request that adds an edit to `book`.
    pub(super) fn request(self, book: &str) -> Option<String> {
        let Item::Edit(number) = self else { return None };
        let (first, reply) = EDITS[number];
        let add = json!({"lines": [{"moves": format!("{first} {reply}")}], "side": "black"});
        Some(format!("/api/books/{book}/edits {}", json!({"change": {"add": add}, "accept": true})))
    }
}

/// The files that the items' commands read, for the folder `inputs`.
pub fn inputs() -> Tree {
    let pgn = synthetic::pgn(1, SOURCES[SOURCES.len() - 1].1.end as u64);
    let parts: Vec<&str> = pgn.split_inclusive("\n\n").collect();
    let source = |(name, games): (&str, Range<usize>)| {
        (format!("{name}.pgn"), parts[2 * games.start..2 * games.end].concat())
    };
    // The recipes ask for no search that the deeper build has not made.
    let recipe = |number: usize| {
        let (stages, nodes) = (["2, 2", "2", "2, 2"][number], NODES[0]);
        let format = ["array", "array", "packed"][number];
        format!(
            "[recipes.recipe-{number}]\nstages = [{stages}]\nnodes = {nodes}\nformat = '{format}'\n\
             ignore-edits = true\njudge = ['inputs/d.pgn']\n"
        )
    };
    let others = [
        ("openings.tsv".into(), OPENINGS.into()),
        ("recipes.toml".into(), (0..RELEASES).map(recipe).collect()),
    ];
    let files = SOURCES.into_iter().map(source).chain(others);
    Tree(files.map(|(name, text)| (name.into(), Some(text.into_bytes()))).collect())
}
