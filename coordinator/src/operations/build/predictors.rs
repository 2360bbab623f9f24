//! All whom the optimiser may ask: the engine, a network and the device.

use rustc_hash::FxHashMap;
use tabiya_proto::v1::predict_job::Player;
use tabiya_shared::{
    line::Line,
    optimiser::{Answers, DEVICE_LOSS, Engine, Questions},
    position::PositionId,
};

use super::searcher::{Searcher, Submitted};
use crate::{
    cache::{
        predictions::{self, Predictions},
        typical_loss::typical_loss,
    },
    error::{Error, Result},
    operations::matches::network_file,
};

pub struct Predictors<'a, 'b> {
    pub searcher: &'a mut Searcher<'b>,
    network: Option<Player>,
    device: Option<Player>,
    roots: FxHashMap<PositionId, &'a Line>,
}

impl<'a, 'b> Predictors<'a, 'b> {
    pub fn new(
        searcher: &'a mut Searcher<'b>,
        network: Option<&str>,
        device: Option<Player>,
        roots: &'a [Line],
    ) -> Result<Self> {
        Ok(Predictors {
            network: network.map(network_file).transpose()?.map(Player::Network),
            device,
            roots: roots.iter().rev().map(|root| (PositionId::of(&root.end()), root)).collect(),
            searcher,
        })
    }

    /// What the device loses in a typical move, or with none, what a typical small engine does.
    pub fn device_loss(&self) -> Result<f32> {
        match &self.device {
            Some(Player::Device(device)) => {
                Ok(typical_loss(self.searcher.context, device)?.0 as f32)
            }
            _ => Ok(DEVICE_LOSS),
        }
    }

    /// A line from a root, with the moves that led to the root.
    pub fn whole(&self, line: &Line) -> Line {
        let Some(&root) = self.roots.get(&PositionId::of(&line.start)) else { return line.clone() };
        Line { start: root.start.clone(), moves: [&root.moves[..], &line.moves].concat() }
    }

    fn predict(&self, player: Option<&Player>, lines: &[Line]) -> Result<Predictions> {
        let lines: Vec<Line> = lines.iter().map(|line| self.whole(line)).collect();
        let predict = |player| predictions::predict(self.searcher.context, player, &lines);
        player.map_or(Ok(Predictions::default()), predict)
    }
}

impl<'b> Engine for Predictors<'_, 'b> {
    type Error = Error;
    type Pending = (Submitted<'b>, Predictions, Predictions);

    fn ask(&mut self, questions: Questions, later: u64) -> Result<Self::Pending> {
        Ok((
            self.searcher.submit(questions.searches, later)?,
            self.predict(self.network.as_ref(), &questions.network)?,
            self.predict(self.device.as_ref(), &questions.device)?,
        ))
    }

    fn wait(&mut self, (searches, network, device): Self::Pending) -> Result<Answers> {
        let analyses = self.searcher.wait(searches)?;
        Ok(Answers { analyses, network: network.wait()?, device: device.wait()? })
    }
}
