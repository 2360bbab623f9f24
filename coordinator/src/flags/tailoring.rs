//! The flags that fit a book to its device, which are also keys of a scheduled recipe.

use std::path::{Path, PathBuf};

use clap::{Arg, builder::ArgPredicate};
use tabiya_shared::{analysis::Centipawns, book::Limit};

use super::{BuildArgs, PreparationArgs, build::flash, players::is_network};
use crate::{
    error::{Error, Result},
    files,
    operations::{
        books::{BookName, Footprint},
        build::{Build, LEVEL_THRESHOLD_CP, Tailoring, read_device_games},
        matches::{NamedEngine, Opponent},
    },
    store::EditChoice,
};

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct TailoringArgs {
    /// Open as people of this rating do, with their variety and their small mistakes
    #[arg(long, value_name = "RATING")]
    level: Option<u32>,
    /// Give the book's C source its own symbols, so that several books can share a firmware
    #[arg(long)]
    name: Option<BookName>,
    /// Flash for the book, the probe and the key table together, in place of --budget or --flash
    #[arg(long, value_name = "SIZE", value_parser = flash, conflicts_with_all = ["budget", "flash"])]
    total_flash: Option<usize>,
    /// Use imported analyses in place of searches that are no deeper; the book then depends on
    /// what the store holds
    #[arg(long)]
    imported_analyses: bool,
    /// Take the editor's edits of this book only: its file, or its name or id on the page
    #[arg(long, value_name = "BOOK", conflicts_with = "ignore_edits")]
    edits: Vec<String>,
    /// The most that the book's moves may lose together on one line [default: twice
    /// --threshold-cp]
    #[arg(long, value_name = "N")]
    line_threshold_cp: Option<u16>,
    /// Play so many games with the device and the book, and correct the book by their results
    #[arg(long, value_name = "ROUNDS", requires = "device", help_heading = "Device")]
    learn: Option<u32>,
    /// Correct the book by the results of real devices' games, in PGN
    #[arg(long, value_name = "FILE", help_heading = "Device")]
    device_games: Option<PathBuf>,
    /// The device's name in those games [default: the name that is in most of them]
    #[arg(long, value_name = "NAME", requires = "device_games", help_heading = "Device")]
    device_player: Option<String>,
    #[command(flatten, next_help_heading = "Openings and opponents")]
    preparation: PreparationArgs,
}

impl TailoringArgs {
    /// `--threshold-cp`, with the default that `--level` gives it.
    pub fn threshold(flag: Arg) -> Arg {
        flag.default_value_if("level", ArgPredicate::IsPresent, LEVEL_THRESHOLD_CP.to_string())
    }

    /// The operation of `build`, within the flash that `--total-flash` leaves for the book.
    pub fn operation(&self, build: &BuildArgs) -> Result<Build> {
        let mut build = build.operation()?;
        if let Some(total) = self.total_flash {
            let footprint = Footprint::new(build.format, &build.keys, self.name.is_some());
            if build.format.likely_capacity(footprint.room(total)) == 0 {
                return Err(Error::invalid(format!(
                    "--total-flash {total} leaves no room for a book, as the probe and the key \
                     table take {} bytes",
                    footprint.0
                )));
            }
            build.limit = Limit::Bytes(build.format, footprint.room(total));
        }
        Ok(build)
    }

    /// The tailoring of `build` for `device`, with the user's files read into it. `out` is
    /// the folder that the book is for, if it has one.
    pub fn tailoring(
        &self,
        build: &BuildArgs,
        device: Option<NamedEngine>,
        out: Option<&Path>,
    ) -> Result<Tailoring> {
        let network = build.model.as_ref().filter(|path| is_network(path)).map(|path| {
            Opponent::network(&files::read(path)?).map_err(|error| error.at(path.display()))
        });
        let games =
            |path: &PathBuf| read_device_games(path, self.device_player.as_deref(), build.side);
        Ok(Tailoring {
            device,
            network: match network.transpose()? {
                Some(Opponent::Network(file)) => Some(file),
                _ => None,
            },
            learn: self.learn,
            device_games: self.device_games.as_ref().map(games).transpose()?,
            line_threshold: self.line_threshold_cp.map(|cp| Centipawns(cp.into())),
            edits: EditChoice::new(&self.edits, out.unwrap_or(Path::new(""))),
            imported_analyses: self.imported_analyses,
            level: self.level,
            name: self.name.clone(),
            ban_openings: self.preparation.ban_opening.clone(),
            pin_openings: self.preparation.pin_opening.clone(),
            focus: self.preparation.focus()?,
        })
    }
}
