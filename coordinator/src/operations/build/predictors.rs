//! All whom the optimiser may ask: the engine, a network and the device.

use rustc_hash::FxHashMap;
use shakmaty::Move;
use tabiya_proto::v1::predict_job::Player;
use tabiya_shared::{
    analysis::{Analysis, Search},
    line::Line,
    optimiser::Engine,
    people::Policy,
    position::PositionId,
};

use super::searcher::Searcher;
use crate::{
    cache::predictions,
    error::{Error, Result},
    operations::matches::{NamedEngine, network_file},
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
        network: Option<&str>,
        device: Option<&NamedEngine>,
        roots: &'a [Line],
    ) -> Result<Self> {
        let device = device.map(|device| device.find(searcher.context));
        Ok(Predictors {
            network: network.map(network_file).transpose()?.map(Player::Network),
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

    fn analyse(
        &mut self,
        searches: &[Search],
        later: u64,
        guess: &dyn Fn() -> Vec<Search>,
    ) -> Result<Vec<Analysis>> {
        self.searcher.analyse_ahead(searches, later, guess)
    }

    fn has_network(&self) -> bool {
        self.network.is_some()
    }

    fn policies(&mut self, lines: &[Line]) -> Result<Vec<Policy>> {
        self.network.as_ref().map_or(Ok(Vec::new()), |network| self.predict(network, lines))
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
