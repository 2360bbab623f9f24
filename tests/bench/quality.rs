//! Measures what books are worth, in about a minute each.
//!
//! `cargo run --release --example bench-quality -- other-games.pgn old/book.bin new/book.bin`

use std::{error::Error, fs, path::PathBuf};

use clap::Parser;
use shakmaty::Color;
use tabiya_shared::{
    book::{Document, Format, Lookup},
    games::{GameId, GameRow, GameRows, Index},
    keys::Keys,
    pgn::{Ending, GameStream, Selection},
};
use tabiya_tests::quality::{Judge, Quality};

#[derive(Parser)]
struct Args {
    /// Plain PGN of games that no book was built on
    games: PathBuf,
    /// Polyglot books
    books: Vec<PathBuf>,
    #[arg(long, default_value = "black")]
    side: Color,
    #[arg(long, default_value_t = 3000)]
    rounds: u32,
    /// Nodes of the search where a game leaves the book
    #[arg(long, default_value_t = 12_000)]
    nodes: u64,
}

/// Indexes the first games of `pgn`, with no store.
fn index(pgn: &[u8]) -> Index {
    let mut stream = GameStream::new(Selection::default());
    stream.push(pgn);
    stream.end(Ending::EndOfInput);
    let parsed = stream.take().rows;
    let mut rows = GameRows::new(parsed.plies());
    let mut copies = std::collections::HashMap::<GameId, u32>::default();
    for game in parsed.iter().take(Index::MAX_GAMES) {
        let nth = *copies.entry(game.id).and_modify(|nth| *nth += 1).or_default();
        if nth == 0 || game.id.allows_copies() {
            rows.add(GameRow { id: game.id.copy(nth), ..game });
        }
    }
    Index::build(&rows)
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let mut judge = Judge::new(Some(&index(&fs::read(&args.games)?)), args.nodes);
    for path in &args.books {
        let book = Document::parse(Format::of(path)?, &fs::read(path)?)?.book;
        let book = Lookup::new(&book, &Keys::default());
        let Quality { cp, error, book_moves } = judge.quality(&book, args.side, args.rounds);
        println!("{}: {cp:+.1} ± {error:.1} cp, {book_moves:.2} book moves a game", path.display());
    }
    Ok(())
}
