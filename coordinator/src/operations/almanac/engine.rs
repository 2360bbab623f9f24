//! What the engine says of an almanac's moves.

use shakmaty::{Chess, Move, Position};
use tabiya_shared::{
    almanac::{Advice, Prior, Smoothing, Survey},
    analysis::{Analysis, Effort, Search},
    games::GameCounts,
    line::Line,
    message, notation,
};

use super::{EngineCheck, Settings, Vetting};
use crate::{
    cache::{
        analyses::analyse,
        loss::{MoveCheck, check_moves, search},
    },
    context::Context,
    error::Result,
};

/// A move that loses more centipawns than this is a trap, unless a threshold says otherwise.
const TRAP_CP: u32 = 50;
/// How many half-moves of the engine's answer are shown.
const REFUTATION_PLIES: usize = 5;
/// The engine's prior covers this many of the likeliest positions, each with a short search.
const PRIOR_POSITIONS: usize = 2_000;
const PRIOR_EFFORT: Effort = Effort::Nodes(5_000);
/// People's score is 1 / (1 + exp(−cp / this)).
const PRIOR_SCALE: f64 = 700.0;

/// What each piece of advice loses, how it is best met, and how often people find that.
pub(super) fn verdicts(
    context: &Context,
    games: &dyn GameCounts,
    advice: &[Advice],
    vetting: Vetting,
) -> Result<Vec<EngineCheck>> {
    context.progress.stage(message!("stage-vetting"), "searches", None);
    let moves: Vec<_> = advice.iter().map(|advice| (advice.line.end(), advice.play)).collect();
    let (checks, engine) = check_moves(context, &moves, vetting.effort)?;
    let verdict = |(check, (mut position, play)): (MoveCheck, (Chess, Move))| {
        let loss_cp = check.loss().0.unsigned_abs();
        let best = check.best.moves[0].to_move(&position).filter(|_| loss_cp > 0);
        let best = notation::san(&position, best.unwrap_or(play));
        position.play_unchecked(play);
        let mut answer = Line::at(position.clone());
        for packed in check.played.moves.iter().skip(1).take(REFUTATION_PLIES) {
            answer.moves.extend(packed.to_move(&answer.end()));
        }
        let replies = games.counts(&position).moves;
        let played = |only: Option<&Move>| {
            let meant = replies.iter().filter(|reply| only.is_none_or(|only| *only == reply.play));
            meant.map(|reply| reply.games.total().games()).sum::<u64>() as f64
        };
        let reply = answer.moves.first().filter(|_| !replies.is_empty());
        EngineCheck {
            engine: engine.clone(),
            eval: check.played.eval,
            loss_cp,
            best,
            trap: loss_cp > vetting.threshold_cp.unwrap_or(TRAP_CP),
            refutation: answer.to_string(),
            found: reply.map(|reply| played(Some(reply)) / played(None)),
        }
    };
    Ok(checks.into_iter().zip(moves).map(verdict).collect())
}

/// The smoothings to try. Unless the settings say otherwise, they are toward an engine if there is
/// one.
pub(super) fn candidates(context: &Context, settings: &Settings) -> Vec<Smoothing> {
    if settings.smoothing.is_none() && settings.toward.is_empty() {
        match context.jobs.require_engine() {
            Ok(()) => return Smoothing::candidates(None, &[Prior::Engine]),
            Err(cause) => context.progress.note(message!("almanac-without-engine", cause)),
        }
    }
    Smoothing::candidates(settings.smoothing, &settings.toward)
}

/// The engine's scores of the likeliest positions for the side to move, if a candidate needs them.
pub fn scores(context: &Context, survey: &Survey, candidates: &[Smoothing]) -> Result<Vec<f64>> {
    if candidates.iter().all(|candidate| candidate.toward != Prior::Engine) {
        return Ok(Vec::new());
    }
    let positions = survey.positions.iter().take(PRIOR_POSITIONS);
    let searches: Vec<_> = positions.map(|position| search(position, PRIOR_EFFORT, &[])).collect();
    let total = Some(searches.len() as u64);
    context.progress.stage(message!("stage-asking-engine"), "searches", total);
    let score = |(analysis, search): (&Analysis, &Search)| match analysis.variations.first() {
        Some(best) => 1.0 / (1.0 + libm::exp(-f64::from(best.eval.centipawns().0) / PRIOR_SCALE)),
        None if search.position.is_check() => 0.0,
        None => 0.5,
    };
    Ok(analyse(context, &searches)?.analyses.iter().zip(&searches).map(score).collect())
}
