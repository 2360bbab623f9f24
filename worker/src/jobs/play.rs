//! Plays games.

use std::{error::Error, sync::atomic::AtomicBool};

use bytes::Bytes;
use tabiya_proto::{
    Malformed,
    play::PlayTask,
    v1::{self, opponent},
};
use tabiya_shared::{
    matches::{
        Choice, ClubPlayer, Dice, ErrorModel, Failure, Game, History, Incident, NetworkPlayer,
        Pairing, Player, Repertoire, WithOpening,
    },
    network::Network,
    optimiser::Model,
};

use crate::devices::{Devices, Running};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// The engines play one round in so many twice. One that uses chance, or remembers a game in the
/// next, shows it there. The number is odd so that both colours are tried.
const REPEAT_EVERY: u32 = 31;

/// One slot's players, kept from job to job.
pub struct Players {
    devices: Devices,
    /// The device's process and the opponent's, which may be of the same program.
    seats: [Seat; 2],
    network: Option<(Bytes, NetworkPlayer)>,
}

#[derive(Default)]
struct Seat(Option<(v1::Engine, Running)>);

/// A job's content, checked and read.
struct Setting<'a> {
    device: &'a v1::EnginePlayer,
    opponent: &'a v1::Opponent,
    club: Option<(Model, Repertoire)>,
    withdrawn: &'a AtomicBool,
}

impl Players {
    pub fn new(devices: Devices) -> Players {
        Players { devices, seats: Default::default(), network: None }
    }

    pub fn play(&mut self, job: &v1::PlayJob, withdrawn: &AtomicBool) -> Result<v1::PlayResult> {
        let (task, setting) = (PlayTask::try_from(job)?, Setting::read(job, withdrawn)?);
        let mut result = v1::PlayResult::default();
        for &round in &job.rounds {
            let pairing = task.pairing(round);
            let mut played = self.play_one(&setting, pairing, None)?;
            if let (Ok(game), 0) = (&played, round.number % REPEAT_EVERY) {
                played = self.play_one(&setting, pairing, Some(game))?;
            }
            match played {
                Ok(game) => result.games.push((&game).into()),
                Err(incident) => {
                    self.seats = Default::default();
                    let report = setting.blame(pairing, &incident);
                    return match incident.failure {
                        Failure::Fault(_) => Ok(v1::PlayResult { games: vec![], fault: report }),
                        Failure::Interrupted(_) => Err(report.into()),
                    };
                }
            }
        }
        Ok(result)
    }

    /// The network of `file`.
    pub(super) fn network(&mut self, file: &v1::Attachment) -> Result<&Network> {
        Ok(load(&mut self.network, file)?.network())
    }

    /// What `device` plays after `history`, in a game of its own.
    pub(super) fn ask(
        &mut self,
        device: &v1::EnginePlayer,
        history: &History,
        withdrawn: &AtomicBool,
    ) -> Result<Result<Choice, Failure>> {
        let mut player = self.seats[0].take(&self.devices, device, withdrawn)?;
        let choice = player.begin().and_then(|()| player.choose(history, Dice::new(0, 0)));
        drop(player);
        if choice.is_err() {
            self.seats = Default::default();
        }
        Ok(choice)
    }

    /// Plays a new game, or has the engines repeat their parts in one.
    fn play_one(
        &mut self,
        setting: &Setting,
        pairing: Pairing,
        again: Option<&Game>,
    ) -> Result<Result<Game, Box<Incident>>> {
        let Players { devices, seats: [ours, theirs], network } = self;
        let mut device = ours.take(devices, setting.device, setting.withdrawn)?;
        let moves = setting.opponent.drawn_moves;
        let club = |temperament| {
            let (model, repertoire) = setting.club.as_ref().ok_or_else(incomplete)?;
            Ok::<_, Malformed>(ClubPlayer { model, repertoire, temperament })
        };
        let mut opponent: Box<dyn Player> = match &setting.opponent.kind {
            Some(opponent::Kind::Network(file)) => Box::new(load(network, file)?.drawing(moves)),
            kind => {
                let player = match kind {
                    Some(opponent::Kind::Engine(engine)) => {
                        theirs.take(devices, engine, setting.withdrawn)?
                    }
                    _ => Box::new(club(ErrorModel::LATER)?),
                };
                Box::new(WithOpening { moves, opening: club(ErrorModel::OPENING)?, player })
            }
        };
        let Some(game) = again else {
            return Ok(pairing.play(&mut device, &mut opponent));
        };
        let mut repeated = pairing.repeat(game, game.color, &mut device);
        if matches!(setting.opponent.kind, Some(opponent::Kind::Engine(_))) {
            repeated = repeated.and_then(|()| pairing.repeat(game, !game.color, &mut opponent));
        }
        Ok(repeated.map(|()| game.clone()))
    }
}

/// The network of `file`, which is read only if it is not the one that was `kept`.
fn load<'a>(
    kept: &'a mut Option<(Bytes, NetworkPlayer)>,
    file: &v1::Attachment,
) -> Result<&'a mut NetworkPlayer> {
    let loaded = match kept.take() {
        Some(loaded) if loaded.0 == file.hash => loaded,
        _ => (file.hash.clone(), NetworkPlayer::new(Network::read(&file.content)?)),
    };
    Ok(&mut kept.insert(loaded).1)
}

impl Seat {
    /// The engine for one game, started if it is not running.
    fn take<'a>(
        &'a mut self,
        devices: &Devices,
        player: &v1::EnginePlayer,
        withdrawn: &'a AtomicBool,
    ) -> Result<Box<dyn Player + 'a>> {
        let (engine, effort) = player.parts()?;
        let running = match self.0.take() {
            Some((seated, running)) if seated == *engine && running.allows_reuse() => running,
            _ => {
                let device = devices.find(engine).ok_or(format!("{engine} is not offered here"))?;
                let path = device.path().display();
                device.start().map_err(|fault| format!("the engine {path} {fault}"))?
            }
        };
        Ok(self.0.insert((engine.clone(), running)).1.player(effort, withdrawn))
    }
}

impl<'a> Setting<'a> {
    fn read(job: &'a v1::PlayJob, withdrawn: &'a AtomicBool) -> Result<Setting<'a>, Malformed> {
        let (device, opponent) =
            job.device.as_ref().zip(job.opponent.as_ref()).ok_or_else(incomplete)?;
        let club = opponent.club.as_ref().and_then(|club| {
            let model = Model::try_from(club.model.as_ref()?.content.to_vec()).ok()?;
            Some((model, Repertoire::from_bytes(&club.repertoire.as_ref()?.content)?))
        });
        Ok(Setting { device, opponent, club, withdrawn })
    }

    fn blame(&self, pairing: Pairing, incident: &Incident) -> String {
        let (role, player) = match &self.opponent.kind {
            Some(opponent::Kind::Engine(engine)) if incident.color != pairing.color => {
                ("opponent", engine)
            }
            _ => ("device", self.device),
        };
        let name = player.engine.as_ref().map_or("", |engine| &engine.name);
        format!("the {role}, {name}, {incident}")
    }
}

fn incomplete() -> Malformed {
    Malformed("a player is missing, or cannot be read".into())
}
