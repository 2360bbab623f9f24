//! The flags that say who plays whom.

use std::{fs::File, io::Read, path::Path};

use tabiya_shared::{
    analysis::Effort,
    games::Filter,
    line::Line,
    network::Network,
    people::{Model, Policy},
};
use tabiya_worker::devices::Program;

use super::maia;
use crate::{
    error::{Error, Result},
    operations::matches::{Conditions, DEFAULT_EFFORT, NamedEngine, Opponent},
};

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct DeviceEffortArgs {
    /// Half-moves that the device searches for each move [default: 3]
    #[arg(long, value_name = "N", conflicts_with = "device_nodes")]
    device_depth: Option<u32>,
    /// Nodes that the device searches for each move, in place of --device-depth
    #[arg(long, value_name = "N")]
    device_nodes: Option<u64>,
}

impl DeviceEffortArgs {
    /// `device`, held to this effort.
    pub fn named(&self, device: &Program) -> NamedEngine {
        named(device, effort(self.device_nodes, self.device_depth))
    }
}

fn effort(nodes: Option<u64>, depth: Option<u32>) -> Option<Effort> {
    nodes.map(Effort::Nodes).or(depth.map(Effort::Depth))
}

fn named(program: &Program, effort: Option<Effort>) -> NamedEngine {
    NamedEngine { name: program.name.clone(), effort: effort.unwrap_or(DEFAULT_EFFORT) }
}

/// A device's search and its opponent.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct PlayerArgs {
    #[command(flatten)]
    pub device: DeviceEffortArgs,
    /// maia-1100 to maia-1900, a network in Lc0's format, or a UCI or xboard engine [default: a
    /// model of club players]
    #[arg(long, value_name = "FILE")]
    opponent: Option<Program>,
    /// Half-moves that an opposing engine searches for each move [default: 3]
    #[arg(long, value_name = "N", conflicts_with = "opponent_nodes")]
    opponent_depth: Option<u32>,
    /// Nodes that an opposing engine searches for each move, in place of --opponent-depth
    #[arg(long, value_name = "N")]
    opponent_nodes: Option<u64>,
    /// How many of its first moves the opponent draws by how likely people are to play them
    /// [default: 12, or 4 for an engine]
    #[arg(long, value_name = "N")]
    drawn_moves: Option<u32>,
    /// Other seeds give other games
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl PlayerArgs {
    /// The programs that play: `device`, and then the opponent if that is an engine.
    pub fn programs(&self, device: &Program) -> Vec<Program> {
        let mut opponent = self.opponent.clone().filter(|program| !is_network(&program.path));
        if let Some(program) = &mut opponent
            && program.name == device.name
            && program.path != device.path
        {
            program.name = format!("other {}", program.name);
        }
        [device.clone()].into_iter().chain(opponent).collect()
    }

    /// The conditions for `device`, with a network's file read.
    pub fn conditions(&self, device: &Program, filter: Filter) -> Result<Conditions> {
        let opponent_effort = effort(self.opponent_nodes, self.opponent_depth);
        let opponent = match (self.programs(device).get(1), &self.opponent) {
            (Some(engine), _) => Opponent::Engine(named(engine, opponent_effort)),
            (None, Some(Program { path, .. })) => {
                Opponent::network(&maia::read(path)?).map_err(|error| error.at(path.display()))?
            }
            (None, None) => Opponent::Club,
        };
        if opponent_effort.is_some() && !matches!(opponent, Opponent::Engine(_)) {
            bail!(Invalid, "opponent-not-engine");
        }
        let device = self.device.named(device);
        let PlayerArgs { drawn_moves, seed, .. } = *self;
        Ok(Conditions { device, opponent, drawn_moves, filter, seed })
    }
}

/// What predicts people's moves.
pub enum Predictor {
    Model(Model),
    /// With its file.
    Network(Network, Vec<u8>),
}

impl Predictor {
    /// The one in a file, or one of Maia's networks by its name.
    pub fn read(path: &Path) -> Result<Predictor> {
        let bytes = maia::read(path)?;
        let predictor = if is_network(path) {
            Network::read(&bytes).map(|network| Predictor::Network(network, bytes))
        } else {
            Model::try_from(bytes).map(Predictor::Model)
        };
        predictor.map_err(|cause| Error::invalid(cause).at(path.display()))
    }

    /// Every legal move at the end of `line`, likeliest first.
    pub fn policy(&self, line: &Line) -> Policy {
        let network = match self {
            Predictor::Model(model) => return model.predict(&line.end()),
            Predictor::Network(network, _) => network,
        };
        let history: Vec<_> = line.steps().map(|step| step.0).chain([line.end()]).collect();
        let shares = network.policy(&history).into_iter();
        let mut policy: Policy = shares.map(|(play, share)| (play, share.into())).collect();
        policy.sort_by(|a, b| b.1.total_cmp(&a.1));
        policy
    }
}

/// A network's name is enough, so that one that is missing or damaged is reported as a network.
fn is_network(path: &Path) -> bool {
    let mut start = Vec::new();
    // Reading a serial port would wait for the board.
    if path.is_file() {
        File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).ok();
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    Network::is_network(&start)
        || extension == "gz"
        || extension == "pb"
        || maia::named(path).is_some()
}
