//! Plays games.

use std::sync::{Arc, atomic::AtomicBool};

use bytes::Bytes;
use tabiya_proto::{
    Result,
    play::PlayTask,
    unreadable,
    v1::{self, opponent},
};
use tabiya_shared::{
    matches::{
        Choice, ClubPlayer, ErrorModel, Failure, Game, History, Incident, NetworkPlayer, Pairing,
        Player, Repertoire, Rng, WithOpening,
    },
    message,
    message::Message,
    network::Network,
    optimiser::Model,
};

use crate::devices::{Devices, Running};

/// The engines play one round in so many twice. One that uses chance, or remembers a game in the
/// next, shows it there. The number is odd so that both colours are tried.
const REPEAT_EVERY: u32 = 31;

/// One slot's players, kept from job to job.
pub struct Players {
    devices: Devices,
    withdrawn: Arc<AtomicBool>,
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
}

impl Players {
    pub fn new(devices: Devices, withdrawn: Arc<AtomicBool>) -> Players {
        Players { devices, withdrawn, seats: Default::default(), network: None }
    }

    pub fn play(&mut self, job: &v1::PlayJob) -> Result<v1::PlayResult> {
        let (task, setting) = (PlayTask::try_from(job)?, Setting::read(job)?);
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
                        Failure::Fault(_) => {
                            Ok(v1::PlayResult { games: vec![], fault: report.to_string() })
                        }
                        Failure::Interrupted(_) => Err(report),
                    };
                }
            }
        }
        Ok(result)
    }

    pub(super) fn network(&mut self, file: &v1::Attachment) -> Result<&Network> {
        Ok(&load(&mut self.network, file)?.network)
    }

    /// What `device` plays after `history`, in a game of its own.
    pub(super) fn ask(
        &mut self,
        device: &v1::EnginePlayer,
        history: &History,
    ) -> Result<Result<Choice, Failure>> {
        let player = self.seats[0].take(&self.devices, device, &self.withdrawn)?;
        let choice = player.begin().and_then(|()| player.choose(history, Rng::new(0, 0)));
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
        let Players { devices, withdrawn, seats: [ours, theirs], network } = self;
        let device = ours.take(devices, setting.device, withdrawn)?;
        let moves = setting.opponent.drawn_moves;
        let club = |error_model| {
            let (model, repertoire) = setting.club.as_ref().ok_or_else(unreadable)?;
            Ok::<_, Message>(ClubPlayer { model, repertoire, error_model })
        };
        let opponent: &mut dyn Player = match &setting.opponent.kind {
            Some(opponent::Kind::Network(file)) => {
                let network = load(network, file)?;
                network.drawn_moves = moves;
                network
            }
            kind => &mut WithOpening {
                moves,
                opening: &mut club(ErrorModel::OPENING)?,
                player: match kind {
                    Some(opponent::Kind::Engine(engine)) => {
                        theirs.take(devices, engine, withdrawn)?
                    }
                    _ => &mut club(ErrorModel::LATER)?,
                },
            },
        };
        let Some(game) = again else {
            return Ok(pairing.play(device, opponent));
        };
        let mut repeated = pairing.repeat(game, game.color, device);
        if matches!(setting.opponent.kind, Some(opponent::Kind::Engine(_))) {
            repeated = repeated.and_then(|()| pairing.repeat(game, !game.color, opponent));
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
    fn take(
        &mut self,
        devices: &Devices,
        player: &v1::EnginePlayer,
        withdrawn: &Arc<AtomicBool>,
    ) -> Result<&mut Running> {
        let (engine, effort) = player.parts()?;
        let mut running = match self.0.take() {
            Some((seated, running)) if seated == *engine && running.allows_reuse() => running,
            _ => devices.start(engine)?,
        };
        running.driver.effort = effort;
        running.driver.withdrawn = withdrawn.clone();
        Ok(&mut self.0.insert((engine.clone(), running)).1)
    }
}

impl<'a> Setting<'a> {
    fn read(job: &'a v1::PlayJob) -> Result<Setting<'a>> {
        let (device, opponent) =
            job.device.as_ref().zip(job.opponent.as_ref()).ok_or_else(unreadable)?;
        let club = opponent.club.as_ref().and_then(|club| {
            let model = Model::try_from(club.model.as_ref()?.content.to_vec()).ok()?;
            Some((model, Repertoire::from_bytes(&club.repertoire.as_ref()?.content)?))
        });
        Ok(Setting { device, opponent, club })
    }

    fn blame(&self, pairing: Pairing, incident: &Incident) -> Message {
        let cause = incident.message();
        if let Some(opponent::Kind::Engine(player)) = &self.opponent.kind
            && incident.color != pairing.color
        {
            let name = player.engine.as_ref().map_or("", |engine| &engine.name);
            return message!("opponent-fault", name, cause);
        }
        device_fault(self.device, cause)
    }
}

pub fn device_fault(device: &v1::EnginePlayer, cause: Message) -> Message {
    let name = device.engine.as_ref().map_or("", |engine| &engine.name);
    message!("device-fault", name, cause)
}
