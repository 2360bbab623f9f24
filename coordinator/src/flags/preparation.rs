//! Flags that name openings and opponents, for a build, a recipe or an almanac.

use std::path::PathBuf;

use crate::{error::Result, operations::preparation::Focus};

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct PreparationArgs {
    /// Keep out of this opening by any move order: a name such as "French Defense", or codes such
    /// as C00-C19
    #[arg(long, value_name = "NAME")]
    pub ban_opening: Vec<String>,
    /// Play into this opening wherever the opponent allows it
    #[arg(long, value_name = "NAME")]
    pub pin_opening: Vec<String>,
    /// Games of the opponents to prepare for, in PGN; the store's games fill in where they are few
    #[arg(long, value_name = "FILE")]
    focus: Option<PathBuf>,
    /// Count only this player's moves in the games of --focus
    #[arg(long, value_name = "NAME", requires = "focus")]
    player: Option<String>,
}

impl PreparationArgs {
    /// The games of `--focus`, read from their file.
    pub fn focus(&self) -> Result<Option<Focus>> {
        self.focus.as_ref().map(|path| Focus::read(path, self.player.as_deref())).transpose()
    }
}
