//! Compares two books with no device: by one model of people, one effort and the held-out games.
//!
//! gain = Σ reach × score over the positions where games leave the book + a book move's worth ×
//! book moves a game. The first term holds what the book's moves lose and what people lose in reply.
//! A build's own forecast has no part in it, as that is highest where it has fitted noise.

use std::collections::BTreeMap;

use shakmaty::{Chess, Position};
use tabiya_shared::{
    games::GameCounts, message, message::Message, optimiser::book_move_cp, people::OpponentModel,
    position::PositionId,
};

use crate::{
    cache::{analyses::analyse, loss::search},
    context::Context,
    error::Result,
    operations::build::{Build, Built, walk},
};

/// An exit is searched with the chance min(1, this × reach), and weighs reach / that chance. The draw
/// goes by its position, so two books are judged on the same exits as far as they share them.
const SAMPLE: f64 = 2000.0;
/// Scores are cut off here, so that a few lost queens do not drown the rest.
const MAX_CP: f64 = 600.0;

/// Why the first of `books` may not replace the second: it gains less, by more than `tolerance` of
/// the other's gain and more than twice the error of the sample.
pub fn objection(
    context: &Context,
    build: &Build,
    unseen: &dyn GameCounts,
    books: [&Built; 2],
    tolerance: f64,
) -> Result<Option<Message>> {
    let people = OpponentModel {
        model: &build.model.clone().unwrap_or_default().for_games(&build.filter),
        games: Some(unseen),
    };
    let mut gains = [0.0; 2];
    // For each position and the book's colour, its reach in each book.
    let mut exits: BTreeMap<(PositionId, bool), (Chess, [f64; 2])> = BTreeMap::new();
    for (at, Built { book, .. }) in books.into_iter().enumerate() {
        let walk = walk(&book.by_position(), &build.keys, build.side, &|at| people.replies(at));
        gains[at] = book_move_cp(build.bonus) * walk.book_moves();
        for exit in &walk.exits {
            let Some(position) = walk.positions(exit).next() else { continue };
            let key = (PositionId::of(&position), position.turn() == exit.color);
            exits.entry(key).or_insert((position, [0.0; 2])).1[at] += exit.reach;
        }
    }
    let chance = |[new, old]: [f64; 2]| (SAMPLE * new.max(old)).min(1.0);
    exits.retain(|(id, _), (_, reach)| fastrand::Rng::with_seed(id.0).f64() < chance(*reach));

    let effort = build.least_effort();
    let searches =
        Vec::from_iter(exits.values().map(|(position, _)| search(position, effort, &[])));
    context.progress.stage(message!("stage-valuing"), "searches", Some(searches.len() as u64));
    let mut variance = 0.0;
    for (((_, is_ours), (position, reach)), analysis) in
        exits.iter().zip(analyse(context, &searches)?.analyses)
    {
        let for_mover = match analysis.variations.first() {
            Some(best) => f64::from(best.eval.centipawns().0).clamp(-MAX_CP, MAX_CP),
            None if position.is_check() => -MAX_CP,
            None => 0.0,
        };
        let score = if *is_ours { for_mover } else { -for_mover };
        let [new, old] = reach.map(|one| one * score / chance(*reach));
        gains = [gains[0] + new, gains[1] + old];
        variance += (1.0 - chance(*reach)) * (new - old).powi(2);
    }

    let [is, was] = gains;
    let is_worse = was - is > f64::max(tolerance * was.abs(), 2.0 * variance.sqrt());
    let [is, was] = gains.map(|gain| format!("{gain:+.0}"));
    Ok(is_worse.then(|| message!("held-worth-less", is, was)))
}
