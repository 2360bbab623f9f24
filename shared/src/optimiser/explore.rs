//! Spends nodes where they may change the book.

use super::{Engine, Optimiser, graph::Graph, guesses::Ahead, node::Turn, searches::Question};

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
        let params = &self.graph.params;
        let breadth = libm::exp2f(f32::from(params.has_device) + f32::from(params.has_network));
        let searches = part * SEARCHES_AN_ENTRY * breadth * budget as f32;
        let (allowed, mut spent) = (searches * self.graph.nodes_at(0), 0.0);
        (0..FIRST_PASSES).for_each(|_| self.revalue(budget, part));
        for round in 1..=ROUNDS {
            let left = 1.0 - round as f32 / ROUNDS as f32;
            let questions = self.graph.questions();
            let count = self.graph.affordable(&questions, &mut spent, allowed * (1.0 - left));
            let (batch, rest) = questions.split_at(count);
            let next = &rest[..self.graph.affordable(rest, &mut 0.0, allowed * left.min(GUESSED))];
            let later = allowed * left + self.graph.checking_work(budget);
            let entries = if left < GUESSED { budget } else { 0 };
            self.ask(batch.to_vec(), Ahead { later, entries, stages: next }, engine)?;
            (0..PASSES).for_each(|_| self.revalue(budget, part * left));
        }
        Ok(())
    }
}

impl Graph<'_> {
    /// How many of `questions` bring `spent` up to `allowed`.
    fn affordable(&self, questions: &[Question], spent: &mut f32, allowed: f32) -> usize {
        let mut count = 0;
        while let Some(&(at, request)) = questions.get(count).filter(|_| *spent < allowed) {
            *spent += self.cost(at, request);
            count += 1;
        }
        count
    }

    /// The next search of each node, by falling `reach / nodes ^ log₄(REACH_FOR_FOUR_TIMES)`.
    fn questions(&self) -> Vec<Question> {
        let power = libm::log2f(REACH_FOR_FOUR_TIMES) / 2.0;
        let mut ranked = Vec::new();
        for at in self.order().filter(|&at| self[at].reach >= self.params.min_reach) {
            let node = &self[at];
            let stage = self.next_rung(at).map(|request| (node.reach, request));
            // A move near the threshold is checked early, before much is built on it.
            let check = node.edges.iter().enumerate().find_map(|(index, edge)| {
                let is_favourite = node.turn == Turn::Ours && edge.taken > 0.5;
                let is_doubtful =
                    is_favourite && self.loss(node, edge)? > 0.0 && self.is_open(node, edge);
                let request = is_doubtful.then(|| self.next_check(node, index))??;
                Some((node.reach * edge.taken * node.reach / node.max_reach, request))
            });
            let rank = |(reach, one)| (reach / libm::powf(self.cost(at, one), power), (at, one));
            let both = stage.into_iter().chain(check).map::<(f32, Question), _>(rank);
            ranked.extend(both.max_by(|a, b| a.0.total_cmp(&b.0)));
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, question)| question).collect()
    }
}
