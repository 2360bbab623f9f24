//! Progress on standard error.

use std::{
    io::{self, Write},
    time::Duration,
};

use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use super::{Event, Stage};

const SECONDS_BETWEEN_LINES: f64 = 5.0;

/// Draws a bar if standard error is a terminal, and otherwise writes a line every few seconds.
pub fn watcher() -> impl Fn(Event) + Send + Sync {
    let style = ProgressStyle::with_template("{bar:24} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    // The stage of the last line, and its age then.
    let logged = Mutex::new((0, 0.0));
    move |event| match event {
        Event::Note(line) => print(&bar, &line.to_string()),
        Event::Stage(stage) if bar.is_hidden() => {
            let mut logged = logged.lock();
            if logged.0 != stage.number || stage.seconds - logged.1 >= SECONDS_BETWEEN_LINES {
                *logged = (stage.number, stage.seconds);
                print(&bar, &describe(&stage));
            }
        }
        Event::Stage(stage) => {
            bar.update(|bar| {
                bar.set_len(stage.total.unwrap_or(u64::MAX));
                bar.set_pos(stage.done);
            });
            bar.set_message(describe(&stage));
        }
    }
}

fn print(bar: &ProgressBar, line: &str) {
    // A closed log is no reason to stop a build.
    bar.suspend(|| writeln!(io::stderr(), "{line}").ok());
}

pub fn describe(stage: &Stage) -> String {
    let in_bytes = stage.unit == "bytes";
    let amount = |n: u64| if in_bytes { ByteSize(n).to_string() } else { n.to_string() };
    let total = stage.total.map_or(String::new(), |total| format!(" of {}", amount(total)));
    let unit = if in_bytes { String::new() } else { format!(" {}", stage.unit) };
    let eta = stage.eta_seconds.map_or(String::new(), |eta| format!(", ETA {}", time(eta)));
    format!("{}: {}{total}{unit}{eta}", stage.name, amount(stage.done))
}

pub fn time(seconds: f64) -> String {
    humantime::format_duration(Duration::from_secs(seconds.ceil() as u64)).to_string()
}
