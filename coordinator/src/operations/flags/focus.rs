//! Flags that name the opponents of a build or an almanac.

use std::path::PathBuf;

use crate::{error::Result, operations::focus::Focus};

#[derive(Clone, clap::Args)]
pub struct FocusArgs {
    /// Games of the opponents to prepare for, in PGN; the store's games fill in where they are few
    #[arg(long, value_name = "FILE")]
    pub(super) focus: Option<PathBuf>,
    /// Count only this player's moves in the games of --focus
    #[arg(id = "focus_player", long = "player", value_name = "NAME", requires = "focus")]
    pub(super) player: Option<String>,
}

impl FocusArgs {
    pub fn focus(&self) -> Result<Option<Focus>> {
        self.focus.as_ref().map(|path| Focus::read(path, self.player.as_deref())).transpose()
    }
}
