//! The official Stockfish, for a machine that has none.

use std::{
    env::consts::{ARCH, EXE_SUFFIX, OS},
    io,
    path::{Path, PathBuf},
};

use super::Published;
use crate::{
    error::{Error, Result},
    files,
    operations::source::archive::{self, Part, Visitor},
};

const FOLDER: &str = "https://github.com/official-stockfish/Stockfish/releases/download/sf_19";

/// Puts it where engines are looked for, and gives its path.
pub fn fetch_stockfish() -> Result<PathBuf> {
    let name = program_name(OS, ARCH);
    let file = format!("{name}.{}", if cfg!(windows) { "zip" } else { "tar.gz" });
    let release = Published::find(FOLDER, "STOCKFISH_MIRROR", &file);
    install(&release.ok_or_else(|| error!(NotFound, "stockfish-no-release"))?, &name)
}

/// A universal program chooses its instructions when it starts.
pub(super) fn program_name(system: &str, processor: &str) -> String {
    let processor = processor.replace("aarch", "arm").replace('_', "-");
    format!("stockfish-{system}-{processor}-universal")
        .replace(&format!("macos-{processor}"), "macos")
}

pub(super) fn install(release: &Published, name: &str) -> Result<PathBuf> {
    let path = release.copy.with_file_name(format!("stockfish{EXE_SUFFIX}"));
    let bytes = release.read()?;
    let wants = &|member: &Path| member.ends_with(format!("{name}{EXE_SUFFIX}"));
    let take = &mut |part: Part| {
        let Part::File { whole, .. } = part else { return Ok(()) };
        let mut file = files::beside(&path)?;
        io::copy(whole, &mut file)?;
        #[cfg(unix)]
        file.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        files::replace(file, &path)
    };
    let visitor = &mut Visitor { wants, folder: files::folder_of(&path), take };
    archive::walk(&mut &bytes[..], visitor, 0).map_err(|cause| Error::writing(&path, cause))?;
    Ok(path)
}
