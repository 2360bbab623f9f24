//! The almanac as a book, in which every entry is reached by book moves alone.

use tabiya_shared::{
    almanac::{Advice, Smoothing, Study},
    games::GameCounts,
    line::Line,
    preferences::{OpeningBan, Preferences},
    side::Side,
};

use super::{Settings, engine, runner::Runner};
use crate::{context::Context, error::Result};

/// What book to make.
#[derive(Clone, Debug)]
pub struct BookRequest<'a> {
    /// The side or sides, which share the budget.
    pub side: Side,
    /// Where games begin; with none, at the initial position.
    pub roots: &'a [Line],
    /// The most entries.
    pub budget: usize,
    /// What each book move played adds to the score.
    pub bonus: f64,
    /// Pins and bans. Our moves on the way to a pin are pinned with it.
    pub preferences: &'a Preferences,
    /// How games are turned into scores.
    pub settings: Settings,
}

/// The best connected instructions, most often reached first, for `games`, which are drawn from
/// `stored` games. Each root of each side has an equal part in `reach`.
pub fn book(
    context: &Context,
    games: &impl GameCounts,
    stored: u64,
    request: &BookRequest,
) -> Result<Vec<Advice>> {
    book_avoiding(context, games, stored, request, &OpeningBan::default())
}

/// The same, keeping out of the openings of `ban`.
pub(crate) fn book_avoiding(
    context: &Context,
    games: &impl GameCounts,
    stored: u64,
    request: &BookRequest,
    ban: &OpeningBan,
) -> Result<Vec<Advice>> {
    let BookRequest { side, roots, budget, bonus, preferences, ref settings } = *request;
    settings.check()?;
    let initial = [Line::default()];
    let roots = if roots.is_empty() { &initial } else { roots };
    let preferences = preferences.with_ways(side, roots);
    let with_colors =
        |root: &Line| side.colors().iter().map(|&color| (root.clone(), color)).collect::<Vec<_>>();
    let roots = roots.iter().flat_map(with_colors).collect();

    let runner = Runner { context, vetting: None };
    let survey = settings.survey(&runner, games, stored, roots, (&preferences, ban), budget)?;
    let candidates = Smoothing::candidates(settings.smoothing, &settings.toward);
    let scores = engine::scores(context, &survey, &candidates)?;
    let mut study = Study::new(&survey, Some(budget), &candidates, &scores, false, &runner)?;
    Ok(study.prepare(Some(bonus))?.advice)
}
