//! `tabiya store`.

use std::path::PathBuf;

use bytesize::ByteSize;
use serde_json::json;

use crate::{
    cli::Global,
    error::{Kind, Result},
    jobs::WorkerArgs,
    operations::maintenance::{Snapshot, Stats, StoreCheck, StoreStats},
    store::backup,
    table::table,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what the store holds, and its size
    Stats,
    /// Read the whole store, looking for damage
    Check,
    /// Write the whole store to one file; this works while `serve` runs
    Backup {
        /// The file to write
        file: PathBuf,
    },
    /// Make a store from a backup, in a folder that is empty or missing
    Restore {
        /// The backup
        file: PathBuf,
    },
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        let (target, workers) = (&global.target, WorkerArgs::default());
        match self {
            Command::Stats => global.print(&target.call(&workers, StoreStats {})?, describe),
            Command::Check => {
                let checked = target.call(&workers, StoreCheck {})?;
                let sound = checked.faults.is_empty();
                global.print(&checked, |checked| {
                    if sound { "The store is sound.".into() } else { checked.faults.join("\n") }
                })?;
                if sound {
                    Ok(())
                } else {
                    Err(Kind::Faults.error("the store is damaged; restore it from a backup"))
                }
            }
            Command::Backup { file } => {
                backup::archive(&target.call(&workers, Snapshot {})?, &file)?;
                global.print(&json!({"backup": file}), |_| format!("Wrote {}", file.display()))
            }
            Command::Restore { file } => {
                backup::restore(&file, &target.store)?;
                global.print(&json!({"store": target.store}), |_| {
                    format!("Restored {}", target.store.display())
                })
            }
        }
    }
}

fn describe(stats: &Stats) -> String {
    let rows = [
        ("format version", stats.format_version.to_string()),
        ("size", ByteSize(stats.bytes).to_string()),
        ("games", stats.games.to_string()),
        ("--max-ply", stats.max_ply.to_string()),
        ("--min-games", stats.min_games.to_string()),
    ];
    let tables = stats
        .tables
        .iter()
        .map(|(name, records)| [format!("records in `{name}`"), records.to_string()]);
    table(
        ["the store", ""],
        rows.into_iter().map(|(name, value)| [name.into(), value]).chain(tables),
    )
}
