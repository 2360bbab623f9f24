//! Measures what books are worth, in about a minute each.
//!
//! `cargo run --release --example bench-quality -- other-games.pgn old/book.bin new/book.bin`

use std::{error::Error, fs, path::PathBuf};

use clap::Parser;
use shakmaty::Color;
use tabiya_shared::{
    book::{Document, Format, Lookup},
    games::Index,
    keys::Keys,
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

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let mut judge = Judge::new(Some(&Index::from_pgn(&fs::read(&args.games)?)), args.nodes);
    for path in &args.books {
        let book = Document::parse(Format::of(path)?, &fs::read(path)?)?.book;
        let book = Lookup::new(&book, &Keys::default());
        let Quality { cp, error, book_moves } = judge.quality(&book, args.side, args.rounds);
        println!("{}: {cp:+.1} ± {error:.1} cp, {book_moves:.2} book moves a game", path.display());
    }
    Ok(())
}
