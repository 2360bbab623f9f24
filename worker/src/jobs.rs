//! The work of each kind of job, and the engine, devices and network that some of them need.

use std::sync::{Arc, atomic::AtomicBool};

use bytes::Bytes;
use parking_lot::Mutex;
use tabiya_proto::{
    JobKind, Needs, Result, fold, games,
    play::PlayTask,
    predict::PredictTask,
    search::SearchTask,
    unreadable,
    v1::{self, job::Kind, job_result::Kind as Reply, opponent, predict_job},
};
use tabiya_shared::{
    matches::{
        Choice, ClubPlayer, ErrorModel, Failure, NetworkPlayer, Player, Repertoire, Rng,
        WithOpening,
    },
    message,
    message::Message,
    network::Network,
    people::Model,
    shakmaty::{Chess, Position},
};

use crate::{
    devices::{Running, trial},
    programs::Programs,
    uci::{Engine, fault_of},
};

/// What one slot keeps running from job to job.
#[derive(Default)]
pub struct Engines {
    programs: Arc<Programs>,
    /// Started by the first search, and replaced after a fault.
    engine: Option<(Engine, v1::Engine)>,
    /// The device's process and the opponent's, which may be of the same program.
    seats: [Seat; 2],
    network: Option<(Bytes, NetworkPlayer)>,
    /// Once set, it ends the current search or game early.
    pub withdrawn: Arc<AtomicBool>,
}

#[derive(Default)]
struct Seat(Option<(v1::Engine, Running)>);

impl Engines {
    pub fn new(programs: Arc<Programs>) -> Engines {
        Engines { programs, ..Engines::default() }
    }

    pub fn run(&mut self, job: &v1::Job) -> Result<v1::JobResult> {
        let reply = match job.kind.as_ref().ok_or_else(unreadable)? {
            Kind::Parse(job) => Reply::Parse(games::parse(job)?),
            Kind::Count(job) => Reply::Count(games::count(job)?),
            Kind::Fold(job) => Reply::Fold(fold::fold(job)?),
            Kind::Search(job) => Reply::Search(self.search(job)?),
            Kind::Play(job) => Reply::Play(self.play(job)?),
            Kind::Predict(job) => Reply::Predict(self.predict(job)?),
            Kind::Trial(job) => Reply::Trial(self.try_out(job)?),
        };
        Ok(v1::JobResult { kind: Some(reply) })
    }

    fn search(&mut self, job: &v1::SearchJob) -> Result<v1::SearchResult> {
        let task = SearchTask::try_from(job)?;
        let mut engine = match self.engine.take() {
            Some((engine, identity)) if identity == *task.engine() => engine,
            _ => {
                let mut engine = Engine::start(&self.programs.args)?;
                engine.verify(task.engine())?;
                engine
            }
        };
        engine.fit_hash(task.fits_hash.then_some(task.search().effort));
        let analysis = engine.search(task.search(), &self.withdrawn);
        if analysis.as_ref().err().is_none_or(|cause| cause.code() == "search-withdrawn") {
            self.engine = Some((engine, task.engine().clone()));
        }
        Ok((&analysis?).into())
    }

