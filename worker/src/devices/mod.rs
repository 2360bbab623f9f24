//! The engines that play games: a device's, or an opponent's. Each is a program or a board, and
//! speaks UCI, xboard or the plain protocol.
//!
//! No job names a program. A worker's operator does, and the worker offers it under a name.

mod device;
mod launcher;
mod plain;
mod program;
mod running;
pub(crate) mod trial;
mod uci;
mod xboard;

pub(crate) use device::Device;
pub use program::Program;
pub(crate) use running::Running;

/// Flags that offer devices for matches.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct DeviceArgs {
    /// An engine or a serial port that matches may ask for, by NAME or else by its file's name;
    /// repeatable
    #[arg(long, value_name = "[NAME=]PATH")]
    pub device: Vec<Program>,
}
