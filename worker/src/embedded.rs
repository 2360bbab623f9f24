//! Workers inside another program.

use crate::uci::EngineArgs;

/// Flags for the workers inside this process.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct WorkerArgs {
    /// Jobs to run at once [default: all cores]
    #[arg(long, value_name = "N")]
    pub workers: Option<usize>,
    #[command(flatten)]
    pub engine: EngineArgs,
}
