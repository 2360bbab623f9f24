//! The flags of a build that name files, or that only together give one of its settings.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD as BASE64};
use tabiya_shared::{analysis::Effort, book::Limit, keys::Keys};
use tabiya_worker::{devices::Program, uci::EngineArgs};

use super::{FilterArgs, FocusArgs, KeyArgs, Predictor, PreferenceArgs};
use crate::{
    error::Result,
    operations::{
        books,
        books::EditChoice,
        build::{BUDGET, Build, NO_FILE, Named, StrategyName, read_device_games, without_secrets},
        matches::NamedEngine,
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
#[derive(Clone, clap::Args)]
#[command(mut_arg("nodes", |arg| arg.help(
    "Check each entry with a search of at least this many nodes; likely and doubtful entries get up \
     to 16 times as many [default: 12000, more for a small book; for staged, 200000 for all]"
)))]
pub struct BuildArgs {
    /// Add these games to the store for good, and build for them alone: a PGN file, folder or URL
    /// [default: all the store's]
    #[arg(long, value_name = "SOURCE")]
    games: Vec<String>,
    /// Entries in the book [default: 1500]
    #[arg(long, value_name = "N", conflicts_with = "flash")]
    budget: Option<usize>,
    /// Flash for the book alone, such as 12000 or 12k (k is 1024), in place of --budget
    #[arg(long, value_name = "SIZE", value_parser = flash)]
    flash: Option<usize>,
    /// Flash for the book, the probe and any key table together on --target, in place of --budget or --flash
    #[arg(long, value_name = "SIZE", value_parser = flash, conflicts_with_all = ["budget", "flash"])]
    total_flash: Option<usize>,
    #[command(flatten)]
    effort: EffortArgs,
    /// Start from the positions of an EPD file, or the ends of a PGN file's lines
    #[arg(long, value_name = "FILE")]
    roots: Option<PathBuf>,
    /// Carry all of this book's entries into the new one
    #[arg(long, value_name = "BOOK")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    preferences: PreferenceArgs,
    /// Take the editor's edits of this book only: its file, or its name or id on the page
    #[arg(long, value_name = "BOOK", conflicts_with = "ignore_edits")]
    edits: Vec<String>,
    /// What predicts people's moves: maia-1100 to maia-1900, a network in Lc0's format, or a model
    /// from `tabiya fit-model` [default: the built-in model, at the rating of --ratings]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    build: Build,
    /// Correct the book by the results of real devices' games, in PGN
    #[arg(long, value_name = "FILE", help_heading = "Device")]
    device_games: Option<PathBuf>,
    /// The device's name in those games [default: the name that is in most of them]
    #[arg(long, value_name = "NAME", requires = "device_games", help_heading = "Device")]
    device_player: Option<String>,
    #[command(flatten, next_help_heading = "Openings and opponents")]
    focus: FocusArgs,
    #[command(flatten)]
    keys: KeyArgs,
    #[command(flatten, next_help_heading = "Games")]
    filter: FilterArgs,
}

impl BuildArgs {
    /// The build for `device` and `keys`, without what is in files.
    pub fn settings(&self, device: Option<NamedEngine>, keys: Keys) -> Result<Build> {
        let mut build = Build {
            filter: self.filter.filter()?,
            effort: self.effort.effort(),
            keys,
            ..self.build.clone()
        };
        build.optimised.device = device;
        build.limit = self.limit(&build)?;
        Ok(build)
    }

