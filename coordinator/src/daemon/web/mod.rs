//! The web page, and the JSON API behind it.

mod archive;
mod editor;
mod explore;
mod page;
mod pgn;

use axum::Router;

use super::{
    Daemon, Server,
    schedule::{self, Scheduler},
};
use crate::{
    error::Result,
    flags::{PageArgs, Recipe},
    operations::edit,
};

/// The longest line that a request may give.
const MAX_PLIES: usize = 1000;

/// The page, which holds no data and is open to all, and the guarded API. `recipes` run for as
/// long as these routes are served.
pub fn routes(daemon: &Daemon, page: &PageArgs, recipes: Vec<Recipe>) -> Result<Router> {
    daemon.gate.readers.get_or_init(|| page.allow_origin.clone());
    let routes = page.routes()?.merge(explore::routes(daemon)).merge(editor::routes(daemon)?);
    let routes = routes.merge(archive::routes(daemon));
    Ok(routes.merge(schedule::routes(daemon, Scheduler::start(daemon, recipes)?)))
}

/// Leaves the page's address in the store, where `tabiya edit` asks for it.
pub fn announce(server: &Server) -> Result<()> {
    edit::note_page(&server.daemon.store, &server.addresses.http)
}
