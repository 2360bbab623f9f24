//! The solver's instructions as lines and moves.

use shakmaty::Move;

use super::{Survey, graph::NO_PIN, model::Model};
use crate::{
    line::Line,
    solver::{FREE, Instruction},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// The likeliest way to the position when all the advice is followed.
    pub line: Line,
    pub play: Move,
    /// How often the position comes up.
    pub reach: f64,
    /// The score lost by forgetting this alone.
    pub gain: f64,
    /// How many games played the move there.
    pub games: u64,
    pub pinned: bool,
}

/// Gives each instruction its likeliest line.
pub(super) fn advise(survey: &Survey, model: &Model, instructions: &[Instruction]) -> Vec<Advice> {
    let (dag, graph) = (&model.dag, &survey.graph);
    let mut policy = dag.pins.clone();
    instructions.iter().for_each(|one| policy[one.node] = one.edge as u32);
    // For each state, its best line: fewest moves against the advice or unplayed, then likeliest.
    let mut best = vec![((i32::MIN, 0.0), (0, 0)); dag.states()];
    best[0].0 = (0, 1.0);
    let mut main = vec![dag.sink(); policy.len()];
    for state in 0..dag.sink() {
        let ((faults, odds), node) = (best[state].0, dag.node[state] as usize);
        if best[state].0 > best[main[node]].0 {
            main[node] = state;
        }
        for (edge, link) in dag.links(state).iter().enumerate() {
            let rank = match policy[node] {
                FREE if link.share > 0.0 => (faults, odds * link.share),
                FREE if !graph.nodes[node].ours => (faults - 1, odds),
                chosen if chosen as usize == edge => (faults, odds),
                _ => (faults.saturating_sub(1000), odds),
            };
            if link.to as usize != dag.sink() && rank > best[link.to as usize].0 {
                best[link.to as usize] = (rank, (state, edge));
            }
        }
    }
    let advice = |one: &Instruction| {
        let (mut moves, (mut state, mut edge)) = (Vec::new(), best[main[one.node]].1);
        while state != 0 {
            moves.push(survey.play(model.node(state), edge));
            (state, edge) = best[state].1;
        }
        let mut line = survey.scope.roots[edge].0.clone();
        line.moves.extend(moves.iter().rev());
        let games = graph.edges[graph.edge(one.node, one.edge)].games.games as u64;
        let (play, pinned) = (survey.play(one.node, one.edge), graph.nodes[one.node].pin != NO_PIN);
        Advice { line, play, reach: one.reach, gain: one.gain, games, pinned }
    };
    let mut advice: Vec<_> = instructions.iter().map(advice).collect();
    advice.sort_by(|a, b| {
        b.reach.total_cmp(&a.reach).then(a.line.moves.len().cmp(&b.line.moves.len()))
    });
    advice
}
