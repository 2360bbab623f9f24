//! Maia's networks by name, such as `maia-1500`: fetched from their makers once, and then kept.

use std::{
    env,
    io::Read,
    path::{Path, PathBuf},
};

use tabiya_shared::network::Network;

use crate::{
    error::Result,
    files,
    operations::{ingest::download::Download, source::archive},
    progress::Progress,
    store::sources::public_name,
};

/// It names a commit, so its files cannot change. `MAIA_MIRROR` may name another folder.
const FOLDER: &str = "https://raw.githubusercontent.com/CSSLab/maia-chess/\
                      e464f161c295f4246c2082f7b36d646d9bd14e7c/maia_weights";
/// The BLAKE3 hash of each file there.
const CHECKSUMS: [(&str, &str); 9] = [
    ("maia-1100", "32ca754359b04a1da4462f3a5aff83156eff3a53abd1f9dced37e09c70493306"),
    ("maia-1200", "4d142bd073625d63854344d9d933774dd152bb42ed1091187c69923cc1fea2fb"),
    ("maia-1300", "afeab377082c8a2f4e761a386ace30cf21be155c0d7ef69c6f0ac36dd3f86e29"),
    ("maia-1400", "cc886cddd546b5654cd3894ac0d773fc872e33e1bcfb32560eb9dcbd82932388"),
    ("maia-1500", "0ec9601580e4f8a1def2ebfd25484245338d5acb210246321a43e088c228fff5"),
    ("maia-1600", "a8148c35f7ff37bb8585b4343ffa384c98121a5192e9c3e6c026ea5ea02036fc"),
    ("maia-1700", "426d5a60f3444f3d3839968da9e501860f5fae4f8378916d278b8f9d159a89fd"),
    ("maia-1800", "a1f3d43164e8a7a4192a58ced7d314bcbdfedb65d4ad907772b73dbb37b8af09"),
    ("maia-1900", "6020233094d0c8ea64c28f2ab671364c9ab3cf663fb1d54bd203b2ba29490609"),
];

/// The checksum of the network that `word` names. A file of that very name comes first.
pub fn checksum(word: &Path) -> Option<&'static str> {
    CHECKSUMS.iter().find(|(name, _)| word == *name && !word.is_file()).map(|known| known.1)
}

/// The network that `word` names, or else the file.
pub fn read(word: &Path) -> Result<Vec<u8>> {
    let Some(checksum) = checksum(word) else { return files::read(word) };
    let file = format!("{}.pb.gz", word.display());
    let folder = env::var("MAIA_MIRROR").unwrap_or(FOLDER.into());
    let url = format!("{}/{file}", folder.trim_end_matches('/'));
    fetch(&url, checksum, &cache().join("tabiya").join(file))
}

/// The user's folder for what can be had again.
fn cache() -> PathBuf {
    let set = ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os);
    let set = set.map(PathBuf::from).find(|folder| folder.is_absolute());
    set.or_else(|| Some(env::home_dir()?.join(".cache"))).unwrap_or_else(env::temp_dir)
}

/// The file at `url`, unless a whole `copy` is at hand.
fn fetch(url: &str, checksum: &str, copy: &Path) -> Result<Vec<u8>> {
    let is_whole = |bytes: &Vec<u8>| blake3::hash(bytes).to_string() == checksum;
    if let Some(bytes) = files::read(copy).ok().filter(is_whole) {
        return Ok(bytes);
    }
    let (name, path, mut bytes) = (public_name(url), copy.display(), Vec::new());
    Download::start(url, 0, |_| true, &Progress::silent())
        .and_then(|download| download.take(Network::MAX_BYTES as u64).read_to_end(&mut bytes))
        .map_err(|cause| {
            error!(Unavailable, "maia-unreachable", name, cause = archive::reason(cause), path)
        })?;
    if !is_whole(&bytes) {
        bail!(Invalid, "maia-checksum", name);
    }
    // A cache that cannot be written, as in a container, costs only another download.
    files::create_folder(files::folder_of(copy)).ok();
    files::write(copy, &bytes).ok();
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::{
        fs,
        io::{BufRead, BufReader, Write},
        net::TcpListener,
        thread,
    };

    use super::*;

    #[test]
    fn a_file_is_fetched_once_and_again_only_if_its_copy_is_damaged() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/net", listener.local_addr().unwrap());
        // One answer for each download that should happen.
        let server = thread::spawn(move || {
            for body in ["altered", "weights", "weights"] {
                let (mut stream, _) = listener.accept().unwrap();
                BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
                write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: 7\r\n\r\n{body}").unwrap();
            }
        });
        let folder = tempfile::tempdir().unwrap();
        let copy = folder.path().join("cache/net");
        let get = || fetch(&url, &blake3::hash(b"weights").to_string(), &copy);
        assert!(get().unwrap_err().to_string().contains("checksum") && !copy.exists());
        assert_eq!(get().unwrap(), b"weights");
        fs::write(&copy, "weigh").unwrap();
        assert_eq!(get().unwrap(), b"weights");
        server.join().unwrap();
        assert_eq!(get().unwrap(), b"weights");
    }
}
