//! Harm to a file at rest.

use std::{
    fs::{self, File},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use fastrand::Rng;

use super::{Machine, Tree};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harm {
    FlippedBit,
    CutFile,
    MissingFile,
}

/// Harm that has been done.
#[derive(Clone)]
pub struct Damage {
    pub path: PathBuf,
    /// The file as it was left, if it was.
    pub remains: Option<Vec<u8>>,
    pub description: String,
}

impl Damage {
    /// Harms one of the files or folders at or below `within`, if any is fit for it.
    pub fn inflict(machine: &Machine, harm: Harm, within: &str, luck: &mut Rng) -> Option<Damage> {
        let tree = machine.tree();
        let path = victim(&tree, harm, within, luck)?;
        let (full, bytes) = (machine.path(path), tree.0[path].as_deref().unwrap_or_default());
        let open = || File::options().write(true).open(&full).unwrap();
        let how = machine.alter(|_| match harm {
            Harm::FlippedBit => {
                let (at, bit) = (place_in_use(bytes, luck), luck.u8(..8));
                open().write_all_at(&[bytes[at] ^ 1 << bit], at as u64).unwrap();
                format!("bit {bit} of byte {at} of {} flipped", bytes.len())
            }
            Harm::CutFile => {
                let length = if luck.u8(..8) == 0 { 0 } else { place_in_use(bytes, luck) };
                open().set_len(length as u64).unwrap();
                format!("cut from {} bytes to {length}", bytes.len())
            }
            Harm::MissingFile => {
                fs::remove_file(&full).or_else(|_| fs::remove_dir_all(&full)).unwrap();
                "deleted".into()
            }
        });
        let remains = fs::read(&full).ok();
        assert!(!full.exists() || remains.as_deref() != Some(bytes), "the harm changed nothing");
        Some(Damage {
            path: path.into(),
            remains,
            description: format!("{}: {how}", path.display()),
        })
    }
}

/// First a part of the store and then a file in it, so that a part of many files is no likelier.
fn victim<'a>(tree: &'a Tree, harm: Harm, within: &str, luck: &mut Rng) -> Option<&'a Path> {
    let is_fit = |path: &&Path| {
        let in_use = |(file, bytes): (&Path, &[u8])| {
            let is_meant =
                if harm == Harm::MissingFile { file.starts_with(path) } else { file == *path };
            is_meant && bytes.iter().any(|&byte| byte != 0)
        };
        let is_spared =
            ["store/owner", "store/set-aside"].iter().any(|part| path.starts_with(part));
        path.starts_with(within)
            && *path != Path::new("store")
            && !is_spared
            && tree.files().any(in_use)
    };
    let fit: Vec<&Path> = tree.0.keys().map(PathBuf::as_path).filter(is_fit).collect();
    let mut parts: Vec<&[&Path]> =
        fit.chunk_by(|a, b| a.iter().nth(1) == b.iter().nth(1)).collect();
    // Most of a real store is indexes.
    parts.extend(parts.iter().find(|part| part[0].starts_with("store/indexes")).copied());
    let mut part = luck.choice(parts)?.to_vec();
    // Indexes have random names, so their sizes give the order that a seed repeats.
    part.sort_by_key(|&path| tree.0[path].as_ref().map(Vec::len));
    luck.choice(part)
}

/// The place of a byte that is not zero, and often one of the last, where a log's newest record is.
fn place_in_use(bytes: &[u8], luck: &mut Rng) -> usize {
    let places: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
    let reach = if luck.u8(..4) == 0 { places.len().min(200) } else { places.len() };
    places[places.len() - 1 - (luck.f64() * reach as f64) as usize]
}
