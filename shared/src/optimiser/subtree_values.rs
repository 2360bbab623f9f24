//! Values the graph at a price for each entry.
//!
//! While much is unknown, a turn of ours is worth the expected best of its moves, and each move is
//! taken with its chance of turning out best. So a rival line keeps some reach, and with it some
//! searches, until it has been seen to be worse. An entry's price is shared among the games that
//! reach it, so a move that transposes into lines already paid for is seen to be cheap.

use rayon::prelude::*;

use super::{
    averages::Sums,
    gains::AGREEMENT,
    graph::{Graph, NODES_A_TASK},
    node::{Edge, Node, SubtreeValue, Turn},
    noise::Gaussian,
    worth::{self, DEVICE_LOSS},
};

/// Half of what is unknown in a position can be settled if it could be reached this many times as
/// often as the rarest that are expanded. Rarer ones will hardly be searched.
const SEARCHED_FROM: f32 = 30.0;

/// What valuing some nodes of one layer gave.
#[derive(Default)]
struct Valued {
    subtree_values: Vec<SubtreeValue>,
    /// For each edge of each turn of ours, its chance of being taken.
    chances: Vec<f32>,
    sums: Sums,
}

impl SubtreeValue {
    fn add(&mut self, other: SubtreeValue, share: f32) {
        self.value.mean += share * other.value.mean;
        self.value.variance += share * share * other.value.variance;
        self.entries += other.entries;
    }
}

