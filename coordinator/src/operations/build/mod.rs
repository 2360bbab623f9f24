//! Builds a book: a strategy chooses entries, the reducer makes them safe for the device, and the
//! result is rendered as files with a report.

mod almanac;
mod constraints;
mod device_games;
mod fit;
mod level;
mod limits;
mod optimise;
mod outlook;
mod page;
mod predictors;
mod reach;
mod recipe;
mod report;
mod run;
mod searcher;
mod staged;
mod strategy;
mod task;
mod warnings;

use clap::{Args, FromArgMatches, builder::TypedValueParser, value_parser};
pub use device_games::read_device_games;
pub use fit::FitModel;
pub use reach::{likeliest_gaps, walk};
pub use recipe::{NO_FILE, Named, without_secrets};
pub use report::{REPORT, Report, report_beside};
use serde::{Deserialize, Serialize};
pub use strategy::StrategyName;
use tabiya_shared::{
    analysis::{Centipawns, Effort},
    book::{Book, Layout, Limit},
    games::Filter,
    keys::Keys,
    line::Line,
    optimiser::BONUS,
    people::Model,
    preferences::Preferences,
    side::Side,
};

use super::{
    Operation,
    books::{BookName, EditChoice, Edits, Files, Footprint, Platform},
    focus::Focus,
    openings::OpeningNames,
    source::Source,
};
use crate::{context::Context, error::Result, store::Store};

pub const BUDGET: usize = 1500;

/// Builds a book.
///
/// A setting is declared here or in its strategy, once: its field is its flag, its key in a settings
/// file or recipe, and its name in JSON. Those that `flags/build.rs` reads from files, or works out
/// from several flags, are skipped by clap.
#[derive(Clone, Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
// Fewer than for `tabiya almanac`, as a book has many more entries to fill.
#[command(mut_arg("min_games", |flag| flag.default_value("5")))]
pub struct Build {
    /// How entries are chosen [default: hybrid with games, engine without]
    #[arg(long, ignore_case = true)]
    pub strategy: Option<StrategyName>,
    /// The side that the device plays: black, white or both
    #[arg(long, default_value_t)]
    pub side: Side,
    /// How the book lies in flash: array, or packed for half the size
    #[arg(long, default_value_t)]
    pub format: Layout,
    /// Give the book's C source its own symbols, so that several books can share a firmware
    #[arg(id = "book_name", long = "name", value_name = "NAME")]
    pub name: Option<BookName>,
    #[command(flatten)]
    #[serde(flatten)]
    pub platform: Platform,
    /// The most centipawns that a move may lose against the engine's best [default: 40, or 150
    /// with --level]
    #[arg(id = "threshold_cp", long = "threshold-cp", value_name = "N", value_parser = centipawns())]
    pub threshold: Option<Centipawns>,
    /// The most that the book's moves may lose together on one line [default: twice
    /// --threshold-cp]
    #[arg(id = "line_threshold_cp", long = "line-threshold-cp", value_name = "N", value_parser = centipawns())]
    pub line_threshold: Option<Centipawns>,
    /// What each book move is worth in itself, as a fraction of a won game. A higher value gives
    /// longer lines and fewer wins; 1000 gives the longest
    #[arg(long, value_name = "SCORE", default_value_t = BONUS, allow_negative_numbers = true)]
    pub bonus: f64,
    /// Leave out the pins and bans that the editor saved in the store
    #[arg(long)]
    pub ignore_edits: bool,
    /// Use imported analyses in place of searches that are no deeper; the book then depends on
    /// what the store holds
    #[arg(long)]
    pub imported_analyses: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub level: level::Level,
    #[command(flatten)]
    #[serde(flatten)]
    pub optimised: optimise::Optimised,
    #[command(flatten, next_help_heading = "Openings and opponents")]
    #[serde(flatten)]
    pub openings: OpeningNames,
    #[command(flatten, next_help_heading = "Staged strategy")]
    #[serde(flatten)]
    pub staged: staged::Staged,
    #[command(flatten, next_help_heading = "Almanac strategy")]
    pub almanac: super::almanac::Settings,
    /// The games to build for; with none, those in the store.
    #[arg(skip)]
    pub games: Vec<Source>,
    #[arg(skip)]
    pub filter: Filter,
    /// Games of the opponents, which count for more than the others.
    #[arg(skip)]
    pub focus: Option<Focus>,
    #[arg(skip = Limit::Entries(BUDGET))]
    pub limit: Limit,
    /// The shortest search; by default, the strategy's own.
    #[arg(skip)]
    pub effort: Option<Effort>,
    /// Where games begin; with none, at the initial position.
    #[arg(skip)]
    pub roots: Vec<Line>,
    #[arg(skip)]
    pub keep: Book,
    /// Pins and bans, which override `keep` and the editor's.
    #[arg(skip)]
    pub preferences: Preferences,
    /// Whose edits in the editor it takes.
    #[arg(skip)]
    pub edits: EditChoice,
    /// A model of people's moves, in place of the built-in one.
    #[arg(skip)]
    pub model: Option<Model>,
    #[arg(skip = Keys::computed())]
    pub keys: Keys,
    /// Where the contents of the fields above came from, for the recipe. Nothing reads these names.
    #[arg(skip)]
    pub named: Named,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Built {
    /// Its entries: those that were given, then the likeliest first.
    pub book: Book,
    /// All that is to be written. Only `report.json` differs between two runs of one build.
    pub files: Files,
    pub report: Report,
}

fn centipawns() -> impl TypedValueParser<Value = Centipawns> {
    value_parser!(u16).map(|cp| Centipawns(cp.into()))
}

/// What `tabiya build` does with no flags.
impl Default for Build {
    fn default() -> Build {
        let matches = Build::augment_args(clap::Command::new("build")).get_matches_from([""]);
        Build::from_arg_matches(&matches).expect("every flag has a default")
    }
}

impl Build {
    /// The same build with the nodes of every search doubled `times` times, or with that many more
    /// plies. Likely entries' searches from shallower builds are reused.
    pub fn deepened(&self, times: u8) -> Build {
        Build { effort: Some(self.least_effort().doubled(times)), ..self.clone() }
    }

