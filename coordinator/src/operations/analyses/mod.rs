//! Analyses in and out of the store, in the format of Lichess's evaluations dump. They go out a
//! page at a time, so that neither end holds them all.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    analysis::Analysis,
    message,
    message::Message,
    position::{self, PositionId},
};

use crate::{
    cache::{
        analyses::Stored,
        imported::{self, Batch, Record},
    },
    context::Context,
    error::{Error, Result},
    operations::{Operation, ingest::lines, source::Source},
    store::results::{ANALYSES, IMPORTED},
};

mod dump;

/// A source is taken for something else if this many lines come before its first evaluation.
const HOPELESS_LINES: u64 = 1000;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportAnalyses {
    pub sources: Vec<Source>,
}

/// What came of an import or an export.
#[derive(Default, Serialize, Deserialize)]
pub struct Transferred {
    pub positions: u64,
    pub skipped: u64,
    pub warnings: Vec<Message>,
}

impl Operation for ImportAnalyses {
    const NAME: &'static str = "analyses-import";
    type Output = Transferred;

    fn check(&self) -> Result<()> {
        if self.sources.is_empty() { Err(error!(Invalid, "import-no-source")) } else { Ok(()) }
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.sources
    }

    /// Whatever goes wrong, the positions that were read before it are kept.
    fn run(self, context: &Context) -> Result<Transferred> {
        let (mut import, mut total) = (Batch::default(), Transferred::default());
        let read =
            self.sources.iter().try_for_each(|one| read(context, one, &mut import, &mut total));
        read.and(import.save(&context.store)).map(|()| total)
    }
}

fn read(
    context: &Context,
    source: &Source,
    import: &mut Batch,
    total: &mut Transferred,
) -> Result<()> {
    let name = &source.name;
    let number =
        imported::register(&context.store, name.rsplit(['/', '\\']).next().unwrap_or(name))?;
    let (mut positions, mut skipped, mut first_fault) = (0, 0, None);
    let none = |why: Option<&Message>| {
        let none = message!("import-no-evals", name);
        match why {
            Some(why) => error!(Invalid, "import-refused", none, why),
            None => Error::invalid(none),
        }
    };
    let lost = lines::read_source(context, source, &mut |lines| {
        for &(line, text) in lines.iter().filter(|(_, text)| !text.trim_ascii().is_empty()) {
            match dump::read(text) {
                Ok((position, analyses)) => {
                    let record = Record::new(position::epd(&position), number, &analyses);
                    import.add(&context.store, PositionId::of(&position), &record)?;
                    positions += 1;
                }
                Err(cause) => {
                    first_fault.get_or_insert_with(|| message!("import-line", line, cause));
                    skipped += 1;
                }
            }
            if positions == 0 && skipped == HOPELESS_LINES {
                return Err(none(first_fault.as_ref()));
            }
        }
        Ok(())
    })?;

    if positions == 0 {
        return Err(none(first_fault.as_ref().or(lost.first())));
    }
    let first_skipped = first_fault.map(|fault| message!("import-first-skipped", name, fault));
    total.warnings.extend(first_skipped.into_iter().chain(lost));
    total.positions += positions;
    total.skipped += skipped;
    Ok(())
}

/// About as many analyses as a page has.
const PAGE_ANALYSES: u64 = 4000;

/// Asks for a page: the first, or the one that the last gave as its `next`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExportAnalyses {
    /// An identity of a position, in hexadecimal, since JavaScript would round a number.
    pub page: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    /// Lines of the dump.
    pub text: String,
    pub positions: u64,
    /// Positions that are left out, as their FEN is not known.
    pub skipped: u64,
    pub next: Option<String>,
}

impl Operation for ExportAnalyses {
    const NAME: &'static str = "analyses-export";
    type Output = Page;

    fn run(self, context: &Context) -> Result<Page> {
        let first = u64::from_str_radix(self.page.as_deref().unwrap_or("0"), 16)
            .map_err(|_| error!(Invalid, "export-bad-page"))?;
        let results = context.store.results();
        let pages = 1 + (results.count(IMPORTED) + results.count(ANALYSES)) / PAGE_ANALYSES;
        let last = first.saturating_add(u64::MAX / pages);
        let mut found = BTreeMap::<PositionId, (Option<String>, Vec<Analysis>)>::new();
        for (id, record) in imported::between(&context.store, first, last)? {
            let analyses = record.analyses().collect();
            found.insert(id, (Some(record.epd), analyses));
        }
        for (id, stored) in results.analyses::<Stored>(PositionId(first), PositionId(last))? {
            let (known, all) = found.entry(id).or_default();
            let has_best_move = stored.only.is_empty() && !stored.analysis.variations.is_empty();
            all.extend(has_best_move.then_some(stored.analysis));
            *known = known.take().or(stored.epd);
            keep_deepest(all);
        }
        let mut page = Page::default();
        for (epd, analyses) in found.into_values().filter(|(_, all)| !all.is_empty()) {
            match epd {
                Some(epd) => {
                    page.text += &dump::write(&epd, &analyses);
                    page.positions += 1;
                }
                None => page.skipped += 1,
            }
        }
        Ok(Page { next: last.checked_add(1).map(|next| format!("{next:x}")), ..page })
    }
}

/// Leaves one search for each number of lines, the fewest lines first, as the dump has them.
fn keep_deepest(analyses: &mut Vec<Analysis>) {
    analyses.sort_by_key(|one| (one.variations.len(), Reverse((one.depth, one.nodes))));
    analyses.dedup_by_key(|one| one.variations.len());
}
