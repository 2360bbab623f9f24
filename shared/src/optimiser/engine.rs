//! Whom the optimiser asks.

use crate::{
    analysis::{Analysis, Search},
    line::Line,
    people::Policy,
};

#[derive(Default)]
pub struct Questions {
    pub searches: Vec<Search>,
    /// The lines at whose end the network is asked what people play.
    pub network: Vec<Line>,
    /// The same for the device.
    pub device: Vec<Line>,
}

/// One for each of the [`Questions`], in order. A device that resigns has an empty policy.
pub struct Answers {
    pub analyses: Vec<Analysis>,
    pub network: Vec<Policy>,
    pub device: Vec<Policy>,
}

/// Whoever runs searches, and perhaps a network and the device.
pub trait Engine {
    /// Why they might not.
    type Error;
    /// Questions that are being worked on.
    type Pending;

    /// Sets the work going, and returns at once. About `later` more nodes will follow.
    fn ask(&mut self, questions: Questions, later: u64) -> Result<Self::Pending, Self::Error>;

    fn wait(&mut self, pending: Self::Pending) -> Result<Answers, Self::Error>;

    fn analyse(&mut self, searches: Vec<Search>) -> Result<Vec<Analysis>, Self::Error> {
        let pending = self.ask(Questions { searches, ..Questions::default() }, 0)?;
        Ok(self.wait(pending)?.analyses)
    }
}
