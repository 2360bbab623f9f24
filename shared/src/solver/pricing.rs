//! Guesses an answer by Lagrangian relaxation: it maximises `value − price × instructions`, where
//! `price` is the Lagrange multiplier of the budget. A state takes an instruction if
//! `advantage > price / max(reach, max_reach)`, and after each pass
//! `price ← price × clamp((spent + 1) / (budget + 1), ½, 2)`.
//!
//! The price of an instruction is shared among the walks that reach it. So, unlike a spanning
//! tree, this sees that a choice which transposes into lines already paid for is cheap.

use super::dag::{Dag, FREE, Policy};

const PASSES: usize = 8;

/// About `budget` instructions besides the pins, starting from `policy` and a first `price`.
pub(super) fn priced(dag: &Dag, mut policy: Policy, budget: usize, mut price: f64) -> Policy {
    let mut values = vec![0.0; dag.states()];
    let mut reach = reaches(dag, &policy);
    for _ in 0..PASSES {
        for state in (0..dag.sink()).rev() {
            let (node, links) = (dag.node[state] as usize, dag.links(state));
            if let Some(link) = links.get(dag.pins[node] as usize) {
                values[state] = link.instructed(&values);
                continue;
            }
            let cost = price / reach[state].0.max(reach[state].1);
            let mut best = (dag.unprepared(state, &values), FREE);
            for (link, edge) in links.iter().zip(0..).filter(|(link, _)| link.open) {
                let profit = link.instructed(&values) - cost;
                best = if profit > best.0 { (profit, edge) } else { best };
            }
            (values[state], policy[node]) = best;
        }
        reach = reaches(dag, &policy);
        let paid = |&(&node, reach): &(&u32, &(f64, f64))| {
            reach.0 > 0.0 && policy[node as usize] != dag.pins[node as usize]
        };
        let spent = dag.node.iter().zip(&reach).filter(paid).count();
        price *= ((spent + 1) as f64 / (budget + 1) as f64).clamp(0.5, 2.0);
    }
    policy
}

/// For each state, its `reach` under `policy`, and its `max_reach`: that of its likeliest way, if
/// the instructions on that way were to name other moves.
fn reaches(dag: &Dag, policy: &[u32]) -> Vec<(f64, f64)> {
    let mut reach = vec![(0.0, 0.0); dag.states()];
    reach[0] = (1.0, 1.0);
    for state in 0..dag.sink() {
        let ((flow, max_reach), chosen) = (reach[state], policy[dag.node[state] as usize]);
        for (link, edge) in dag.links(state).iter().zip(0..) {
            let share = if chosen == FREE { link.share } else { f64::from(chosen == edge) };
            let steered = link.open && (chosen != FREE || link.share == 0.0);
            let next = &mut reach[link.to as usize];
            next.0 += flow * share;
            next.1 = f64::max(next.1, max_reach.max(flow) * if steered { 1.0 } else { share });
        }
    }
    reach
}
