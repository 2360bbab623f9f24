//! The book editor's routes.

mod editing;
mod engine;
mod http;

pub(super) use http::routes;
