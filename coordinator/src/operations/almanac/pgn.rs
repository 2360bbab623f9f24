//! An almanac as one annotated game, in the form that a Lichess study imports.

use shakmaty::Move;
use tabiya_shared::{almanac::Advice, line::Line, notation, pgn::Tree};

use super::{EngineCheck, Instruction, Report};

/// The likeliest lines come first, so they are the main lines.
pub(super) fn study(report: &Report, root: &Line, advice: &[Advice]) -> String {
    let mut tree = Tree::new(root.start.clone());
    tree.tags = vec![
        ("Event".into(), report.title()),
        ("Annotator".into(), "Tabiya".into()),
        ("Orientation".into(), report.side.to_string()),
    ];
    tree[Tree::ROOT].comment = report.summary().join(" ");
    tree.add_line(&root.moves);
    for (advice, instruction) in advice.iter().zip(&report.instructions) {
        let before = tree.add_line(&advice.line.moves);
        let node = tree.add(before, advice.play);
        tree[node].comment = comment(instruction, advice.play);
    }
    tree.to_string()
}

fn comment(one: &Instruction, play: Move) -> String {
    let mut sentences = vec![format!(
        "{}: comes up in {:.1}% of games and gains {:+.2} points; played in {}.",
        if one.pinned { "Pinned" } else { "Know this" },
        100.0 * one.reach,
        100.0 * one.gain,
        if one.games == 1 { "1 game".into() } else { format!("{} games", one.games) },
    )];
    // Square brackets would let a name pass for a command, such as the arrow below.
    sentences
        .extend(one.opening.iter().map(|o| format!("{} {}.", o.eco, o.name).replace('[', "(")));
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
