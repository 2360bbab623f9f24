//! What a build must tell its user about the book that came of it.

use rustc_hash::FxHashSet;
use tabiya_shared::{
    book::{Entry, Limit, Reduced},
    line::Line,
    message,
    message::Message,
};

use super::{
    report::BookMove,
    task::{Strategy, Task},
};
use crate::{error::Result, operations::openings::Names, store::Store};

/// Only so many bans are looked up by name, as a file of them may hold thousands.
const NAMED_BANS: usize = 100;

/// What limits the entries that the task's strategy finds, and how to get more.
pub fn limiting_cause(Task { build, given, .. }: &Task) -> Message {
    let cause = build.strategy().limiting_cause();
    if build.roots.is_empty() && given.bans.is_empty() && build.openings.ban_openings.is_empty() {
        return cause;
    }
    message!("check-roots-and-bans", cause)
}

/// The warnings for a book with these `moves`.
pub fn of(
    task: &Task,
    reduced: &Reduced,
    moves: &[BookMove],
    store: &Store,
) -> Result<Vec<Message>> {
    let Task { build, given, .. } = task;
    let mut warnings = given.warnings.clone();
    warnings.extend(reduced.report.warnings());
    let losses = moves.iter().filter_map(|one| Some((one.loss_cp?, one.line.as_str())));
    let unsound = losses.filter(|(loss, _)| *loss > build.threshold());
    if let Some((loss, worst)) = unsound.clone().max_by_key(|(loss, _)| *loss) {
        warnings.push(message!(
            "given-moves-unsound",
            count = unsound.count(),
            threshold = build.threshold().0,
            worst,
            loss = loss.0
        ));
    }
    if let blind @ 1.. = given.book.entries.iter().map(Entry::step).filter(Option::is_none).count()
    {
        warnings.push(message!("kept-without-position", blind));
    }
    let entries = reduced.book.entries.len();
    let room = match build.limit {
        Limit::Entries(budget) => budget,
        Limit::Bytes(layout, bytes) => layout.capacity(bytes, true),
    };
    if task.budget() == 0 {
        warnings.push(message!("given-fill-book"));
    } else if entries + reduced.report.dropped.len() < room && reduced.report.trimmed == 0 {
        let cause = limiting_cause(task);
        warnings.push(message!("too-few-entries", entries, room, cause));
    }
    if build.level.rating.is_none() && build.threshold() > build.level.threshold() {
        warnings.push(message!("high-threshold"));
    }
    warnings.extend(open_doors(&build.preferences.bans, &reduced.book.entries, store)?);
    Ok(warnings)
}

/// A ban is on one move, but is often meant for the opening that it names. Says where the book
/// still plays that opening.
fn open_doors(bans: &[Line], entries: &[Entry], store: &Store) -> Result<Vec<Message>> {
    let (mut named, mut seen) = (Vec::new(), FxHashSet::default());
    for line in bans.iter().take(NAMED_BANS) {
        let opening = store.opening(&line.end())?.filter(|one| seen.insert(one.name.clone()));
        named.extend(opening.map(|opening| (line, opening.name)));
    }
    if named.is_empty() {
        return Ok(Vec::new());
    }
    let (names, played) =
        (Names::of(store)?, Vec::from_iter(entries.iter().filter_map(Entry::played)));
    let door = |(line, name): (&Line, String)| {
        let ban = names.ban(&names.select(&name).ok()?);
        let is_same_side = |other: &&Line| other.moves.len() % 2 == line.moves.len() % 2;
        let way = played.iter().filter(is_same_side).find(|other| ban.contains(&other.end()))?;
        Some(message!("ban-is-one-move", line, way, name = format!("{name:?}")))
    };
    Ok(named.into_iter().filter_map(door).collect())
}
