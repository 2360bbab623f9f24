//! A build's searches: run by the workers, counted, and shown as progress.

use std::sync::{
    Arc, Weak,
    atomic::{AtomicU64, Ordering},
};

use tabiya_shared::{
    analysis::{Analysis, Search},
    optimiser::Engine,
};

use crate::{
    context::Context,
    engines::analyses,
    error::{Error, Result},
    progress::{Event, Progress},
};

pub struct Searcher<'a> {
    pub context: &'a Context,
    /// The engine's name, once it has been asked.
    pub engine: Option<String>,
    /// Nodes that the store did not have.
    pub nodes: u64,
    /// Nodes asked for in this stage.
    asked: u64,
}

impl Searcher<'_> {
    pub fn new(context: &Context) -> Searcher<'_> {
        Searcher { context, engine: None, nodes: 0, asked: 0 }
    }

    /// Begins a stage. It counts nodes, since the first searches of a build are its longest and a
    /// count of searches would put the ETA far out.
    pub fn stage(&mut self, name: impl Into<String>) {
        self.asked = 0;
        self.context.progress.stage(name, "nodes", None);
    }
}

/// Passes progress on to `outer`, with each search counted as `nodes`.
fn weighted(outer: Progress, nodes: u64) -> Arc<Progress> {
    let inner = Arc::new_cyclic(|inner: &Weak<Progress>| {
        let (inner, searches, spent) = (inner.clone(), AtomicU64::new(0), AtomicU64::new(0));
        let rise = |last: &AtomicU64, now: u64| now - last.swap(now, Ordering::Relaxed);
        Progress::new(move |event| match event {
            Event::Stage(stage) => {
                outer.spend(inner.upgrade().map_or(0, |inner| rise(&spent, inner.spent())));
                outer.advance(nodes * rise(&searches, stage.done));
            }
            Event::Note(line) => outer.note(line),
        })
    });
    inner.stage("Searching", "searches", None);
    inner
}

impl Engine for Searcher<'_> {
    type Error = Error;

    fn analyse(&mut self, searches: &[Search], later: u64) -> Result<Vec<Analysis>> {
        self.context.progress.check()?;
        let count = searches.len() as u64;
        let all: u64 = searches.iter().map(|search| search.effort.work()).sum();
        let Some(each) = all.checked_div(count) else { return Ok(Vec::new()) };
        self.asked += each * count;
        self.context.progress.set_total(Some(self.asked + later));
        let progress = weighted(self.context.progress.clone(), each);
        let context = Context { progress: Progress::clone(&progress), ..self.context.clone() };
        let analysed = analyses::analyse(&context, searches)?;
        self.nodes = self.nodes.saturating_add(analysed.nodes);
        self.engine = Some(analysed.engine);
        Ok(analysed.analyses)
    }
}
