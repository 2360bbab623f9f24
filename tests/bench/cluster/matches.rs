//! How busy a match keeps many simulated slots.

use std::time::{Duration, Instant};

use shakmaty::{Chess, Color, Position, Square};
use tabiya_proto::v1;
use tabiya_shared::{
    book::DeviceBook,
    matches::{Pairing, Rng},
    packed_move::PackedMove,
};
use tabiya_tests::Sandbox;

use crate::{
    cluster,
    simulated::{DEVICE, Fleet},
};

const SLOTS_A_WORKER: u32 = 8;
/// As long as Fairy-Max at depth 3 takes against a network, give or take a half.
const GAME: Duration = Duration::from_millis(160);
const PLIES: usize = 80;

/// Every game has the same moves, which the coordinator checks and stores as it does any.
pub fn run(slots: u32, rounds: u32) {
    let sandbox = Sandbox::default();
    sandbox.write("book.pgn", "1. h4 a5 *");
    let (coordinator, _redis) = cluster(&sandbox);
    let moves = any_game();
    let answer = Box::new(move |assignment: &v1::Assignment| {
        let Some(v1::Job { kind: Some(v1::job::Kind::Play(job)) }) = &assignment.job else {
            panic!("only games are simulated");
        };
        let (mut games, mut takes) = (Vec::new(), Duration::ZERO);
        for round in &job.rounds {
            let mut random = fastrand::Rng::with_seed(round.number.into());
            let plies = PLIES - random.usize(..2);
            games
                .push(v1::PlayedGame { moves: moves[..plies].to_vec(), nodes: vec![1; plies / 2] });
            takes += GAME.mul_f64(0.5 + random.f64());
        }
        let result = v1::PlayResult { games, fault: String::new() };
        (takes, v1::JobResult { kind: Some(v1::job_result::Kind::Play(result)) })
    });
    let engine = v1::Engine { name: "Simulated".into(), fingerprint: 1 };
    let fleet = Fleet::join(&coordinator, (slots / SLOTS_A_WORKER, SLOTS_A_WORKER), engine, answer);

    let (began, grpc) = (Instant::now(), &coordinator.grpc);
    let command = format!(
        "match book.pgn --side black --device {DEVICE} --rounds {rounds} --coordinator {grpc}"
    );
    sandbox.ok(&command.split(' ').collect::<Vec<_>>());
    let (seconds, worked) = (began.elapsed().as_secs_f64(), fleet.worked());
    let busy = worked.iter().sum::<Duration>().as_secs_f64() / (seconds * f64::from(slots));
    println!(
        "simulated, {slots} slots: {rounds} rounds in {} jobs and {seconds:.1} s, {:.1}% busy",
        worked.len(),
        100.0 * busy
    );
}

/// Random moves that stay out of the book, and that the referee lets go on to the end.
fn any_game() -> Vec<u32> {
    let game = |seed| {
        let (mut position, mut random) = (Chess::default(), fastrand::Rng::with_seed(seed));
        let mut next = || {
            let m = random.choice(position.legal_moves())?;
            position.play_unchecked(m);
            Some(PackedMove::from(m))
        };
        (0..PLIES).map(|_| next()).collect::<Option<Vec<_>>>()
    };
    let (book, rng) = (&DeviceBook::default(), Rng::new(0, 0));
    let pairing = Pairing { book, color: Color::Black, rng, stop_after: None, owner: None };
    let in_book = PackedMove::new(Square::H2, Square::H4, None);
    let is_whole =
        |moves: &Vec<_>| moves[0] != in_book && pairing.restore(moves, &[1; PLIES / 2]).is_some();
    let moves = (0..10_000).filter_map(game).find(is_whole).expect("some game is long enough");
    moves.into_iter().map(|m| m.0.into()).collect()
}
