//! Values the graph at a price for each entry, children first.
//!
//! ```text
//! V(their turn) = reply_gain + Σ share × V(next)
//! V(our turn)   = max of 0, the device's own move, and for each entry:
//!                 move_gain + bonus + V(next) − price × (1 + surcharge) / max_reach
//! ```
//!
//! While much is unknown, a turn of ours is worth the expected best of its moves, and each move is
//! taken with its chance of turning out best. So a rival line keeps some reach, and with it some
//! searches, until it has been seen to be worse.

use super::{
    audit, flows,
    gains::{self, AGREEMENT},
    graph::Graph,
    node::{Edge, Node, Plan, SubtreeValue, Turn},
    noise::{Gaussian, Score},
    prices::Prices,
    variety::{self, Candidate},
    worth,
};

/// Half of what is unknown in a position can be settled if it could be reached this many times as
/// often as the rarest that are expanded. Rarer ones will hardly be searched.
const SEARCHED_FROM: f32 = 8.0;

/// Values the nodes that are stale, and all their ancestors.
pub fn update(graph: &mut Graph, prices: &Prices, min_reach: f32) {
    let mut taken = Vec::new();
    while let Some(nodes) = graph.stale_values.take_last_ply() {
        for at in nodes {
            let before = (graph[at].believed.mean, graph[at].plan);
            back_up_score(graph, at);
            if graph[at].flow.max_reach == 0.0 || graph[at].turn == Turn::Unexpanded {
                continue;
            }
            let valuer = Valuer { graph, prices, min_reach, node: &graph[at] };
            let decision = valuer.decide(&mut taken);
            let node = &mut graph[at];
            (node.plan, node.surplus) = (decision.plan, decision.surplus);
            let reach = node.flow.reach;
            let mut chances = node.edges.iter().zip(&taken);
            let has_shifted = chances
                .any(|(edge, new)| flows::differ(reach * edge.taken, reach * new, min_reach));
            if std::mem::take(&mut node.has_news)
                || has_shifted
                || (node.believed.mean - before.0).abs() > flows::SCORE_TOLERANCE
                || node.plan != before.1
            {
                node.edges.iter_mut().zip(&taken).for_each(|(edge, &new)| edge.taken = new);
                flows::pass_on(graph, at, min_reach);
            }
            graph[at].subtree = decision.subtree;
            for index in 0..graph[at].ways.len() {
                graph.revalue(graph[at].ways[index].parent as usize);
            }
        }
    }
}

/// Joins what the searches of a node's parents saw of it with the score of its best move.
fn back_up_score(graph: &mut Graph, at: usize) {
    let node = &graph[at];
    let (mut score, mut disagreement) = (node.score, node.own_disagreement);
    if node.turn != Turn::Over {
        let ways = node.ways.iter().map(|&way| graph.follow(way));
        let seen =
            ways.map(|(parent, edge)| parent.searched(edge)).fold(Score::default(), Score::merged);
        let edges =
            node.edges.iter().filter(|edge| node.longest.is_known() || node.best == edge.play);
        let scores = edges.map(|edge| graph.score_after(node, edge));
        let better = |a: Score, b: Score| if node.sign() * (b.cp - a.cp) > 0.0 { b } else { a };
        let below = scores.filter(|score| score.is_known()).reduce(better).unwrap_or_default();
        (score, disagreement) = (seen.merged(below), disagreement + seen.against(below));
    }
    let node = &mut graph[at];
    (node.score, node.disagreement) = (score, disagreement);
    node.believed = node.flow.expected.given(score);
    node.result = worth::result(node.believed.mean);
}

#[derive(Default)]
struct Decision {
    subtree: SubtreeValue,
    plan: Plan,
    surplus: f32,
}

struct Valuer<'a> {
    graph: &'a Graph,
    prices: &'a Prices,
    min_reach: f32,
    node: &'a Node,
}

