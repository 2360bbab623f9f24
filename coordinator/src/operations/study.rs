//! A book as a PGN study, with the store's names of openings and its games to order the lines by.

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::Book,
    games::{Filter, GameCounts},
    study::{Background, Chapters},
};

use super::Operation;
use crate::{context::Context, error::Result};

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WriteStudy {
    /// Entries with no line are left out.
    pub book: Book,
}

impl Operation for WriteStudy {
    const NAME: &'static str = "study";
    type Output = Chapters;

    fn run(self, Context { store, progress, .. }: &Context) -> Result<Chapters> {
        store.games().counting(&Filter::default(), |games| {
            self.book.study().write_with(|position| {
                progress.check()?;
                let moves = games.counts(position).moves.into_iter();
                let games = moves.map(|one| (one.play, one.games.total().games())).collect();
                Ok(Background { opening: store.opening(position)?, games })
            })
        })
    }
}
