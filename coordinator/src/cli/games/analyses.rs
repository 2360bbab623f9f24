//! `tabiya analyses`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use tabiya_shared::message;

use crate::{
    cli::Global,
    error::{Error, Result},
    files,
    jobs::WorkerArgs,
    operations::{
        analyses::{ExportAnalyses, ImportAnalyses, Transferred},
        source,
    },
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add evaluations in the format of Lichess's dump, for queries to show
    Import {
        /// Files, HTTP(S) URLs, or - for standard input: JSON lines, plain or compressed
        #[arg(required = true, value_name = "SOURCE")]
        sources: Vec<String>,
    },
    /// Write all of the store's analyses in that format
    Export {
        /// The file to write, which is compressed if its name ends in .zst
        file: PathBuf,
    },
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        let (verb, done) = match self {
            Command::Import { sources } => {
                let import = ImportAnalyses { sources: source::resolve(&sources)? };
                ("imported", global.target.call(&WorkerArgs::default(), import)?)
            }
            Command::Export { file } => ("exported", export(global, &file)?),
        };
        done.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        global.print(&done, |done| {
            format!("{} positions {verb}; {} skipped", done.positions, done.skipped)
        })
    }
}

fn export(global: &Global, path: &Path) -> Result<Transferred> {
    if !global.target.has_store() {
        let store = global.target.store.display();
        bail!(NotFound, "export-no-store", store);
    }
    let unwritable = |cause| Error::writing(path, cause);
    let mut file = files::beside(path).map_err(unwritable)?;
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["gz", "bz2", "zip", "xz"].iter().any(|other| ending == *other) {
        bail!(Invalid, "export-compression");
    }
    let mut packer = None;
    let out: &mut dyn Write = if ending == "zst" {
        packer.insert(zstd::Encoder::new(file.as_file_mut(), 0).map_err(unwritable)?)
    } else {
        file.as_file_mut()
    };
    let (mut reader, mut asked) = (global.target.reader()?, Some(ExportAnalyses::default()));
    let (mut positions, mut skipped) = (0, 0);
    while let Some(operation) = asked {
        let page = reader.ask(operation)?;
        out.write_all(page.text.as_bytes()).map_err(unwritable)?;
        positions += page.positions;
        skipped += page.skipped;
        asked = page.next.map(|next| ExportAnalyses { page: Some(next) });
    }

    packer.map(zstd::Encoder::finish).transpose().map_err(unwritable)?;
    files::replace(file, path).map_err(unwritable)?;
    let lost = message!("export-unplaced");
    let warnings = Vec::from_iter((skipped > 0).then_some(lost));
    Ok(Transferred { positions, skipped, warnings })
}
