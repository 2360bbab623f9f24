//! The preparation curve as a picture.

use super::Report;
use crate::chart::{Axis, Chart};

const CLAIMED: &str =
    "fill=\"none\" stroke=\"#c2571a\" stroke-width=\"2\" stroke-dasharray=\"6 4\"";
const UNSEEN: &str = "fill=\"none\" stroke=\"#1f63b0\" stroke-width=\"2.5\"";
const BAND: &str = "fill=\"#1f63b0\" fill-opacity=\"0.15\"";
/// A longer curve is drawn through about this many of its points.
const MAX_POINTS: usize = 1_000;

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
        let x = Axis::counting("Moves to know", 0.0, budget as f64);
        let y = Axis::measuring("Points gained in 100 games", least, most);
        let mut chart = Chart::new((720.0, 440.0), 96.0, x, y);
        if self.held_out.is_some() {
            chart.shape("polygon", &band, BAND);
            chart.shape("polyline", &unseen, UNSEEN);
        }
        chart.shape("polyline", &claimed, CLAIMED);
        let styles = [(CLAIMED, None), (UNSEEN, Some(BAND))];
        for (words, (line, band)) in self.summary().iter().zip(styles) {
            chart.legend(line, band, words);
        }
        chart.svg(&self.title())
    }
}
