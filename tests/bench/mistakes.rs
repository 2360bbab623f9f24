//! Measures how well each model of people predicts their mistakes in the opening.
//!
//! `cargo run --release --example bench-mistakes -- games.pgn --network maia-1500.pb.gz`

use std::{error::Error, path::PathBuf, sync::atomic::AtomicBool};

use clap::Parser;
use shakmaty::{Move, Position};
use tabiya_shared::{
    analysis::{Effort, Search},
    matches::History,
    network::Network,
    people::{Model, Policy},
    pgn::Tree,
};
use tabiya_worker::uci::{Engine, EngineArgs};

/// One position is taken from each game, at one of these plies.
const PLIES: std::ops::Range<usize> = 4..20;
/// Scores are cut off here, as nothing more can be lost in a lost position.
const MAX_CENTIPAWNS: i32 = 600;
/// For one row, a move that loses this much is taken to be half as likely as the model says.
const HALVING_LOSS: f64 = 200.0;
const MODELS: [&str; 4] =
    ["the small model", "the built-in model", "that, with the engine's scores", "the network"];

#[derive(Parser)]
struct Args {
    /// Plain PGN of games that no model was fitted on
    games: PathBuf,
    /// A network in Lc0's format
    #[arg(long)]
    network: PathBuf,
    /// How many games to take a position from
    #[arg(long, default_value_t = 2_000)]
    positions: usize,
    /// Plies of the engine's search of each legal move
    #[arg(long, default_value_t = 7)]
    depth: u32,
    #[command(flatten)]
    engine: EngineArgs,
}

/// A model's forecast for one position, beside what happened.
struct Sample {
    bits: f64,
    predicted_loss: f64,
    loss: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let mut engine = Engine::start(&args.engine)?;
    let network = Network::read(&std::fs::read(&args.network)?)?;
    let (small, model) = (Model::small(), &Model::default());
    let mut samples: [Vec<Sample>; MODELS.len()] = Default::default();
    let games = Tree::read(&std::fs::read(&args.games)?)?;
    for (game, ply) in games.iter().zip(PLIES.cycle()).take(args.positions) {
        let Some(line) = game.lines().next().filter(|line| line.moves.len() > ply) else {
            continue;
        };
        let (mut history, played) = (History::default(), line.moves[ply]);
        line.moves[..ply].iter().for_each(|&play| history.push(play));
        let position = history.position();
        let (effort, lines) = (Effort::Depth(args.depth), position.legal_moves().len() as u32);
        let search = Search { position: position.clone(), effort, lines, only: Vec::new() };
        let lines = engine.search(&search, &AtomicBool::new(false))?.variations;
        let score =
            |line: usize| lines[line].eval.centipawns().0.clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS);
        let loss = |play: Move| {
            let line = lines.iter().position(|line| line.moves[0] == play.into());
            f64::from(score(0) - score(line.expect("every move has a line")))
        };
        let by_network = network.policy(history.positions()).into_iter();
        let mut corrected = model.predict(position);
        corrected
            .iter_mut()
            .for_each(|(play, share)| *share /= 1.0 + loss(*play).max(0.0) / HALVING_LOSS);
        let total: f64 = corrected.iter().map(|one| one.1).sum();
        corrected.iter_mut().for_each(|(_, share)| *share /= total);
        let policies: [Policy; MODELS.len()] = [
            small.predict(position),
            model.predict(position),
            corrected,
            by_network.map(|(play, share)| (play, share.into())).collect(),
        ];
        for (samples, policy) in samples.iter_mut().zip(policies) {
            let share = policy.iter().find(|one| one.0 == played).map_or(1e-6, |one| one.1);
            let predicted_loss = policy.iter().map(|&(play, share)| share * loss(play)).sum();
            samples.push(Sample { bits: -share.log2(), predicted_loss, loss: loss(played) });
        }
    }
    let lost = mean(&samples[0], |one| one.loss);
    println!("In {} positions, people lose {lost:.1} cp a move.", samples[0].len());
    println!("| model | bits a move | predicted loss | its correlation with the real loss |");
    for (name, samples) in MODELS.iter().zip(&samples) {
        let (bits, predicted) = (mean(samples, |s| s.bits), mean(samples, |s| s.predicted_loss));
        let spreads = mean(samples, |s| (s.loss - lost).powi(2))
            * mean(samples, |s| (s.predicted_loss - predicted).powi(2));
        let correlation =
            mean(samples, |s| (s.loss - lost) * (s.predicted_loss - predicted)) / spreads.sqrt();
        println!("| {name} | {bits:.2} | {predicted:.1} cp | {correlation:.2} |");
    }
    Ok(())
}

fn mean(samples: &[Sample], of: impl Fn(&Sample) -> f64) -> f64 {
    samples.iter().map(of).sum::<f64>() / samples.len() as f64
}
