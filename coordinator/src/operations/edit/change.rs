//! One request to edit: plan it, look for what the user should hear first, and carry it out.

use serde::{Deserialize, Serialize};
use shakmaty::Position;
use tabiya_shared::book::Entry;

use super::{
    OpenBooks,
    draft::Mark,
    engine::{self, Loss},
    listing::{Shown, Summary},
    plan::{self, Change},
};
use crate::{
    context::Context,
    error::{Error, Result},
    operations::Operation,
};

/// Entries of one kind that an answer names.
const LISTED: usize = 20;

/// Makes one edit, unless there are warnings to accept first.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EditBook {
    #[serde(default)]
    pub book: String,
    change: Change,
    /// The revision that the client has seen. Ids of rows mean nothing without it.
    revision: Option<u64>,
    /// Whether to go ahead whatever the warnings.
    #[serde(default)]
    accept: bool,
    /// Whether to remove stranded entries too.
    #[serde(default)]
    prune: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    /// False if there are warnings to accept first.
    applied: bool,
    added: Sample,
    removed: Sample,
    stranded: Sample,
    losses: Vec<Loss>,
    /// New moves that the engine did not look at, and why not if it failed.
    unchecked: usize,
    engine_error: Option<String>,
    book: Summary,
}

#[derive(Serialize, Deserialize)]
struct Sample {
    total: usize,
    listed: Vec<Shown>,
}

impl Sample {
    fn of<T>(all: &[T], show: fn(&T) -> Shown) -> Sample {
        Sample { total: all.len(), listed: all.iter().take(LISTED).map(show).collect() }
    }
}

impl Operation for EditBook {
    const NAME: &'static str = "books-edit";
    type Output = Outcome;

    fn run(self, context: &Context) -> Result<Outcome> {
        let EditBook { book: id, mut change, revision, accept, prune } = self;
        let books = OpenBooks::of(&context.store)?;
        if revision.is_none() && matches!(change, Change::RemoveEntry(_) | Change::RemoveLine(_)) {
            return Err(Error::invalid("give the revision that the row's id comes from"));
        }
        let is_engines_own = matches!(change, Change::Fill(_));
        if let Change::Fill(line) = change {
            let position = line.end();
            let allowed: Vec<_> = books.with(&id, |draft| {
                let moves = position.legal_moves().into_iter();
                Ok(moves.filter(|&m| draft.mark(&position, m) != Some(Mark::Ban)).collect())
            })?;
            let (side, m) = (position.turn().into(), engine::choose(context, &position, &allowed)?);
            change = Change::Add { lines: vec![line.then(m)], side, alternative: false };
        }
        // The book is not held while the engine thinks, so a plan can go stale and be made again.
        loop {
            let (plan, planned_at) = books.with(&id, |draft| {
            draft.expect(revision)?;
            if matches!(change, Change::Add { .. }) && Summary::of(draft).foreign_keys {
                return Err(Error::invalid(
                    "the book's keys come from another table, so the device would not find a new \
                     entry; open the book again with its zobrist_table.h",
                ));
            }
            Ok((plan::plan(draft, &change, prune)?, draft.revision()))
        })?;
            let new = if accept || is_engines_own { &[][..] } else { &plan.added };
            let (losses, unchecked, engine_error) = match engine::losses(context, new) {
                Ok(losses) => (losses, new.len().saturating_sub(engine::MAX_CHECKED), None),
                Err(error) => (Vec::new(), new.len(), Some(error.message)),
            };
            // A client that has left has not heard the warnings.
            context.progress.check()?;
            let applied = accept || losses.is_empty() && (prune || plan.stranded.is_empty());
            let outcome = books.with(&id, |draft| {
                if draft.revision() != planned_at {
                    return Ok(None);
                }
                if applied && !plan.steps.is_empty() {
                    draft.commit(plan.steps)?;
                }
                let entries = |all: &[Entry]| Sample::of(all, Shown::entry);
                let (added, book) = (Sample::of(&plan.added, Shown::new), Summary::of(draft));
                let (removed, stranded) = (entries(&plan.removed), entries(&plan.stranded));
                Ok(Some(Outcome {
                    applied,
                    added,
                    removed,
                    stranded,
                    losses,
                    unchecked,
                    engine_error,
                    book,
                }))
            })?;
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
        }
    }
}
