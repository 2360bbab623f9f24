//! Reads evaluations into the store.

use prost::Message as _;
use serde::{Deserialize, Serialize};
use tabiya_shared::{
    message,
    message::Message,
    position::{self, PositionId},
};

use super::dump;
use crate::{
    cache::imported::{self, Record},
    context::Context,
    error::{Error, Result},
    operations::{Operation, ingest::lines, source::Source},
    store::imported::Import,
};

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
