//! Measures what books are worth: the device plays with each, and with none, against one opponent
//! who has the same luck in all games of a round.
//!
//! Rounds are counted in their order whatever order they are played in, so a match that stops by
//! itself stops at the same round with any workers.

mod conditions;
mod identify;
mod owners;
mod report;
mod scoring;
mod tally;

pub use conditions::{Conditions, DEFAULT_EFFORT, NamedEngine, Opponent, network_file};
pub use identify::Identify;
pub use report::{MatchReport, SprtResult, StoppedBy, with_margin};
use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_shared::{
    analysis::Effort,
    book::DeviceBook,
    matches::{Comparison, GAMES_PER_OWNER, Sprt},
    message,
    message::Message,
    side::Side,
};

use self::{report::BookResult, scoring::QUICK_PLIES, tally::Tally};
use super::Operation;
use crate::{
    cache::{
        analyses::{check_effort, out_of_range},
        games::Rounds,
        typical_loss::typical_loss,
    },
    context::Context,
    error::{Error, Kind, Result},
};

pub const MAX_BOOKS: usize = 32;
/// The most games for each book.
pub const MAX_ROUNDS: u32 = 1_000_000;
/// The most games that are written as PGN, which takes about 200 MB.
const MAX_PGN_GAMES: u64 = 250_000;
/// The games for each book, unless the match stops by itself.
const ROUNDS: u32 = 1_000;
/// The most games for each book by default, if it does.
const ROUNDS_IF_STOPPING: u32 = 50_000;
/// What the games with no book are called.
const NO_BOOK: &str = "none";

/// Plays a device with each of some books, and with none.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Match {
    pub books: Vec<NamedBook>,
    pub conditions: Conditions,
    /// The device's side. By default, the sides that the books have a first move for.
    pub side: Option<Side>,
    /// The most games for each book. By default 1,000, or 50,000 with `precision` or `sprt`.
    pub rounds: Option<u32>,
    /// Stop once every book's interval reaches no further than this many Elo either way.
    pub precision: Option<f64>,
    /// Stop once this test has decided how much stronger the first of two books is.
    pub sprt: Option<Sprt>,
    /// Stop each game at move 12, and score it by a search of this effort.
    pub quick: Option<Effort>,
    /// Play so many owners, who repeat their wins, in place of rounds against strangers.
    pub owners: Option<u32>,
    /// Whether to give the games as PGN.
    #[serde(default)]
    pub pgn: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedBook {
    pub name: String,
    pub book: DeviceBook,
}

#[derive(Serialize, Deserialize)]
pub struct Played {
    #[serde(flatten)]
    pub report: MatchReport,
    /// Its games, if they were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pgn: Option<String>,
}

impl Operation for Match {
    const NAME: &'static str = "match";
    type Output = Played;

    fn check(&self) -> Result<()> {
        if !(1..=MAX_BOOKS).contains(&self.books.len()) {
            bail!(Limit, "match-book-count", most = MAX_BOOKS);
        }
        if let Some(owners) = self.owners {
            let has_own_end =
                self.rounds.is_some() || self.precision.is_some() || self.sprt.is_some();
            let most = MAX_ROUNDS / GAMES_PER_OWNER;
            if has_own_end || self.quick.is_some() || !(1..=most).contains(&owners) {
                bail!(Invalid, "match-owners", most);
            }
        }
        if !(1..=MAX_ROUNDS).contains(&self.most_rounds()) {
            return Err(out_of_range(message!("setting-rounds"), MAX_ROUNDS));
        }
        if self.pgn && self.games_in(self.most_rounds()) > MAX_PGN_GAMES {
            bail!(Limit, "match-pgn-games", most = MAX_PGN_GAMES);
        }
        if self.precision.is_some_and(|elo| !elo.is_finite() || elo <= 0.0) {
            bail!(Invalid, "match-precision");
        }
        if let Some(Sprt { elo0, elo1 }) = self.sprt {
            if !(-1000.0 <= elo0 && elo0 < elo1 && elo1 <= 1000.0) {
                bail!(Invalid, "match-sprt-range");
            }
            if self.books.len() != 2 {
                bail!(Invalid, "match-sprt-books");
            }
        }
        for NamedBook { book, .. } in &self.books {
            book.keys().scheme.check().map_err(Error::invalid)?;
        }
        self.quick.map_or(Ok(()), check_effort)?;
        self.conditions.check()
    }

