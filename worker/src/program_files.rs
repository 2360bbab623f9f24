//! The files that a running program is made of, such as the engine that a script has started.
//!
//! Linux shows them under `/proc`. Elsewhere a program is known by its own file alone.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// Shells, tools and libraries, which differ between machines that have the same program.
const SYSTEM: [&str; 9] =
    ["/bin", "/dev", "/lib", "/lib64", "/proc", "/sys", "/usr/bin", "/usr/lib", "/usr/lib64"];

/// Files, each with the time of its last change.
pub type ProgramFiles = BTreeSet<(PathBuf, SystemTime)>;

/// The files that the processes of a `group` run as code, or were given as arguments.
pub fn of_group(group: u32) -> ProgramFiles {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let members = processes.map(|entry| entry.path()).filter(|p| group_of(p) == Some(group));
    let dated = |path: PathBuf| {
        let file = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        Some((path, file.modified().ok()?))
    };
    let paths = members.flat_map(|process| paths_of(&process).unwrap_or_default());
    let own = paths.filter(|path| !SYSTEM.iter().any(|folder| path.starts_with(folder)));
    own.filter_map(dated).collect()
}

/// Those that are the same `later`, which leaves out the program's logs.
pub fn unchanged(files: &ProgramFiles, later: &ProgramFiles) -> Vec<PathBuf> {
    files.intersection(later).map(|(path, _)| path.clone()).collect()
}

fn group_of(process: &Path) -> Option<u32> {
    let stat = fs::read_to_string(process.join("stat")).ok()?;
    stat.rsplit_once(')')?.1.split_whitespace().nth(2)?.parse().ok()
}

fn paths_of(process: &Path) -> io::Result<Vec<PathBuf>> {
    let read =
        |name| fs::read(process.join(name)).map(|b| String::from_utf8_lossy(&b).into_owned());
    let (maps, arguments) = (read("maps")?, read("cmdline")?);
    let folder = fs::read_link(process.join("cwd"))?;
    let is_code = |line: &&str| line.split(' ').nth(1).is_some_and(|mode| mode.contains('x'));
    let code = maps.lines().filter(is_code).filter_map(|line| Some(&line[line.find('/')?..]));
    // An option may name its file after an equals sign.
    let named = arguments.split('\0').skip(1).filter_map(|word| word.rsplit('=').next());
    Ok(code.chain(named).map(|path| folder.join(path)).collect())
}

/// The hash of `program`, and then those of the `others` that differ from it. Their names and
/// their order do not matter.
pub fn hashes(program: &Path, others: &[PathBuf]) -> io::Result<Vec<[u8; 32]>> {
    let hash = |path: &Path| -> io::Result<[u8; 32]> {
        Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().into())
    };
    let own = hash(program)?;
    let mut rest: BTreeSet<_> = others.iter().filter_map(|path| hash(path).ok()).collect();
    rest.remove(&own);
    Ok([own].into_iter().chain(rest).collect())
}