    /// The build for `device`, with the user's small files read into it. `out` is the folder that
    /// the book is for, if it has one.
    pub fn operation(
        &self,
        device: Option<(&Program, NamedEngine)>,
        engine: &EngineArgs,
        out: Option<&Path>,
    ) -> Result<Build> {
        let (program, device) = device.unzip();

        let mut build = Build {
            games: source::resolve(&self.games)?,
            focus: self.focus.focus()?,
            preferences: self.preferences.preferences()?,
            edits: EditChoice::new(&self.edits, out.unwrap_or(Path::new(""))),
            named: self.named(program, engine),
            ..self.settings(device, self.keys.keys_for(out)?)?
        };
        if !build.staged.stages.is_empty() {
            build.strategy.get_or_insert(StrategyName::Staged);
        }
        if let Some(path) = &self.roots {
            build.roots = books::read_roots(path)?;
            if build.roots.is_empty() {
                bail!(Invalid, "no-roots");
            }
        }
        if let Some(path) = &self.keep {
            build.keep = books::load(path, &build.keys)?;
        }
        match self.model.as_deref().map(Predictor::read).transpose()? {
            Some(Predictor::Model(model)) => build.model = Some(model),
            Some(Predictor::Network(_, file)) => {
                build.optimised.network = Some(BASE64.encode(file))
            }
            None => {}
        }
        if let Some(path) = &self.device_games {
            build.optimised.device_games =
                Some(read_device_games(path, self.device_player.as_deref(), build.side)?);
        }
        Ok(build)
    }

    /// What the flags name, so that a recipe finds it from any working folder.
    pub(super) fn named(&self, device: Option<&Program>, engine: &EngineArgs) -> Named {
        let absolute =
            |path: &Path| std::path::absolute(path).unwrap_or(path.into()).display().to_string();
        let if_file =
            |word: &Path| if word.exists() { absolute(word) } else { word.display().to_string() };
        let source = |word: &String| match word.contains("://") {
            true => without_secrets(word),
            false if word == "-" => NO_FILE.into(),
            false => absolute(word.as_ref()),
        };
        let files_or_lines =
            |words: &[String]| words.iter().map(|word| if_file(word.as_ref())).collect();
        let file = |path: &Option<PathBuf>| Vec::from_iter(path.as_deref().map(if_file));
        let device = device.map(|Program { name, path }| match if_file(path) {
            path if path == *name => path,
            path => format!("{name}={path}"),
        });
        let named = [
            ("games", self.games.iter().map(source).collect()),
            ("pin", files_or_lines(&self.preferences.pin)),
            ("ban", files_or_lines(&self.preferences.ban)),
            ("model", file(&self.model)),
            ("roots", file(&self.roots)),
            ("keep", file(&self.keep)),
            ("focus", file(&self.focus.focus)),
            ("player", Vec::from_iter(self.focus.player.clone())),
            ("device", Vec::from_iter(device)),
            ("device-games", file(&self.device_games)),
            ("device-player", Vec::from_iter(self.device_player.clone())),
            ("engine", file(&engine.engine)),
            ("engine-option", engine.engine_option.iter().map(ToString::to_string).collect()),
        ];
        let named = named.into_iter().filter(|(_, values)| !values.is_empty());
        named.map(|(flag, values)| (flag.into(), values)).collect()
    }

    fn limit(&self, build: &Build) -> Result<Limit> {
        if let Some(total) = self.total_flash {
            return build.limit_within(total);
        }
        let staged = build.staged.stages.iter().copied().reduce(usize::saturating_add);
        Ok(match self.flash {
            Some(bytes) => Limit::Bytes(build.format, bytes),
            None => Limit::Entries(self.budget.or(staged).unwrap_or(BUDGET)),
        })
    }
}

impl Build {
    /// The limit at which the book, its probe and any key table take `total` bytes of flash.
    pub fn limit_within(&self, total: usize) -> Result<Limit> {
        let footprint = self.footprint(0);
        if self.format.likely_capacity(footprint.room(total)) == 0 {
            bail!(Invalid, "total-flash-too-small", total, bytes = footprint.total_bytes);
        }
        Ok(Limit::Bytes(self.format, footprint.room(total)))
    }
}

/// Bytes, with k and m as linker scripts mean them.
pub fn flash(text: &str) -> Result<usize, &'static str> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_as_people_type_them() {
        for text in ["12k", "12K", "12 KiB", "12kB", "12288", "12288 bytes"] {
            assert_eq!(flash(text), Ok(12_288), "{text}");
        }
        assert!(
            ["", "0", "-1k", "12,000", "12 parsecs", "nan"].iter().all(|text| flash(text).is_err())
        );
    }
}
