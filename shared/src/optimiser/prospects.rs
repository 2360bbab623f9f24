//! Values the graph at a price for each entry, and finds where games would go.
//!
//! While much is unknown, a turn of ours is worth the expected best of its moves, and each move is
//! taken with its chance of turning out best. So a rival line keeps some reach, and with it some
//! searches, until it has been seen to be worse. An entry's price is shared among the games that
//! reach it, so a move that transposes into lines already paid for is seen to be cheap.

use super::{
    Optimiser,
    gains::AGREEMENT,
    node::{Edge, Node, Prospect, Turn},
    noise::Belief,
    worth::{self, DEVICE_LOSS},
};

/// A position gets a node from this part of the reach at which it is expanded, as several thin
/// flows may meet in it.
const THIN: f64 = 0.25;
/// Half of what is unknown in a position can be settled if it could be reached this many times as
/// often as the rarest that are expanded. Rarer ones will hardly be searched.
const SEARCHED_FROM: f64 = 30.0;

/// What positions tend to be worth, by whose turn it is and by potential reach in steps of half a
/// doubling. One that is not expanded is taken to be like those that are.
pub struct Averages([[Prospect; STEPS]; 2]);
const STEPS: usize = 64;

impl Default for Averages {
    fn default() -> Averages {
        Averages([[Prospect::default(); STEPS]; 2])
    }
}

fn step_of(potential: f64) -> usize {
    ((1.0_f64.to_bits() >> 51).saturating_sub(potential.to_bits() >> 51) as usize).min(STEPS - 1)
}

/// For each average, the sums of the weights, values, squares, variances and entries.
struct Sums([[[f64; 5]; STEPS]; 2]);

impl Sums {
    fn add(&mut self, node: &Node, weight: f64) {
        let Prospect { value: Belief { mean, variance }, entries } = node.prospect;
        let sums = &mut self.0[usize::from(node.is_ours())][step_of(node.potential)];
        let terms = [1.0, mean, mean * mean, variance, entries];
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
    }

    /// A step with no positions is like the next rarer one.
    fn averages(self, doubt: f64) -> Averages {
        let mut averages = Averages::default();
        for (averages, sums) in averages.0.iter_mut().zip(self.0) {
            let mut last = Prospect::default();
            for (average, sums) in averages.iter_mut().zip(sums).rev() {
                if sums[0] > 0.0 {
                    let [_, mean, square, variance, entries] = sums.map(|sum| sum / sums[0]);
                    let variance = variance + doubt * (square - mean * mean).max(0.0);
                    last = Prospect { value: Belief { mean, variance }, entries };
                }
                *average = last;
            }
        }
        averages
    }
}

impl Prospect {
    fn add(&mut self, other: Prospect, share: f64) {
        self.value.mean += share * other.value.mean;
        self.value.variance += share * share * other.value.variance;
        self.entries += other.entries;
    }
}