impl Valuer<'_> {
    /// Values the node, and sets `taken` to the chance of each edge.
    fn decide(&self, taken: &mut Vec<f32>) -> Decision {
        let (node, mut subtree) = (self.node, SubtreeValue::default());
        taken.clear();
        taken.extend(node.edges.iter().map(|edge| edge.share));
        match node.turn {
            Turn::Unexpanded | Turn::Over => {}
            Turn::Ours => return self.choose(taken),
            Turn::Theirs => {
                let gain = gains::reply_gain(self.graph, node);
                subtree.value = Gaussian { variance: gain.variance * self.unsettled(), ..gain };
                node.edges
                    .iter()
                    .for_each(|edge| subtree.add(self.after(edge, edge.taken), edge.taken));
            }
            Turn::Fixed => {
                subtree.value.mean = self.graph.settings.bonus as f32;
                for edge in &node.edges {
                    let mut line = self.through(edge, edge.share);
                    line.variety = variety::with_share(line.variety, edge.share);
                    subtree.add(line, edge.share);
                }
            }
        }
        Decision { subtree, ..Decision::default() }
    }

    /// The part of a variance here that searches may yet settle.
    fn unsettled(&self) -> f32 {
        let max_reach = self.node.flow.max_reach;
        self.prices.uncertainty_left * max_reach / (max_reach + SEARCHED_FROM * self.min_reach)
    }

    /// The subtree after `edge`, which `share` of the games take.
    fn after(&self, edge: &Edge, share: f32) -> SubtreeValue {
        let flow = self.node.flow.max_reach * share;
        match edge.child().map(|child| &self.graph[child]) {
            Some(child) if child.turn != Turn::Unexpanded && child.flow.max_reach > 0.0 => {
                child.subtree
            }
            _ if edge.is_barred || flow == 0.0 => SubtreeValue::default(),
            _ => self.prices.averages.of(!self.node.is_ours, flow),
        }
    }

    /// A move of ours with the subtree after it, and no entry paid for.
    fn through(&self, edge: &Edge, share: f32) -> SubtreeValue {
        let (mut sum, gain) =
            (self.after(edge, share), gains::move_gain(self.graph, self.node, edge));
        sum.value.mean += gain.mean;
        sum.value.variance += gain.variance * self.unsettled();
        sum
    }

    /// What follows if the move is left to the device.
    fn no_entry(&self) -> SubtreeValue {
        let (node, mut sum) = (self.node, SubtreeValue::default());
        if let Some(own) = node.own() {
            sum.add(self.through(&node.edges[own], AGREEMENT), AGREEMENT);
        } else if self.graph.settings.has_device && !node.is_predicted {
            // Its losses vary by half as much again as they come to.
            let deviation = 1.5 * self.graph.settings.device_loss * worth::slope(node.result);
            sum.value.variance = deviation * deviation * self.unsettled();
        }
        sum
    }

    /// Each move that may be an entry.
    fn candidates(&self) -> Vec<Candidate> {
        let Valuer { graph, prices, node, .. } = *self;
        let price = prices.entry / node.flow.max_reach;
        let line = |(index, edge): (usize, &Edge)| {
            let share = node.plan.share(index).unwrap_or(1.0);
            let mut subtree = self.through(edge, share);
            subtree.value.mean += graph.settings.bonus as f32;
            let surcharge = prices.audit_penalty * audit::work_left(graph, node, index);
            Candidate::new(index as u8, subtree, share, price, surcharge)
        };
        let open =
            node.edges.iter().enumerate().filter(|(_, edge)| gains::is_open(graph, node, edge));
        open.map(line).collect()
    }

    fn choose(&self, taken: &mut [f32]) -> Decision {
        let (lines, none) = (self.candidates(), self.no_entry());
        let variety_worth = self.prices.variety_worth * self.node.flow.repeated;
        let worth = |one: &SubtreeValue| one.value.mean + variety_worth * one.variety;
        let mut rivals: Vec<_> =
            lines.iter().map(|one| (Plan::Entry(one.edge), one.alone())).collect();

        let mut decision = Decision::default();
        let gainful = (0..lines.len())
            .filter(|&index| worth(&rivals[index].1) + lines[index].cost > worth(&none));
        let first = gainful.min_by(|&a, &b| worth(&rivals[b].1).total_cmp(&worth(&rivals[a].1)));
        if let Some(first) = first {
            let alone = rivals[first].1;
            let seconds =
                lines.iter().filter(|one| variety_worth > 0.0 && one.edge != lines[first].edge);
            let forks = seconds.map(|second| variety::fork(&lines[first], second));
            let best = forks.min_by(|a, b| worth(&b.1).total_cmp(&worth(&a.1)));
            rivals[first] =
                best.filter(|fork| worth(&fork.1) > worth(&alone)).unwrap_or(rivals[first]);
            let (plan, best) = rivals[first];
            (decision.plan, decision.surplus) = (plan, worth(&best) - worth(&none));
        }
        // An entry that is not worth its price may still fill the budget, but not by cutting off
        // those behind the device's own move.
        if decision.surplus <= 0.0
            && none.paid * self.node.flow.max_reach >= self.prices.entry / 2.0
        {
            decision.plan = Plan::Device;
        }

        // Each rival's chance of beating all before it, and then of being the best of all.
        let (mut most, mut best) = (Gaussian { mean: worth(&none), ..none.value }, none);
        let mut chances = Vec::with_capacity(rivals.len());
        for (_, rival) in &rivals {
            let stays;
            (most, stays) = most.max(Gaussian { mean: worth(rival), ..rival.value });
            let mix = |old: f32, new: f32| stays * old + (1.0 - stays) * new;
            best.paid = mix(best.paid, rival.paid);

            best.variety = mix(best.variety, rival.variety);
            chances.push(1.0 - stays);
        }
        taken.fill(0.0);
        let mut left = 1.0;
        for ((plan, _), wins) in rivals.iter().zip(chances).rev() {
            plan.shares().for_each(|(edge, share)| taken[edge] += left * wins * share);
            left -= left * wins;
        }
        self.node.own().into_iter().for_each(|own| taken[own] += left * AGREEMENT);
        best.value = Gaussian { mean: most.mean - variety_worth * best.variety, ..most };
        Decision { subtree: best, ..decision }
    }
}
