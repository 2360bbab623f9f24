//! The work of the jobs that need an engine, a device or a network.

use std::sync::{Arc, atomic::AtomicBool};

use bytes::Bytes;
use tabiya_proto::{
    Result, Slot,
    play::PlayTask,
    predict::PredictTask,
    search::SearchTask,
    unreadable,
    v1::{self, opponent, predict_job},
};
use tabiya_shared::{
    matches::{
        Choice, ClubPlayer, ErrorModel, Failure, Game, History, Incident, NetworkPlayer, Pairing,
        Player, Repertoire, Rng, WithOpening,
    },
    message,
    message::Message,
    network::Network,
    people::Model,
    shakmaty::{Chess, Position},
};

use crate::{
    devices::{Devices, Running},
    uci::{Engine, EngineArgs, EngineError},
};

/// What one slot keeps running from job to job.
pub struct Engines {
    args: EngineArgs,
    /// Started by the first search, and replaced after a fault.
    engine: Option<(Engine, v1::Engine)>,
    devices: Devices,
    /// The device's process and the opponent's, which may be of the same program.
    seats: [Seat; 2],
    network: Option<(Bytes, NetworkPlayer)>,
    /// Once set, it ends the current search or game early.
    pub withdrawn: Arc<AtomicBool>,
}

impl Slot for Engines {
    fn search(&mut self, job: &v1::SearchJob) -> Result<v1::SearchResult> {
        let task = SearchTask::try_from(job)?;
        let mut engine = match self.engine.take() {
            Some((engine, identity)) if identity == *task.engine() => engine,
            _ => {
                let mut engine = Engine::start(&self.args)?;
                engine.verify(task.engine())?;
                engine
            }
        };
        let analysis = engine.search(task.search(), &self.withdrawn);
        if matches!(analysis, Ok(_) | Err(EngineError::Withdrawn)) {
            self.engine = Some((engine, task.engine().clone()));
        }
        Ok((&analysis?).into())
    }

    fn play(&mut self, job: &v1::PlayJob) -> Result<v1::PlayResult> {
        let (task, setting) = (PlayTask::try_from(job)?, Setting::read(job)?);
        let mut result = v1::PlayResult::default();
        let mut owner = task.owner();
        for &round in &job.rounds {
            let pairing = task.pairing(round, owner.as_ref());
            match self.play_one(&setting, pairing)? {
                Ok(game) => {
                    result.games.push((&game).into());
                    owner = pairing.owner_after(&game);
                }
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

    fn predict(&mut self, job: &v1::PredictJob) -> Result<v1::PredictResult> {
        let (task, mut result) = (PredictTask::try_from(job)?, v1::PredictResult::default());
        for line in &task.lines {
            let policy = match &task.player {
                _ if line.end().is_game_over() => Vec::new(),
                predict_job::Player::Network(file) => {
                    let history: Vec<_> =
                        line.steps().map(|step| step.0).chain([line.end()]).collect();
                    load(&mut self.network, file)?.network.policy(&history)
                }
                predict_job::Player::Device(_) if line.start != Chess::default() => {
                    return Err(unreadable());
                }
                predict_job::Player::Device(device) => {
                    let blame = |cause: Message| {
                        let cause = message!("device-after-line", cause, line);
                        device_fault(device, cause)
                    };
                    match self.ask(device, &line.moves.iter().copied().collect())? {
                        Ok(Choice::Known(play) | Choice::Searched(play, _)) => vec![(play, 1.0)],
                        Ok(Choice::Resigns) => Vec::new(),
                        Err(Failure::Interrupted(cause)) => return Err(blame(cause)),
                        Err(Failure::Fault(cause)) => {
                            let fault = blame(cause).to_string();
                            return Ok(v1::PredictResult { predictions: vec![], fault });
                        }
                    }
                }
            };
            result.predictions.push(policy.into_iter().collect());
        }
        Ok(result)
    }

    fn try_out(&mut self, device: &v1::EnginePlayer) -> Result<v1::TrialResult> {
        self.devices.try_out(device, &self.withdrawn)
    }
}

#[derive(Default)]
struct Seat(Option<(v1::Engine, Running)>);

/// A job's content, checked and read.
struct Setting<'a> {
    device: &'a v1::EnginePlayer,
    opponent: &'a v1::Opponent,
    club: Option<(Model, Repertoire)>,
}

impl Engines {
    pub fn new(args: EngineArgs, devices: Devices) -> Engines {
        let (seats, withdrawn) = Default::default();
        Engines { args, engine: None, devices, seats, network: None, withdrawn }
    }

    /// Lets other slots have the boards that this one has played on.
    pub fn release_boards(&mut self) {
        for Seat(seat) in &mut self.seats {
            seat.take_if(|(_, running)| running.engine.process.is_board());
        }
    }

    /// What `device` plays after `history`, in a game of its own.
    fn ask(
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

    fn play_one(
        &mut self,
        setting: &Setting,
        pairing: Pairing,
    ) -> Result<Result<Game, Box<Incident>>> {
        let Engines { devices, withdrawn, seats: [ours, theirs], network, .. } = self;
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
        Ok(pairing.play(device, opponent))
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
        let kept =
            self.0.take().filter(|(seated, running)| seated == engine && running.allows_reuse);
        let mut running = kept.map_or_else(|| devices.start(engine), |(_, running)| Ok(running))?;
        running.effort = effort;
        running.withdrawn = withdrawn.clone();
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

fn device_fault(device: &v1::EnginePlayer, cause: Message) -> Message {
    let name = device.engine.as_ref().map_or("", |engine| &engine.name);
    message!("device-fault", name, cause)
}
