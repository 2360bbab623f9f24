//! The web page, and the JSON API behind it.

pub(crate) mod editor;
mod explore;
mod page;
mod pgn;

use axum::Router;
pub use page::PageArgs;

use crate::{
    error::Result,
    schedule::{self, Recipe, Scheduler},
    server::{Daemon, Server},
    store::Store,
};

/// The longest line that a request may give.
const MAX_PLIES: usize = 1000;

/// The page, which holds no data and is open to all, and the guarded API. `recipes` run for as
/// long as these routes are served.
pub fn routes(daemon: &Daemon, page: &PageArgs, recipes: Vec<Recipe>) -> Result<Router> {
    let routes = page.routes()?.merge(explore::routes(daemon)).merge(editor::routes(daemon)?);
    Ok(routes.merge(schedule::routes(daemon, Scheduler::start(daemon, recipes)?)))
}

/// Leaves the page's address in the store, where `tabiya edit` asks for it.
pub fn announce(server: &Server) -> Result<()> {
    server.daemon.store.table("daemon")?.put("page", &server.addresses.http)
}

fn announced(store: &Store) -> Result<Option<String>> {
    store.table("daemon")?.get("page")
}
