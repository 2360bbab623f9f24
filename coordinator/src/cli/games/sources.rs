//! `tabiya sources`.

use std::path::Path;

use crate::{
    cli::Global,
    error::Result,
    operations::ingest::sources::{ListSources, Listed, RemoveSources},
    store::Store,
    table::table,
};

#[derive(Default, clap::Subcommand)]
pub enum Command {
    /// List the sources, with the games that each holds
    #[default]
    List,
    /// Leave the store as if it had never read these sources
    Remove {
        /// Names or numbers from the list, or folders
        #[arg(required = true, value_name = "SOURCE")]
        sources: Vec<String>,
    },
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        match self {
            Command::List => {
                global.print(&global.target.reader()?.ask(ListSources {})?, |sources| rows(sources))
            }
            Command::Remove { sources } => {
                let remove = RemoveSources { names: sources.into_iter().map(spellings).collect() };
                let removed = global.target.call_with(Store::open_existing, remove)?;
                global.print(&removed, |sources| format!("Removed:\n{}", rows(sources)))
            }
        }
    }
}

/// The word itself, and the full path that it means even if that file is gone.
fn spellings(word: String) -> Vec<String> {
    let path = std::path::absolute(&word).ok();
    let full = |path: &Path| {
        let in_folder = || Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
        dunce::canonicalize(path).ok().or_else(in_folder)
    };
    let path = path.map(|path| full(&path).unwrap_or(path).display().to_string());
    [word].into_iter().chain(path).collect()
}

fn rows(sources: &[Listed]) -> String {
    let row = |Listed { id, name, games, openings }: &Listed| {
        [id.to_string(), games.to_string(), openings.to_string(), name.clone()]
    };
    table(["number", "games", "openings", "name"], sources.iter().map(row))
}
