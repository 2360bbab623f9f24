//! The files and addresses that a request may have the daemon read.

use std::{fs, path::PathBuf};

use url::Url;

use crate::{
    daemon::flags::AllowArgs,
    error::{Error, Result},
    operations::source::Location,
};

#[expect(clippy::disallowed_methods, reason = "a folder and its files must be spelt the same way")]
impl AllowArgs {
    /// The same, with each folder's true path.
    pub(super) fn resolved(&self) -> Result<AllowArgs> {
        let resolve = |path: &PathBuf| {
            fs::canonicalize(path)
                .map_err(|cause| Error::reading(path, cause).in_setting("allow-path"))
        };
        let allow_path = self.allow_path.iter().map(resolve).collect::<Result<_>>()?;
        Ok(AllowArgs { allow_path, allow_url: self.allow_url.clone() })
    }

    /// Gives the location in the very form that was checked. A file that is missing gets the same
    /// answer as one that is barred.
    pub(super) fn vet(&self, location: &Location) -> Result<Location> {
        match location {
            Location::File(path) => fs::canonicalize(path)
                .ok()
                .filter(|path| self.allow_path.iter().any(|folder| path.starts_with(folder)))
                .map(Location::File)
                .ok_or_else(|| error!(Denied, "file-not-allowed")),
            Location::Url(url) => Url::parse(url)
                .ok()
                .filter(|url| self.allow_url.iter().any(|base| is_under(url, base)))
                .map(|url| Location::Url(url.into()))
                .ok_or_else(|| error!(Denied, "url-not-allowed")),
            Location::Stdin => bail!(Denied, "stdin-not-allowed"),
        }
    }
}

fn is_under(url: &Url, base: &Url) -> bool {
    // Some servers decode these before they resolve `..`.
    let disguised =
        |rest: &str| ["%2f", "%5c"].iter().any(|code| rest.to_lowercase().contains(code));
    let rest = url.path().strip_prefix(base.path().trim_end_matches('/'));
    url.origin() == base.origin()
        && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/') && !disguised(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_must_be_under_an_allowed_one() {
        let allow_url = vec!["https://games.example/standard".parse().unwrap()];
        let allowed = AllowArgs { allow_url, ..AllowArgs::default() };
        let passes = |url: &str| allowed.vet(&Location::Url(url.into())).is_ok();
        assert!(passes("https://GAMES.example:443/standard/2025-05.pgn.zst"));
        for url in [
            "https://games.example/standards/a.pgn",
            "https://games.example/standard/../private.pgn",
            "https://games.example/standard/..%2Fprivate.pgn",
            "https://games.example.other.example/standard/a.pgn",
            "https://games.example@other.example/standard/a.pgn",
            "https://games.example:8443/standard/a.pgn",
            "http://games.example/standard/a.pgn",
        ] {
            assert!(!passes(url), "{url}");
        }
    }

    #[test]
    fn a_file_must_truly_be_in_an_allowed_folder() {
        let root = tempfile::tempdir().unwrap();
        let path = |name: &str| root.path().join(name);
        fs::create_dir(path("open")).unwrap();
        fs::write(path("open/a.pgn"), "").unwrap();
        fs::write(path("open.pgn"), "").unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(path("open.pgn"), path("open/link.pgn")).unwrap();
        let allowed = AllowArgs { allow_path: vec![path("open")], ..AllowArgs::default() };
        let passes = |name| allowed.resolved().unwrap().vet(&Location::File(path(name))).is_ok();
        assert!(passes("open/a.pgn"));
        assert!(!["open.pgn", "open/../open.pgn", "open/link.pgn"].into_iter().any(passes));
    }
}
