//! Says what came of reading games, and fails if it is not all that was asked for.

use tabiya_shared::{message, message::Message};

use crate::{
    error::{Error, Result},
    store::sources::{Ingested, SkippedGame},
};

/// The most messages that one error repeats. Each nests it one level deeper.
const MAX_LINES: usize = 40;

impl Ingested {
    pub(super) fn add(&mut self, later: Ingested) {
        self.games += later.games;
        self.openings += later.openings;
        self.warnings.extend(later.warnings);
        for (reason, games) in later.skipped {
            *self.skipped.entry(reason).or_default() += games;
        }
        for (reason, game) in later.first_skipped {
            self.first_skipped.entry(reason).or_insert(game);
        }
    }

    /// Fails if a part of a source was not read. The rest is in the store if it `is_kept`.
    pub(super) fn require_whole(&self, is_kept: bool) -> Result<()> {
        let losses = self.warnings.iter().filter(|one| one.code() != "source-holds-nothing");
        let Some(faults) = lines(losses.cloned()) else { return Ok(()) };
        Err(match self.games {
            0 => Error::invalid(faults),
            games if is_kept => error!(Invalid, "ingest-incomplete", faults, games),
            games => error!(Invalid, "games-incomplete", faults, games),
        })
    }

    /// The error for sources of which no game counts.
    pub(super) fn none_usable(&self) -> Error {
        let firsts = self.first_skipped.iter().map(|(reason, SkippedGame { source, line, .. })| {
            message!("games-first-skipped", reason, source, line)
        });
        let summary = self.with_skipped(message!("games-none-usable"));
        let all = [summary].into_iter().chain(self.warnings.iter().cloned()).chain(firsts);
        Error::invalid(lines(all).expect("there is the summary"))
    }

    /// `summary`, and how many games were skipped for each reason.
    pub(super) fn with_skipped(&self, summary: Message) -> Message {
        if self.skipped.is_empty() {
            return summary;
        }
        let reasons = self.skipped.iter().map(|(reason, games)| format!("{games} {reason}"));
        message!("games-with-skipped", summary, reasons = Vec::from_iter(reasons).join(", "))
    }
}

fn lines(messages: impl Iterator<Item = Message>) -> Option<Message> {
    messages.take(MAX_LINES).reduce(|first, second| message!("two-lines", first, second))
}