impl Graph<'_> {
    /// Values the graph from its last layer up, and moves the price toward that which spends
    /// `budget`: `price ← price × √clamp((spent + 1) / (budget + 1), ½, 2)`.
    pub(super) fn value(&mut self, budget: usize, uncertainty_left: f32) {
        self.params.uncertainty_left = uncertainty_left;
        self.back_up_scores();
        let (layers, mut sums) = (std::mem::take(&mut self.layers), Sums::default());
        for layer in layers.values().rev() {
            let tasks = layer.par_chunks(NODES_A_TASK);
            let valued: Vec<Valued> = tasks.map(|nodes| self.value_all(nodes)).collect();
            for (nodes, valued) in layer.chunks(NODES_A_TASK).zip(valued) {
                sums.merge(&valued.sums);
                self.adopt(nodes, &valued);
            }
        }
        self.layers = layers;
        self.params.averages = sums.averages(uncertainty_left);
        let flow = 1.0 / self.roots.len() as f32;
        let entries = |&at: &usize| self.below(&self[at], flow).entries;
        let spent: f32 = self.roots.iter().map(entries).sum();
        let excess = ((spent + 1.0) / (budget + 1) as f32).clamp(0.5, 2.0);
        self.params.price = (self.params.price * excess.sqrt()).max(1e-15);
    }

    /// Lines that no game can reach any more are passed over.
    fn value_all(&self, nodes: &[u32]) -> Valued {
        self.warm(nodes);
        let mut valued = Valued::default();
        for node in nodes.iter().map(|&at| &self[at as usize]).filter(|node| node.max_reach > 0.0) {
            let subtree_value = self.subtree_value(node, &mut valued.chances);
            self.add_to(&mut valued.sums, node, subtree_value);
            valued.subtree_values.push(subtree_value);
        }
        valued
    }

    fn adopt(&mut self, nodes: &[u32], valued: &Valued) {
        let (mut subtree_values, mut chances) =
            (valued.subtree_values.iter(), valued.chances.iter());
        for &at in nodes {
            let node = &mut self[at as usize];
            if node.max_reach > 0.0 {
                node.subtree_value = *subtree_values.next().expect("each such node was valued");
                if node.turn == Turn::Ours {
                    node.edges.iter_mut().zip(&mut chances).for_each(|(e, &one)| e.taken = one);
                }
            }
        }
    }

    /// Each turn of ours counts by its chance of being in the book, and with it all of its moves.
    fn add_to(&self, sums: &mut Sums, node: &Node, subtree_value: SubtreeValue) {
        if node.turn == Turn::Ours && self.params.uncertainty_left > 0.0 {
            let chance = node.reach / node.max_reach;
            sums.add(node, subtree_value, chance);
            let open = node.edges.iter().filter(|edge| self.is_open(node, edge));
            let after = open.filter_map(Edge::child).map(|child| &self[child]);
            for child in after.filter(|child| child.turn == Turn::Theirs) {
                sums.add(child, child.subtree_value, chance);
            }
        }
    }

    /// The part of a variance at `node` that searches may yet settle.
    fn unsettled(&self, node: &Node) -> f32 {
        self.params.uncertainty_left * node.max_reach
            / (node.max_reach + SEARCHED_FROM * self.params.min_reach)
    }

    /// The prospect of `node`, with the part of its entries that a `flow` into it pays for.
    fn below(&self, node: &Node, flow: f32) -> SubtreeValue {
        let entries = node.subtree_value.entries * flow / node.max_reach.max(flow);
        SubtreeValue { entries, ..node.subtree_value }
    }

    /// The prospect after `edge`, which `share` of the games at `node` take.
    pub(super) fn after(&self, node: &Node, edge: &Edge, share: f32) -> SubtreeValue {
        let flow = node.max_reach * share;
        match edge.child().map(|child| &self[child]) {
            Some(child) if child.turn != Turn::Unexpanded => self.below(child, flow),
            _ if edge.is_barred => SubtreeValue::default(),
            _ => self.params.averages.of(!node.is_ours(), flow),
        }
    }

    /// The prospect of playing a move of ours, with no entry paid for.
    fn through(&self, node: &Node, edge: &Edge, share: f32) -> SubtreeValue {
        let (mut sum, gain) = (self.after(node, edge, share), self.move_gain(node, edge));
        sum.value.mean += gain.mean;
        sum.value.variance += gain.variance * self.unsettled(node);
        sum
    }

    /// The prospect of an entry for `edge`.
    pub(super) fn entry(&self, node: &Node, edge: &Edge) -> SubtreeValue {
        let mut sum = self.through(node, edge, 1.0);
        let price = self.params.price / node.max_reach;
        sum.value.mean += self.bonus(node) - price * (1.0 + self.surcharge(node, edge));
        sum.entries += 1.0;
        sum
    }

    /// The prospect of leaving the move to the device.
    fn no_entry(&self, node: &Node) -> SubtreeValue {
        let mut sum = SubtreeValue::default();
        if let Some(own) = node.own.get() {
            sum.add(self.through(node, &node.edges[own], AGREEMENT), AGREEMENT);
        } else if self.params.has_device && !node.is_asked {
            let slope = worth::slope(node.result);
            sum.value.variance = DEVICE_LOSS.variance * slope * slope * self.unsettled(node);
        }
        sum
    }

    fn subtree_value(&self, node: &Node, chances: &mut Vec<f32>) -> SubtreeValue {
        let mut sum = SubtreeValue::default();
        let taken = node.edges.iter().filter(|edge| edge.taken > 0.0);
        match node.turn {
            Turn::Unexpanded | Turn::Over => {}
            Turn::Theirs => {
                let gain = self.reply_gain(node);
                sum.value = Gaussian { variance: gain.variance * self.unsettled(node), ..gain };
                taken.for_each(|edge| sum.add(self.after(node, edge, edge.taken), edge.taken));
            }
            Turn::Fixed => {
                sum.value.mean = self.bonus(node);
                taken.for_each(|e| sum.add(self.through(node, e, e.taken), e.taken));
            }
            Turn::Ours => return self.choose_softly(node, chances),
        }
        sum
    }

    /// Values a turn of ours, and adds to `chances` each move's chance of being the best.
    fn choose_softly(&self, node: &Node, chances: &mut Vec<f32>) -> SubtreeValue {
        let (mut best, first) = (self.no_entry(node), chances.len());
        chances.resize(first + node.edges.len(), 0.0);
        // At first, each edge's chance that it beats all before it.
        let chances = &mut chances[first..];
        let rivals = node.edges.iter().zip(&mut *chances);
        for (edge, wins) in rivals.filter(|(edge, _)| self.is_open(node, edge)) {
            let rival = self.entry(node, edge);
            let (value, stays) = best.value.max(rival.value);
            best.value = value;
            best.entries = stays * best.entries + (1.0 - stays) * rival.entries;
            *wins = 1.0 - stays;
        }
        let mut left = 1.0;
        for chance in chances.iter_mut().rev() {
            *chance *= left;
            left -= *chance;
        }
        node.own.get().into_iter().for_each(|own| chances[own] += left * AGREEMENT);
        best
    }

    /// The edge for which an entry is worth most at the present price.
    pub(super) fn best_entry(&self, node: &Node) -> Option<usize> {
        let open = node.edges.iter().enumerate().filter(|(_, edge)| self.is_open(node, edge));
        let worths = open.map(|(index, edge)| (index, self.entry(node, edge).value.mean));
        worths.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(index, _)| index)
    }
}
