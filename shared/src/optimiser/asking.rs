//! Puts a batch of questions to the engine, the network and the device.

use std::cmp::Reverse;

use super::{Engine, Optimiser, guesses::Ahead, node::Turn, searches::SearchRequest};

impl Optimiser<'_> {
    /// Runs the searches, and asks the network and the device about their positions.
    pub(super) fn ask<E: Engine>(
        &mut self,
        mut requests: Vec<(usize, SearchRequest)>,
        ahead: Ahead,
        engine: &mut E,
    ) -> Result<(), E::Error> {
        // The longest go first, so that no worker is left with one at the end.
        requests
            .sort_by_key(|&(at, request)| (Reverse(self.graph.size(at, request).0), at, request));
        requests.dedup();
        self.ask_network(&requests, engine)?;
        self.ask_device(&requests, engine)?;
        let searches: Vec<_> =
            requests.iter().map(|&(at, one)| self.graph.search(at, one)).collect();
        let guess = || self.graph.guesses(&requests, &ahead);
        let analyses = engine.analyse(&searches, ahead.later as u64, &guess)?;
        assert_eq!(analyses.len(), searches.len(), "an engine answers every search");
        for (&(at, request), analysis) in requests.iter().zip(analyses) {
            self.graph.record(at, request, analysis);
        }
        Ok(())
    }

    fn ask_network<E: Engine>(
        &mut self,
        requests: &[(usize, SearchRequest)],
        engine: &mut E,
    ) -> Result<(), E::Error> {
        let is_new = |&&(at, request): &&(usize, _)| {
            request == SearchRequest::Stage(0) && self.graph[at].turn == Turn::Theirs
        };
        let new: Vec<usize> = requests.iter().filter(is_new).map(|one| one.0).collect();
        let lines: Vec<_> = new.iter().map(|&at| self.graph.line(at)).collect();

        for (at, policy) in new.into_iter().zip(engine.policies(&lines)?) {
            let position = &self.graph.position(at);
            let replies = self.graph.opponent.forecast(position, Some(&policy), |_| None);
            self.graph.set_replies(at, &replies);
        }
        Ok(())
    }

    fn ask_device<E: Engine>(
        &mut self,
        requests: &[(usize, SearchRequest)],
        engine: &mut E,
    ) -> Result<(), E::Error> {
        let mut new: Vec<usize> = requests.iter().map(|one| one.0).collect();
        let has_device = self.graph.params.has_device;
        new.retain(|&at| {
            let node = &mut self.graph[at];
            has_device && node.turn == Turn::Ours && !std::mem::replace(&mut node.is_asked, true)
        });
        let lines: Vec<_> = new.iter().map(|&at| self.graph.line(at)).collect();
        for (at, play) in new.into_iter().zip(engine.device_moves(&lines)?) {
            let position = &self.graph.position(at);
            if let Some(play) = play.filter(|&play| !self.graph.rules.forbids(position, play)) {
                let edge = self.graph[at].edge_for(play);
                self.graph[at].own = self.graph.link(at, edge).map(|_| edge).into();
            }
        }
        Ok(())
    }
}
