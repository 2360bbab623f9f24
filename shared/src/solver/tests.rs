//! The solver against brute force, on seeded graphs.

use fastrand::Rng;

use super::*;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Tree,
    Transposing,
    Repeating,
}

/// Layers of our turns and theirs, with a bonus and no shares of ours if `connected`.
fn random(rng: &mut Rng, shape: Shape, connected: bool, size: usize) -> Graph {
    let mut depths = vec![rng.usize(..2)];
    let mut nodes = Vec::new();
    while let Some(&depth) = depths.get(nodes.len()) {
        let weights: Vec<f64> = (0..rng.usize(2..4)).map(|_| 0.05 + rng.f64()).collect();
        let total = weights.iter().sum::<f64>() + 0.2 * rng.f64();
        let mut edge = |weight: &f64| {
            let fits = |other: usize| match shape {
                Shape::Tree => false,
                Shape::Transposing => other == depth + 1,
                Shape::Repeating => other % 2 != depth % 2 && other <= depth + 1,
            };
            let known: Vec<_> = (0..depths.len()).filter(|&id| fits(depths[id])).collect();
            let to = match rng.choice(known).filter(|_| rng.u8(..5) < 2) {
                None if depths.len() < size && rng.u8(..8) > 0 => {
                    depths.push(depth + 1);
                    Some(depths.len() - 1)
                }
                known => known,
            };
            let end = if to.is_some() { 0.5 } else { rng.f64() };
            match (depth % 2, connected) {
                (0, true) => Edge::choice(to, end, 0.05),
                (0, false) => Edge { to, share: weight / total, end, bonus: Some(0.0) },
                _ => Edge::chance(weight / total, to, end),
            }
        };
        let edges = weights.iter().map(&mut edge).collect();
        nodes.push(Node::new(0.3 + 0.3 * rng.f64(), edges));
    }
    Graph { nodes, roots: vec![(0, 1.0)] }
}

/// The definition of a walk's value, path by path.
fn walk(graph: &Graph, chosen: &[Option<usize>], path: &mut Vec<NodeId>, id: NodeId) -> f64 {
    let node = &graph.nodes[id];
    path.push(id);
    let mut take = |edge: &Edge, bonus: f64| match edge.to {
        Some(to) if path.contains(&to) => edge.end,
        Some(to) => bonus + walk(graph, chosen, path, to),
        None => bonus + edge.end,
    };
    let value = match chosen[id].map(|edge| &node.edges[edge]) {
        Some(edge) => take(edge, edge.bonus.unwrap()),
        None => {
            let edges = node.edges.iter().filter(|edge| edge.share > 0.0);
            node.stop + edges.map(|edge| edge.share * (take(edge, 0.0) - node.stop)).sum::<f64>()
        }
    };
    path.pop();
    value
}

fn value(graph: &Graph, chosen: &[Option<usize>]) -> f64 {
    graph.roots.iter().map(|&(id, weight)| weight * walk(graph, chosen, &mut vec![], id)).sum()
}

fn brute_force(graph: &Graph, chosen: &mut [Option<usize>], from: NodeId, budget: usize) -> f64 {
    let mut best = value(graph, chosen);
    for id in (from..graph.nodes.len()).filter(|&id| budget > 0 && graph.nodes[id].pin.is_none()) {
        for (edge, _) in graph.nodes[id].edges.iter().enumerate().filter(|e| e.1.bonus.is_some()) {
            chosen[id] = Some(edge);
            best = best.max(brute_force(graph, chosen, id + 1, budget - 1));
        }
        chosen[id] = None;
    }
    best
}

/// Checks all that a solution claims.
fn check(graph: &Graph, budget: usize, solution: &Solution) {
    let mut chosen = vec![None; graph.nodes.len()];
    for one in &solution.instructions {
        assert!(chosen[one.node].replace(one.edge).is_none());
        assert!(one.reach > 0.0 || graph.nodes[one.node].pin.is_some());
    }
    assert!(solution.instructions.len() <= budget);
    assert!(graph.nodes.iter().zip(&chosen).all(|(node, c)| node.pin.is_none() || node.pin == *c));
    assert!((value(graph, &chosen) - solution.value).abs() < 1e-12);
    for one in &solution.instructions {
        chosen[one.node] = None;
        assert!((solution.value - value(graph, &chosen) - one.gain).abs() < 1e-12);
        chosen[one.node] = Some(one.edge);
    }
}

/// The share of brute force's gain that the solver misses, in each trial.
fn shortfalls(shape: Shape, trials: u64) -> Vec<f64> {
    let mut missed = Vec::new();
    for seed in 0..trials {
        let mut rng = Rng::with_seed(seed);
        let mut graph = random(&mut rng, shape, seed % 2 == 0, 16);
        if seed % 5 == 0 {
            let ours = graph.nodes.iter_mut().rfind(|node| node.edges[0].bonus.is_some());
            ours.into_iter().for_each(|node| node.pin = Some(0));
        }
        if seed % 7 == 0 && shape != Shape::Tree {
            graph.roots = vec![(0, 0.7), (graph.nodes.len() / 2, 0.3)];
        }
        let mut pins: Vec<_> = graph.nodes.iter().map(|node| node.pin).collect();
        let free = rng.usize(1..5);
        let budget = free + pins.iter().flatten().count();
        let (base, best) = (value(&graph, &pins), brute_force(&graph, &mut pins, 0, free));
        let (curved, curve) = solve_curve(&graph, budget).unwrap();
        assert!(curve.is_sorted() && curve.len() == budget + 1 && curve[budget] == curved.value);
        for solution in [curved, solve(&graph, budget).unwrap()] {
            check(&graph, budget, &solution);
            missed.push((best - solution.value) / (best - base).max(1e-3));
        }
    }
    missed
}

