//! The flags that fit a book to its device, which are also keys of a scheduled recipe.

use std::path::PathBuf;

use tabiya_shared::analysis::Centipawns;

use super::{BuildArgs, players::is_network};
use crate::{
    error::Result,
    files,
    operations::{
        build::{Tailoring, read_device_games},
        matches::{NamedEngine, Opponent},
    },
};

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct TailoringArgs {
    /// The most that the book's moves may lose together on one line [default: twice
    /// --threshold-cp]
    #[arg(long, value_name = "N")]
    line_threshold_cp: Option<u16>,
    /// Play so many games with the device and the book, and correct the book by their results
    #[arg(long, value_name = "ROUNDS", requires = "device")]
    learn: Option<u32>,
    /// Correct the book by the results of real devices' games, in PGN
    #[arg(long, value_name = "FILE")]
    device_games: Option<PathBuf>,
    /// The device's name in those games [default: the name that is in most of them]
    #[arg(long, value_name = "NAME", requires = "device_games")]
    device_player: Option<String>,
}

impl TailoringArgs {
    /// The tailoring of `build` for `device`, with the user's files read into it.
    pub fn tailoring(&self, build: &BuildArgs, device: Option<NamedEngine>) -> Result<Tailoring> {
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
        })
    }
}
