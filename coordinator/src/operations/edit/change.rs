//! One request to edit: plan it, look for what the user should hear first, and carry it out.

use serde::{Deserialize, Serialize};
use shakmaty::Position;
use tabiya_shared::{book::Entry, line::Line, message::Message};

use super::{
    OpenBooks,
    draft::Draft,
    engine,
    listing::{LOSS_CP, Shown},
    marks::Mark,
    plan::{self, Change},
    records::Check,
    summary::Summary,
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
    unreachable: Sample,
    #[serde(flatten)]
    checked: Checked,
}

/// What the engine made of some new moves.
#[derive(Serialize, Deserialize)]
pub struct Checked {
    losses: Vec<Loss>,
    /// How many it did not look at, and why not if it failed.
    unchecked: usize,
    engine_error: Option<Message>,
    book: Summary,
}

/// A new move that is much worse than the engine's.
#[derive(Serialize, Deserialize)]
struct Loss {
    #[serde(flatten)]
    line: Shown,
    loss_cp: i32,
    best: String,
    mate: Option<i32>,
}

#[derive(Serialize, Deserialize)]
struct Sample {
    total: usize,
    listed: Vec<Shown>,
}

impl Sample {
    fn of(all: Vec<Entry>) -> Sample {
        Sample { total: all.len(), listed: all.iter().take(LISTED).map(Shown::entry).collect() }
    }
}

impl Checked {
    fn of(draft: &Draft, lines: &[Line], error: Option<Error>) -> Checked {
        let (mut losses, mut unchecked) = (Vec::new(), 0);
        for line in lines {
            match draft.check_of(line) {
                Some(&Check { loss_cp, ref best, mate, .. }) if loss_cp > LOSS_CP => {
                    losses.push(Loss { line: Shown::new(line), loss_cp, best: best.clone(), mate });
                }
                Some(_) => {}
                None => unchecked += 1,
            }
        }
        let engine_error = error.map(|error| error.message);
        Checked { losses, unchecked, engine_error, book: Summary::of(draft) }
    }
}

impl Operation for EditBook {
    const NAME: &'static str = "books-edit";
    type Output = Outcome;

    fn run(self, context: &Context) -> Result<Outcome> {
        let (books, id) = (OpenBooks::of(&context.store), &self.book);
        let names_row = matches!(self.change, Change::RemoveEntry(_) | Change::RemoveLine(_));
        if names_row && self.revision.is_none() {
            bail!(Invalid, "editor-no-revision");
        }
        let change = match &self.change {
            Change::Fill(line) => fill(context, &books, id, line)?,
            other => other.clone(),
        };
        // The book is not held while the engine thinks, so a plan can go stale and be made again.
        loop {
            let (plan, to_check, planned_at) = books.with(id, |draft| {
                draft.expect(self.revision)?;
                if matches!(change, Change::Add { .. }) && Summary::of(draft).foreign_keys {
                    bail!(Invalid, "editor-foreign-keys");
                }
                let plan = plan::plan(draft, &change, self.prune)?;
                let unknown = plan.new.iter().filter(|line| draft.check_of(line).is_none());
                let to_check: Vec<_> = unknown.filter(|_| !self.accept).cloned().collect();
                Ok((plan, to_check, draft.revision()))
            })?;
            let (checks, error) = engine::check(context, &to_check);
            // A client that has left has not heard the warnings.
            context.progress.check()?;
            let has_workers = context.jobs.require_workers().is_ok();
            let outcome = books.with(id, |draft| {
                draft.note_checks(checks)?;
                if draft.revision() != planned_at {
                    return Ok(None);
                }
                let mut checked = Checked::of(draft, &plan.new, error);
                let warns = !checked.losses.is_empty() || has_workers && checked.unchecked > 0 || !self.prune && !plan.stranded.is_empty() || !plan.unreachable.is_empty()
// Whoever fills a gap means to lose no move.
|| matches!(self.change, Change::Fill(_)) && !plan.removed.is_empty();
let applied = self.accept || !warns;
                if applied && !plan.steps.is_empty() {
                    draft.commit(plan.steps)?;
                    checked.book = Summary::of(draft);
                }
                let [added, removed, stranded, unreachable] =
                    [plan.added, plan.removed, plan.stranded, plan.unreachable]
                        .map(Sample::of);
                Ok(Some(Outcome { applied, added, removed, stranded, unreachable, checked }))
            })?;
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
        }
    }
}

/// Adds `line` and an answer to it. If that is the engine's choice, it needs no second look.
fn fill(context: &Context, books: &OpenBooks, id: &str, line: &Line) -> Result<Change> {
    let position = line.end();
    let allowed: Vec<_> = books.with(id, |draft| {
        let moves = position.legal_moves().into_iter();
        Ok(moves.filter(|&m| !draft.marks.is(Mark::Ban, &position, m)).collect())
    })?;
    let (m, is_engines) = engine::choose(context, &position, &allowed)?;
    let line = line.then(m);
    if is_engines && allowed.len() == position.legal_moves().len() {
        let check = Check { line: line.clone(), loss_cp: 0, best: String::new(), mate: None };
        books.with(id, |draft| draft.note_checks(vec![check]))?;
    }
    Ok(Change::Add { lines: vec![line], side: position.turn().into(), alternative: false })
}

/// Has the engine check the new moves that went in unchecked.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckBook {
    #[serde(default)]
    pub book: String,
}

impl Operation for CheckBook {
    const NAME: &'static str = "books-check";
    type Output = Checked;

    fn run(self, context: &Context) -> Result<Checked> {
        let books = OpenBooks::of(&context.store);
        let lines: Vec<_> =
            books.with(&self.book, |draft| Ok(draft.unchecked().into_iter().cloned().collect()))?;
        let (checks, error) = engine::check(context, &lines);
        books.with(&self.book, |draft| {
            if !checks.is_empty() {
                draft.note_checks(checks)?;
                draft.changed()?;
            }
            Ok(Checked::of(draft, &lines, error))
        })
    }
}
