//! Knowing a device from all others.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use prost::Message as _;
use tabiya_proto::{Result, v1};
use tabiya_shared::{analysis::Effort, matches::Game, message, text::excerpt};

use super::{
    launcher::{Launcher, Speech},
    program::Place,
    running::Running,
    trial,
    xboard::Dialect,
};
use crate::program_files;

/// A device that has been tried. An error is what it did, worded to follow its name.
pub struct Device {
    pub launcher: Launcher,
    pub engine: v1::Engine,
    /// The files that it runs besides its own.
    others: Vec<PathBuf>,
    hashes: Vec<[u8; 32]>,
    /// What a board has said in their place.
    build: Option<String>,
    /// Whether one game changes its play in the next, as Micro-Max's hash table does.
    remembers: bool,
}

impl Device {
    /// Has the device play one short game twice in a session, and once in another. The fingerprint
    /// covers its files, which change with any edit of a firmware's engine, and that game, which
    /// shows something of an engine whose files cannot be seen.
    pub fn identify(place: Place, timeout: Option<Duration>) -> Result<Device> {
        let mut launcher = Launcher::detect(place, timeout)?;
        let (mut first, game) = first_game(&mut launcher)?;
        let replayed = first.allows_reuse.then(|| sample(&mut first)).transpose()?;
        let files = first.engine.process.files();
        drop(first);
        let mut second = launcher.start()?;
        let again = sample(&mut second)?;
        let others = program_files::unchanged(&files, &second.engine.process.files());
        let hashes = hashes(&launcher, &others)?;

        let (repeats, counts_alike) = (again.line == game.line, again == game);
        let remembers = repeats
            && replayed.is_some_and(|replayed| {
                replayed.line != game.line || counts_alike && replayed != game
            });
        let mut played = v1::PlayedGame::from(&game);
        played.moves.retain(|_| repeats);
        played.nodes.retain(|_| counts_alike);
        // A board may have been flashed with anything, unless it names its build.
        let unknown = launcher.baud.map(|_| fastrand::u64(..).to_string());
        let mut fingerprint = [0; 8];
        blake3::Hasher::new()
            .update(hashes.first().map_or(&[], |own| own))
            .update(&played.encode_to_vec())
            .update(hashes.get(1..).unwrap_or_default().as_flattened())
            .update(launcher.place.arguments.join("\0").as_bytes())
            .update(second.build.clone().or(unknown).unwrap_or_default().as_bytes())
            .finalize_xof()
            .fill(&mut fingerprint);
        // The engine of `python3 engine.py` is the script.
        let script = launcher.place.arguments.iter().map(Path::new).find(|path| path.is_file());
        let stem = script.unwrap_or(&launcher.place.path).file_stem().unwrap_or_default();
        let name = excerpt(second.name.as_deref().map_or(stem.as_encoded_bytes(), str::as_bytes));
        let engine = v1::Engine { name, fingerprint: u64::from_be_bytes(fingerprint) };
        let build = launcher.baud.and(second.build);
        Ok(Device { launcher, engine, others, hashes, build, remembers })
    }

    /// Starts a session, unless the program has changed since it was tried.
    pub fn start(&self) -> Result<Running> {
        if hashes(&self.launcher, &self.others)? != self.hashes {
            return Err(message!("device-changed"));
        }
        let mut running = self.launcher.start()?;
        if self.build.is_some() && running.build != self.build {
            return Err(message!("device-changed"));
        }
        running.allows_reuse &= !self.remembers;
        Ok(running)
    }
}

/// An xboard engine that fails the game with `sd` is tried with `depth`, and then with neither.
fn first_game(launcher: &mut Launcher) -> Result<(Running, Game)> {
    let mut running = launcher.start()?;
    match (sample(&mut running), &mut launcher.speech) {
        (Err(_), Speech::Xboard(Dialect { depth: depth @ Some(_), .. })) => {
            drop(running);
            *depth = (*depth == Some("sd")).then_some("depth");
            first_game(launcher)
        }
        (game, _) => Ok((running, game?)),
    }
}

fn sample(running: &mut Running) -> Result<Game> {
    trial::sample(running, Effort::Depth(2), &[]).map_err(|failure| failure.cause)
}

fn hashes(launcher: &Launcher, others: &[PathBuf]) -> Result<Vec<[u8; 32]>> {
    if launcher.baud.is_some() {
        return Ok(Vec::new());
    }
    let hashes = program_files::hashes(&launcher.place.path, others);
    hashes.map_err(|cause| message!("device-unreadable", cause))
}
