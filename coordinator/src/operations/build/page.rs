//! `report.html`: one page, with no script and nothing to fetch.

use html_escape::encode_text;
use tabiya_shared::{analysis::Eval, side::Side};

use super::{BookMove, FullReport, Outlook, Report, ReportedTrap};
use crate::{
    chart::{Axis, Chart},
    operations::books::ReportedGap,
};

const MAIN_LINES: usize = 20;
const CHART_SIZE: (f64, f64) = (490.0, 260.0);
const CURVE_POINTS: usize = 200;

pub fn render(full: &FullReport) -> String {
    let FullReport { report, outlook, .. } = full;
    let Report { entries, bytes, format, strategy, .. } = report;
    let side = match report.side {
        Side::White => "White",
        Side::Black => "Black",
        Side::Both => "both sides",
    };
    let games = match report.games {
        0 => "a model of people's moves".to_owned(),
        games => format!("{games} games and a model of people's moves"),
    };
    let engine =
        report.engine.as_ref().map_or(String::new(), |name| format!(" with {}", encode_text(name)));
    let loss = report.mean_loss().map_or("unchecked".into(), |loss| format!("{loss:.1} cp"));
    let note = |text: &String| format!("<p class=\"note\">{}</p>\n", encode_text(text));
    let warning = |text: &String| format!("<p class=\"warning\">{}</p>\n", encode_text(text));
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        side = side,
        strategy = strategy,
        engine = engine,
        games = games,
        entries = entries,
        bytes = bytes,
        format = format,
        book_moves = report.book_moves_per_game,
        loss = loss,
        notes = full.sentences().iter().map(note).collect::<String>(),
        warnings = report.warnings.iter().map(warning).collect::<String>(),
        outlook = outlook.as_ref().map_or(String::new(), outlook_section),
        curve = curve(report),
        depth = depth(&report.games_by_book_moves),
        lines = main_lines(&report.moves).map(line_row).collect::<String>(),
        gaps = report.gaps.iter().map(gap_row).collect::<String>(),
    )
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

fn outlook_section(outlook: &Outlook) -> String {
    let item = |sentence: &String| format!("<li>{}\n", encode_text(sentence));
    format!(
        include_str!("outlook.html"),
        sentences = outlook.sentences().iter().map(item).collect::<String>(),
        count = outlook.traps.len(),
        traps = outlook.traps.iter().take(MAIN_LINES).map(trap_row).collect::<String>(),
    )
}

fn trap_row(trap: &ReportedTrap) -> String {
    format!(
        "<tr><td>{:.1}%<td>{} cp<td>{:.0}%<td>{}<td>{}<td class=\"line\">{} <small>{}</small>\n",
        100.0 * trap.reach,
        trap.loss_cp.0,
        100.0 * trap.found,
        pawns(trap.eval),
        pawns(Eval::Cp(trap.expected_cp)),
        encode_text(&trap.line),
        encode_text(&trap.refutation),
    )
}

fn line_row(one: &BookMove) -> String {
    let eval = one.eval.map_or(String::new(), pawns);
    let opening = one
        .opening
        .as_ref()
        .map_or(String::new(), |name| format!(" <small>{}</small>", encode_text(name)));
    format!(
        "<tr><td>{:.1}%<td>{eval}<td class=\"line\">{}{opening}\n",
        100.0 * one.reach,
        encode_text(&one.line)
    )
}

fn gap_row(gap: &ReportedGap) -> String {
    let line = if gap.line.is_empty() { &gap.fen } else { &gap.line };
    format!("<tr><td>{:.2}%<td class=\"line\">{}\n", 100.0 * gap.reach, encode_text(line))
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
    chart.inline()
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
    chart.inline()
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
            warnings: vec![markup.clone()],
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
        let page = render(&FullReport { report, outlook: Some(outlook), ..FullReport::default() });
        assert_eq!((page.matches("&lt;script&gt;").count(), page.contains("<script")), (4, false));
    }
}
