//! Modules depend one way, and each of the coordinator's layers keeps to its own libraries.

mod messages;
mod modules;

use std::{
    collections::{BTreeMap, VecDeque},
    fs,
    path::Path,
};

use modules::Use;

/// The coordinator's modules, lowest first. Each may use those of its own layer and below.
const LAYERS: [&[&str]; 8] = [
    &["chart", "error", "files", "markup", "progress", "spelling", "table"],
    &["store"],
    &["jobs"],
    &["context"],
    &["cache"],
    &["operations"],
    &["daemon"],
    &["cli"],
];

/// Libraries, and the only modules of the coordinator that may name them.
const LIBRARIES: [(&str, &[&str]); 4] = [
    ("clap", &["operations", "daemon", "cli"]),
    ("axum", &["daemon"]),
    ("tonic", &["error", "jobs", "daemon", "cli"]),
    ("sled", &["store"]),
];

/// What is wrong with the source once each of `added` is put at the end of its file.
fn faults(added: &[(&str, &str)]) -> Vec<String> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let uses = modules::uses(&|file| {
        let more = added.iter().filter(|(name, _)| Path::new(name) == file);
        Some(more.fold(fs::read_to_string(top.join(file)).ok()?, |text, (_, more)| text + more))
    });
    let product: Vec<&Use> = uses.iter().filter(|one| !one.in_test).collect();
    let mut faults: Vec<_> = product.iter().filter_map(|one| layer_fault(one)).collect();
    faults.extend(circles(&product));
    faults
}

fn layer_fault(one: &Use) -> Option<String> {
    let from = one.from.get(1).filter(|_| one.from[0] == "tabiya")?.as_str();
    let layer = |name| LAYERS.iter().position(|layer| layer.contains(&name));
    if layer(from).is_none() {
        return Some(format!("no layer: put `{from}` in one, here and in docs/architecture.md"));
    }
    if one.to[0] == "tabiya" {
        let is_upward = layer(one.to.get(1)?) > layer(from);
        return is_upward.then(|| format!("a higher layer: {}", one.source));
    }
    let family = one.to[0].split('_').next()?;
    let (_, users) = LIBRARIES.iter().find(|(library, _)| *library == family)?;
    (!users.contains(&from)).then(|| format!("another layer's library: {}", one.source))
}

/// For each module that lies on a circle with its siblings, the shortest such circle, told once.
fn circles(uses: &[&Use]) -> Vec<String> {
    let mut graph: BTreeMap<&[String], BTreeMap<&[String], &str>> = BTreeMap::new();
    for Use { from, to, source, .. } in uses {
        if let Some(fork) = from.iter().zip(to).position(|(a, b)| a != b) {
            graph.entry(&from[..=fork]).or_default().entry(&to[..=fork]).or_insert(source);
        }
    }
    let shortest = |start: &[String]| {
        let (mut seen, mut waiting) = (Vec::new(), VecDeque::from([(start, Vec::new())]));
        while let Some((at, sources)) = waiting.pop_front() {
            for (&next, &source) in graph.get(at).into_iter().flatten() {
                let sources = [&sources[..], &[source]].concat();
                if next == start {
                    return Some(format!("a circle: {}", sources.join(", and ")));
                }
                if next > start && !seen.contains(&next) {
                    seen.push(next);
                    waiting.push_back((next, sources));
                }
            }
        }
        None
    };
    graph.keys().filter_map(|start| shortest(start)).collect()
}

#[test]
fn modules_keep_to_their_layers() {
    let faults = faults(&[]);
    assert!(faults.is_empty(), "see docs/architecture.md\n{}", faults.join("\n"));
}

#[test]
fn each_fault_is_found_however_it_is_written() {
    let cases = [
        ("a circle", "shared/src/games/row.rs", "use crate::pgn::GameStream;"),
        // By a re-export of the parent, two levels down.
        ("a circle", "shared/src/book/entry.rs", "fn f(_: super::Lookup) {}"),
        ("a circle", "shared/src/solver/graph.rs", "fn f() { use super::{Dag, Search}; }"),
        ("a circle", "worker/src/uci/info.rs", "fn f() { assert!(super::engine::f()); }"),
        ("a higher layer", "coordinator/src/store/mod.rs", "type T = crate::context::Context;"),
        (
            "another layer's library",
            "coordinator/src/cache/mod.rs",
            "#[derive(clap::Args)] struct S;",
        ),
        ("another layer's library", "coordinator/src/jobs/mod.rs", "use sled::Db;"),
    ];
    let faults = faults(&cases.map(|(_, file, source)| (file, source)));
    for (kind, file, source) in cases {
        let is_found = faults.iter().any(|fault| fault.starts_with(kind) && fault.contains(file));
        assert!(is_found, "{source} in {file} is not among {faults:#?}");
    }
}
