//! Applies faults to real stores and real commands, and judges what comes of them.
//!
//! A schedule is a seeded sequence of commands with one or more faults. Damage strikes a file at
//! rest, and an [`Interruption`] strikes a command at one of its system calls. After each fault,
//! every answer is compared with one that never passed through the store under test.

mod calls;
mod daemon;
mod damage;
mod disk;
mod examination;
mod finding;
mod fixture;
mod games;
mod item;
mod machine;
mod process;
mod question;
mod recovery;
mod reference;
mod schedule;
mod step;
mod tally;
mod tree;
mod trial;

pub use daemon::Daemon;
pub use finding::{Failure, Finding};
pub use fixture::Fixture;
pub use item::Item;
pub use machine::{Interruption, Machine};
pub use process::{Ended, Program};
pub use reference::Reference;
pub use tally::Tally;
pub use tree::Tree;
