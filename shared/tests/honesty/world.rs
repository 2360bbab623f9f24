//! Synthetic games whose true scores are known.
//!
//! Each position offers a few pawn moves, so lines transpose freely. Each move shifts White's
//! expected score by a hidden amount, and a game's result is drawn from the sum of its shifts.

use bytes::Bytes;
use fastrand::Rng;
use rustc_hash::FxHashMap;
use shakmaty::{Chess, Color, Move, Position, Role};
use tabiya_shared::{
    almanac::{Advice, Estimate, Findings, Fold, Planner, Runner, Scope, Smoothing, Survey},
    games::{Counts, FOLDS, MoveCounts, Tally},
    line::Line,
    message::Message,
    packed_move::PackedMove,
    position::PositionId,
    solver::SolveError,
};

const PLIES: usize = 7;
const SHARES: [f64; 4] = [0.5, 0.26, 0.15, 0.09];
const DRAWS: f64 = 0.06;

/// A move, how often it is played, its shift, and where it leads.
type Way = (Move, f64, f64, usize);

struct World {
    places: Vec<(PositionId, Vec<Way>)>,
}

impl World {
    /// Shifts have a standard deviation of `spread`.
    fn new(rng: &mut Rng, spread: f64) -> World {
        let taste: Vec<f64> = (0..1 << 12).map(|_| rng.f64()).collect();
        let (mut found, mut known) = (vec![(Chess::default(), 0)], FxHashMap::default());
        let mut places = Vec::new();
        while let Some((position, ply)) = found.get(places.len()).cloned() {
            let pushes = position.legal_moves().into_iter().filter(|m| m.role() == Role::Pawn);
            let mut liked: Vec<_> = (pushes.filter(|m| !m.is_capture() && ply < PLIES))
                .map(|m| (taste[usize::from(PackedMove::from(m).0)] + 0.1 * rng.f64(), m))
                .collect();
            liked.sort_by(|a, b| a.0.total_cmp(&b.0));
            let total: f64 = SHARES.iter().take(liked.len()).sum();
            let way = |(&(_, m), share): (&(f64, Move), f64)| {
                let next = position.clone().play(m).unwrap();
                let to = *known.entry((PositionId::of(&next), ply)).or_insert_with(|| {
                    found.push((next, ply + 1));
                    found.len() - 1
                });
                (m, share / total, 2.0 * spread * (rng.f64() + rng.f64() + rng.f64() - 1.5), to)
            };
            places.push((PositionId::of(&position), liked.iter().zip(SHARES).map(way).collect()));
        }
        World { places }
    }

    fn play(&self, rng: &mut Rng, games: usize) -> FxHashMap<PositionId, Counts> {
        let mut all = FxHashMap::<_, Counts>::default();
        for _ in 0..games {
            let (mut at, mut score, mut path) = (0, 0.5, Vec::new());
            loop {
                let mut dice = rng.f64();
                let way = self.places[at].1.iter().find(|way| {
                    dice -= way.1;
                    dice < 0.0
                });
                path.push((self.places[at].0, way.map(|way| way.0)));
                let Some(&(_, _, shift, to)) = way else { break };
                (score, at) = (score + shift, to);
            }
            let (fold, mut tally) = (rng.usize(..FOLDS), Tally::default());
            match rng.f64() - score {
                luck if luck.abs() < DRAWS / 2.0 => tally.draws = 1,
                luck if luck < 0.0 => tally.white = 1,
                _ => tally.black = 1,
            }
            for (id, play) in path {
                let Counts { games, moves } = all.entry(id).or_default();
                games.0[fold] += tally;
                let Some(play) = play else { continue };
                let known = moves.iter().position(|m| m.play == play).unwrap_or_else(|| {
                    moves.push(MoveCounts { play, games: Default::default() });
                    moves.len() - 1
                });
                moves[known].games.0[fold] += tally;
            }
        }
        all
    }

    /// White's true expected score when `advice` is followed.
    fn score(&self, advice: &[Advice]) -> f64 {
        let chosen: FxHashMap<_, _> =
            advice.iter().map(|one| (PositionId::of(&one.line.end()), one.play)).collect();
        let mut values = vec![0.5; self.places.len()];
        for (at, (id, ways)) in self.places.iter().enumerate().rev() {
            let share = |way: &Way| chosen.get(id).map_or(way.1, |m| f64::from(*m == way.0));
            if !ways.is_empty() {
                values[at] = ways.iter().map(|way| share(way) * (way.2 + values[way.3])).sum();
            }
        }
        values[0]
    }
}

/// A runner with no workers, no watcher and no engine.
struct OneThread;

impl Runner for OneThread {
    type Error = SolveError;

    fn threads(&self) -> usize {
        1
    }

    fn stage(&self, _: Message, _: &str, _: Option<u64>) {}

    fn advance(&self, _: u64) -> Result<(), SolveError> {
        Ok(())
    }

    fn run_folds(&self, excerpt: &Bytes, folds: Vec<Fold>) -> Result<Vec<Findings>, SolveError> {
        Ok(folds.iter().map(|fold| fold.run(excerpt).unwrap()).collect())
    }

    fn vets(&self) -> bool {
        false
    }

    fn bars(&self, moves: &[(Chess, Move)]) -> Result<Vec<bool>, SolveError> {
        Ok(vec![false; moves.len()])
    }
}

/// One almanac of one sample of one world.
pub struct Outcome {
    pub claimed: f64,
    pub held_out: Estimate,
    pub truth: f64,
}

impl Outcome {
    /// Makes the almanac with the default settings, or with the given `smoothing`.
    pub fn new(seed: u64, spread: f64, games: usize, budget: usize, k: Option<f64>) -> Outcome {
        let mut rng = Rng::with_seed(seed);
        let world = World::new(&mut rng, spread);
        let counts = world.play(&mut rng, games);
        let side = Color::from_white(rng.bool());
        let scope = Scope {
            roots: vec![(Line::default(), side)],
            min_games: 20,
            max_positions: usize::MAX,
            relative: false,
            rules: Default::default(),
            guides: Vec::new(),
        };
        let look = |position: &Chess| counts[&PositionId::of(position)].clone();
        let survey = Survey::new(&look, scope, &OneThread).unwrap();
        let candidates = Smoothing::candidates(k, &[]);
        let mut planner =
            Planner::new(&survey, Some(budget), &candidates, &[], true, &OneThread).unwrap();
        let prepared = planner.prepare(None).unwrap();
        Outcome {
            claimed: prepared.curve[budget] - prepared.unprepared,
            held_out: planner.held_out().unwrap().pop().unwrap(),
            truth: side.fold_wb(1.0, -1.0) * (world.score(&prepared.advice) - world.score(&[])),
        }
    }

    /// Whether the interval holds the true gain.
    pub fn is_covered(&self) -> bool {
        (self.held_out.low - 1e-9..=self.held_out.high + 1e-9).contains(&self.truth)
    }
}
