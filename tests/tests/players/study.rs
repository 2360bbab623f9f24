//! A book as PGN that can be studied.

use std::collections::BTreeSet;

use shakmaty::Position;
use tabiya_shared::{
    book::{Book, Document, Entry, Format},
    games::openings::Opening,
    line::Line,
    pgn::Tree,
    position::PositionId,
    study::Background,
};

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
fn any_book_reads_back_and_stays_within_what_lichess_imports() {
    for (seed, size, families) in [(1, 5, 1), (2, 60, 3), (3, 2000, 500), (4, 12_000, 1)] {
        let book = random_book(seed, size);
        let named = |position: &_| {
            let name =
                format!("Family {}: {}", PositionId::of(position).0 % families, "x".repeat(40));
            let opening = Some(Opening { eco: "A00".into(), name });
            Ok::<_, ()>(Background { opening, games: Vec::new() })
        };
        for written in [book.study().write(), book.study().write_with(named).unwrap()] {
            let read = Document::parse(Format::Pgn, written.pgn.as_bytes()).unwrap().book;
            assert!(moves(&read) == moves(&book), "seed {seed}");
            let chapters = Tree::read(written.pgn.as_bytes()).unwrap();
            assert!(written.fits_lichess && chapters.len() <= 64, "seed {seed}");
            for chapter in chapters {
                assert!(chapter.nodes().count() <= 3000 && chapter.to_string().len() <= 100_000);
            }
        }
    }
}
