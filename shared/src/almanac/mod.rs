//! The best few moves to know against the replies that people really choose.
//!
//! A [`Survey`] gathers the positions that games reach. A [`Planner`] scores its moves, has the
//! [`solver`](crate::solver) choose among them, and judges that choice on games that took no part in it.

mod advice;
mod excerpt;
mod fold;
mod graph;
mod growth;
mod held_out;
mod model;
mod planner;
mod runner;
mod sample;
mod smoothing;
mod survey;
mod tuning;

pub use advice::Advice;
pub use fold::{Findings, Fold};
pub use held_out::Estimate;
pub use planner::{MoveScore, Planner, Prepared};
pub use runner::Runner;
pub use smoothing::{Prior, Smoothing};
pub use survey::{Scope, Survey};
pub use tuning::{Trial, Tuning};
