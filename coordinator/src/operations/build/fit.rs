//! Fits the model of people's moves to games.

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    games::Filter,
    people::{self, Fit},
};

use crate::{
    context::Context,
    error::{Error, Result},
    operations::{Operation, ingest, source::Source},
};

/// Fits a model for `tabiya build --model`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FitModel {
    /// The games to learn from; with none, those in the store.
    pub games: Vec<Source>,
    pub filter: Filter,
}

impl Operation for FitModel {
    const NAME: &'static str = "fit-model";
    type Output = Fit;

    fn check(&self) -> Result<()> {
        self.filter.check().map_err(Error::invalid)
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.games
    }

    fn run(self, context: &Context) -> Result<Fit> {
        let games = ingest::gather(context, &self.games)?;
        context.progress.note(tabiya_shared::message!("fitting"));
        games
            .counting(&self.filter, |counter| Ok(people::fit(counter)))?
            .ok_or_else(|| error!(Invalid, "fit-too-few-games"))
    }
}
