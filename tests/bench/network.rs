//! Tabiya's half of `network.py`. Reads games from standard input, one a line, as a FEN, a comma
//! and UCI moves. Answers each with a line of JSON: the policy in every position of the game.

use std::{env, error::Error, fs, io, time::Duration};

use serde_json::{Map, json};
use shakmaty::{CastlingMode, Chess, Position, fen::Fen, uci::UciMove};
use tabiya_shared::network::Network;

fn main() -> Result<(), Box<dyn Error>> {
    let weights = env::args().nth(1).ok_or("run tests/bench/network.py, which starts this")?;
    let network = Network::read(&fs::read(weights)?)?;
    for line in io::stdin().lines() {
        let line = line?;
        let (fen, moves) = line.split_once(',').ok_or("a line has no comma")?;
        let mut position: Chess = fen.parse::<Fen>()?.into_position(CastlingMode::Standard)?;
        let mut history = vec![position.clone()];
        for uci in moves.split_whitespace() {
            position.play_unchecked(uci.parse::<UciMove>()?.to_move(&position)?);
            history.push(position.clone());
        }
        let start = cpu_time();
        let policies: Vec<_> =
            (1..=history.len()).map(|end| network.policy(&history[..end])).collect();
        let seconds = (cpu_time() - start).as_secs_f64();
        let policies = policies.into_iter().map(|policy| {
            policy
                .into_iter()
                .map(|(legal, odds)| (UciMove::from_standard(legal).to_string(), json!(odds)))
                .collect::<Map<_, _>>()
        });
        println!("{}", json!({ "seconds": seconds, "policies": policies.collect::<Vec<_>>() }));
    }
    Ok(())
}

#[cfg(unix)]
fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Elsewhere the wall clock stands in.
#[cfg(not(unix))]
fn cpu_time() -> Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}
