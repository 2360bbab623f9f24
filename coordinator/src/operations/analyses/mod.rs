//! Analyses in and out of the store, in the format of Lichess's evaluations dump. They go out a
//! page at a time, so that neither end holds them all.

use std::{cmp::Reverse, collections::BTreeMap};

use prost::Message as _;

use serde::{Deserialize, Serialize};

use tabiya_shared::{
    analysis::Analysis,
    message,
    message::Message,
    position::{self, PositionId},
};

use crate::{
    cache::{
        analyses,
        imported::{self, Record},
    },
    context::Context,
    error::{Error, Result},
    operations::{Operation, ingest::lines, source::Source},
    store::imported::{Import, Imported},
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
        let (mut import, mut total) = (Import::begin(&context.store)?, Transferred::default());
        let read =
            self.sources.iter().try_for_each(|one| read(context, one, &mut import, &mut total));
        let stored = import.finish(Record::combine, &context.progress);
        read.and(stored).map(|()| total)
    }
}

fn read(
    context: &Context,
    source: &Source,
    import: &mut Import,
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
                    import.add(PositionId::of(&position), record.encode_to_vec())?;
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

/// About as many imported positions as a page has.
const PAGE_POSITIONS: usize = 4000;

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
        // A page stays within one first byte, by which the store's own searches are found.
        let mut last = first | u64::MAX >> 8;
        let rows = Imported::of(&context.store)?.rows(first, last, PAGE_POSITIONS)?;
        if rows.len() >= PAGE_POSITIONS {
            last = rows[rows.len() - 1].0;
        }
        let mut found = BTreeMap::<PositionId, (Option<String>, Vec<Analysis>)>::new();
        for (key, bytes) in rows {
            let record = Record::read(&bytes)?;
            let analyses = record.analyses().collect();
            found.insert(PositionId(key), (Some(record.epd), analyses));
        }
        let mut page = Page::default();
        for (id, stored) in analyses::with_first_byte(&context.store, (first >> 56) as u8)? {
            if (first..=last).contains(&id.0) {
                let (known, all) = found.entry(id).or_default();
                let has_best_move =
                    stored.only.is_empty() && !stored.analysis.variations.is_empty();
                all.extend(has_best_move.then_some(stored.analysis));
                *known = known.take().or(stored.epd);
                keep_deepest(all);
            }
        }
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
