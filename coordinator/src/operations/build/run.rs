//! The steps of a build, from its games to its files.

use std::{mem::take, time::Instant};

use shakmaty::Chess;
use tabiya_shared::{
    book,
    games::{Filter, GameCounts, Split},
    message::pretty_json,
    people::OpponentModel,
    position::PositionId,
};

use super::{
    Build, Built,
    constraints::Constraints,
    limits, page, reach, recipe,
    report::{REPORT, Report},
    searcher::Searcher,
    strategy::StrategyName,
    task::Task,
    warnings,
};
use crate::{
    context::Context,
    error::Result,
    operations::{books, focus::Blend, ingest},
    store::Games,
};

pub fn build(build: &Build, context: &Context) -> Result<Built> {
    let began = Instant::now();
    let given = Constraints::new(build, &context.store)?;
    limits::check_room(build, &given.book)?;
    let uses_games =
        build.strategy.is_none_or(StrategyName::needs_games) || !build.games.is_empty();
    let games = uses_games.then(|| ingest::gather(context, &build.games)).transpose()?;
    match games.filter(|games| !games.is_empty()) {
        None => build_for(build, context, &given, None, began),
        Some(games) => games.counting(&build.filter, |counter| {
            build_for(build, context, &given, Some((counter, &games)), began)
        }),
    }
}

/// Builds for the counts of some games, which are drawn from those beside them. It leaves out the
/// fifth that books are judged by.
fn build_for(
    build: &Build,
    context: &Context,
    given: &Constraints,
    games: Option<(&dyn GameCounts, &Games)>,
    began: Instant,
) -> Result<Built> {
    let (counts, games) = games.unzip();
    let counted = counts.map(|counts| counts.counts(&Chess::default()).games.total().games());
    let training = counts.map(Split::Training);
    let counts = training.as_ref().map(|training| training as &dyn GameCounts);
    let has_games = counted.is_some() || build.focus.is_some();
    let name = build.strategy.unwrap_or(if has_games {
        StrategyName::Hybrid
    } else {
        StrategyName::Engine
    });
    if counted == Some(0) {
        bail!(NotFound, "no-game-passes");
    }
    if name.needs_games() && !has_games || counted.is_none() && build.filter != Filter::default() {
        bail!(NotFound, "build-no-games");
    }
    let model = &build.model.clone().unwrap_or_default().for_games(&build.filter);
    let blend = build
        .focus
        .as_ref()
        .map(|focus| Blend::new(focus, counts, model, build.side))
        .transpose()?;
    let counts = blend.as_ref().map(|blend| blend as &dyn GameCounts).or(counts);
    let opponent = OpponentModel { model, games: counts };
    let task = Task { build, given, opponent, games };

    // The engine strategy chooses with no games, and only its report goes by them.
    let gameless = Task { opponent: OpponentModel { model, games: None }, games: None, ..task };
    let mut searcher = Searcher::new(context, build.imported_analyses);
    let mut draft = build
        .strategy()
        .choose(if name == StrategyName::Engine { &gameless } else { &task }, &mut searcher)?;

    let replies = |position: &Chess| {
        let known = draft.replies.get(&PositionId::of(position)).cloned();
        known.unwrap_or_else(|| opponent.replies(position))
    };
    let (mut book, outsiders) =
        reach::ranked(&task, take(&mut draft.entries), take(&mut draft.device_moves), &replies);
    given.edited.reweigh(&mut book);
    let mut reduced = book::reduce(book, &build.keys, &outsiders, build.limit);
    if reduced.book.entries.is_empty() {
        let cause = warnings::limiting_cause(&task);
        bail!(Invalid, "build-no-move", cause);
    }

    let mut report = Report::new(&task, &reduced, &draft, &replies, &context.store)?;
    report.warnings = warnings::of(&task, &reduced, &report.moves, &context.store)?;
    report.strategy = name;
    report.games = counted.unwrap_or(0);
    report.engine = searcher.engine;
    report.nodes = searcher.nodes;
    report.focus = blend.as_ref().map(|blend| blend.report.clone());
    report.seconds = began.elapsed().as_secs_f64();

    given.add_kept_starts(&mut reduced.book);
    let mut files = books::render(
        &reduced.book,
        &build.keys,
        build.format,
        build.name.as_ref(),
        build.platform,
    )?;
    files.insert(books::RECIPE, recipe::write(build, &report));
    files.insert("report.html", page::render(&report, &reduced.book.roots));
    files.insert(REPORT, pretty_json(&report) + "\n");
    Ok(Built { book: reduced.book, files, report })
}