#[test]
fn equals_brute_force_on_trees() {
    assert!(shortfalls(Shape::Tree, 500).iter().all(|missed| missed.abs() < 1e-9));
}

#[test]
fn is_near_brute_force_with_transpositions_and_repetitions() {
    for (name, shape) in [("transpositions", Shape::Transposing), ("cycles", Shape::Repeating)] {
        let missed = shortfalls(shape, 500);
        let mean = missed.iter().sum::<f64>() / missed.len() as f64;
        let worst = missed.iter().copied().fold(0.0, f64::max);
        let inexact = missed.iter().filter(|&&missed| missed > 1e-9).count();
        println!("{name}: mean {mean:.6}, worst {worst:.4}, inexact {inexact}/{}", missed.len());
        assert!(mean < 0.01);
    }
}

#[test]
fn each_point_of_a_trees_curve_is_the_answer_for_that_budget_alone() {
    for connected in [false, true] {
        let graph = random(&mut Rng::with_seed(3), Shape::Tree, connected, 9_000);
        let (solution, curve) = solve_curve(&graph, 400).unwrap();
        assert!(solution.instructions.len() > 20);
        for budget in [0, 1, 7, 20, 150, 400] {
            assert!((solve(&graph, budget).unwrap().value - curve[budget]).abs() < 1e-12);
        }
    }
}

#[test]
fn instructions_in_a_shortlist_are_worth_what_they_are_on_the_whole_graph() {
    let mut left_out = 0;
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let shape = [Shape::Transposing, Shape::Repeating][seed as usize / 2 % 2];
        let mut graph = random(&mut rng, shape, seed % 2 == 0, 24);
        let pinned = rng.usize(..graph.nodes.len());
        graph.nodes[pinned].pin = Some(0).filter(|_| seed % 3 == 0);
        let whole = Dag::new(&graph).unwrap();
        let part = shortlist::cut(&whole, rng.usize(..4));
        let mut policy = whole.pins.clone();
        for &node in &part.node[1..part.sink()] {
            if policy[node as usize] == FREE && rng.bool() {
                policy[node as usize] = rng.u32(..2);
            }
        }
        assert_eq!(part.values(&policy)[0], whole.values(&policy)[0], "{seed}");
        left_out += whole.states() - part.states();
    }
    assert!(left_out > 1000, "{left_out}");
}

#[test]
fn a_shortlist_holds_what_a_small_budget_is_spent_on() {
    for seed in 0..6 {
        let graph = random(&mut Rng::with_seed(seed), Shape::Transposing, seed % 2 == 0, 2_000);
        let whole = Dag::new(&graph).unwrap();
        let [all, few] = [&whole, &shortlist::cut(&whole, 150)].map(|dag| {
            let curve = Search::run(dag, 6, Goal::Curve).unwrap().curve();
            curve[6] - curve[0]
        });
        assert!(few >= 0.98 * all, "{seed}: {few} of {all}");
    }
}

#[test]
fn a_budget_that_a_shortlist_of_rival_lines_cannot_take_is_spent_on_the_whole_graph() {
    let (rivals, others) = (25_000, 8);
    let gain = |end| Node::new(0.5, vec![Edge::choice(None, end, 0.0)]);
    // Node 1 chooses among the rivals, and the others are each reached by two ways.
    let ways = (0..2 * others).map(|way| Edge::chance(0.01, Some(2 + rivals + way / 2), 0.5));
    let mut nodes = vec![
        Node::new(0.5, ways.chain([Edge::chance(0.5, Some(1), 0.5)]).collect()),
        Node::new(0.5, (0..rivals).map(|rival| Edge::choice(Some(2 + rival), 0.5, 0.0)).collect()),
    ];
    nodes.extend((0..rivals).map(|_| gain(0.9)).chain((0..others).map(|_| gain(0.6))));
    let solution = solve(&Graph { nodes, roots: vec![(0, 1.0)] }, 2 + others).unwrap();
    assert_eq!(solution.instructions.len(), 2 + others);
    assert!((solution.value - (0.5 + 0.5 * 0.4 + 0.16 * 0.1)).abs() < 1e-12, "{}", solution.value);
}

#[test]
fn a_transposition_is_paid_for_once() {
    let replies = vec![Edge::chance(0.5, Some(1), 0.5); 2];
    let ours = Node::new(0.5, vec![Edge::choice(None, 0.9, 0.0)]);
    let graph = Graph { nodes: vec![Node::new(0.5, replies), ours], roots: vec![(0, 1.0)] };
    let solution = solve(&graph, 1).unwrap();
    assert_eq!((solution.value, solution.instructions[0].reach), (0.9, 1.0));
    assert_eq!(evaluate(&graph, &[(1, 0)]).unwrap(), solution);
}

#[test]
fn a_ring_too_long_to_unfold_ends_after_one_lap() {
    let size = 100_000;
    let node = |id: usize| Node::new(0.0, vec![Edge::chance(1.0, Some((id + 1) % size), 0.5)]);
    let graph = Graph { nodes: (0..size).map(node).collect(), roots: vec![(0, 1.0)] };
    assert_eq!(solve(&graph, 5).unwrap().value, 0.5);
}

#[test]
fn refuses_pins_over_the_budget_and_malformed_graphs() {
    let node = Node { pin: Some(0), ..Node::new(0.5, vec![Edge::choice(None, 0.5, 0.0)]) };
    let mut graph = Graph { nodes: vec![node], roots: vec![(0, 1.0)] };
    assert_eq!(solve(&graph, 0), Err(SolveError::Pins { pins: 1, budget: 0 }));
    graph.nodes[0].edges[0].end = f64::NAN;
    assert_eq!(solve(&graph, 1), Err(SolveError::Node { node: 0 }));
}