    fn play(&mut self, job: &v1::PlayJob) -> Result<v1::PlayResult> {
        let task = PlayTask::try_from(job)?;
        let (device, opponent) =
            job.device.as_ref().zip(job.opponent.as_ref()).ok_or_else(unreadable)?;
        let club = opponent.club.as_ref().and_then(|club| {
            let model = Model::try_from(club.model.as_ref()?.content.to_vec()).ok()?;
            Some((model, Repertoire::from_bytes(&club.repertoire.as_ref()?.content)?))
        });
        let club = |error_model| {
            let (model, repertoire) = club.as_ref().ok_or_else(unreadable)?;
            Ok::<_, Message>(ClubPlayer { model, repertoire, error_model })
        };
        let (mut result, owner) = (v1::PlayResult::default(), task.owner());
        // Only one slot at a time may hold a board while it waits for another, or two could wait for ever.
        static TWO_BOARDS: Mutex<()> = Mutex::new(());
        let Needs::Devices(players) = PlayTask::needs(job) else { return Err(unreadable()) };
        let boards = players.iter().flat_map(|e| self.programs.find(e).ok()?.launcher.baud).count();
        let _alone = (boards > 1).then(|| TWO_BOARDS.lock());
        for &round in &job.rounds {
            let Engines { programs, withdrawn, seats: [ours, theirs], network, .. } = self;
            let ours = ours.take(programs, device, withdrawn)?;
            let theirs: &mut dyn Player = match &opponent.kind {
                Some(opponent::Kind::Network(file)) => {
                    let network = load(network, file)?;
                    network.drawn_moves = opponent.drawn_moves;
                    network
                }
                kind => &mut WithOpening {
                    moves: opponent.drawn_moves,
                    opening: &mut club(ErrorModel::OPENING)?,
                    player: match kind {
                        Some(opponent::Kind::Engine(engine)) => {
                            theirs.take(programs, engine, withdrawn)?
                        }
                        _ => &mut club(ErrorModel::LATER)?,
                    },
                },
            };
            let pairing = task.pairing(round, owner.as_ref());
            match pairing.play(ours, theirs) {
                Ok(game) => result.games.push((&game).into()),
                Err(incident) => {
                    let blame = |cause: Message| match &opponent.kind {
                        Some(opponent::Kind::Engine(engine)) if incident.color != pairing.color => {
                            message!("opponent-fault", name = name_of(engine), cause)
                        }
                        _ => device_fault(device, cause),
                    };
                    result.fault = self.finding(incident.failure, blame)?;
                    break;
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
                    let player = self.seats[0].take(&self.programs, device, &self.withdrawn)?;
                    let history = line.moves.iter().copied().collect();
                    match player.begin().and_then(|()| player.choose(&history, Rng::new(0, 0))) {
                        Ok(Choice::Known(play) | Choice::Searched(play, _)) => vec![(play, 1.0)],
                        Ok(Choice::Resigns) => Vec::new(),
                        Err(failure) => {
                            let fault = self.finding(failure, |cause| {
                                device_fault(device, message!("device-after-line", cause, line))
                            })?;
                            return Ok(v1::PredictResult { predictions: vec![], fault });
                        }
                    }
                }
            };
            result.predictions.push(policy.into_iter().collect());
        }
        Ok(result)
    }

    fn try_out(&mut self, player: &v1::EnginePlayer) -> Result<v1::TrialResult> {
        let (engine, effort) = player.parts()?;
        let device = self.programs.find(engine)?;
        let start = || Ok(Running { withdrawn: self.withdrawn.clone(), ..device.start()? });
        let protocol = device.launcher.speech.name().into();
        let mut result = v1::TrialResult { protocol, ..Default::default() };
        match trial::habits(&start, effort) {
            Ok(habits) => (result.repeats, result.keeps_limit) = habits,
            Err(end) => result.fault = self.finding(end, |cause| device_fault(player, cause))?,
        }
        Ok(result)
    }

    /// Lets other slots have the boards that this one has played on.
    pub fn release_boards(&mut self) {
        for Seat(seat) in &mut self.seats {
            seat.take_if(|(_, running)| running.engine.process.is_board());
        }
    }

    /// Ends the sessions after a failure. A fault is the job's result, since another try could hide
    /// it, and an interruption is its error.
    fn finding(&mut self, failure: Failure, blame: impl Fn(Message) -> Message) -> Result<String> {
        self.seats = Default::default();
        let cause = blame(failure.cause);
        if failure.is_fault { Ok(cause.to_string()) } else { Err(cause) }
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
        programs: &Programs,
        player: &v1::EnginePlayer,
        withdrawn: &Arc<AtomicBool>,
    ) -> Result<&mut Running> {
        let (engine, effort) = player.parts()?;
        self.0.take_if(|(seated, running)| seated != engine || !running.allows_reuse);
        let (_, running) = match &mut self.0 {
            Some(seated) => seated,
            seat => {
                let device = programs.find(engine)?;
                let started = device.start().map_err(|e| fault_of(&device.launcher.place.path, e));
                seat.insert((engine.clone(), started?))
            }
        };
        (running.effort, running.withdrawn) = (effort, withdrawn.clone());
        Ok(running)
    }
}

fn name_of(player: &v1::EnginePlayer) -> &str {
    player.engine.as_ref().map_or("", |engine| &engine.name)
}

fn device_fault(device: &v1::EnginePlayer, cause: Message) -> Message {
    message!("device-fault", name = name_of(device), cause)
}
