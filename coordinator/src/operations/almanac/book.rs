//! The almanac as a book, in which every entry is reached by book moves alone.

use shakmaty::Position;
use tabiya_shared::{
    almanac::{Advice, Smoothing, Study},
    games::GameCounts,
    line::Line,
    position::PositionId,
    preferences::Preferences,
    side::Side,
};

use super::{Settings, engine, runner::Runner};
use crate::{
    context::Context,
    error::{Error, Result},
};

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
    let BookRequest { side, roots, budget, bonus, preferences, ref settings } = *request;
    settings.check()?;
    let initial = [Line::default()];
    let roots = if roots.is_empty() { &initial } else { roots };
    let preferences = with_lines_to_pins(preferences, side, roots)?;
    let with_colors =
        |root: &Line| side.colors().iter().map(|&color| (root.clone(), color)).collect::<Vec<_>>();
    let roots = roots.iter().flat_map(with_colors).collect();

    let runner = Runner { context, vetting: None };
    let survey = settings.survey(&runner, games, stored, roots, &preferences, budget)?;
    let candidates = Smoothing::candidates(settings.smoothing, &settings.toward);
    let scores = engine::scores(context, &survey, &candidates)?;
    let mut study = Study::new(&survey, Some(budget), &candidates, &scores, false, &runner)?;
    Ok(study.prepare(Some(bonus))?.advice)
}

/// Adds a pin for each of our moves between a root and a pin.
fn with_lines_to_pins(
    preferences: &Preferences,
    side: Side,
    roots: &[Line],
) -> Result<Preferences> {
    let roots: rustc_hash::FxHashSet<_> =
        roots.iter().map(|root| PositionId::of(&root.end())).collect();
    let rules = preferences.rules().map_err(Error::invalid)?;
    let mut all = preferences.clone();
    for line in &preferences.pins {
        let steps: Vec<_> = line.steps().collect();
        let root =
            steps.iter().rposition(|(position, _)| roots.contains(&PositionId::of(position)));
        let (Some(root), Some((last, _))) = (root, steps.last()) else { continue };
        for (at, (position, play)) in steps.iter().enumerate().take(steps.len() - 1).skip(root) {
            let ours = position.turn() == last.turn() && side.colors().contains(&last.turn());
            if ours && !rules.pinned(PositionId::of(position)).contains(play) {
                all.pins
                    .push(Line { start: line.start.clone(), moves: line.moves[..=at].to_vec() });
            }
        }
    }
    Ok(all)
}
