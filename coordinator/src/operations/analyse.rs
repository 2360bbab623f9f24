//! Has positions analysed.

use serde::{Deserialize, Serialize};
use tabiya_shared::analysis::Search;

use super::Operation;
use crate::{
    context::Context,
    engines::analyses::{Analysed, analyse, check_effort},
    error::{Kind, Result},
};

/// The most searches that one request may hold.
const MAX_SEARCHES: usize = 100_000;

/// Has the workers search positions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Analyse {
    /// What to search.
    pub searches: Vec<Search>,
}

impl Operation for Analyse {
    const NAME: &'static str = "analyse";
    type Output = Analysed;

    fn check(&self) -> Result<()> {
        if self.searches.len() > MAX_SEARCHES {
            return Err(Kind::Limit.error(format!("a request may hold {MAX_SEARCHES} searches")));
        }
        self.searches.iter().try_for_each(|search| check_effort(search.effort))
    }

    fn run(self, context: &Context) -> Result<Analysed> {
        context.progress.stage("analysing", "searches", Some(self.searches.len() as u64));
        analyse(context, &self.searches)
    }
}
