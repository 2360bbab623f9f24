//! Embeds the web page if npm has built it.

use std::{env, fmt::Write, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let folder = |name| PathBuf::from(env::var_os(name).expect("Cargo sets it"));
    let dist = folder("CARGO_MANIFEST_DIR").join("web").join("dist");
    let mut files = String::new();
    if dist.is_dir() {
        println!("cargo::rerun-if-changed=web/dist");
        let mut paths =
            fs::read_dir(dist)?.map(|file| Ok(file?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        for path in paths.iter().filter(|path| path.is_file()) {
            let name = path.file_name().unwrap_or_default();
            write!(files, "({name:?}, include_bytes!({path:?})),").map_err(io::Error::other)?;
        }
    } else {
        // Cargo takes a missing path for a changed one, so the parent is watched until it appears.
        println!("cargo::rerun-if-changed=web");
    }
    fs::write(folder("OUT_DIR").join("page.rs"), format!("&[{files}]"))
}
