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
use shakmaty::{Chess, Position};
use tabiya_shared::{
    analysis::Effort,
    book::DeviceBook,
    matches::{Comparison, GAMES_PER_OWNER, Sprt},
    message,
    message::Message,
    position,
    side::Side,
};

use self::{owners::OwnersTally, scoring::QUICK_PLIES, tally::Tally};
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
    #[serde(default)]
    pub side: Option<Side>,
    /// The most games for each book. By default 1,000, or 50,000 with `precision` or `sprt`.
    #[serde(default)]
    pub rounds: Option<u32>,
    /// Stop once every book's interval reaches no further than this many Elo either way.
    #[serde(default)]
    pub precision: Option<f64>,
    /// Stop once this test has decided how much stronger the first of two books is.
    #[serde(default)]
    pub sprt: Option<Sprt>,
    /// Stop each game at move 12, and score it by a search of this effort.
    #[serde(default)]
    pub quick: Option<Effort>,
    /// Play so many owners, who repeat their wins, in place of rounds against strangers.
    #[serde(default)]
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

/// A match so far.
struct Standings {
    baseline: Tally,
    books: Vec<Tally>,
    /// The first book against the last.
    duel: Comparison,
    /// Against owners: no book, each book, and each again with no memory of losses.
    owners: Vec<OwnersTally>,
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
        let (progress, side) = (&context.progress, self.side.unwrap_or_else(|| self.books_side()));
        if self.quick.is_some() {
            context.jobs.engine()?;
        }
        let players = self.conditions.players(context)?;
        let loss = self.quick.map(|_| typical_loss(context, &players.device)).transpose()?;
        let books = self.books.iter().map(|named| named.book.clone());
        let task = |book| players.with(book, self.quick.map(|_| QUICK_PLIES));
        let mut tasks: Vec<_> =
            [DeviceBook::default()].into_iter().chain(books.clone()).map(task).collect();
        let mut owners = Vec::new();
        if self.owners.is_some() {
            let forgetful = books.map(|book| task(book).with_owner(false));
            tasks = tasks.into_iter().map(|task| task.with_owner(true)).chain(forgetful).collect();
            owners.resize(tasks.len(), OwnersTally::default());
        }
        let mut rounds = Rounds::new(context, tasks, side, self.most_rounds())?;

        let is_fixed = self.precision.is_none() && self.sprt.is_none();
        let total = is_fixed.then(|| self.games_in(self.most_rounds()));
        progress.stage(message!("stage-playing"), "games", total);
        let books = self.books.iter().map(|_| Tally::default()).collect();
        let mut standings =
            Standings { baseline: Tally::default(), books, duel: Default::default(), owners };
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
            for round in games.chunks(self.games_in(1) as usize) {
                count += 1;
                standings.add(round);
                let names = [NO_BOOK].into_iter().chain(self.books.iter().map(|b| &b.name[..]));
                if let Some(text) = &mut pgn {
                    for (game, book) in round.iter().zip(names) {
                        *text += &format!("{}\n", scoring::pgn(game, count, book, &players.names));
                    }
                }
                if let Some(reason) = self.reason_to_stop(&standings, count) {
                    break 'playing reason;
                }
            }
            progress.rename(self.so_far(&standings));
            progress.advance(games.len() as u64);
        };
        let stored = self.games_in(count).saturating_sub(rounds.played);
        progress.note(message!("match-played", played = rounds.played, stored));
        drop(rounds);

        let mut report = self.report(context, &standings, players.names, side, stopped_by)?;
        report.failure = failure;
        for idle in report.books.iter().filter(|book| book.book_moves_per_game == 0.0) {
            progress.note(message!("match-idle-book", book = idle.book));
        }
        Ok(Played { report, pgn })
    }
}

impl Standings {
    /// Counts a round, whose first game had no book.
    fn add(&mut self, round: &[scoring::Scored]) {
        self.owners.iter_mut().zip(round).for_each(|(tally, game)| tally.add(game));
        let (baseline, games) = (&round[0], &round[1..=self.books.len()]);
        self.baseline.add(baseline, baseline);
        self.books.iter_mut().zip(games).for_each(|(tally, game)| tally.add(game, baseline));
        self.duel.add(games[0].points, games[games.len() - 1].points);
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

    /// The colours whose first move some book knows; Black if neither. A book for a device may
    /// leave White's first move to it, so White's second counts too.
    fn books_side(&self) -> Side {
        let knows = |at: &Chess| self.books.iter().any(|named| !named.book.moves(at).is_empty());
        let next = |at: &Chess| -> Vec<Chess> {
            at.legal_moves().into_iter().map(|m| position::after(at, m)).collect()
        };
        let (start, replies) = (Chess::default(), next(&Chess::default()));
        let plays_white = knows(&start) || replies.iter().flat_map(next).any(|at| knows(&at));
        match (plays_white, replies.iter().any(knows)) {
            (true, true) => Side::Both,
            (true, false) => Side::White,
            (false, _) => Side::Black,
        }
    }

    fn reason_to_stop(&self, standings: &Standings, rounds: u32) -> Option<StoppedBy> {
        let is_precise = |elo| standings.books.iter().all(|book| book.elo().margin() <= elo);
        if self.sprt.is_some_and(|test| test.decision(&standings.duel).is_some()) {
            Some(StoppedBy::Sprt)
        } else if self.precision.is_some_and(is_precise) {
            Some(StoppedBy::Precision)
        } else {
            (rounds >= self.most_rounds()).then_some(StoppedBy::Rounds)
        }
    }

    fn so_far(&self, standings: &Standings) -> Message {
        let elos = standings.books.iter().map(Tally::elo);
        let elos: Vec<_> = elos.map(|elo| with_margin(elo.value, elo.interval())).collect();
        let elo = elos.join(", ");
        let Some(test) = self.sprt else {
            return message!("stage-playing-elo", elo);
        };
        let llr = format!("{:.2}", test.llr(&standings.duel));
        message!("stage-playing-sprt", elo, llr)
    }

    fn report(
        &self,
        Context { store, .. }: &Context,
        Standings { baseline, books, duel, owners }: &Standings,
        [device, opponent]: [String; 2],
        side: Side,
        stopped_by: StoppedBy,
    ) -> Result<MatchReport> {
        let books = self.books.iter().zip(books);
        let books =
            books.map(|(named, tally)| tally.book_result(named.name.clone(), baseline, store));
        let mut books = books.collect::<Result<Vec<_>>>()?;
        for (index, tally) in owners.iter().skip(1).take(books.len()).enumerate() {
            let without_memory = &owners[1 + books.len() + index];
            books[index].owners = Some(tally.result(without_memory, &self.books[index].book));
            books[index].elo_interval = tally.elo_interval(&owners[0]);
        }
        let elo = duel.elo();
        Ok(MatchReport {
            device,
            opponent,
            side,
            seed: self.conditions.seed,
            quick: self.quick.is_some(),
            stopped_by,
            baseline: baseline.results(store)?,
            baseline_owners: owners.first().map(OwnersTally::scores),
            books,
            failure: None,
            sprt: self.sprt.map(|test| SprtResult {
                test,
                accepted: test.decision(duel),
                llr: test.llr(duel),
                elo: elo.value,
                elo_interval: elo.interval(),
            }),
        })
    }
}
