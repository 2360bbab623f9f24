//! Cuts a large graph down to the states in which a small budget could be spent.
//!
//! A state that is left out keeps the value that it has under the pins alone. So any instructions
//! within the shortlist are worth, to the bit, what they are worth on the whole graph.

use super::dag::{Dag, FREE};

/// `CANDIDATES + CANDIDATES_A_UNIT × budget` states are shortlisted for their own sake.
const CANDIDATES: usize = 5_000;
const CANDIDATES_A_UNIT: usize = 25;
/// The ways to them add a few times as many, so only a graph of this many times their number is cut.
const WORTH_CUTTING: usize = 4;

/// The part of `dag` that matters to `budget`, unless it is small or can be solved exactly.
pub(super) fn shortlist(dag: &Dag, budget: usize) -> Option<Dag> {
    let candidates = budget.saturating_mul(CANDIDATES_A_UNIT).saturating_add(CANDIDATES);
    (dag.states() / WORTH_CUTTING > candidates && !dag.is_tree()).then(|| cut(dag, candidates))
}

/// The `candidates` states where an instruction might gain most, with all the ways to them.
pub(super) fn cut(dag: &Dag, candidates: usize) -> Dag {
    let values = dag.values(&dag.pins);
    let mut gains = possible_gains(dag, &values);
    if gains.len() > candidates {
        gains.select_nth_unstable_by(candidates, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        gains.truncate(candidates);
    }
    // An instruction holds in every state of its node, so nodes are kept whole.
    let mut is_kept = vec![false; dag.pins.len()];
    let source = dag.node[0];
    gains.iter().map(|gain| gain.1).chain([source]).for_each(|node| is_kept[node as usize] = true);
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for state in (1..dag.sink()).rev() {
            let node = dag.node[state] as usize;
            let is_wanted = |to: usize| to != dag.sink() && is_kept[dag.node[to] as usize];
            if !is_kept[node] && dag.links(state).iter().any(|link| is_wanted(link.to as usize)) {
                (is_kept[node], has_grown) = (true, true);
            }
        }
    }
    dag.only(&is_kept, &values)
}

/// What the best instruction of each state gains by itself, if every choice before it leads there.
/// Gives the state's node with it, and leaves out those that gain nothing.
fn possible_gains(dag: &Dag, values: &[f64]) -> Vec<(f64, u32)> {
    let (mut reach, mut gains) = (vec![0.0_f64; dag.states()], Vec::new());
    reach[0] = 1.0;
    let most = dag.links(0).iter().map(|link| link.share).sum::<f64>().max(1.0);
    for state in 0..dag.sink() {
        let (node, own, mut best) = (dag.node[state], reach[state].min(most), values[state]);
        let pin = dag.pins[node as usize];
        for (link, edge) in dag.links(state).iter().zip(0..) {
            let is_choice = pin == FREE && link.open;
            let share = if pin == FREE { link.share } else { f64::from(pin == edge) };
            reach[link.to as usize] += if is_choice { own } else { own * share };
            best = if is_choice { best.max(link.instructed(values)) } else { best };
        }
        gains.extend(Some((own * (best - values[state]), node)).filter(|gain| gain.0 > 0.0));
    }
    gains
}
