//! Measures for how many games a model of people should count beside the games of a position.
//!
//! The held-out games of what `label.rs` wrote are predicted from the other games, by the formula of
//! `OpponentModel::distribution` with each weight and discount. `docs/people.md` has the command.

use std::{
    env,
    error::Error,
    fs::{self, File},
    io::{BufRead, BufReader},
};

use rustc_hash::FxHashMap;
use shakmaty::Position;
use tabiya_shared::{
    people::Model,
    position::{PositionId, parse_fen, ply},
};

const WEIGHTS: [f64; 8] = [4.0, 8.0, 16.0, 24.0, 32.0, 48.0, 64.0, 128.0];
const DISCOUNTS: [f64; 4] = [0.0, 0.3, 0.6, 0.9];

/// The games of each move, by its place among the legal ones.
type Counts = FxHashMap<PositionId, FxHashMap<usize, f64>>;

fn main() -> Result<(), Box<dyn Error>> {
    let labels = env::args().nth(1).ok_or("give the file that `people-label` wrote")?;
    let model = match env::args().nth(2) {
        Some(path) => Model::try_from(fs::read(path)?)?,
        None => Model::default(),
    };
    let (mut learnt, mut unseen, mut moves) = (Counts::default(), Counts::default(), Vec::new());
    for line in BufReader::new(File::open(labels)?).lines() {
        let line = line?;
        let [source, _, fen, played] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
        let (position, Some(played)) = (parse_fen(fen)?, played.strip_suffix(":1")) else {
            continue;
        };
        let (id, played) = (PositionId::of(&position), played.parse::<usize>()?);
        let counts = if source == "played" { &mut learnt } else { &mut unseen };
        if ply(&position) < 24 {
            *counts.entry(id).or_default().entry(played).or_default() += 1.0;
            moves.extend((source == "held-out").then_some((position, id, played)));
        }
    }
    // Elsewhere the weight makes no difference.
    let games = |counts: &Counts, id: &PositionId| {
        counts.get(id).map_or(0.0, |all| all.values().sum::<f64>())
    };
    moves.retain(|(_, id, _)| games(&learnt, id) > 0.0 || games(&unseen, id) > 1.0);
    let mut policies = FxHashMap::default();
    for (position, id, _) in &moves {
        policies.entry(*id).or_insert_with(|| model.predict(position));
    }
    for (title, counts, own) in [
        ("the games that the model learnt from", &learnt, 0.0),
        ("the other held-out games", &unseen, 1.0),
    ] {
        let mut bits = [[0.0; WEIGHTS.len()]; DISCOUNTS.len()];
        let known = moves.iter().filter(|(_, id, _)| games(counts, id) > own);
        for (position, id, played) in known.clone() {
            let play = position.legal_moves()[*played];
            let predicted = policies[id].iter().find(|one| one.0 == play).ok_or("illegal")?.1;
            let count = counts[id].get(played).copied().unwrap_or(0.0) - own;
            let kinds = counts[id].len() as f64 - if count == 0.0 { own } else { 0.0 };
            for (row, discount) in bits.iter_mut().zip(DISCOUNTS) {
                for (bits, weight) in row.iter_mut().zip(WEIGHTS) {
                    let votes =
                        (count - discount).max(0.0) + (weight + discount * kinds) * predicted;
                    *bits -= (votes / (games(counts, id) - own + weight)).log2();
                }
            }
        }
        let known = known.count();
        println!("Bits a move for {known} moves, beside {title}, at weights {WEIGHTS:?}:");
        for (row, discount) in bits.iter().zip(DISCOUNTS) {
            println!("discount {discount:.1}: {:.4?}", row.map(|bits| bits / known as f64));
        }
    }
    Ok(())
}
