//! Finds the engine's program.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use tabiya_proto::Result;
use tabiya_shared::message;

use super::EngineArgs;

impl EngineArgs {
    /// The program that `--engine` names. Without that flag, `stockfish` on `PATH` or in
    /// `/usr/games`, or else a `stockfish*` beside this program, or else a `stockfish*.exe` in the
    /// working directory, or else the one that `tabiya fetch-stockfish` left.
    pub fn locate(&self) -> Result<PathBuf> {
        if let Some(path) = &self.engine {
            let here = PathBuf::from(".").join(path);
            return which::which(&here).or_else(|_| which::which(path)).map_err(|_| {
                let cause = match here.exists() {
                    true => message!("engine-not-a-program"),
                    false => message!("engine-no-file"),
                };
                message!("engine-cannot-start", path = path.display(), cause)
            });
        }
        let beside = env::current_exe().ok().and_then(|path| Some(path.parent()?.to_owned()));
        which::which("stockfish")
            .or_else(|_| which::which("/usr/games/stockfish"))
            .ok()
            .or_else(|| within(beside?, 2, has_program_name))
            .or_else(|| in_working_directory(env::current_dir().ok()?))
            .or_else(|| which::which(cache()?.join("stockfish")).ok())
            .ok_or_else(|| message!("engine-not-found"))
    }
}

/// The user's folder for what can be fetched again.
pub fn cache() -> Option<PathBuf> {
    let set = ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os);
    let set = set.map(PathBuf::from).find(|folder| folder.is_absolute());
    Some(set.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("tabiya"))
}

/// The first program named `stockfish*` that `fits`. Stockfish's archives unpack to a folder of such
/// a name, and Windows puts that in another, so those are searched too, `levels` deep.
fn within(folder: PathBuf, levels: u32, fits: fn(&Path) -> bool) -> Option<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .ok()?
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().to_lowercase().starts_with("stockfish"))
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    let program = paths.iter().filter(|path| fits(path)).find_map(|path| which::which(path).ok());
    program
        .or_else(|| paths.into_iter().find_map(|path| within(path, levels.checked_sub(1)?, fits)))
}

/// The working directory may be anybody's, so it gives only what the Python tools took from it.
fn in_working_directory(folder: PathBuf) -> Option<PathBuf> {
    within(folder, 0, |path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("exe")))
}

/// On Windows, and on its disks under other systems, a downloaded archive passes for a program.
/// Elsewhere a program has no ending but a release's number, as in `stockfish-17.1-avx2`, or a
/// script's.
fn has_program_name(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if cfg!(windows) {
        return matches!(&*ending, "exe" | "bat" | "cmd");
    }
    matches!(&*ending, "" | "exe" | "sh" | "py" | "bin")
        || ending.starts_with(char::is_numeric) && ending != "7z"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_download_is_passed_over_for_the_program_that_was_unpacked_from_it() {
        let folder = tempfile::tempdir().unwrap();
        let inner = folder.path().join("stockfish-x86-64/stockfish");
        let program = inner.join(format!("stockfish-x86-64{}", env::consts::EXE_SUFFIX));
        fs::create_dir_all(&inner).unwrap();
        install(&folder.path().join("stockfish-x86-64.zip"));
        install(&program);
        assert_eq!(within(folder.path().into(), 2, has_program_name), Some(program));
    }

    #[test]
    fn the_working_directory_gives_only_an_exe() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("stockfish-17")).unwrap();
        for name in ["stockfish", "stockfish.sh", "stockfish.bat", "stockfish-17/stockfish.exe"] {
            install(&folder.path().join(name));
        }
        assert_eq!(in_working_directory(folder.path().into()), None);
        let exe = folder.path().join("stockfish-windows.exe");
        install(&exe);
        assert_eq!(in_working_directory(folder.path().into()), Some(exe));
    }

    fn install(path: &Path) {
        fs::write(path, "").unwrap();
        let executable = env::current_exe().and_then(fs::metadata).unwrap().permissions();
        fs::set_permissions(path, executable).unwrap();
    }
}
