//! The flags of a build, which are also the keys of a scheduled recipe.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use tabiya_shared::{
    analysis::{Centipawns, Effort},
    book::{Layout, Limit},
    optimiser::{BONUS, Model},
    side::Side,
};

use super::{FilterArgs, KeyArgs, PreferenceArgs, players::is_network};
use crate::{
    error::{Error, Result},
    files,
    operations::{
        almanac, books,
        build::{ALMANAC_MIN_GAMES, BUDGET, Build, MULTIPV, Strategy, THRESHOLD_CP},
        source,
    },
};

/// How long each search is.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct EffortArgs {
    /// Nodes for each search
    #[arg(long, value_name = "N", conflicts_with = "depth")]
    pub nodes: Option<u64>,
    /// Search this many half-moves deep, in place of --nodes
    #[arg(long, value_name = "N")]
    pub depth: Option<u32>,
}

impl EffortArgs {
    /// The effort, if a flag gave one.
    pub fn effort(&self) -> Option<Effort> {
        self.nodes.map(Effort::Nodes).or(self.depth.map(Effort::Depth))
    }
}

/// What book to build.
#[derive(Clone, Debug, clap::Args)]
#[command(mut_arg("nodes", |arg| arg.help(
    "Check each entry with a search of at least this many nodes; likely and doubtful entries get up \
     to 16 times as many [default: 12000, more for a small book; for staged, 200000 for all]"
)))]
#[command(mut_arg("min_games", |arg| arg.default_value(ALMANAC_MIN_GAMES.to_string())))]
pub struct BuildArgs {
    /// Add these games to the store for good, and build for them alone: a PGN file, folder or URL
    /// [default: all the store's]
    #[arg(long, value_name = "SOURCE")]
    pub games: Vec<String>,
    /// How entries are chosen [default: hybrid with games, engine without]
    #[arg(long, ignore_case = true)]
    pub strategy: Option<Strategy>,
    /// The side that the device plays: black, white or both
    #[arg(long, default_value_t)]
    pub side: Side,
    /// Entries in the book [default: 1500]
    #[arg(long, value_name = "N", conflicts_with = "flash")]
    pub budget: Option<usize>,
    /// Flash for the book alone, such as 12000 or 12k (k is 1024), in place of --budget
    #[arg(long, value_name = "SIZE", value_parser = flash)]
    pub flash: Option<usize>,
    /// How the book lies in flash: array, or packed for half the size
    #[arg(long, default_value_t)]
    pub format: Layout,
    /// How long each search is.
    #[command(flatten)]
    pub effort: EffortArgs,
    /// The most centipawns that a move may lose against the engine's best; with --level, the
    /// default is 150
    #[arg(long, value_name = "N", default_value_t = THRESHOLD_CP)]
    pub threshold_cp: u16,
    /// What each book move is worth in itself, as a fraction of a won game. A higher value gives
    /// longer lines and fewer wins; 1000 gives the longest
    #[arg(long, value_name = "SCORE", default_value_t = BONUS, allow_negative_numbers = true)]
    pub bonus: f64,
    /// Give some positions a second move, at the cost of this fraction of the book's gain, up to
    /// 0.9 [default when given: 0.25]
    #[arg(long, value_name = "PART", num_args = 0..=1, default_missing_value = "0.25", value_parser = part)]
    pub variety: Option<f64>,
    /// Start from the positions of an EPD file, or the ends of a PGN file's lines
    #[arg(long, value_name = "FILE")]
    pub roots: Option<PathBuf>,
    /// Carry all of this book's entries into the new one
    #[arg(long, value_name = "BOOK")]
    pub keep: Option<PathBuf>,
    /// Pins and bans.
    #[command(flatten)]
    pub preferences: PreferenceArgs,
    /// Leave out the pins and bans that the editor saved in the store
    #[arg(long)]
    pub ignore_edits: bool,
    /// What predicts people's moves: a network in Lc0's format, such as Maia, or a model from
    /// `tabiya fit-model` [default: the built-in model]
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// The positions of each stage [default: 2,20,100,300,500,578, and on to the budget]
    #[arg(long, value_delimiter = ',', value_name = "SIZES", help_heading = "Staged strategy")]
    pub stages: Vec<usize>,
    /// How many of the opponent's moves the engine scores
    #[arg(long, value_name = "N", default_value_t = MULTIPV, help_heading = "Staged strategy")]
    pub multipv: u32,
    /// The device's keys.
    #[command(flatten)]
    pub keys: KeyArgs,
    /// Which games count.
    #[command(flatten, next_help_heading = "Games")]
    pub filter: FilterArgs,
    /// For the almanac strategy.
    #[command(flatten, next_help_heading = "Almanac strategy")]
    pub almanac: almanac::Settings,
}

