//! A book as PGN that can be studied.

use std::collections::BTreeSet;

use shakmaty::Position;
use tabiya_shared::{
    book::{Book, Document, Entry, Format},
    games::openings::Opening,
    line::Line,
    pgn::Tree,
    position::PositionId,
    study::{self, Background},
};
use tabiya_tests::{Sandbox, cluster::Coordinator};

fn chapter_name(tree: &Tree) -> &str {
    &tree.tags.iter().find(|(name, _)| name == "ChapterName").unwrap().1
}

#[test]
fn chapters_follow_the_stores_names_and_games() {
    let sandbox = Sandbox::default();
    let book = "{[%repertoire black]} 1. c4 Nf6 2. d4 e6 3. Nc3 Bb4 *\n\
                {[%repertoire black]} 1. e4 c5 2. c3 (2. Nf3 d6) d5 3. exd5 Qxd5 *\n\
                {[%repertoire black]} 1. d4 Nf6 *\n{[%repertoire white]} 1. e4 *";
    sandbox.write("book.pgn", book);
    sandbox.ok(&["book", "convert", "book.pgn", "book.bin"]);
    sandbox.ok(&["book", "convert", "book.bin", "unnamed.pgn"]);
    assert!(sandbox.text("unnamed.pgn").contains("[ChapterName \"Black: 1. d4\"]"));
    assert!(!sandbox.path("tabiya-store").exists());

    let names = "eco\tname\tpgn\nB20\tSicilian Defense\t1. e4 c5\n\
                 B22\tSicilian Defense: Alapin [%book 9]\t1. e4 c5 2. c3\n\
                 A45\tIndian Defense\t1. d4 Nf6\nA10\tEnglish Opening\t1. c4\n";
    sandbox.write("names.tsv", names);
    let games = [("e4 c5 Nf3", 5), ("e4 c5 c3", 1), ("d4 Nf6 c4", 3), ("c4 Nf6 d4", 1)];
    sandbox.write(
        "games.pgn",
        games.map(|(line, games)| format!("1. {line} 1-0\n").repeat(games)).concat(),
    );
    sandbox.ok(&["ingest", "names.tsv", "games.pgn"]);
    sandbox.ok(&["book", "convert", "book.bin", "study.pgn"]);
    let text = sandbox.text("study.pgn");
    let trees = Tree::read(text.as_bytes()).unwrap();
    let main_line = |tree| study::lines(tree, |_| true).next().unwrap();
    let chapter = |tree| format!("{} | {}", chapter_name(tree), main_line(tree));
    assert_eq!(
        Vec::from_iter(trees.iter().map(chapter)),
        [
            "White: 1. e4 | 1. e4",
            "Black: Sicilian Defense | 1. e4 c5 2. Nf3 d6",
            "Black: Indian Defense | 1. d4 Nf6 2. c4 e6 3. Nc3 Bb4",
            "Black: English Opening | 1. c4 Nf6 2. d4",
        ]
    );
    assert!(
        text.contains("{ Transposes to 1. d4 Nf6 2. c4. }") && !text.contains("[#book"),
        "{text}"
    );
    assert!(text.contains("{ B22 Sicilian Defense: Alapin (%book 9). }"), "{text}");
    sandbox.ok(&["book", "convert", "study.pgn", "again.bin"]);
    assert_eq!(sandbox.read("again.bin"), sandbox.read("book.bin"));

    let daemon = Coordinator::start(&sandbox, &[]);
    sandbox.ok(&["book", "convert", "book.bin", "served.pgn", "--coordinator", &daemon.grpc]);
    assert_eq!(sandbox.text("served.pgn"), text);
}

/// Entries of both colours, with any weights, and gaps between them.
fn random_book(seed: u64, moves: usize) -> Book {
    let (mut random, mut book) = (fastrand::Rng::with_seed(seed), Book::default());
    let set_up = Line::parse(Some("r3k2r/1P6/8/8/8/8/6p1/R3K2R b KQkq - 0 9"), "").unwrap();
    let mut lines = vec![Line::default(), set_up];
    for _ in 0..moves {
        let line = &lines[random.usize(..lines.len())];
        if let Some(m) = random.choice(line.end().legal_moves()) {
            let weight = [1, 1, 1, 0, 7, 70_000][random.usize(..6)];
            book.entries.extend((random.u8(..5) > 0).then(|| Entry::new(line.clone(), m, weight)));
            lines.push(line.then(m));
        }
    }
    book
}

/// What Lichess exports of a chapter that it imported and that was then renamed: no `[%…]` mark, and
/// the side to move at the end of the main line as its orientation.
fn through_lichess(chapter: &Tree) -> String {
    let mut kept = chapter.clone();
    let shown_from = chapter.lines().next().unwrap().end();
    kept.tags = vec![("Orientation".into(), shown_from.turn().to_string())];
    assert!(shown_from.is_game_over() || kept.tag("Orientation") == chapter.tag("Orientation"));
    let text = kept.to_string();
    let mut parts = text.split("[%");
    let head = parts.next().into_iter();
    head.chain(parts.map(|part| part.split_once(']').unwrap().1)).collect()
}

/// A book's moves, with the greatest weight of any that it has twice.
fn moves(book: &Book) -> BTreeSet<(PositionId, u16, u32)> {
    let key =
        |entry: &Entry| (PositionId::of(&entry.position().unwrap()), entry.code.0, entry.weight);
    let mut all = Vec::from_iter(book.entries.iter().map(key));
    all.sort_by(|a, b| b.cmp(a));
    all.dedup_by_key(|&mut (position, code, _)| (position, code));
    all.into_iter().collect()
}

#[test]
fn any_book_comes_back_from_lichess_and_stays_within_what_it_imports() {
    for (seed, size, families) in [(1, 5, 1), (2, 60, 3), (3, 2000, 500), (4, 12_000, 1)] {
        let book = random_book(seed, size);
        let named = |position: &_| {
            let name =
                format!("Family {}: {}", PositionId::of(position).0 % families, "x".repeat(40));
            let opening = Some(Opening { eco: "A00".into(), name });
            Ok::<_, ()>(Background { opening, games: Vec::new() })
        };
        for written in [book.study().write(), book.study().write_with(named).unwrap()] {
            let chapters = Tree::read(written.pgn.as_bytes()).unwrap();
            let exported = String::from_iter(chapters.iter().map(through_lichess));
            let read = Document::parse(Format::Pgn, exported.as_bytes()).unwrap().book;
            assert!(moves(&read) == moves(&book) && read.roots.is_empty(), "seed {seed}");
            assert!(written.fits_lichess && chapters.len() <= 64, "seed {seed}");
            for chapter in chapters {
                assert!(chapter.nodes().count() <= 3000 && chapter.to_string().len() <= 100_000);
            }
        }
    }
}
