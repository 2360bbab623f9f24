//! The match that a new book must stand against the current one.

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::DeviceBook,
    matches::{Comparison, Sprt},
    message,
    message::Message,
};

use crate::{
    cache::games::Rounds,
    context::Context,
    error::Result,
    operations::{
        build::{Build, Built},
        check_range,
        matches::{Conditions, MAX_ROUNDS, with_margin},
    },
};

/// No number of games proves two books equal, so the test is between "as strong" and "weaker by
/// the tolerance". Books that differ little share most of their games, and pass in few rounds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    pub conditions: Conditions,
    pub elo_tolerance: f64,
    /// After so many, the book passes only if the games rule out that it is so much weaker.
    pub rounds: u32,
}

impl Gate {
    pub(super) fn check(&self) -> Result<()> {
        check_range("elo-tolerance", self.elo_tolerance, 1.0..=1000.0)?;
        check_range("rounds", self.rounds, 1..=MAX_ROUNDS)?;
        self.conditions.check()
    }

    /// Why the first of `books` may not replace the second.
    pub(super) fn objection(
        &self,
        context: &Context,
        build: &Build,
        books: [&Built; 2],
    ) -> Result<Option<Message>> {
        let [new, old] = books.map(|built| DeviceBook::new(&built.book.by_position(), &build.keys));
        if new == old {
            return Ok(None);
        }
        let (progress, players) = (&context.progress, self.conditions.players(context)?);
        let tasks = [new, old].map(|book| players.with(book, None));
        let mut rounds = Rounds::new(context, tasks.into(), build.side, self.rounds)?;
        let test = Sprt { elo0: -self.elo_tolerance, elo1: 0.0 };
        let (mut duel, mut count) = (Comparison::default(), 0);
        let so_far = |duel: &Comparison| with_margin(duel.elo().value, duel.elo().interval());
        progress.stage(message!("stage-gate"), "rounds", None);
        'playing: loop {
            for round in rounds.next_batch()? {
                duel.add(round[0].points(), round[1].points());
                count += 1;
                if count == self.rounds || test.decision(&duel).is_some() {
                    break 'playing;
                }
                progress.rename(message!("stage-gate-elo", elo = so_far(&duel)));
                progress.advance(1);
            }
        }
        let result = message!("gate-result", elo = so_far(&duel), count);
        if !test.rules_out_elo0(&duel) {
            return Ok(Some(match test.decision(&duel) {
                Some(_) => message!("held-weaker", result),
                None => message!("held-undecided", result),
            }));
        }
        progress.note(message!("gate-passed", result));
        Ok(None)
    }
}