impl BuildArgs {
    /// The operation, with the user's small files read into it. A network as `--model` is not part
    /// of it, but of a [`Tailoring`](crate::operations::build::Tailoring).
    pub fn operation(&self) -> Result<Build> {
        let keys = self.keys.keys()?;
        let roots = self.roots.as_deref().map(books::read_roots).transpose()?;
        if roots.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid("--roots: the file holds no position"));
        }
        let model = |path: &PathBuf| {
            Model::try_from(files::read(path)?).map_err(|e| Error::invalid(e).at(path.display()))
        };
        let staged = self.stages.iter().copied().reduce(usize::saturating_add);
        Ok(Build {
            games: source::resolve(&self.games)?,
            filter: self.filter.filter()?,
            strategy: self.strategy.or(staged.map(|_| Strategy::Staged)),
            side: self.side,
            limit: match self.flash {
                Some(bytes) => Limit::Bytes(self.format, bytes),
                None => Limit::Entries(self.budget.or(staged).unwrap_or(BUDGET)),
            },
            format: self.format,
            effort: self.effort.effort(),
            threshold: Centipawns(self.threshold_cp.into()),
            bonus: self.bonus,
            variety: self.variety.unwrap_or(0.0),
            roots: roots.unwrap_or_default(),
            keep: self
                .keep
                .as_ref()
                .map(|path| books::load(path, &keys))
                .transpose()?
                .unwrap_or_default(),
            preferences: self.preferences.preferences()?,
            ignore_edits: self.ignore_edits,
            model: self.model.as_ref().filter(|path| !is_network(path)).map(model).transpose()?,
            stages: self.stages.clone(),
            multipv: self.multipv,
            almanac: self.almanac.clone(),
            keys,
        })
    }
}

impl clap::ValueEnum for Strategy {
    fn value_variants<'a>() -> &'a [Strategy] {
        &[Strategy::Hybrid, Strategy::Engine, Strategy::Almanac, Strategy::Staged]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.to_string()).help(match self {
            Strategy::Hybrid => "The sound moves that win most against the replies in the games",
            Strategy::Engine => {
                "The same against the replies that a model of people predicts; needs no games"
            }
            Strategy::Almanac => "The moves that score best in the games; needs no engine",
            Strategy::Staged => "The engine's moves against the engine's replies, in fixed stages",
        }))
    }
}

/// Bytes, with k and m as linker scripts mean them.
pub(crate) fn flash(text: &str) -> Result<usize, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit {
        "" | "b" | "bytes" => Some(1.0),
        "k" | "kb" | "kib" => Some(1024.0),
        "m" | "mb" | "mib" => Some(1024.0 * 1024.0),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| number * unit);
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as usize)
        .ok_or("give a size such as 12000 or 12k")
}

/// A fraction, or a percentage with its sign.
fn part(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    number
        .trim()
        .parse::<f64>()
        .map(|number| number / whole)
        .map_err(|_| "give a part such as 0.25 or 25%")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_parts_as_people_type_them() {
        for text in ["12k", "12K", "12 KiB", "12kB", "12288", "12288 bytes"] {
            assert_eq!(flash(text), Ok(12_288), "{text}");
        }
        assert!(
            ["", "0", "-1k", "12,000", "12 parsecs", "nan"].iter().all(|text| flash(text).is_err())
        );
        assert_eq!((part("25%"), part("0.25")), (Ok(0.25), Ok(0.25)));
    }
}
