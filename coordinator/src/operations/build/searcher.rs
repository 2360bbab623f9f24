//! A build's searches: run by the workers, counted, and shown as progress.

use tabiya_shared::{
    analysis::{Analysis, Search},
    message::Message,
};

use crate::{
    cache::{imported, lookahead::Lookahead},
    context::Context,
    error::Result,
};

pub struct Searcher<'a> {
    pub context: &'a Context,
    /// The engine's name, once it has been asked.
    pub engine: Option<String>,
    /// Nodes that the store did not have.
    pub nodes: u64,
    /// Nodes asked for in this stage.
    asked: u64,
    lookahead: Lookahead,
    /// Whether an imported analysis may stand in for a search.
    takes_imported: bool,
}

impl Searcher<'_> {
    pub fn new(context: &Context, takes_imported: bool) -> Searcher<'_> {
        Searcher {
            context,
            engine: None,
            nodes: 0,
            asked: 0,
            lookahead: Lookahead::default(),
            takes_imported,
        }
    }

    /// Begins a stage. It counts nodes, since the first searches of a build are its longest and a
    /// count of searches would put the ETA far out.
    pub fn stage(&mut self, name: Message) {
        self.asked = 0;
        self.context.progress.stage(name, "nodes", None);
    }

    pub fn analyse(&mut self, searches: &[Search], later: u64) -> Result<Vec<Analysis>> {
        self.analyse_ahead(searches, later, &Vec::new)
    }

    /// While it waits, idle engines run the searches that `guess` expects next.
    pub fn analyse_ahead(
        &mut self,
        searches: &[Search],
        later: u64,
        guess: &dyn Fn() -> Vec<Search>,
    ) -> Result<Vec<Analysis>> {
        self.context.progress.check()?;
        if searches.is_empty() {
            return Ok(Vec::new());
        }
        self.asked += searches.iter().map(|search| search.effort.work()).sum::<u64>();
        self.context.progress.set_total(Some(self.asked + later));
        let mut search =
            |searches: &[Search]| self.lookahead.analyse(self.context, searches, guess);
        let analysed = match self.takes_imported {
            true => imported::analyse_with(self.context, searches, search)?,
            false => search(searches)?,
        };
        self.nodes = self.nodes.saturating_add(analysed.nodes);
        self.engine = Some(analysed.engine);
        Ok(analysed.analyses)
    }
}
