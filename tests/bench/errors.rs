//! Measures how far short searches are off, beside what the optimiser's model of error says.
//!
//! `cargo run --release --example bench-errors -- games.pgn`

use std::{error::Error, path::PathBuf, sync::atomic::AtomicBool};

use clap::Parser;
use tabiya_shared::{
    analysis::{Effort, Search},
    optimiser::search_error,
    pgn::Tree,
};
use tabiya_worker::uci::{Engine, EngineArgs};

const NODES: [u64; 4] = [1_500, 6_000, 24_000, 96_000];
/// One position is taken from each game, at one of these plies.
const PLIES: std::ops::Range<usize> = 4..20;
/// Books have no use for positions that are further from level.
const MAX_CENTIPAWNS: f64 = 600.0;

#[derive(Parser)]
struct Args {
    /// Plain PGN
    games: PathBuf,
    /// How many games to take a position from
    #[arg(long, default_value_t = 300)]
    positions: usize,
    /// Nodes of the search that is taken for the truth
    #[arg(long, default_value_t = 1_000_000)]
    reference: u64,
    #[command(flatten)]
    engine: EngineArgs,
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let mut engine = Engine::start(&args.engine)?;
    // For each length of search, each error and the standard error that was expected.
    let mut errors: [Vec<(f64, f64)>; NODES.len()] = Default::default();
    let games = Tree::read(&std::fs::read(&args.games)?)?;
    for (game, ply) in games.iter().zip(PLIES.cycle()).take(args.positions) {
        let Some((position, _)) = game.lines().next().and_then(|line| line.steps().nth(ply)) else {
            continue;
        };
        let mut score = |nodes| {
            let (position, effort) = (position.clone(), Effort::Nodes(nodes));
            let search = Search { position, effort, lines: 1, only: Vec::new() };
            let analysis = engine.search(&search, &AtomicBool::new(false));
            analysis.map(|analysis| f64::from(analysis.variations[0].eval.centipawns().0))
        };
        let truth = score(args.reference)?;
        for (errors, nodes) in errors.iter_mut().zip(NODES).filter(|_| truth.abs() < MAX_CENTIPAWNS)
        {
            let cp = score(nodes)?;
            errors.push((cp - truth, search_error(cp as f32, nodes as f32).into()));
        }
    }
    println!("{} positions", errors[0].len());
    println!("| nodes | error, root mean square | by the model | within two of its errors |");
    for (errors, nodes) in errors.iter().zip(NODES) {
        let mean =
            |of: fn(&(f64, f64)) -> f64| errors.iter().map(of).sum::<f64>() / errors.len() as f64;
        let (real, expected) = (mean(|one| one.0 * one.0).sqrt(), mean(|one| one.1 * one.1).sqrt());
        let within = 100.0 * mean(|one| f64::from(one.0.abs() <= 2.0 * one.1));
        println!("| {nodes} | {real:.0} cp | {expected:.0} cp | {within:.0}% |");
    }
    Ok(())
}
