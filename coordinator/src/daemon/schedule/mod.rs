//! Turns each time that a recipe names into a run that rebuilds its book.

mod http;
mod scheduler;

pub(crate) use http::release_named;
pub use http::routes;
pub use scheduler::Scheduler;