    fn run(self, context: &Context) -> Result<Played> {
        self.check()?;
        let progress = &context.progress;
        let knows = |at: &Chess| self.books.iter().any(|named| !named.book.moves(at).is_empty());
        let side = self.side.unwrap_or_else(|| Side::of_book(&[Chess::default()], &knows));
        if self.quick.is_some() {
            context.jobs.engine()?;
        }
        let players = self.conditions.players(context)?;
        let loss = self.quick.map(|_| typical_loss(context, &players.device)).transpose()?;
        let books = self.books.iter().map(|named| named.book.clone());
        let task = |book| players.with(book, self.quick.map(|_| QUICK_PLIES));
        let mut tasks: Vec<_> =
            [DeviceBook::default()].into_iter().chain(books.clone()).map(task).collect();

        if self.owners.is_some() {
            let forgetful = books.map(|book| task(book).with_owner(false));
            tasks = tasks.into_iter().map(|task| task.with_owner(true)).chain(forgetful).collect();
        }
        // No book, each book, and against owners each again with no memory of losses.
        let mut tallies: Vec<_> = tasks.iter().map(|_| Tally::default()).collect();
        // The first book against the last.
        let (mut duel, last) = (Comparison::default(), self.books.len());
        let mut rounds = Rounds::new(context, tasks, side, self.most_rounds())?;

        let is_fixed = self.precision.is_none() && self.sprt.is_none();
        let total = is_fixed.then(|| self.games_in(self.most_rounds()));
        progress.stage(message!("stage-playing"), "games", total);

        let (mut pgn, mut count) = (self.pgn.then(String::new), 0);
        let mut failure = None;
        let stopped_by = 'playing: loop {
            let games = match rounds
                .next_batch()
                .and_then(|batch| scoring::score(context, batch.concat(), self.quick.zip(loss)))
            {
                Err(error) if error.kind == Kind::Job && count > 0 => {
                    progress.note(message!("match-cut-short", count));
                    failure = Some(error.message);
                    break StoppedBy::Failure;
                }
                games => games?,
            };
            for round in games.chunks(tallies.len()) {
                count += 1;
                tallies.iter_mut().zip(round).for_each(|(tally, game)| tally.add(game, &round[0]));
                duel.add(round[1].points, round[last].points);
                let names = [NO_BOOK].into_iter().chain(self.books.iter().map(|b| &b.name[..]));
                if let Some(text) = &mut pgn {
                    for (game, book) in round.iter().zip(names) {
                        *text += &format!("{}\n", scoring::pgn(game, count, book, &players.names));
                    }
                }
                if let Some(reason) = self.reason_to_stop(&tallies[1..=last], &duel, count) {
                    break 'playing reason;
                }
            }
            progress.rename(self.so_far(&tallies[1..=last], &duel));
            progress.advance(games.len() as u64);
        };
        let stored = self.games_in(count).saturating_sub(rounds.played);
        progress.note(message!("match-played", played = rounds.played, stored));
        drop(rounds);

        let (books, [device, opponent]) = (self.results(context, &tallies)?, players.names);
        for idle in books.iter().filter(|book| book.book_moves_per_game == 0.0) {
            progress.note(message!("match-idle-book", book = idle.book));
        }
        let report = MatchReport {
            device,
            opponent,
            side,
            seed: self.conditions.seed,
            quick: self.quick.is_some(),
            stopped_by,
            failure,
            baseline: tallies[0].results(&context.store)?,
            baseline_owners: self.owners.map(|_| tallies[0].owner_scores()),
            books,
            sprt: self.sprt.map(|test| SprtResult {
                test,
                accepted: test.decision(&duel),
                llr: test.llr(&duel),
                elo: duel.elo().value,
                elo_interval: duel.elo().interval(),
            }),
        };
        Ok(Played { report, pgn })
    }
}

impl Match {
    fn most_rounds(&self) -> u32 {
        let stops = self.precision.is_some() || self.sprt.is_some();
        let rounds =
            self.rounds.or(self.owners.map(|owners| owners.saturating_mul(GAMES_PER_OWNER)));
        rounds.unwrap_or(if stops { ROUNDS_IF_STOPPING } else { ROUNDS })
    }

    fn games_in(&self, rounds: u32) -> u64 {
        let per_book = if self.owners.is_some() { 2 } else { 1 };
        u64::from(rounds) * (per_book * self.books.len() as u64 + 1)
    }

    fn reason_to_stop(&self, books: &[Tally], duel: &Comparison, rounds: u32) -> Option<StoppedBy> {
        let is_precise = |elo| books.iter().all(|book| book.elo().margin() <= elo);
        if self.sprt.is_some_and(|test| test.decision(duel).is_some()) {
            Some(StoppedBy::Sprt)
        } else if self.precision.is_some_and(is_precise) {
            Some(StoppedBy::Precision)
        } else {
            (rounds >= self.most_rounds()).then_some(StoppedBy::Rounds)
        }
    }

    fn so_far(&self, books: &[Tally], duel: &Comparison) -> Message {
        let elos = books.iter().map(Tally::elo);
        let elos: Vec<_> = elos.map(|elo| with_margin(elo.value, elo.interval())).collect();
        let elo = elos.join(", ");
        let Some(test) = self.sprt else {
            return message!("stage-playing-elo", elo);
        };
        let llr = format!("{:.2}", test.llr(duel));
        message!("stage-playing-sprt", elo, llr)
    }

    fn results(&self, context: &Context, tallies: &[Tally]) -> Result<Vec<BookResult>> {
        let (baseline, mut results) = (&tallies[0], Vec::new());
        for (number, NamedBook { name, book }) in (1..).zip(&self.books) {
            let tally: &Tally = &tallies[number];
            let mut result = tally.book_result(name.clone(), baseline, &context.store)?;
            if let Some(without_memory) = tallies.get(number + self.books.len()) {
                result.owners = Some(tally.owners_result(without_memory, book));
                result.elo_interval = tally.owners_elo_interval(baseline);
            }
            results.push(result);
        }
        Ok(results)
    }
}
