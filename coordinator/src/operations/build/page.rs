//! `report.html`: a report's data, inside the program that draws it (`web/src/report/`).

use tabiya_shared::{book::Roots, notation, position};

use super::report::{BookMove, Report};

const PAGE: &str = include_str!("../../../web/dist/report.html");

/// The same recipe gives the same page, which therefore lacks the run's nodes and time.
pub fn render(report: &Report, Roots { starts, device_moves }: &Roots) -> String {
    let figures = Report { nodes: 0, seconds: 0.0, moves: Vec::new(), ..report.clone() };
    // Rows take less than half the room of objects, and the page finds the lines by itself.
    let row = |one: &BookMove| {
        let BookMove { fen, uci, reach, eval, loss_cp, opening, .. } = one.clone();
        (fen, uci, reach as f32, eval, loss_cp, opening)
    };
    let left = device_moves.iter().filter_map(|line| line.steps().last());
    let left = Vec::from_iter(left.map(|(at, play)| (position::fen(&at), notation::uci(play))));
    let data = (figures, Vec::from_iter(report.moves.iter().map(row)), starts, left);
    let json = serde_json::to_string(&data).expect("a report is plain data");
    // With no `<` in it, no text can end the element that holds it.
    PAGE.replacen("REPORT_DATA", &json.replace('<', "\\u003c"), 1)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn names_from_elsewhere_stay_text() {
        let markup = "</script><!--<script>alert(1)</script> REPORT_DATA";
        let report = Report { engine: Some(markup.into()), ..Report::default() };
        let page = render(&report, &Roots::default());
        let (before, after) = PAGE.split_once("REPORT_DATA").unwrap();
        let data = page.strip_prefix(before).unwrap().strip_suffix(after).unwrap();
        assert!(!data.contains('<'), "{data}");
        assert_eq!(serde_json::from_str::<Value>(data).unwrap()[0]["engine"], markup);
    }
}
