//! Charts in SVG.
//!
//! Colours are presentation attributes, which any viewer shows and a page's CSS may override.

use html_escape::encode_text;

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
        Axis {
            caption,
            least,
            most: most.max(least + 1.0),
            step: round_step(most - least).max(1.0),
        }
    }

    fn part(&self, value: f64) -> f64 {
        (value - self.least) / (self.most - self.least)
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        let [first, last] = [self.least / self.step - 1e-9, self.most / self.step + 1e-9];
        let tick = |at: i64| (at as f64 * self.step * 100.0).round() / 100.0;
        (first.ceil() as i64..=last.floor() as i64).map(tick)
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
    axes: (Axis<'a>, Axis<'a>),
    body: String,
}

impl<'a> Chart<'a> {
    /// An empty plot that begins `top` below the picture's edge, which leaves room for a legend.
    pub fn new(size: (f64, f64), top: f64, x: Axis<'a>, y: Axis<'a>) -> Chart<'a> {
        let (ticks, captions) =
            ([&x, &y].map(|axis| Vec::from_iter(axis.ticks())), [x.caption, y.caption]);
        let mut chart = Chart { size, top, axes: (x, y), body: String::new() };
        let (right, bottom, centred) = (size.0 - RIGHT, size.1 - BELOW, "text-anchor=\"middle\"");
        for &tick in &ticks[0] {
            chart.text((chart.at((tick, 0.0)).0, bottom + 18.0), centred, &tick.to_string());
        }
        for &tick in &ticks[1] {
            let (y, color) =
                (chart.at((0.0, tick)).1, if tick == 0.0 { "#777" } else { "#e3e3e3" });
            chart.body += &format!("<path d=\"M{LEFT} {y:.1}H{right}\" stroke=\"{color}\"/>\n");
            chart.text((LEFT - 8.0, y + 4.0), "text-anchor=\"end\"", &tick.to_string());
        }
        chart.text(((LEFT + right) / 2.0, size.1 - 10.0), centred, captions[0]);
        let upright = format!("{centred} transform=\"rotate(-90)\"");
        chart.text((-(top + bottom) / 2.0, 20.0), &upright, captions[1]);
        chart
    }

    fn at(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let (width, bottom) = (self.size.0 - LEFT - RIGHT, self.size.1 - BELOW);
        (LEFT + width * self.axes.0.part(x), bottom - (bottom - self.top) * self.axes.1.part(y))
    }

    fn text(&mut self, (x, y): (f64, f64), style: &str, words: &str) {
        self.body +=
            &format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {style}>{}</text>\n", encode_text(words));
    }

    /// Draws a `polyline` or a `polygon` through `points`.
    pub fn shape(&mut self, element: &str, points: &[(f64, f64)], style: &str) {
        let points = points.iter().map(|&point| self.at(point));
        let points = Vec::from_iter(points.map(|(x, y)| format!("{x:.1},{y:.1}"))).join(" ");
        self.body +=
            &format!("<{element} points=\"{points}\" {style} stroke-linejoin=\"round\"/>\n");
    }

    /// Draws a bar up to `y`, nearly one unit wide, which shows `tip` under the pointer.
    pub fn bar(&mut self, (x, y): (f64, f64), tip: &str) {
        let [(left, top), (right, bottom)] = [(x - 0.4, y), (x + 0.4, 0.0)].map(|at| self.at(at));
        let (width, height, tip) = (right - left, bottom - top, encode_text(tip));
        self.body += &format!(
            "<rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\">\
             <title>{tip}</title></rect>\n"
        );
    }

    /// Explains a line, and the band around it if it has one, in a `row` of the legend.
    pub fn legend(&mut self, row: u8, line: &str, band: Option<&str>, words: &str) {
        let y = 50.0 + 20.0 * f64::from(row);
        self.body.extend(
            band.map(|band| format!("<path d=\"M{LEFT} {}h28v14h-28z\" {band}/>\n", y - 7.0)),
        );
        self.body += &format!("<path d=\"M{LEFT} {y}h28\" {line}/>\n");
        self.text((LEFT + 36.0, y + 4.0), "font-size=\"13\"", words);
    }

    /// The chart as an element of a page.
    pub fn inline(self) -> String {
        let label = format!("aria-label=\"{} by {}\"", self.axes.1.caption, self.axes.0.caption);
        self.svg(&label, "")
    }

    /// The chart as a whole file, under `title`.
    pub fn file(mut self, title: &str) -> String {
        self.text((LEFT, 28.0), "font-size=\"17\" font-weight=\"bold\"", title);
        let ((width, height), title) = (self.size, encode_text(title));
        self.svg(
            &format!("xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\""),
            &format!(
                "<title>{title}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
            ),
        )
    }

    fn svg(self, attributes: &str, head: &str) -> String {
        let Chart { size: (width, height), body, .. } = self;
        format!(
            "<svg {attributes} viewBox=\"0 0 {width} {height}\" role=\"img\" \
             font-family=\"sans-serif\" font-size=\"12\" fill=\"#333\">\n{head}{body}</svg>\n"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_cover_the_range() {
        let ticks = |axis: Axis| Vec::from_iter(axis.ticks());
        assert_eq!(ticks(Axis::measuring("", -0.05, 0.62))[..5], [-0.1, 0.0, 0.1, 0.2, 0.3]);
        assert_eq!(ticks(Axis::measuring("", 0.0, 0.62)).last(), Some(&0.7));
        assert_eq!(ticks(Axis::measuring("", 0.0, 0.0)), [0.0, 0.01]);
        assert_eq!(ticks(Axis::counting("", -0.5, 2.5)), [0.0, 1.0, 2.0]);
    }
}
