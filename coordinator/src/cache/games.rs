//! Games of a device: played once, and kept by their players, book, seed and round.

use std::collections::VecDeque;

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD as BASE64};
use prost::Message as _;
use tabiya_proto::{JobId, Task, play::PlayTask, v1};
use tabiya_shared::{
    matches::{GAMES_PER_OWNER, Game},
    message::Message,
    side::Side,
};

use crate::{
    context::Context,
    error::{Error, Kind, Result},
    jobs::Ticket,
    store::results::PLAYED_GAMES,
};

/// A second or two of work for a small engine.
const ROUNDS_PER_JOB: u32 = 8;
/// One batch is waited for while the workers have the others.
const BATCHES_AHEAD: usize = 3;

/// The games of several books, a batch of rounds at a time and in the order of the rounds. Each
/// round has one game for each book. Dropping it calls off the games that were asked for ahead.
pub struct Rounds<'a> {
    context: &'a Context,
    /// Each task with its id when it has no rounds, which covers all else that a game depends on.
    books: Vec<(PlayTask, JobId)>,
    side: Side,
    /// The rounds that have yet to be asked for.
    due: std::ops::Range<u32>,
    ahead: VecDeque<Vec<Vec<Request>>>,
    /// What ended the last batch early.
    failure: Option<Error>,
    /// How many of the games given so far the store did not have.
    pub played: u64,
}

/// Some rounds of one book: the games that are stored, and the job for the rest.
struct Request {
    stored: Vec<Option<Game>>,
    ticket: Option<Ticket<(Vec<Game>, Option<Error>)>>,
}

impl<'a> Rounds<'a> {
    /// The first `count` rounds of each of `tasks`. Playing both sides, the device has White in
    /// every other round, or against every other owner.
    pub fn new(context: &'a Context, tasks: Vec<PlayTask>, side: Side, count: u32) -> Result<Self> {
        let ids: Vec<_> =
            tasks.iter().map(|task| JobId::of(&task.with_rounds(vec![]).job())).collect();
        let (books, ahead) = (tasks.into_iter().zip(ids).collect(), VecDeque::new());
        Ok(Rounds { context, books, side, due: 0..count, ahead, failure: None, played: 0 })
    }

    /// The next rounds, or none after the last. A failure comes after all the rounds before it.
    pub fn next_batch(&mut self) -> Result<Vec<Vec<Game>>> {
        self.context.progress.check()?;
        self.failure.clone().map_or(Ok(()), Err)?;
        while self.ahead.len() < BATCHES_AHEAD && !self.due.is_empty() {
            let jobs_per_book = self.context.jobs.slots().div_ceil(self.books.len());
            let batch = (0..jobs_per_book).map(|_| self.request()).collect::<Result<_>>()?;
            self.ahead.push_back(batch);
        }
        let mut rounds = Vec::new();
        for requests in self.ahead.pop_front().unwrap_or_default() {
            if self.failure.is_none() {
                rounds.extend(self.wait(requests));
            }
        }
        self.failure.clone().filter(|_| rounds.is_empty()).map_or(Ok(rounds), Err)
    }

    /// The rounds of one request for each book, as far as all books have played them.
    fn wait(&mut self, requests: Vec<Request>) -> Vec<Vec<Game>> {
        let mut rounds = vec![Vec::new(); requests[0].stored.len()];
        for Request { stored, ticket } in requests {
            let answer = ticket.map_or(Ok(Default::default()), Ticket::wait);
            let (played, failure) = answer.unwrap_or_else(|error| (Vec::new(), Some(error)));
            self.failure = self.failure.take().or(failure);
            self.played += played.len() as u64;
            let mut played = played.into_iter();
            let games = stored.into_iter().map_while(|game| game.or_else(|| played.next()));
            let count = rounds.iter_mut().zip(games).map(|(round, game)| round.push(game)).count();
            rounds.truncate(count);
            if count == 0 {
                break;
            }
        }
        rounds
    }

    /// Asks for one job's worth of rounds of each book.
    fn request(&mut self) -> Result<Vec<Request>> {
        // How many rounds in a row depend on each other.
        let run = self.books[0].0.owner().map_or(1, |_| GAMES_PER_OWNER);
        let colors = self.side.colors();
        let round = |number| v1::Round {
            number,
            device_is_white: colors[(number / run) as usize % colors.len()].is_white(),
        };
        let rounds: Vec<_> =
            self.due.by_ref().take(ROUNDS_PER_JOB.max(run) as usize).map(round).collect();
        self.books.iter().map(|book| self.ask(book, &rounds, run)).collect()
    }

    fn ask(
        &self,
        &(ref task, id): &(PlayTask, JobId),
        rounds: &[v1::Round],
        run: u32,
    ) -> Result<Request> {
        let mut stored = Vec::new();
        for run in rounds.chunks(run as usize) {
            let mut games = self.stored(task, id, run)?.into_iter().flatten();
            stored.extend(run.iter().map(|_| games.next()));
        }
        let missing = rounds.iter().zip(&stored).filter(|(_, game)| game.is_none());
        let task = task.with_rounds(missing.map(|(&round, _)| round).collect());
        let (results, jobs) = (self.context.store.results().clone(), &self.context.jobs);
        let store = move |task: &PlayTask, (mut games, fault): (Vec<Game>, Option<Message>)| {
            games.truncate(games.len() / run as usize * run as usize);
            // A `PlayedGame` in Base64 is a third the size of JSON.
            let records = task.rounds().iter().zip(&games).map(|(&round, game)| {
                (key(id, round), BASE64.encode(v1::PlayedGame::from(game).encode_to_vec()))
            });
            results
                .put(PLAYED_GAMES, records)
                .map(|()| (games, fault.map(|fault| Kind::Job.error(fault))))
        };
        let ticket = (!task.rounds().is_empty()).then(|| jobs.submit_then(task, store));
        Ok(Request { stored, ticket })
    }

    /// All of these games or none. A record that is no game of its round counts as missing, since it
    /// can be played again.
    fn stored(
        &self,
        task: &PlayTask,
        id: JobId,
        rounds: &[v1::Round],
    ) -> Result<Option<Vec<Game>>> {
        let results = self.context.store.results();
        let texts = rounds.iter().map(|&round| results.get(PLAYED_GAMES, &key(id, round)));
        let read =
            |text: Option<String>| v1::PlayedGame::decode(&BASE64.decode(text?).ok()?[..]).ok();
        let played: Option<Vec<_>> = texts.map(|text| text.map(read)).collect::<Result<_>>()?;
        Ok(played.and_then(|played| task.games(rounds, &played)))
    }
}

fn key(series: JobId, round: v1::Round) -> Vec<u8> {
    let color = [round.device_is_white.into()];
    [&series.0.to_be_bytes()[..], &color, &round.number.to_be_bytes()].concat()
}
