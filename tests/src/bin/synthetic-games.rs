//! Writes synthetic games to standard output.

use std::{
    fs::File,
    io::{self, Write},
    path::PathBuf,
};

use clap::Parser;
use tabiya_tests::synthetic::Generator;

#[derive(Parser)]
struct Args {
    /// Real games, as .pgn.zst, whose openings to follow
    like: PathBuf,
    #[arg(long)]
    games: u64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Add a clock comment to each move, as a Lichess dump has
    #[arg(long)]
    clocks: bool,
}

fn main() -> io::Result<()> {
    let args = Args::parse();
    let mut generator = Generator::like(&zstd::decode_all(File::open(args.like)?)?, args.seed);
    generator.clocks = args.clocks;
    let mut text = Vec::new();
    for number in 0..args.games {
        generator.write(number, &mut text);
        if text.len() > 60_000 || number + 1 == args.games {
            io::stdout().write_all(&text)?;
            text.clear();
        }
    }
    Ok(())
}
