//! `tabiya fetch-stockfish`, and the offer of it to someone whose command found no engine.

use std::io::{self, IsTerminal};

use tabiya_shared::message;
use tabiya_worker::uci::EngineArgs;

use super::Global;
use crate::{
    error::{Error, Result},
    operations::flags::fetch_stockfish,
};

pub fn fetch(global: &Global) -> Result<()> {
    global.print(&fetch_stockfish()?, |path| path.display().to_string())
}

/// Fetches Stockfish if that would mend `error` and whoever is at the terminal agrees.
pub fn offer(error: Error, global: &Global) -> Result<()> {
    let would_mend = global.target.link.coordinator.is_none()
        && EngineArgs::default().locate().is_err_and(|here| here.code() == error.message.code());
    if would_mend && io::stdin().is_terminal() && io::stderr().is_terminal() {
        eprint!("{} [Y/n] ", message!("stockfish-offer"));
        if let Some(Ok(answer)) = io::stdin().lines().next()
            && matches!(&*answer.trim().to_lowercase(), "" | "y" | "yes")
        {
            return fetch_stockfish().map(drop);
        }
    }
    Err(error)
}
