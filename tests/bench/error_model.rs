//! Fits the club player's error model to real games, for their first twelve moves and for the rest,
//! and has Stockfish compare its mistakes with people's in the same positions.
//!
//! `cargo run --release --example bench-error-model -- games.pgn`
//!
//! It fits on the even games, and gives the figures for the odd ones.

use std::{error::Error, path::PathBuf, sync::atomic::AtomicBool};

use clap::Parser;
use tabiya_shared::{
    analysis::{Effort, Search},
    matches::{Candidate, ClubPlayer, ErrorModel, History, Repertoire},
    people::Model,
    pgn::Tree,
};
use tabiya_worker::uci::{Engine, EngineArgs};

const OPENING_PLIES: usize = 24;
/// Games cover the first moves, so the player seldom has to think there.
const FIRST_PLY: usize = 6;
/// Scores are cut off here, as nothing more can be lost in a lost position.
const MAX_CENTIPAWNS: i32 = 1000;

#[derive(Parser)]
struct Args {
    /// Plain PGN
    games: PathBuf,
    /// Use one position in so many
    #[arg(long, default_value_t = 13)]
    step: usize,
    /// Plies of Stockfish's search of each legal move
    #[arg(long, default_value_t = 6)]
    depth: u32,
    #[command(flatten)]
    engine: EngineArgs,
}

/// The legal moves of a position, what Stockfish says that each loses, and which was played.
struct Sample {
    candidates: Vec<Candidate>,
    losses: Vec<f64>,
    played: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let mut engine = Engine::start(&args.engine)?;
    // By phase, and then for fitting and for judging.
    let mut samples: [[Vec<Sample>; 2]; 2] = Default::default();
    for (number, game) in Tree::read(&std::fs::read(&args.games)?)?.iter().enumerate() {
        let mut history = History::default();
        for (ply, m) in game.lines().take(1).flat_map(|line| line.moves).enumerate() {
            if ply >= FIRST_PLY && (number + ply) % args.step == 0 {
                let (candidates, losses) = weigh(&history, &mut engine, args.depth)?;
                let played = candidates.iter().position(|c| c.play == m).ok_or("illegal move")?;
                let sample = Sample { candidates, losses, played };
                samples[usize::from(ply >= OPENING_PLIES)][number % 2].push(sample);
            }
            history.push(m);
        }
    }
    let built_in = [("opening", ErrorModel::OPENING), ("later", ErrorModel::LATER)];
    for ((phase, in_use), [fitting, judging]) in built_in.into_iter().zip(&samples) {
        println!("{phase}: {} positions to fit, {} to judge", fitting.len(), judging.len());
        println!("  people: {}", describe(judging, None));
        let likeliest = fit(fitting);
        for (name, error_model) in [
            ("the model alone", ErrorModel { intuition: 1.0, care: 0.0, tolerance: 100.0 }),
            ("the best predictor", likeliest),
            ("that, sharpened to lose as people do", sharpen(fitting, likeliest)),
            ("in use", in_use),
        ] {
            let (mistakes, bits) =
                (describe(judging, Some(error_model)), bits(judging, error_model));
            println!("  {name}: {mistakes}, {bits:.2} bits a move, {error_model:.2?}");
        }
    }
    Ok(())
}

fn weigh(
    history: &History,
    engine: &mut Engine,
    depth: u32,
) -> Result<(Vec<Candidate>, Vec<f64>), Box<dyn Error>> {
    let (model, repertoire) = (&Model::small(), &Repertoire::default());
    let player = ClubPlayer { model, repertoire, error_model: ErrorModel::OPENING };
    let candidates = player.candidates(history);
    let (position, lines) = (history.position().clone(), candidates.len() as u32);
    let search = Search { position, effort: Effort::Depth(depth), lines, only: Vec::new() };
    let lines = engine.search(&search, &AtomicBool::new(false))?.variations;
    let score =
        |line: usize| lines[line].eval.centipawns().0.clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS);
    let loss = |candidate: &Candidate| {
        let line = lines.iter().position(|line| line.moves[0] == candidate.play.into())?;
        Some(f64::from(score(0) - score(line)))
    };
    let losses = candidates.iter().map(loss).collect::<Option<_>>().ok_or("a move has no score")?;
    Ok((candidates, losses))
}

impl Sample {
    /// How likely each move is; with no error model, as it was played.
    fn shares(&self, error_model: Option<ErrorModel>) -> Vec<f64> {
        let weight = |(index, &candidate): (usize, &Candidate)| match error_model {
            Some(error_model) => error_model.log_weight(candidate).exp(),
            None => f64::from(index == self.played),
        };
        let weights: Vec<f64> = self.candidates.iter().enumerate().map(weight).collect();
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    }
}

/// The mean of a function of what a move loses.
fn mean(samples: &[Sample], error_model: Option<ErrorModel>, of: fn(f64) -> f64) -> f64 {
    let moves = samples.iter().flat_map(|s| s.shares(error_model).into_iter().zip(&s.losses));
    moves.map(|(share, &loss)| share * of(loss)).sum::<f64>() / samples.len() as f64
}

fn describe(samples: &[Sample], error_model: Option<ErrorModel>) -> String {
    format!(
        "{:.0} cp a move, {:.1}% over 100 cp, {:.1}% over 300 cp",
        mean(samples, error_model, |loss| loss),
        100.0 * mean(samples, error_model, |loss| f64::from(loss > 100.0)),
        100.0 * mean(samples, error_model, |loss| f64::from(loss > 300.0))
    )
}

fn bits(samples: &[Sample], error_model: ErrorModel) -> f64 {
    let surprise = |sample: &Sample| -sample.shares(Some(error_model))[sample.played].log2();
    samples.iter().map(surprise).sum::<f64>() / samples.len() as f64
}

/// The likeliest error model, by steps along each axis that shrink when none helps.
fn fit(samples: &[Sample]) -> ErrorModel {
    let of = |[intuition, care, tolerance]: [f64; 3]| ErrorModel { intuition, care, tolerance };
    let (mut best, mut least, mut step) = ([1.0, 2.0, 100.0], f64::MAX, 1.3_f64);
    while step > 1.01 {
        let before = least;
        for (axis, factor) in (0..3).flat_map(|axis| [(axis, step), (axis, 1.0 / step)]) {
            let mut tried = best;
            tried[axis] *= factor;
            let cost = bits(samples, of(tried));
            if cost < least {
                (best, least) = (tried, cost);
            }
        }
        step = if least < before { step } else { step.sqrt() };
    }
    of(best)
}

/// The least power of its probabilities at which `error model` loses no more than people, up to 4.
fn sharpen(samples: &[Sample], error_model: ErrorModel) -> ErrorModel {
    let ErrorModel { intuition, care, tolerance } = error_model;
    let raised =
        |power: f64| ErrorModel { intuition: power * intuition, care: power * care, tolerance };
    let loss = |error_model| mean(samples, error_model, |loss| loss);
    let mut powers = (20..80).map(|step| raised(f64::from(step) / 20.0));
    powers.find(|&sharper| loss(Some(sharper)) <= loss(None)).unwrap_or(raised(4.0))
}
