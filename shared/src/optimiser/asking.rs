//! Puts a batch of questions to the engine, the network and the device.

use std::cmp::Reverse;

use super::{
    Engine, Optimiser,
    guesses::Ahead,
    node::Turn,
    searches::{Question, SearchRequest},
};

impl Optimiser<'_> {
    /// Runs the searches, and asks the network and the device about their positions.
    pub(super) fn ask<E: Engine>(
        &mut self,
        mut batch: Vec<Question>,
        ahead: Ahead,
        engine: &mut E,
    ) -> Result<(), E::Error> {
        let graph = &mut self.graph;
        // The longest go first, so that no worker is left with one at the end.
        batch.sort_by_key(|&(at, request)| (Reverse(graph.size(at, request).0), at, request));
        batch.dedup();

        let mut theirs = batch.clone();
        theirs
            .retain(|&(at, one)| one == SearchRequest::Stage(0) && graph[at].turn == Turn::Theirs);
        let lines: Vec<_> = theirs.iter().map(|&(at, _)| graph.line(at)).collect();
        for ((at, _), policy) in theirs.into_iter().zip(engine.policies(&lines)?) {
            let replies = graph.opponent.forecast(&graph.position(at), Some(&policy), |_| None);
            graph.set_replies(at, &replies);
        }

        let mut ours = Vec::new();
        for &(at, _) in &batch {
            if graph.params.has_device && graph[at].turn == Turn::Ours && !graph[at].is_asked {
                graph[at].is_asked = true;
                ours.push(at);
            }
        }
        let lines: Vec<_> = ours.iter().map(|&at| graph.line(at)).collect();
        for (at, play) in ours.into_iter().zip(engine.device_moves(&lines)?) {
            if let Some(play) = play.filter(|&m| !graph.rules.forbids(&graph.position(at), m)) {
                let edge = graph[at].edge_for(play);
                graph[at].own = graph.link(at, edge).map(|_| edge).into();
            }
        }

        let searches: Vec<_> = batch.iter().map(|&(at, one)| graph.search(at, one)).collect();
        let guess = || graph.guesses(&batch, &ahead);
        let analyses = engine.analyse(&searches, ahead.later as u64, &guess)?;
        assert_eq!(analyses.len(), searches.len(), "an engine answers every search");
        for (&(at, request), analysis) in batch.iter().zip(analyses) {
            graph.record(at, request, analysis.variations);
        }
        Ok(())
    }
}
