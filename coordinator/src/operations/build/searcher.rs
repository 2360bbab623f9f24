//! A build's searches: run by the workers, counted, and shown as progress.

use tabiya_shared::{
    analysis::{Analysis, Search},
    message::Message,
};

use crate::{
    cache::{analyses::Batch, imported},
    context::Context,
    error::Result,
};

pub struct Searcher<'a> {
    pub context: &'a Context,
    /// The engine's name, once it has been asked.
    pub engine: Option<String>,
    /// Nodes that the store did not have.
    pub nodes: u64,
    /// Whether the engine's hash table is fitted to each search, which pays if they are short.
    pub fits_hash: bool,
    /// Nodes asked for in this stage.
    asked: u64,
    /// Whether imported analyses may stand in for searches.
    takes_imported: bool,
}

/// Searches that are under way.
pub struct Submitted<'a> {
    /// For each, the imported analysis that answers it.
    imported: Vec<Option<Analysis>>,
    rest: Option<Batch<'a>>,
}

impl<'a> Searcher<'a> {
    pub fn new(context: &'a Context, takes_imported: bool) -> Searcher<'a> {
        Searcher { context, engine: None, nodes: 0, fits_hash: false, asked: 0, takes_imported }
    }

    /// Begins a stage. It counts nodes, since the first searches of a build are its longest and a
    /// count of searches would put the ETA far out.
    pub fn stage(&mut self, name: Message) {
        self.asked = 0;
        self.context.progress.stage(name, "nodes", None);
    }

    pub fn analyse(&mut self, searches: &[Search], later: u64) -> Result<Vec<Analysis>> {
        let submitted = self.submit(searches.to_vec(), later)?;
        self.wait(submitted)
    }

    /// About `later` more nodes will follow in this stage.
    pub fn submit(&mut self, searches: Vec<Search>, later: u64) -> Result<Submitted<'a>> {
        let progress = &self.context.progress;
        progress.check()?;
        self.asked += searches.iter().map(|search| search.effort.work()).sum::<u64>();
        progress.set_total(Some(self.asked + later));
        let (mut imported, mut rest) = (Vec::new(), Vec::new());
        for search in searches {
            let answer = if self.takes_imported {
                imported::answer(&self.context.store, &search)?
            } else {
                None
            };
            match answer {
                Some(_) => progress.advance(search.effort.work()),
                None => rest.push(search),
            }
            imported.push(answer);
        }
        let submit =
            || Batch::submit(self.context, &rest, |search| search.effort.work(), self.fits_hash);
        Ok(Submitted { imported, rest: (!rest.is_empty()).then(submit).transpose()? })
    }

    pub fn wait(&mut self, Submitted { imported, rest }: Submitted) -> Result<Vec<Analysis>> {
        let mut searched = Vec::new().into_iter();
        if let Some(analysed) = rest.map(Batch::wait).transpose()? {
            self.nodes = self.nodes.saturating_add(analysed.nodes);
            self.engine = Some(analysed.engine);
            searched = analysed.analyses.into_iter();
        }
        Ok(imported.into_iter().filter_map(|one| one.or_else(|| searched.next())).collect())
    }
}
