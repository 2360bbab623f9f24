//! The hybrid and engine strategies: the optimiser, with what it may learn from games.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};
use tabiya_proto::v1::predict_job::Player;
use tabiya_shared::{
    book::{Book, DeviceBook, Entry, Layout},
    line::Line,
    message,
    message::Message,
    optimiser::{Choice, DeviceGame, Optimiser, Settings, TOP_LEVEL},
    position::PositionId,
};

use super::{
    Build,
    device_games::DEVICE_GAME_PLIES,
    outlook::Outlook,
    predictors::Predictors,
    searcher::Searcher,
    task::{Draft, Strategy, Task},
};
use crate::{
    cache::{analyses::check_effort, games::Rounds},
    context::Context,
    error::Result,
    operations::{
        books::starts,
        check_range,
        matches::{Conditions, NamedEngine, Opponent},
    },
};

/// The seed of the games that a book learns from. No match is likely to be given it, so a book is
/// not judged by the games that it has seen.
const LEARNING_SEED: u64 = u64::from_be_bytes(*b"learning");
/// The most games to learn from, of each kind.
const MAX_GAMES: usize = 100_000;
const VARIETY: f64 = 0.2;
const MAX_VARIETY: f64 = 0.9;

#[derive(Clone, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Optimised {
    /// Give up about this fraction of the book's gain for second moves, up to 0.9; 0 gives none
    /// [default: 0.2, but 0 for a plain array with a key table]
    #[arg(long, value_name = "PART", value_parser = part, num_args = 0..=1)]
    #[arg(default_missing_value = "0.25")]
    pub variety: Option<f64>,
    /// Play so many games with the device and the book, and correct the book by their results
    #[arg(long, value_name = "ROUNDS", help_heading = "Device")]
    pub learn: Option<u32>,
    /// The firmware's own engine. Where its move will do, no entry is spent.
    #[arg(skip)]
    pub device: Option<NamedEngine>,
    /// Games of real devices, to correct the book's values by.
    #[arg(skip)]
    pub device_games: Option<Vec<DeviceGame>>,
    /// A network in Lc0's format that predicts people's moves: its file, in Base64.
    #[arg(skip)]
    pub network: Option<String>,
}

/// A fraction, or a percentage with its sign.
fn part(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let number = number.trim().parse::<f64>().map_err(|_| "give a part such as 0.25 or 25%")?;
    Ok(number / whole)
}

impl Strategy for Optimised {
    fn check(&self, build: &Build) -> Result<()> {
        check_range("variety", self.variety.unwrap_or(0.0), 0.0..=MAX_VARIETY)?;
        check_range("learn", self.learn.unwrap_or(0) as usize, 0..=MAX_GAMES)?;
        check_effort(build.least_effort().doubled(TOP_LEVEL)).map_err(|cause| {
            error!(Limit, "top-effort-too-long", plies = TOP_LEVEL, times = 1 << TOP_LEVEL, cause)
        })?;
        if let Some(device) = &self.device {
            device.check("device")?;
            if build.roots.iter().any(|root| root.start != Chess::default()) {
                bail!(Invalid, "device-needs-lines");
            }
        } else if self.learn.is_some() {
            bail!(Invalid, "learn-needs-device");
        }
        let games = self.device_games.as_deref().unwrap_or_default();
        if games.len() > MAX_GAMES {
            bail!(Limit, "too-many-device-games", most = MAX_GAMES);
        }
        if games.iter().any(|game| !(0.0..=1.0).contains(&game.points)) {
            bail!(Invalid, "device-points-range");
        }
        Ok(())
    }

    fn unused_settings(&self) -> Option<Message> {
        if self.variety > Some(0.0) {
            return Some(message!("variety-unused"));
        }
        (*self != Optimised { variety: self.variety, ..Optimised::default() })
            .then(|| message!("optimiser-settings-unused"))
    }

    fn limiting_cause(&self) -> Message {
        message!("optimiser-ran-out")
    }