    /// What it takes from the editor.
    pub fn edited(&self, store: &Store) -> Result<Edits> {
        if self.ignore_edits {
            return Ok(Edits::default());
        }
        Edits::chosen(store, &self.edits, self.name.as_ref())
    }

    pub fn least_effort(&self) -> Effort {
        self.effort.unwrap_or_else(|| self.strategy().effort(self.budget()))
    }

    pub fn threshold(&self) -> Centipawns {
        self.threshold.unwrap_or(self.strategy().threshold())
    }

    fn line_threshold(&self) -> Centipawns {
        self.line_threshold.unwrap_or(Centipawns(self.threshold().0.saturating_mul(2)))
    }

    /// What a book of `bytes` takes with its probe.
    pub fn footprint(&self, bytes: usize) -> Footprint {
        self.platform.footprint(bytes, self.format, &self.keys, self.name.is_some())
    }

    /// The entries to solve for. A packed book is then trimmed to its bytes.
    fn budget(&self) -> usize {
        match self.limit {
            Limit::Entries(entries) => entries,
            Limit::Bytes(layout, bytes) => layout.likely_capacity(bytes),
        }
    }
}

impl Operation for Build {
    const NAME: &'static str = "build";
    type Output = Built;

    fn check(&self) -> Result<()> {
        limits::check(self)
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.games
    }

    fn run(self, context: &Context) -> Result<Built> {
        run::build(&self, context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_has_the_defaults_of_the_flags_and_no_unknown_field() {
        let read = |json| serde_json::from_str::<Build>(json);
        let build = read(r#"{"bonus": 1, "learn": 5, "device": {"name": "max"}}"#).unwrap();
        assert_eq!((build.bonus, build.optimised.learn), (1.0, Some(5)));
        assert_eq!((build.staged.multipv, build.almanac.min_games), (10, 5));
        assert_eq!(read(r#"{"level": 900}"#).unwrap().threshold(), Centipawns(150));
        assert!(read(r#"{"lern": 5}"#).err().unwrap().to_string().contains("unknown field `lern`"));
    }
}