impl Optimiser<'_> {
    /// Values the graph, moves the price toward that which spends `budget`, and grows the graph
    /// where games go. `doubt` is the part of what is unknown that there is still time to settle.
    pub(super) fn revalue(&mut self, budget: usize, doubt: f64) {
        self.doubt = doubt;
        self.graph.sort();
        let mut sums = Sums([[[0.0; 5]; STEPS]; 2]);
        for place in (0..self.graph.order.len()).rev() {
            self.graph.read_ahead(place, -1);
            let at = self.graph.order[place];
            self.back_up_score(at);
            if self.graph[at].potential > 0.0 {
                self.value(at);
                self.add_to(&mut sums, &self.graph[at]);
            }
        }
        self.averages = if doubt > 0.0 { sums.averages(doubt) } else { Averages::default() };
        let flow = 1.0 / self.graph.roots.len() as f64;
        let entries = |&at: &usize| self.below(&self.graph[at], flow).entries;
        let spent: f64 = self.graph.roots.iter().map(entries).sum();
        let excess = ((spent + 1.0) / (budget + 1) as f64).clamp(0.5, 2.0);
        self.price = (self.price * excess.sqrt()).max(1e-15);
        self.follow();
    }

    /// Each turn of ours counts by its chance of being in the book, and with it all of its moves.
    fn add_to(&self, sums: &mut Sums, node: &Node) {
        if node.turn == Turn::Ours {
            let chance = node.reach / node.potential;
            sums.add(node, chance);
            let open = node.edges.iter().filter(|edge| self.is_open(node, edge));
            let after = open.filter_map(Edge::child).map(|child| &self.graph[child]);
            after.filter(|child| child.turn == Turn::Theirs).for_each(|c| sums.add(c, chance));
        }
    }

    /// The part of a variance at `node` that searches may yet settle.
    fn unsettled(&self, node: &Node) -> f64 {
        self.doubt * node.potential / (node.potential + SEARCHED_FROM * self.floor)
    }

    /// The prospect of `node`, with the part of its entries that a `flow` into it pays for.
    fn below(&self, node: &Node, flow: f64) -> Prospect {
        let entries = node.prospect.entries * flow / node.potential.max(flow);
        Prospect { entries, ..node.prospect }
    }

    /// The prospect after `edge`, which `share` of the games at `node` take.
    pub(super) fn after(&self, node: &Node, edge: &Edge, share: f64) -> Prospect {
        let flow = node.potential * share;
        match edge.child().map(|child| &self.graph[child]) {
            Some(child) if child.turn != Turn::Unexpanded => self.below(child, flow),
            _ if edge.is_barred => Prospect::default(),
            _ => self.averages.0[usize::from(!node.is_ours())][step_of(flow)],
        }
    }

    /// The prospect of playing a move of ours, with no entry paid for.
    fn through(&self, node: &Node, edge: &Edge, share: f64) -> Prospect {
        let (mut prospect, gain) = (self.after(node, edge, share), self.move_gain(node, edge));
        prospect.value.mean += gain.mean;
        prospect.value.variance += gain.variance * self.unsettled(node);
        prospect
    }

    /// The prospect of an entry for `edge`.
    pub(super) fn entry(&self, node: &Node, edge: &Edge) -> Prospect {
        let mut prospect = self.through(node, edge, 1.0);
        let price = self.price / node.potential;
        prospect.value.mean += self.bonus(node) - price * (1.0 + self.surcharge(node, edge));
        prospect.entries += 1.0;
        prospect
    }

    /// The prospect of leaving the move to the device.
    fn no_entry(&self, node: &Node) -> Prospect {
        let mut prospect = Prospect::default();
        if let Some(own) = node.own {
            prospect.add(self.through(node, &node.edges[own], AGREEMENT), AGREEMENT);
        } else if self.has_device && !node.is_asked {
            let slope = worth::slope(node.result);
            prospect.value.variance = DEVICE_LOSS.variance * slope * slope * self.unsettled(node);
        }
        prospect
    }

    fn value(&mut self, at: usize) {
        let (node, mut prospect) = (&self.graph[at], Prospect::default());
        let taken = node.edges.iter().filter(|edge| edge.taken > 0.0);
        match node.turn {
            Turn::Unexpanded | Turn::Over => {}
            Turn::Theirs => {
                let gain = self.reply_gain(node);
                prospect.value = Belief { variance: gain.variance * self.unsettled(node), ..gain };
                taken.for_each(|edge| prospect.add(self.after(node, edge, edge.taken), edge.taken));
            }
            Turn::Fixed => {
                prospect.value.mean = self.bonus(node);
                taken.for_each(|e| prospect.add(self.through(node, e, e.taken), e.taken));
            }
            Turn::Ours => return self.choose_softly(at),
        }
        self.graph[at].prospect = prospect;
    }

    /// Values a turn of ours, and gives each move its chance of being the best.
    fn choose_softly(&mut self, at: usize) {
        let node = &self.graph[at];
        let mut best = self.no_entry(node);
        // For each edge, the chance that it beats all before it.
        let mut wins = [0.0; 256];
        for (edge, wins) in node.edges.iter().zip(&mut wins).filter(|(e, _)| self.is_open(node, e))
        {
            let rival = self.entry(node, edge);
            let (value, stays) = best.value.max(rival.value);
            best =
                Prospect { value, entries: stays * best.entries + (1.0 - stays) * rival.entries };
            *wins = 1.0 - stays;
        }
        let node = &mut self.graph[at];
        let mut left = 1.0;
        for (edge, wins) in node.edges.iter_mut().zip(wins).rev() {
            edge.taken = left * wins;
            left -= edge.taken;
        }
        if let Some(own) = node.own {
            node.edges[own].taken += left * AGREEMENT;
        }
        node.prospect = best;
    }

    /// Sends games down the graph by the edges' chances, and expands the positions that enough of
    /// them reach. Says whether any was expanded.
    pub(super) fn follow(&mut self) -> bool {
        self.graph.sort();
        let flow = 1.0 / self.graph.roots.len() as f64;
        self.graph.nodes.iter_mut().for_each(|node| (node.reach, node.potential) = (0.0, 0.0));
        // For each node, the reach and potential of the likeliest way to it so far.
        let mut likeliest = vec![(0.0, 0.0); self.graph.nodes.len()];
        for root in self.graph.roots.clone() {
            let node = &mut self.graph[root];
            node.reach += flow;
            node.believe(Belief::new(0.0, 1e3));
            likeliest[root] = (f64::INFINITY, 0.0);
        }
        let mut has_grown = false;
        for place in 0..self.graph.order.len() {
            self.graph.read_ahead(place, 1);
            let at = self.graph.order[place];
            let node = &mut self.graph[at];
            node.potential = node.potential.max(node.reach);
            if node.turn == Turn::Unexpanded && node.reach >= self.floor {
                self.graph.expand(at);
                has_grown = true;
            }
            if self.graph[at].potential > 0.0 {
                (0..self.graph[at].edges.len())
                    .for_each(|edge| self.pass(at, edge, &mut likeliest));
            }
        }
        has_grown
    }

    /// Passes the games of one edge on to its position.
    fn pass(&mut self, at: usize, index: usize, likeliest: &mut Vec<(f64, f64)>) {
        let (node, edge) = (&self.graph[at], &self.graph[at].edges[index]);
        let is_option =
            node.turn == Turn::Ours && (node.own == Some(index) || self.is_open(node, edge));
        let reach = node.reach * edge.taken;
        let potential = node.potential * if is_option { 1.0 } else { edge.taken };
        if edge.to.is_none() && reach >= THIN * self.floor {
            self.graph.link(at, index);
            likeliest.resize(self.graph.nodes.len(), (0.0, 0.0));
        }
        let (node, edge) = (&self.graph[at], &self.graph[at].edges[index]);
        let Some(to) = edge.child().filter(|_| potential > 0.0) else { return };
        if (reach, potential) > likeliest[to] {
            likeliest[to] = (reach, potential);
            let loss = node.expected_loss(edge);
            let expected = Belief {
                mean: node.believed.mean - node.sign() * loss.mean,
                variance: node.believed.variance + loss.variance,
            };
            let (way, conceded) =
                ((at as u32, edge.play), self.conceded_after(node, edge, node.conceded));
            let child = &mut self.graph[to];
            (child.way, child.conceded) = (Some(way), conceded);
            child.believe(expected);
        }
        let child = &mut self.graph[to];
        child.reach += reach;
        child.potential = child.potential.max(potential);
    }
}
