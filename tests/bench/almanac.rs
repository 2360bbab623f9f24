//! Measures the almanac's mathematics on synthetic input: `intervals` for how often the 95%
//! interval holds the true gain, `solver` for time against the graph and the budget, and `books`
//! for time against the size of a book.

#[path = "../../shared/tests/honesty/world.rs"]
mod world;

use std::{env, time::Instant};

use fastrand::Rng;
use tabiya_shared::solver::{Edge, Graph, Node, solve, solve_curve};
use world::Outcome;

fn main() {
    let words: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let asked = |name: &str| words.is_empty() || words[0] == name;
    if asked("intervals") {
        intervals(words.get(1).map_or(300, |trials| trials.parse().expect("a number of trials")));
    }
    if asked("solver") {
        solver();
    }
    if asked("books") {
        let sizes = words.get(1).map_or(vec![250_000, 1_000_000, 4_000_000], |size| {
            vec![size.parse().expect("a number of positions")]
        });
        books(&sizes);
    }
}

fn intervals(trials: u64) {
    println!("| spread | games | budget | claimed | held out | true | half-width | held |");
    println!("|---|---|---|---|---|---|---|---|");
    let cases = [
        (0.0, 5_000, 20),
        (0.01, 20_000, 20),
        (0.03, 2_000, 5),
        (0.03, 20_000, 1),
        (0.03, 20_000, 20),
        (0.03, 100_000, 100),
        (0.05, 5_000, 20),
    ];
    for ((spread, games, budget), case) in cases.into_iter().zip(1..) {
        let trial = |seed| Outcome::new(case << 32 | seed, spread, games, budget, None);
        let outcomes: Vec<_> = (0..trials).map(trial).collect();
        let mean =
            |of: fn(&Outcome) -> f64| 100.0 * outcomes.iter().map(of).sum::<f64>() / trials as f64;
        println!(
            "| {} | {games} | {budget} | {:.1} | {:.1} | {:.1} | {:.1} | {:.1}% |",
            100.0 * spread,
            mean(|one| one.claimed),
            mean(|one| one.held_out.gain),
            mean(|one| one.truth),
            mean(|one| (one.held_out.high - one.held_out.low) / 2.0),
            mean(|one| f64::from(one.is_covered())),
        );
    }
}

fn solver() {
    println!("| positions | budget 20 | 150 | 1,500 | 15,000 |\n|---|---|---|---|---|");
    for size in [10_000, 100_000, 1_000_000] {
        let graph = bushy(size, false);
        let runs = [20, 150, 1_500, 15_000].map(|budget| {
            let began = Instant::now();
            let (_, curve) = solve_curve(&graph, budget).expect("the graph is sound");
            (began.elapsed().as_secs_f64(), curve)
        });
        // The largest budget has no shortlist, so its curve shows what the others' miss.
        let whole = &runs[3].1;
        let cells = runs.each_ref().map(|(seconds, curve)| {
            let budget = curve.len() - 1;
            let share = (curve[budget] - curve[0]) / (whole[budget] - whole[0]);
            format!("{seconds:.2} s ({:.2}%)", 100.0 * share)
        });
        println!("| {} | {} |", graph.nodes.len(), cells.join(" | "));
    }
}

/// Connected graphs, as the optimiser's are, with an entry for each 40 positions.
fn books(sizes: &[usize]) {
    println!("| positions | budget | entries | seconds |\n|---|---|---|---|");
    for &size in sizes {
        let (graph, budget) = (bushy(size, true), size / 40);
        let began = Instant::now();
        let entries = solve(&graph, budget).expect("the graph is sound").instructions.len();
        println!("| {size} | {budget} | {entries} | {:.2} |", began.elapsed().as_secs_f64());
    }
}

/// Two to five moves in each position, of which about one in six transposes. Scores drift from
/// parent to child, and every move of ours may be instructed. If it is `connected`, we have one
/// move or sometimes two, so that a book can take in a good part of the graph.
fn bushy(size: usize, connected: bool) -> Graph {
    let mut rng = Rng::with_seed(1);
    let (mut found, mut nodes) = (vec![(0, 0.5)], Vec::new());
    while let Some(&(ply, score)) = found.get(nodes.len()) {
        let is_choice = connected && ply % 2 == 1;
        let moves = if is_choice { 1 + usize::from(rng.u8(..5) == 0) } else { rng.usize(2..6) };
        let weights: Vec<f64> = (0..moves).map(|_| 0.02 + rng.f64().powi(2)).collect();
        let total = 1.05 * weights.iter().sum::<f64>();
        let mut edge = |weight: &f64| {
            let end = score + 0.08 * (rng.f64() - 0.5);
            let cousin = found.len() - 1 - rng.usize(..found.len().min(300));
            let to = if rng.u8(..6) == 0 && found[cousin].0 == ply + 1 {
                Some(cousin)
            } else {
                (found.len() < size).then(|| {
                    found.push((ply + 1, end));
                    found.len() - 1
                })
            };
            if is_choice {
                return Edge::choice(to, end, 0.05);
            }
            Edge { to, share: weight / total, end, bonus: (ply % 2 == 1).then_some(0.0) }
        };
        nodes.push(Node::new(score, weights.iter().map(&mut edge).collect()));
    }
    Graph { nodes, roots: vec![(0, 1.0)] }
}
