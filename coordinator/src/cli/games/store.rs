//! `tabiya store`.

use std::path::PathBuf;

use bytesize::ByteSize;
use serde_json::json;
use tabiya_shared::message::Message;

use crate::{
    cli::{Global, session::Target},
    error::{Kind, Result},
    jobs::WorkerArgs,
    operations::maintenance::{
        Checked, Pruned, Snapshot, Stats, StoreCheck, StorePrune, StoreRepair, StoreStats,
    },
    store::{Repaired, Store, backup},
    table::table,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what the store holds, and its size
    Stats,
    /// Read the whole store, looking for damage; this changes nothing
    Check,
    /// Keep all that is sound, set the rest aside, and list the sources to ingest again
    Repair,
    /// Cancel failed runs and free what they keep; games, edits and current releases always stay
    Prune(StorePrune),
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
            Command::Stats => global.print(&target.reader()?.ask(StoreStats {})?, describe),
            Command::Check => {
                let checked = check(target)?;
                if checked.faults.is_empty() {
                    return global.print(&checked, |_| String::from("The store is sound."));
                }
                global.print(&checked, |checked| in_words(&checked.faults).join("\n"))?;
                bail!(Faults, "store-has-faults")
            }
            Command::Repair => {
                global.print(&target.call_with(Store::open_for_repair, StoreRepair {})?, repaired)
            }
            Command::Prune(prune) => {
                let dry_run = prune.dry_run;
                let outcome = if dry_run {
                    target.reader()?.ask(prune)
                } else {
                    target.call_with(Store::open_existing, prune)
                };
                global.print(&outcome?, |outcome| pruned(outcome, dry_run))
            }
            Command::Backup { file } => {
                match target.link.coordinator {
                    Some(_) => backup::write(&target.call(&workers, Snapshot {})?, &file)?,
                    None => backup::write(&target.store, &file)?,
                }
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

/// Opening a store would change it, so one that no daemon has is read as it lies.
fn check(target: &Target) -> Result<Checked> {
    match target.link.coordinator.is_none().then(|| Store::faults_in(&target.store)) {
        Some(Ok(faults)) => Ok(Checked { faults }),
        Some(Err(error)) if error.kind != Kind::Conflict => Err(error),
        _ => target.call(&WorkerArgs::default(), StoreCheck {}),
    }
}

fn in_words(messages: &[Message]) -> Vec<String> {
    messages.iter().map(Message::to_string).collect()
}

fn repaired(Repaired { kept, set_aside, ingest_again, notes }: &Repaired) -> String {
    let list = |heading: &str, items: Vec<String>| {
        let lines = items.iter().map(|item| format!("  {}\n", item.replace(char::is_control, " ")));
        if items.is_empty() {
            String::new()
        } else {
            format!("{heading}\n{}", lines.collect::<String>())
        }
    };
    let (games, records) = (kept.games, kept.records.values().sum::<u64>());
    [
        list("Found:", in_words(notes)),
        list("Set aside:", set_aside.iter().map(|path| path.display().to_string()).collect()),
        format!("The store is sound, with {games} games and {records} records.\n"),
        list("Its counts are exact once you ingest these again:", ingest_again.clone()),
    ]
    .concat()
}

fn pruned(Pruned { freed_bytes, results, releases, runs }: &Pruned, dry_run: bool) -> String {
    let row = |what: &str, count: u64, rule: &str| [what.into(), count.to_string(), rule.into()];
    let rule = "all, since a job can work them out again";
    let mut rows = Vec::from_iter(results.iter().map(|(name, &count)| row(name, count, rule)));
    let rule = "with --keep-releases N, all but the newest N and the current";
    rows.push(row("releases", releases.len() as u64, rule));
    rows.push(row(
        "failed runs",
        runs.len() as u64,
        "all; they are cancelled, and cannot be retried",
    ));
    let verb = if dry_run { "Would free" } else { "Freed" };
    format!("{}\n{verb} {}.", table(["what", "how many", "which"], rows), ByteSize(*freed_bytes))
}

fn describe(stats: &Stats) -> String {
    let mut rows = vec![
        ["format version".into(), stats.format_version.to_string()],
        ["size".into(), ByteSize(stats.bytes).to_string()],
        ["games".into(), stats.games.to_string()],
        ["--max-ply".into(), stats.max_ply.to_string()],
        ["--min-games".into(), stats.min_games.to_string()],
    ];
    for (name, records) in &stats.tables {
        rows.push([format!("records in `{name}`"), records.to_string()]);
    }
    table(["the store", ""], rows)
}
