//! Who plays whom: all that the games of a match depend on, besides the book.

use base64::{Engine, prelude::BASE64_STANDARD as BASE64};
use serde::{Deserialize, Serialize};
use tabiya_proto::{play::PlayTask, trial::Trial, v1};
use tabiya_shared::{
    analysis::Effort,
    book::DeviceBook,
    games::{Filter, GameCounts, Split},
    matches::Repertoire,
    message,
    message::Message,
    network::Network,
    people::{Model, OpponentModel},
    text::excerpt,
};
use tabiya_worker::devices::Program;

use crate::{
    cache::analyses::{MAX_DEPTH, MAX_NODES, out_of_range},
    context::Context,
    error::{Error, Kind, Result},
};

/// The search of an engine that is given none.
pub const DEFAULT_EFFORT: Effort = Effort::Depth(3);
/// The moves that a model of people draws by chance, unless it is told otherwise.
const DRAWN_MOVES: u32 = 12;
/// An engine needs only enough of them for its games to differ.
const DRAWN_FOR_ENGINE: u32 = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conditions {
    /// The engine that plays wherever the book has no move.
    pub device: NamedEngine,
    #[serde(default)]
    pub opponent: Opponent,
    /// How many of its first moves the opponent draws by how likely people are to play them. By
    /// default 12, or 4 for an engine.
    pub drawn_moves: Option<u32>,
    /// Which of the store's held-out games the opponent follows, unless it is a network.
    #[serde(default)]
    pub filter: Filter,
    /// Other seeds give other games.
    #[serde(default)]
    pub seed: u64,
}

/// An engine by the name that workers offer it under.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedEngine {
    pub name: String,
    /// Its search for each move.
    #[serde(default = "default_effort")]
    pub effort: Effort,
}

fn default_effort() -> Effort {
    DEFAULT_EFFORT
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Opponent {
    /// Tabiya's model of a club player.
    #[default]
    Club,
    /// A network in Lc0's format: its file, in Base64.
    Network(String),
    /// An engine, whose first moves the club player makes.
    Engine(NamedEngine),
}

/// Conditions whose players have been found.
pub struct Players {
    pub device: v1::EnginePlayer,
    opponent: v1::Opponent,
    seed: u64,
    /// The device and then the opponent, for people to read.
    pub names: [String; 2],
}

impl Opponent {
    /// The network in a file's content.
    pub fn network(file: &[u8]) -> Result<Opponent> {
        Network::read(file).map_err(Error::invalid)?;
        Ok(Opponent::Network(BASE64.encode(file)))
    }
}

/// The network whose file is `text` in Base64.
pub fn network_file(text: &str) -> Result<v1::Attachment> {
    let refuse = |cause: Message| error!(Invalid, "network-refused", cause);
    let file = BASE64.decode(text).map_err(|cause| refuse(Message::Text(cause.to_string())))?;
    Network::read(&file).map_err(refuse)?;
    Ok(v1::Attachment::new(file))
}

impl Conditions {
    pub fn check(&self) -> Result<()> {
        self.device.check("device")?;
        if let Opponent::Engine(engine) = &self.opponent {
            engine.check("opponent")?;
        }
        self.filter.check().map_err(Error::invalid)
    }

    /// The club player follows the store's held-out games, which no book was built on.
    pub fn players(&self, context: &Context) -> Result<Players> {
        let games = context.store.games();
        games.counting(&self.filter, |counts| {
            self.players_following(context, Some(&Split::HeldOut(counts)))
        })
    }

    /// As [`players`](Self::players), with a club player who follows `games` and not the store's.
    pub fn players_following(
        &self,
        context: &Context,
        games: Option<&dyn GameCounts>,
    ) -> Result<Players> {
        let (device, device_name) = self.device.find(context)?;
        let (kind, drawn_moves, name) = match &self.opponent {
            Opponent::Club => (None, DRAWN_MOVES, "a model of club players".into()),
            Opponent::Network(text) => {
                let file = network_file(text)?;
                let hash: String =
                    file.hash[..4].iter().map(|byte| format!("{byte:02x}")).collect();
                (Some(v1::opponent::Kind::Network(file)), DRAWN_MOVES, format!("network {hash}"))
            }
            Opponent::Engine(engine) => {
                let (engine, name) = engine.find(context)?;
                (Some(v1::opponent::Kind::Engine(engine)), DRAWN_FOR_ENGINE, name)
            }
        };
        let needs_club = !matches!(self.opponent, Opponent::Network(_));
        let opponent = v1::Opponent {
            drawn_moves: self.drawn_moves.unwrap_or(drawn_moves),
            club: needs_club.then(|| club(games)),
            kind,
        };
        Ok(Players { device, opponent, seed: self.seed, names: [device_name, name] })
    }
}

fn club(games: Option<&dyn GameCounts>) -> v1::ClubPlayer {
    let model = Model::small();
    let repertoire = Repertoire::of(OpponentModel { model: &model, games });
    v1::ClubPlayer {
        model: Some(v1::Attachment::new(Vec::from(model))),
        repertoire: Some(v1::Attachment::new(repertoire.to_bytes())),
    }
}

impl Players {
    /// Their games with `book`, which stop with no result after `stop_after` half-moves.
    pub fn with(&self, book: DeviceBook, stop_after: Option<u32>) -> PlayTask {
        PlayTask::new(self.device.clone(), book, self.opponent.clone(), self.seed, stop_after)
    }
}

impl NamedEngine {
    pub fn check(&self, role: &str) -> Result<()> {
        if !Program::is_name(&self.name) {
            bail!(Invalid, "device-bad-name", name = excerpt(self.name.as_bytes()));
        }
        let (nodes, depth) = match role {
            "device" => (message!("setting-device-nodes"), message!("setting-device-depth")),
            _ => (message!("setting-opponent-nodes"), message!("setting-opponent-depth")),
        };
        match self.effort {
            Effort::Nodes(1..=MAX_NODES) | Effort::Depth(1..=MAX_DEPTH) => Ok(()),
            Effort::Nodes(_) => Err(out_of_range(nodes, MAX_NODES)),
            Effort::Depth(_) => Err(out_of_range(depth, MAX_DEPTH)),
        }
    }

    pub fn find(&self, context: &Context) -> Result<(v1::EnginePlayer, String)> {
        let (player, habits) = self.try_out(context)?;
        let label = self.label(&player, &habits);
        Ok((player, label))
    }

    pub fn try_out(
        &self,
        Context { jobs, .. }: &Context,
    ) -> Result<(v1::EnginePlayer, v1::TrialResult)> {
        let player = v1::EnginePlayer::new(jobs.device(&self.name)?, self.effort);
        let habits = jobs.submit(Trial(player.clone())).wait()?;
        Ok((player, habits.map_err(|fault| Kind::Job.error(fault))?))
    }

    /// The engine as it really plays, for people to read.
    pub fn label(&self, player: &v1::EnginePlayer, habits: &v1::TrialResult) -> String {
        let name = player.engine.as_ref().map_or("", |engine| &engine.name);
        let asked = match self.effort {
            Effort::Nodes(nodes) => format!("{nodes} nodes"),
            Effort::Depth(depth) => format!("depth {depth}"),
        };
        let chance = if habits.repeats { "" } else { ", which does not repeat itself" };
        match habits.keeps_limit {
            Some(true) => format!("{name} at {asked}{chance}"),
            Some(false) => format!("{name} at its own limit{chance}"),
            None => format!("{name} asked for {asked}{chance}"),
        }
    }
}
