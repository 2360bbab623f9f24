//! `report.html`: one page, with no script and nothing to fetch.

use serde_json::json;
use tabiya_shared::{analysis::Eval, side::Side};

use super::{
    outlook::{Outlook, ReportedTrap},
    report::{BookMove, Report},
};
use crate::{
    chart::{Axis, Chart},
    markup,
};

const MAIN_LINES: usize = 20;
const CHART_SIZE: (f64, f64) = (490.0, 260.0);
const CURVE_POINTS: usize = 200;

pub fn render(report: &Report) -> String {
    let side = match report.side {
        Side::White => "White",
        Side::Black => "Black",
        Side::Both => "both sides",
    };
    let traps = report.outlook.as_ref().map_or(&[][..], |outlook| &outlook.traps);
    let trap_row = |trap: &ReportedTrap| json!({"trap": trap, "eval": pawns(trap.eval), "expected": pawns(Eval::Cp(trap.expected_cp))});
    let line_row = |one: &BookMove| json!({"move": one, "eval": one.eval.map(pawns)});
    let values = json!({
        "style": include_str!("page.css"),
        "report": report,
        "side": side,
        "loss": report.mean_loss().map_or("unchecked".into(), |loss| format!("{loss:.1} cp")),
        "warnings": Vec::from_iter(report.warnings.iter().map(ToString::to_string)),
        "notes": report.sentences(),
        "outlook": report.outlook.as_ref().map(Outlook::sentences),
        "trap_count": traps.len(),
        "traps": Vec::from_iter(traps.iter().take(MAIN_LINES).map(trap_row)),
        "lines": Vec::from_iter(main_lines(&report.moves).map(line_row)),
        "curve": curve(report),
        "depth": depth(&report.games_by_book_moves),
    });
    markup::fill(include_str!("page.html"), &values)
}

/// The likeliest moves that no other of them follows on from.
fn main_lines(moves: &[BookMove]) -> impl Iterator<Item = &BookMove> {
    let mut lines: Vec<&BookMove> = Vec::new();
    let leads_to = |a: &BookMove, b: &BookMove| b.line.starts_with(&format!("{} ", a.line));
    for next in moves {
        if !lines.iter().any(|line| leads_to(next, line)) {
            lines.retain(|line| !leads_to(line, next));
            if lines.len() == MAIN_LINES {
                break;
            }
            lines.push(next);
        }
    }
    lines.into_iter()
}

fn pawns(eval: Eval) -> String {
    match eval {
        Eval::Cp(cp) => format!("{:+.2}", f64::from(cp.0) / 100.0),
        Eval::Mate(moves) => format!("#{moves}"),
    }
}

/// Book moves a game, were the book cut down to its likeliest entries.
fn curve(report: &Report) -> String {
    let entry_bytes = report.bytes as f64 / report.entries as f64;
    let (mut points, mut sum) = (vec![(0.0, 0.0)], 0.0);
    for (count, one) in (1..).zip(&report.moves) {
        sum += one.reach;
        let last = count == report.moves.len();
        if last || count < CURVE_POINTS || count % report.moves.len().div_ceil(CURVE_POINTS) == 0 {
            points.push((count as f64 * entry_bytes, sum));
        }
    }
    let x = Axis::counting("bytes of flash", 0.0, report.bytes as f64);
    let y = Axis::measuring("book moves a game", 0.0, report.book_moves_per_game);
    let mut chart = Chart::new(CHART_SIZE, 10.0, x, y);
    chart.shape("polyline", &points, "fill=\"none\"");
    chart.svg(None)
}

/// The share of games by how many book moves they get.
fn depth(shares: &[f64]) -> String {
    let last = shares.iter().rposition(|&share| share >= 0.001).unwrap_or(0);
    let x = Axis::counting("book moves in the game", -0.5, last as f64 + 0.5);
    let y = Axis::measuring("% of games", 0.0, 100.0 * shares.iter().copied().fold(0.0, f64::max));
    let mut chart = Chart::new(CHART_SIZE, 10.0, x, y);
    for (moves, share) in shares[..=last].iter().enumerate() {
        chart.bar((moves as f64, 100.0 * share), &format!("{:.1}%", 100.0 * share));
    }
    chart.svg(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_from_elsewhere_stay_text() {
        let markup = "<script>alert(1)</script>".to_owned();
        let report = Report {
            entries: 1,
            engine: Some(markup.clone()),
            warnings: vec![tabiya_shared::message::Message::Text(markup.clone())],
            games_by_book_moves: vec![1.0],
            moves: vec![BookMove {
                fen: String::new(),
                line: "1. e4".into(),
                opening: Some(markup),
                uci: "e2e4".into(),
                san: "e4".into(),
                weight: 1,
                reach: 1.0,
                eval: None,
                loss_cp: None,
            }],
            ..Report::default()
        };
        let outlook = Outlook { device: report.engine.clone(), ..Outlook::default() };
        let page = render(&Report { outlook: Some(outlook), ..report });
        assert_eq!((page.matches("&lt;script&gt;").count(), page.contains("<script")), (4, false));
    }
}
