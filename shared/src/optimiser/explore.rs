//! Spends nodes where they may change the book.

use super::{Engine, Optimiser, guesses::Ahead, node::Turn, searches::SearchRequest};

/// Exploring takes nodes = this × budget × the nodes of the shortest search.
const SEARCHES_AN_ENTRY: f32 = 4.5;
/// It is done in so many rounds, each of which looks one half-move further down the lines.
const ROUNDS: u32 = 60;
/// Times that the graph is valued and grown before the first round, and after each.
const FIRST_PASSES: u32 = 30;
const PASSES: u32 = 2;
/// A search's use grows more slowly than its nodes, so one of four times the nodes needs this many
/// times the reach.
const REACH_FOR_FOUR_TIMES: f32 = 6.0;
/// Guesses run ahead by this part of the exploring.
const GUESSED: f32 = 0.1;

type Requests<'a> = &'a [(usize, SearchRequest)];

impl Optimiser<'_> {
    /// Searches the lines that may be best for `budget` entries, with `part` of the usual nodes.
    pub(super) fn explore<E: Engine>(
        &mut self,
        budget: usize,
        part: f32,
        engine: &mut E,
    ) -> Result<(), E::Error> {
        // A device's own move has to be judged at each way out of the book, too, and a network
        // finds traps in positions that no games have reached.
        let breadth = libm::exp2f(
            f32::from(self.graph.params.has_device) + f32::from(self.graph.params.has_network),
        );
        let searches = part * SEARCHES_AN_ENTRY * breadth * budget as f32;
        let (allowed, mut spent) = (searches * self.graph.nodes_at(0), 0.0);
        (0..FIRST_PASSES).for_each(|_| self.revalue(budget, part));
        for round in 1..=ROUNDS {
            let left = 1.0 - round as f32 / ROUNDS as f32;
            let requests = self.requests();
            let (batch, rest) = self.cut(&requests, &mut spent, allowed * (1.0 - left));
            let (next, _) = self.cut(rest, &mut 0.0, allowed * left.min(GUESSED));
            let later = allowed * left + self.graph.checking_work(budget);
            let entries = if left < GUESSED { budget } else { 0 };
            self.ask(batch.to_vec(), Ahead { later, entries, stages: next }, engine)?;
            (0..PASSES).for_each(|_| self.revalue(budget, part * left));
        }
        Ok(())
    }

    /// Parts `questions` after those that bring `spent` up to `allowed`.
    fn cut<'q>(
        &self,
        requests: Requests<'q>,
        spent: &mut f32,
        allowed: f32,
    ) -> (Requests<'q>, Requests<'q>) {
        let mut count = 0;
        while let Some(&(at, request)) = requests.get(count).filter(|_| *spent < allowed) {
            *spent += self.graph.cost(at, request);
            count += 1;
        }
        requests.split_at(count)
    }

    /// The next search of each node, the most useful first.
    fn requests(&self) -> Vec<(usize, SearchRequest)> {
        let power = libm::log2f(REACH_FOR_FOUR_TIMES) / 2.0;
        let mut requests = Vec::new();
        for (at, node) in self
            .graph
            .order()
            .map(|at| (at, &self.graph[at]))
            .filter(|(_, n)| n.reach >= self.graph.params.min_reach)
        {
            let stage = self.graph.next_rung(at).map(|request| (node.reach, request));
            // A move near the threshold is checked early, before much is built on it.
            let check = node.edges.iter().enumerate().find_map(|(index, edge)| {
                let is_favourite = node.turn == Turn::Ours && edge.taken > 0.5;
                let is_doubtful = is_favourite
                    && self.graph.loss(node, edge)? > 0.0
                    && self.graph.is_open(node, edge);
                let request = is_doubtful.then(|| self.graph.next_check(node, index))??;
                Some((node.reach * edge.taken * node.reach / node.max_reach, request))
            });
            let usefulness = |(reach, request): (f32, SearchRequest)| {
                (reach / libm::powf(self.graph.cost(at, request), power), at, request)
            };
            requests.extend(
                stage.into_iter().chain(check).map(usefulness).max_by(|a, b| a.0.total_cmp(&b.0)),
            );
        }
        requests.sort_by(|a, b| b.0.total_cmp(&a.0));
        requests.into_iter().map(|(_, at, request)| (at, request)).collect()
    }
}
