//! Turns each time that a recipe names into a run that rebuilds its book.

mod http;
mod scheduler;

pub use http::{release_named, routes};
pub use scheduler::Scheduler;
