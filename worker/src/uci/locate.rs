//! Finds the engine's program.

use std::{env, fs, path::PathBuf};

use super::{EngineArgs, EngineError};

impl EngineArgs {
    /// The program that `--engine` names. Without that flag, `stockfish` on `PATH` or in
    /// `/usr/games`, or else a `stockfish*` beside this program or in the working directory.
    pub fn locate(&self) -> Result<PathBuf, EngineError> {
        if let Some(path) = &self.engine {
            let here = PathBuf::from(".").join(path);
            return which::which(&here).or_else(|_| which::which(path)).map_err(|_| {
                let cause = if here.exists() { "it is not a program" } else { "no such file" };
                EngineError::Start { path: path.clone(), cause: cause.into() }
            });
        }
        let beside = env::current_exe().ok().and_then(|path| Some(path.parent()?.to_owned()));
        which::which("stockfish")
            .or_else(|_| which::which("/usr/games/stockfish"))
            .ok()
            .or_else(|| beside.into_iter().chain(env::current_dir()).find_map(|f| within(f, 1)))
            .ok_or(EngineError::NotFound)
    }
}

/// The first program named `stockfish*`. Stockfish's archives unpack to a folder of such a name,
/// so those are searched too, `levels` deep.
fn within(folder: PathBuf, levels: u32) -> Option<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .ok()?
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().to_lowercase().starts_with("stockfish"))
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    let program = paths.iter().find_map(|path| which::which(path).ok());
    program.or_else(|| paths.into_iter().find_map(|path| within(path, levels.checked_sub(1)?)))
}
