//! Particular opponents, whose games count for more in a book or an almanac than the store's.

mod games;
mod trial;
mod weighing;

use games::FocusGames;
pub use games::{Focus, read_rows};
use shakmaty::{Chess, Color, Position};
use tabiya_shared::{
    games::{Counts, GameCounts},
    people::{Model, OpponentModel},
    side::Side,
};
pub use trial::FocusReport;
use weighing::weighed;

use crate::error::Result;

/// Counts in which the opponents' moves are those of a focus, filled in by the store's.
pub struct Blend<'a> {
    focus: FocusGames,
    store: Option<&'a dyn GameCounts>,
    theirs: Vec<Color>,
    pub report: FocusReport,
}

impl<'a> Blend<'a> {
    /// The blend for one who plays `side`. `model` predicts the moves that no games show.
    pub fn new(
        focus: &Focus,
        store: Option<&'a dyn GameCounts>,
        model: &Model,
        side: Side,
    ) -> Result<Blend<'a>> {
        let focus = focus.indexed()?;
        let theirs: Vec<Color> = side.colors().iter().map(|&color| !color).collect();
        if theirs.iter().all(|&color| focus.rows(color).is_empty()) {
            let player = format!("{:?}", focus.player.as_deref().unwrap_or("?"));
            bail!(Invalid, "focus-wrong-color", player, color = theirs[0], side);
        }
        let report = trial::run(&focus, OpponentModel { model, games: store }, &theirs);
        Ok(Blend { focus, store, theirs, report })
    }

    /// The games of the focus that reach `position`, with the opponents' first colour.
    pub fn games_at(&self, position: &Chess) -> u64 {
        self.focus.counts(position, self.theirs[0]).games.total().games()
    }
}

impl GameCounts for Blend<'_> {
    fn counts(&self, position: &Chess) -> Counts {
        let others = self.store.map(|store| store.counts(position)).unwrap_or_default();
        let turn = position.turn();
        if self.theirs.contains(&turn) {
            weighed(&self.focus.counts(position, turn), others, self.report.store_worth)
        } else if others.moves.is_empty() {
            // Our own moves are judged by the store's games, as far as there are any.
            self.focus.counts(position, !turn)
        } else {
            others
        }
    }
}
