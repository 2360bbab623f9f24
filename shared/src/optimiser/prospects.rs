//! Values the graph at a price for each entry.
//!
//! While much is unknown, a turn of ours is worth the expected best of its moves, and each move is
//! taken with its chance of turning out best. So a rival line keeps some reach, and with it some
//! searches, until it has been seen to be worse. An entry's price is shared among the games that
//! reach it, so a move that transposes into lines already paid for is seen to be cheap.

use rayon::prelude::*;

use super::{
    averages::{Averages, Sums},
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
    prospects: Vec<SubtreeValue>,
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
    /// `budget`. `doubt` is the part of what is unknown that there is still time to settle.
    pub(super) fn value(&mut self, budget: usize, doubt: f32) {
        self.terms.doubt = doubt;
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
        self.terms.averages = if doubt > 0.0 { sums.averages(doubt) } else { Averages::default() };
        let flow = 1.0 / self.roots.len() as f32;
        let entries = |&at: &usize| self.below(&self[at], flow).entries;
        let spent: f32 = self.roots.iter().map(entries).sum();
        let excess = ((spent + 1.0) / (budget + 1) as f32).clamp(0.5, 2.0);
        self.terms.price = (self.terms.price * excess.sqrt()).max(1e-15);
    }

    /// Lines that no game can reach any more are passed over.
    fn value_all(&self, nodes: &[u32]) -> Valued {
        self.warm(nodes);
        let mut valued = Valued::default();
        for node in nodes.iter().map(|&at| &self[at as usize]).filter(|node| node.potential > 0.0) {
            let prospect = self.prospect(node, &mut valued.chances);
            self.add_to(&mut valued.sums, node, prospect);
            valued.prospects.push(prospect);
        }
        valued
    }

    fn adopt(&mut self, nodes: &[u32], valued: &Valued) {
        let (mut prospects, mut chances) = (valued.prospects.iter(), valued.chances.iter());
        for &at in nodes {
            let node = &mut self[at as usize];
            if node.potential > 0.0 {
                node.prospect = *prospects.next().expect("each such node was valued");
                if node.turn == Turn::Ours {
                    node.edges.iter_mut().zip(&mut chances).for_each(|(e, &one)| e.taken = one);
                }
            }
        }
    }

    /// Each turn of ours counts by its chance of being in the book, and with it all of its moves.
    fn add_to(&self, sums: &mut Sums, node: &Node, prospect: SubtreeValue) {
        if node.turn == Turn::Ours && self.terms.doubt > 0.0 {
            let chance = node.reach / node.potential;
            sums.add(node, prospect, chance);
            let open = node.edges.iter().filter(|edge| self.is_open(node, edge));
            let after = open.filter_map(Edge::child).map(|child| &self[child]);
            after
                .filter(|child| child.turn == Turn::Theirs)
                .for_each(|c| sums.add(c, c.prospect, chance));
        }
    }

    /// The part of a variance at `node` that searches may yet settle.
    fn unsettled(&self, node: &Node) -> f32 {
        self.terms.doubt * node.potential / (node.potential + SEARCHED_FROM * self.terms.floor)
    }

    /// The prospect of `node`, with the part of its entries that a `flow` into it pays for.
    fn below(&self, node: &Node, flow: f32) -> SubtreeValue {
        let entries = node.prospect.entries * flow / node.potential.max(flow);
        SubtreeValue { entries, ..node.prospect }
    }

    /// The prospect after `edge`, which `share` of the games at `node` take.
    pub(super) fn after(&self, node: &Node, edge: &Edge, share: f32) -> SubtreeValue {
        let flow = node.potential * share;
        match edge.child().map(|child| &self[child]) {
            Some(child) if child.turn != Turn::Unexpanded => self.below(child, flow),
            _ if edge.is_barred => SubtreeValue::default(),
            _ => self.terms.averages.of(!node.is_ours(), flow),
        }
    }

    /// The prospect of playing a move of ours, with no entry paid for.
    fn through(&self, node: &Node, edge: &Edge, share: f32) -> SubtreeValue {
        let (mut prospect, gain) = (self.after(node, edge, share), self.move_gain(node, edge));
        prospect.value.mean += gain.mean;
        prospect.value.variance += gain.variance * self.unsettled(node);
        prospect
    }

    /// The prospect of an entry for `edge`.
    pub(super) fn entry(&self, node: &Node, edge: &Edge) -> SubtreeValue {
        let mut prospect = self.through(node, edge, 1.0);
        let price = self.terms.price / node.potential;
        prospect.value.mean += self.bonus(node) - price * (1.0 + self.surcharge(node, edge));
        prospect.entries += 1.0;
        prospect
    }

    /// The prospect of leaving the move to the device.
    fn no_entry(&self, node: &Node) -> SubtreeValue {
        let mut prospect = SubtreeValue::default();
        if let Some(own) = node.own.get() {
            prospect.add(self.through(node, &node.edges[own], AGREEMENT), AGREEMENT);
        } else if self.terms.has_device && !node.is_asked {
            let slope = worth::slope(node.result);
            prospect.value.variance = DEVICE_LOSS.variance * slope * slope * self.unsettled(node);
        }
        prospect
    }

    fn prospect(&self, node: &Node, chances: &mut Vec<f32>) -> SubtreeValue {
        let mut prospect = SubtreeValue::default();
        let taken = node.edges.iter().filter(|edge| edge.taken > 0.0);
        match node.turn {
            Turn::Unexpanded | Turn::Over => {}
            Turn::Theirs => {
                let gain = self.reply_gain(node);
                prospect.value =
                    Gaussian { variance: gain.variance * self.unsettled(node), ..gain };
                taken.for_each(|edge| prospect.add(self.after(node, edge, edge.taken), edge.taken));
            }
            Turn::Fixed => {
                prospect.value.mean = self.bonus(node);
                taken.for_each(|e| prospect.add(self.through(node, e, e.taken), e.taken));
            }
            Turn::Ours => return self.choose_softly(node, chances),
        }
        prospect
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
            best = SubtreeValue {
                value,
                entries: stays * best.entries + (1.0 - stays) * rival.entries,
            };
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
