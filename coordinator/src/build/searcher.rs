//! A build's searches: run by the workers, counted, and shown as progress.

use tabiya_shared::{
    analysis::{Analysis, Search},
    optimiser::Engine,
};

use crate::{
    analyses,
    context::Context,
    error::{Error, Result},
};

pub struct Searcher<'a> {
    pub context: &'a Context,
    /// The engine's name, once it has been asked.
    pub engine: Option<String>,
    /// Nodes that the store did not have.
    pub nodes: u64,
    /// Searches in this stage.
    searches: usize,
}

impl Searcher<'_> {
    pub fn new(context: &Context) -> Searcher<'_> {
        Searcher { context, engine: None, nodes: 0, searches: 0 }
    }

    /// Begins a stage of about so many searches.
    pub fn stage(&mut self, name: impl Into<String>, searches: usize) {
        self.searches = 0;
        self.context.progress.stage(name, "searches", Some(searches as u64));
    }
}

impl Engine for Searcher<'_> {
    type Error = Error;

    fn analyse(&mut self, searches: &[Search], later: usize) -> Result<Vec<Analysis>> {
        self.searches += searches.len();
        self.context.progress.check()?;
        self.context.progress.set_total(Some((self.searches + later) as u64));
        let analysed = analyses::analyse(self.context, searches)?;
        self.nodes = self.nodes.saturating_add(analysed.nodes);
        if !searches.is_empty() {
            self.engine = Some(analysed.engine);
        }
        Ok(analysed.analyses)
    }
}
