//! All whom the optimiser may ask: the engine, a network and the device.

use rustc_hash::FxHashMap;
use shakmaty::Move;
use tabiya_proto::v1::predict_job::Player;
use tabiya_shared::{
    analysis::{Analysis, Search},
    line::Line,
    optimiser::{Engine, Policy},
    position::PositionId,
};

use super::{Searcher, Tailoring};
use crate::{
    engines::predictions,
    error::{Error, Result},
    operations::matches::network_file,
};

pub struct Predictors<'a, 'b> {
    pub searcher: &'a mut Searcher<'b>,
    network: Option<Player>,
    /// With its name, for people to read.
    device: Option<(Player, String)>,
    roots: FxHashMap<PositionId, &'a Line>,
}

impl<'a, 'b> Predictors<'a, 'b> {
    pub fn new(
        searcher: &'a mut Searcher<'b>,
        tailoring: &Tailoring,
        roots: &'a [Line],
    ) -> Result<Self> {
        let device = tailoring.device.as_ref().map(|device| device.find(searcher.context));
        Ok(Predictors {
            network: tailoring
                .network
                .as_deref()
                .map(network_file)
                .transpose()?
                .map(Player::Network),
            device: device.transpose()?.map(|(device, name)| (Player::Device(device), name)),
            roots: roots.iter().rev().map(|root| (PositionId::of(&root.end()), root)).collect(),
            searcher,
        })
    }

    pub fn device_name(&self) -> Option<String> {
        self.device.as_ref().map(|(_, name)| name.clone())
    }

    /// A line from a root, with the moves that led to the root.
    pub fn whole(&self, line: &Line) -> Line {
        let Some(&root) = self.roots.get(&PositionId::of(&line.start)) else { return line.clone() };
        Line { start: root.start.clone(), moves: [&root.moves[..], &line.moves].concat() }
    }

    fn predict(&self, player: &Player, lines: &[Line]) -> Result<Vec<Policy>> {
        let lines: Vec<Line> = lines.iter().map(|line| self.whole(line)).collect();
        predictions::predict(self.searcher.context, player, &lines)
    }
}

impl Engine for Predictors<'_, '_> {
    type Error = Error;

    fn analyse(&mut self, searches: &[Search], later: u64) -> Result<Vec<Analysis>> {
        self.searcher.analyse(searches, later)
    }

    fn analyse_ahead(
        &mut self,
        searches: &[Search],
        later: u64,
        guess: &dyn Fn() -> Vec<Search>,
    ) -> Result<Vec<Analysis>> {
        self.searcher.analyse_ahead(searches, later, guess)
    }

    fn policies(&mut self, lines: &[Line]) -> Result<Option<Vec<Policy>>> {
        self.network.as_ref().map(|network| self.predict(network, lines)).transpose()
    }

    fn has_device(&self) -> bool {
        self.device.is_some()
    }

    fn device_moves(&mut self, lines: &[Line]) -> Result<Vec<Option<Move>>> {
        let Some((device, _)) = &self.device else { return Ok(vec![None; lines.len()]) };
        let policies = self.predict(device, lines)?;
        Ok(policies.iter().map(|policy| policy.first().map(|&(play, _)| play)).collect())
    }
}
