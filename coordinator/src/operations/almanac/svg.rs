//! The preparation curve as a picture.

use super::Report;

const WIDTH: f64 = 720.0;
const HEIGHT: f64 = 440.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 28.0;
const TOP: f64 = 96.0;
const BOTTOM: f64 = HEIGHT - 52.0;
const CLAIMED: &str =
    "fill=\"none\" stroke=\"#c2571a\" stroke-width=\"2\" stroke-dasharray=\"6 4\"";
const UNSEEN: &str = "fill=\"none\" stroke=\"#1f63b0\" stroke-width=\"2.5\"";
const BAND: &str = "fill=\"#1f63b0\" fill-opacity=\"0.15\"";
/// A longer curve is drawn through about this many of its points.
const MAX_POINTS: usize = 1_000;

/// The round step that parts `span` into at most eight.
fn step(span: f64) -> f64 {
    let decades = std::iter::successors(Some(0.01), |decade| Some(decade * 10.0)).take(12);
    let mut steps = decades.flat_map(|decade| [decade, 2.0 * decade, 5.0 * decade]);
    steps.find(|step| span <= 8.0 * step).unwrap_or(span)
}

fn text(x: f64, y: f64, style: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {style}>{}</text>", html_escape::encode_text(words))
}

impl Report {
    /// The gain against the budget, as claimed and on unseen games, as a whole SVG file.
    pub fn svg(&self) -> String {
        let budget = self.curve.len().saturating_sub(1);
        let drawn = (0..budget).filter(|at| *at < 50 || at % (1 + budget / MAX_POINTS) == 0);
        let gain = |at: usize| Some((at as f64, 100.0 * (self.curve.get(at)? - self.unprepared)));
        let claimed: Vec<_> = drawn.chain([budget]).filter_map(gain).collect();
        let estimates = self.held_out.iter().flat_map(|held_out| &held_out.curve);
        let series = |pick: fn(&tabiya_shared::almanac::Estimate) -> f64| {
            estimates.clone().map(|one| (one.budget as f64, 100.0 * pick(one))).collect::<Vec<_>>()
        };
        let unseen = series(|one| one.gain);
        let mut band = series(|one| one.high);
        band.extend(series(|one| one.low).iter().rev());

        let heights = claimed.iter().chain(&band).map(|point| point.1);
        let (least, most) = (heights.clone().fold(0.0, f64::min), heights.fold(0.1, f64::max));
        let rise = step(most - least);
        let (lowest, highest) = ((least / rise).floor() as i32, (most / rise).ceil() as i32);
        let x = |at: f64| LEFT + (RIGHT - LEFT) * at / budget.max(1) as f64;
        let y = |gain: f64| {
            BOTTOM
                - (BOTTOM - TOP) * (gain / rise - f64::from(lowest)) / f64::from(highest - lowest)
        };
        let shape = |name: &str, points: &[(f64, f64)], style: &str| {
            let points: Vec<_> =
                points.iter().map(|p| format!("{:.1},{:.1}", x(p.0), y(p.1))).collect();
            format!("<{name} points=\"{}\" {style} stroke-linejoin=\"round\"/>", points.join(" "))
        };

        let title = self.title();
        let mut parts = vec![
            format!(
                "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {HEIGHT}\" \
                 width=\"{WIDTH}\" height=\"{HEIGHT}\" role=\"img\" font-family=\"sans-serif\" \
                 font-size=\"12\" fill=\"#333\">"
            ),
            format!("<title>{}</title>", html_escape::encode_text(&title)),
            "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>".into(),
            text(LEFT, 28.0, "font-size=\"17\" font-weight=\"bold\"", &title),
        ];
        for tick in lowest..=highest {
            let (gain, color) =
                (f64::from(tick) * rise, if tick == 0 { "#777" } else { "#e3e3e3" });
            let label = format!("{}", (gain * 100.0).round() / 100.0);
            let at = y(gain);
            parts.push(format!("<path d=\"M{LEFT} {at:.1}H{RIGHT}\" stroke=\"{color}\"/>"));
            parts.push(text(LEFT - 8.0, at + 4.0, "text-anchor=\"end\"", &label));
        }
        let centred = "text-anchor=\"middle\"";
        for tick in (0..=budget).step_by(step(budget as f64).round().max(1.0) as usize) {
            parts.push(text(x(tick as f64), BOTTOM + 18.0, centred, &tick.to_string()));
        }
        parts.push(text((LEFT + RIGHT) / 2.0, HEIGHT - 12.0, centred, "Moves to know"));
        let upright = format!("{centred} transform=\"rotate(-90)\"");
        parts.push(text(-(TOP + BOTTOM) / 2.0, 20.0, &upright, "Points gained in 100 games"));

        if self.held_out.is_some() {
            parts.extend([shape("polygon", &band, BAND), shape("polyline", &unseen, UNSEEN)]);
            parts.push(format!("<path d=\"M{LEFT} 63h28v14h-28z\" {BAND}/>"));
        }
        parts.push(shape("polyline", &claimed, CLAIMED));
        for ((line, style), at) in self.summary().iter().zip([CLAIMED, UNSEEN]).zip([50.0, 70.0]) {
            parts.push(format!("<path d=\"M{LEFT} {at}h28\" {style}/>"));
            parts.push(text(LEFT + 36.0, at + 4.0, "font-size=\"13\"", line));
        }
        parts.join("\n") + "\n</svg>\n"
    }
}
