//! An almanac as a study, in the form that Lichess imports.

use std::convert::Infallible;

use rustc_hash::FxHashMap;
use serde_json::json;
use tabiya_shared::{
    almanac::Advice,
    line::Line,
    position::PositionId,
    study::{Background, Study},
};

use super::{Instruction, Report};
use crate::markup;

/// A reach is handed on as so many games.
const GAMES: f64 = 1e9;

/// A move counts as common as the commonest instruction behind it.
pub(super) fn study(report: &Report, root: &Line, advice: &[Advice]) -> String {
    let (mut study, mut known) = (Study::default(), FxHashMap::<_, Background>::default());
    (study.title, study.introduction) = (Some(report.title()), report.summary().join(" "));
    for (advice, instruction) in advice.iter().zip(&report.instructions) {
        let line = advice.line.then(advice.play);
        study.teach(&line, 1, &comment(instruction));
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

fn comment(one: &Instruction) -> String {
    let values = json!({
        "one": one,
        "gain": format!("{:+.2}", 100.0 * one.gain),
        "is_single": one.games == 1,
        "has_replies": one.vet.as_ref().is_some_and(|vet| vet.found.is_some()),
        "arrow": &one.uci[..4],
    });
    Vec::from_iter(markup::fill(include_str!("comment.txt"), &values).split_whitespace()).join(" ")
}