    fn choose(&self, task: &Task, searcher: &mut Searcher) -> Result<Draft> {
        let Task { build, given, opponent, .. } = *task;
        let (context, budget) = (searcher.context, task.budget());
        searcher.fits_hash = true;
        let (device, name) = self.device.as_ref().map(|one| one.find(context)).transpose()?.unzip();
        let (network, device) = (self.network.as_deref(), device.map(Player::Device));
        let engine = &mut Predictors::new(searcher, network, device, &build.roots)?;
        // Only Tabiya's probe reads these books. An old firmware's own search finds one move a key.
        let has_probe =
            build.keys.is_computed() || build.format != Layout::Array || build.name.is_some();
        let settings = Settings {
            side: build.side,
            roots: starts(&build.roots),
            effort: build.least_effort(),
            threshold: build.threshold(),
            line_bound: build.line_threshold(),
            bonus: build.bonus,
            variety: self.variety.unwrap_or(if has_probe { VARIETY } else { 0.0 }),
            device_loss: engine.device_loss()?,
            has_device: self.device.is_some(),
            has_network: self.network.is_some(),
            threads: context.jobs.threads(),
        };
        // An entry in place of a kept book's device move would cut off the kept entries behind it.
        let kept = given.book.roots.by_position();
        let fixed = |position: &Chess| match (given.lookup.moves(position), kept.get(position)) {
            (moves, Some(play)) if moves.is_empty() => vec![(play, 1)],
            (moves, _) => moves,
        };

        let mut outlook = Outlook { device: name, ..Outlook::default() };
        engine.searcher.stage(message!("stage-choosing"));
        let (sizes, given_moves) = ((budget, build.budget()), (&fixed as _, &given.rules));
        let mut optimiser = Optimiser::run(settings, sizes, opponent, given_moves, engine)?;
        if let Some(games) = &self.device_games {
            engine.searcher.stage(message!("stage-learning-device-games"));
            outlook.from_device_games = Some(optimiser.learn(games, engine)?);
        }
        if let Some((device, rounds @ 1..)) = self.device.as_ref().zip(self.learn) {
            let mut book = given.book.clone();
            book.entries.extend(optimiser.choices().into_iter().map(entry));
            let games = play(context, task, device, &book, rounds)?;
            engine.searcher.stage(message!("stage-learning-own-games"));
            outlook.from_own_games = Some(optimiser.learn(&games, engine)?);
        }
        let entries: Vec<Entry> = optimiser.choices().into_iter().map(entry).collect();

        let device_moves: Vec<Line> =
            optimiser.device_moves().iter().map(|one| engine.whole(one)).collect();

        let moves: Vec<_> =
            given.book.entries.iter().chain(&entries).filter_map(Entry::step).collect();
        let after = moves.iter().filter_map(|(position, play)| position.clone().play(*play).ok());
        let their_turns =
            after.chain(device_moves.iter().map(Line::end)).chain(starts(&build.roots));
        let replies = their_turns.map(|at| (PositionId::of(&at), optimiser.replies(&at))).collect();
        let scores = optimiser.assess(&moves, engine)?;
        // Pinned and kept moves have their scores only now, and may be traps too.
        let traps = optimiser.traps(engine)?;
        outlook.forecast = optimiser.forecast();
        let steps = moves.iter().map(|(position, play)| (PositionId::of(position), *play));
        let scores = steps.zip(scores).collect();
        Ok(Draft { entries, scores, device_moves, replies, outlook: Some(outlook), traps })
    }
}

fn entry(choice: Choice) -> Entry {
    Entry::new(Line::at(choice.position), choice.play, choice.weight)
}

/// Plays the device with `book` against the people whom the book is for.
fn play(
    context: &Context,
    Task { build, opponent: people, .. }: &Task,
    device: &NamedEngine,
    book: &Book,
    count: u32,
) -> Result<Vec<DeviceGame>> {
    let conditions = Conditions {
        device: device.clone(),
        opponent: build.optimised.network.clone().map_or(Opponent::Club, Opponent::Network),
        drawn_moves: None,
        filter: build.filter.clone(),
        seed: LEARNING_SEED,
    };
    let players = conditions.players_following(context, people.games)?;
    let task = players.with(DeviceBook::new(book, &build.keys), None);
    context.progress.stage(message!("stage-playing-to-learn"), "games", Some(count.into()));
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_part_is_a_fraction_or_a_percentage() {
        assert_eq!((super::part("25%"), super::part("0.25")), (Ok(0.25), Ok(0.25)));
    }
}
