//! An almanac as a study, in the form that Lichess imports.

use std::convert::Infallible;

use rustc_hash::FxHashMap;
use shakmaty::Move;
use tabiya_shared::{
    almanac::Advice,
    line::Line,
    notation,
    position::PositionId,
    study::{Background, Study},
};

use super::{EngineCheck, Instruction, Report};

/// A reach is handed on as so many games.
const GAMES: f64 = 1e9;

/// A move counts as common as the commonest instruction behind it.
pub(super) fn study(report: &Report, root: &Line, advice: &[Advice]) -> String {
    let (mut study, mut known) = (Study::default(), FxHashMap::<_, Background>::default());
    (study.title, study.introduction) = (Some(report.title()), report.summary().join(" "));
    for (advice, instruction) in advice.iter().zip(&report.instructions) {
        let line = advice.line.then(advice.play);
        study.teach(&line, 1, &comment(instruction, advice.play));
        known.entry(PositionId::of(&line.end())).or_default().opening = instruction.opening.clone();
        for (position, play) in line.steps() {
            let games = &mut known.entry(PositionId::of(&position)).or_default().games;
            if games.iter().all(|&(m, _)| m != play) {
                games.push((play, (advice.reach * GAMES) as u64));
            }
        }
    }
    if advice.is_empty() || *root != Line::default() {
        study.begin_at(root);
    }
    let Ok(chapters) = study.write_with(|position| {
        Ok::<_, Infallible>(known.get(&PositionId::of(position)).cloned().unwrap_or_default())
    });
    chapters.pgn
}

fn comment(one: &Instruction, play: Move) -> String {
    let mut sentences = vec![format!(
        "{}: comes up in {:.1}% of games and gains {:+.2} points; played in {}.",
        if one.pinned { "Pinned" } else { "Know this" },
        100.0 * one.reach,
        100.0 * one.gain,
        if one.games == 1 { "1 game".into() } else { format!("{} games", one.games) },
    )];
    sentences.extend(one.vet.iter().map(verdict));
    let color = if one.vet.as_ref().is_some_and(|vet| vet.trap) { 'R' } else { 'G' };
    sentences.push(format!("[%cal {color}{}]", &notation::uci(play)[..4]));
    sentences.join(" ")
}

fn verdict(vet: &EngineCheck) -> String {
    let mut text = match (vet.loss_cp, vet.trap) {
        (0, _) => "The engine agrees.".into(),
        (loss, true) => format!("A trap: it loses {loss} cp against {}.", vet.best),
        (loss, false) => format!("It loses {loss} cp against {}.", vet.best),
    };
    if !vet.refutation.is_empty() {
        let found = vet.found.map(|found| format!(", found by {:.0}% of opponents", 100.0 * found));
        text += &format!(" Best met by {}{}.", vet.refutation, found.unwrap_or_default());
    }
    text
}
