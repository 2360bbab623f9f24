//! The web page, and the JSON API behind it.

mod archive;
mod editor;
mod explore;
mod page;
mod pgn;

use axum::Router;

use super::Daemon;
use crate::{daemon::flags::PageArgs, error::Result};

/// The longest line that a request may give.
const MAX_PLIES: usize = 1000;

/// The page, which holds no data and is open to all, and the guarded API.
pub fn routes(daemon: &Daemon, page: &PageArgs) -> Result<Router> {
    let routes = page.routes()?.merge(explore::routes(daemon)).merge(editor::routes(daemon)?);
    Ok(routes.merge(archive::routes(daemon)))
}
