//! The hybrid and engine strategies: the optimiser, with what it may learn from games.

use shakmaty::{Chess, Position};
use tabiya_shared::{
    book::{Book, DeviceBook, Entry},
    line::Line,
    optimiser::{Choice, DeviceGame, OpponentModel, Optimiser, Settings},
    position::PositionId,
};

use super::{
    Outlook, Searcher,
    advisers::Predictors,
    device_games::DEVICE_GAME_PLIES,
    outlook::ReportedTrap,
    task::{Draft, Task},
};
use crate::{
    context::Context,
    engines::games::Rounds,
    error::Result,
    operations::{
        books::starts,
        matches::{Conditions, NamedEngine, Opponent},
    },
};

/// The seed of the games that a book learns from. No match is likely to be given it, so a book is
/// not judged by the games that it has seen.
const LEARNING_SEED: u64 = u64::from_be_bytes(*b"learning");

pub fn choose(task: &Task, searcher: &mut Searcher) -> Result<Draft> {
    let opponent = task.opponent;
    let (Task { build, tailoring, given, .. }, budget) = (task, task.budget());
    let settings = Settings {
        side: build.side,
        roots: starts(&build.roots),
        effort: build.least_effort(),
        threshold: build.threshold,
        bonus: build.bonus,
        variety: build.variety,
    };
    // An entry in place of a kept book's device move would cut off the kept entries behind it.
    let kept = given.book.roots.by_position();
    let fixed = |position: &Chess| match (given.lookup.moves(position), kept.get(position)) {
        (moves, Some(play)) if moves.is_empty() => vec![(play, 1)],
        (moves, _) => moves,
    };
    let mut optimiser = Optimiser::new(settings, build.budget(), opponent, &fixed, &given.rules);
    optimiser.use_threads(searcher.context.jobs.threads());
    tailoring.line_threshold.into_iter().for_each(|bound| optimiser.bound_lines(bound));
    let (context, mut outlook) = (searcher.context, Outlook::default());
    let engine = &mut Predictors::new(searcher, tailoring, &build.roots)?;
    outlook.device = engine.device_name();

    engine.searcher.stage("Choosing and checking moves");
    optimiser.draft(budget, engine)?;
    if let Some(games) = &tailoring.device_games {
        engine.searcher.stage("Learning from the devices' games");
        outlook.from_device_games = Some(optimiser.learn(games, budget, engine)?);
    }
    if let Some((device, rounds @ 1..)) = tailoring.device.as_ref().zip(tailoring.learn) {
        let mut book = given.book.clone();
        book.entries.extend(optimiser.draft(budget, engine)?.into_iter().map(entry));
        let games = play(context, task, opponent, device, &book, rounds)?;
        engine.searcher.stage("Learning from those games");
        outlook.from_own_games = Some(optimiser.learn(&games, budget, engine)?);
    }
    let entries: Vec<Entry> = optimiser.choose(budget, engine)?.into_iter().map(entry).collect();
    outlook.forecast = optimiser.forecast();
    let device_moves: Vec<Line> =
        optimiser.device_moves().iter().map(|one| engine.whole(one)).collect();

    let moves: Vec<_> = given.book.entries.iter().chain(&entries).filter_map(Entry::step).collect();
    let after = moves.iter().filter_map(|(position, play)| position.clone().play(*play).ok());
    let their_turns = after.chain(device_moves.iter().map(Line::end)).chain(starts(&build.roots));
    let replies = their_turns.map(|at| (PositionId::of(&at), optimiser.replies(&at))).collect();
    let scores = optimiser.assess(&moves, engine)?;
    // Pinned and kept moves have their scores only now, and may be traps too.
    outlook.traps = optimiser.traps(engine)?.iter().map(ReportedTrap::from).collect();
    let steps = moves.iter().map(|(position, play)| (PositionId::of(position), *play));
    let scores = steps.zip(scores).collect();
    Ok(Draft { entries, scores, device_moves, replies, outlook: Some(outlook) })
}

fn entry(choice: Choice) -> Entry {
    Entry::new(Line::at(choice.position), choice.play, choice.weight)
}

/// Plays the device with `book` against the people whom the book is for.
fn play(
    context: &Context,
    Task { build, tailoring, .. }: &Task,
    people: OpponentModel,
    device: &NamedEngine,
    book: &Book,
    count: u32,
) -> Result<Vec<DeviceGame>> {
    let conditions = Conditions {
        device: device.clone(),
        opponent: tailoring.network.clone().map_or(Opponent::Club, Opponent::Network),
        drawn_moves: None,
        filter: build.filter.clone(),
        seed: LEARNING_SEED,
    };
    let players = conditions.players_following(context, people.games)?;
    let task = players.with(DeviceBook::new(book, &build.keys), None);
    context.progress.stage("Playing games to learn from", "games", Some(count.into()));
    let (mut rounds, mut games) =
        (Rounds::new(context, vec![task], build.side, count)?, Vec::new());
    while let batch @ [_, ..] = &rounds.next_batch()?[..] {
        context.progress.advance(batch.len() as u64);
        games.extend(batch.iter().flatten().map(|game| {
            let moves = game.line.moves.iter().take(DEVICE_GAME_PLIES).copied().collect();
            let (line, is_white) = (Line { moves, ..Line::default() }, game.color.is_white());
            DeviceGame { line, is_white, points: game.points() }
        }));
    }
    Ok(games)
}
