//! Charts as SVG files. Colours are presentation attributes, which any viewer shows.

use serde_json::{Value, json};

use crate::markup;

/// The room beside the plot for ticks and captions.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 28.0;
const BELOW: f64 = 48.0;
const MOST_STEPS: f64 = 8.0;

/// A range of values, with ticks at round steps.
pub struct Axis<'a> {
    caption: &'a str,
    least: f64,
    most: f64,
    step: f64,
}

impl Axis<'_> {
    /// From the tick below `least` to the one above `most`.
    pub fn measuring(caption: &str, least: f64, most: f64) -> Axis<'_> {
        let step = round_step(most - least);
        let least = (least / step).floor() * step;
        Axis { caption, least, most: ((most / step).ceil() * step).max(least + step), step }
    }

    /// From exactly `least` to `most`, with ticks only at whole numbers.
    pub fn counting(caption: &str, least: f64, most: f64) -> Axis<'_> {
        let step = round_step(most - least).max(1.0);
        Axis { caption, least, most: most.max(least + 1.0), step }
    }

    /// Where `value` lies, if the axis runs from `start` to `end` in the picture.
    fn place(&self, value: f64, (start, end): (f64, f64)) -> f64 {
        start + (end - start) * (value - self.least) / (self.most - self.least)
    }

    /// What the template draws of it.
    fn drawn(&self, ends: (f64, f64)) -> Value {
        let [first, last] = [self.least / self.step - 1e-9, self.most / self.step + 1e-9];
        let tick = |number: i64| {
            let value = (number as f64 * self.step * 100.0).round() / 100.0;
            json!({"value": value, "label": value.to_string(), "at": self.place(value, ends)})
        };
        let ticks = Vec::from_iter((first.ceil() as i64..=last.floor() as i64).map(tick));
        json!({"caption": self.caption, "ticks": ticks, "middle": (ends.0 + ends.1) / 2.0})
    }
}

fn round_step(span: f64) -> f64 {
    let decades = std::iter::successors(Some(0.01), |decade| Some(decade * 10.0)).take(12);
    let mut steps = decades.flat_map(|decade| [decade, 2.0 * decade, 5.0 * decade]);
    steps.find(|step| span <= MOST_STEPS * step).unwrap_or(span)
}

/// A plot with its axes, and what has been drawn on it.
pub struct Chart<'a> {
    size: (f64, f64),
    top: f64,
    x: Axis<'a>,
    y: Axis<'a>,
    shapes: Vec<Value>,
    legend: Vec<Value>,
}

impl<'a> Chart<'a> {
    /// An empty plot that begins `top` below the picture's edge, which leaves room for a legend.
    pub fn new(size: (f64, f64), top: f64, x: Axis<'a>, y: Axis<'a>) -> Chart<'a> {
        Chart { size, top, x, y, shapes: Vec::new(), legend: Vec::new() }
    }

    fn at(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let (width, height) = self.size;
        (self.x.place(x, (LEFT, width - RIGHT)), self.y.place(y, (height - BELOW, self.top)))
    }

    /// Draws a `polyline` or a `polygon` through `points`.
    pub fn shape(&mut self, element: &'static str, points: &[(f64, f64)], style: &'static str) {
        let points = points.iter().map(|&point| self.at(point));
        let points = Vec::from_iter(points.map(|(x, y)| format!("{x:.1},{y:.1}"))).join(" ");
        self.shapes.push(json!({"element": element, "points": points, "style": style}));
    }

    /// Explains a line, and the band around it if it has one, in the next row of the legend.
    pub fn legend(&mut self, line: &'static str, band: Option<&'static str>, words: &str) {
        let y = 50 + 20 * self.legend.len();
        self.legend.push(json!({"y": y, "line": line, "band": band, "words": words}));
    }

    /// The whole file.
    pub fn svg(self, title: &str) -> String {
        let (width, height) = self.size;
        let (right, bottom) = (width - RIGHT, height - BELOW);
        let values = json!({
            "title": title,
            "width": width,
            "height": height,
            "left": LEFT,
            "right": right,
            "bottom": bottom,
            "x": self.x.drawn((LEFT, right)),
            "y": self.y.drawn((bottom, self.top)),
            "shapes": self.shapes,
            "legend": self.legend,
        });
        markup::fill(include_str!("chart.svg"), &values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_cover_the_range() {
        let ticks = |axis: Axis| {
            let drawn = axis.drawn((0.0, 1.0));
            Vec::from_iter(
                drawn["ticks"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|tick| tick["value"].as_f64().unwrap()),
            )
        };
        assert_eq!(ticks(Axis::measuring("", -0.05, 0.62))[..5], [-0.1, 0.0, 0.1, 0.2, 0.3]);
        assert_eq!(ticks(Axis::measuring("", 0.0, 0.62)).last(), Some(&0.7));
        assert_eq!(ticks(Axis::measuring("", 0.0, 0.0)), [0.0, 0.01]);
        assert_eq!(ticks(Axis::counting("", -0.5, 2.5)), [0.0, 1.0, 2.0]);
    }
}
