//! The one notion of a player, a way to put two together, and a network as one.

use rustc_hash::FxHashMap;
use shakmaty::{Move, Position};

use super::{History, Rng};
use crate::{message::Message, network::Network};

/// An engine, a network or a model of people: whoever chooses moves.
pub trait Player {
    /// Forgets all earlier games.
    fn begin(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Chooses a legal move. The game is not over, and goes on from that of the last call.
    fn choose(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure>;

    /// The same, but by chance, as it chooses its first moves.
    fn draw(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure> {
        self.choose(history, rng)
    }
}

/// What a player does on its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// It plays a move that it knows, with no search.
    Known(Move),
    /// It plays a move after searching so many nodes, or 0 if it does not say.
    Searched(Move, u64),
    Resigns,
}

/// Why a player made no choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// It follows the player's name in a sentence.
    pub cause: Message,
    /// Whether it crashed, hung or broke the rules. If it was only stopped, another try may succeed.
    pub is_fault: bool,
}

/// A player whose first moves another makes. An engine needs this, or all its games are the same.
pub struct WithOpening<'a> {
    /// How many moves `opening` makes.
    pub moves: u32,
    pub opening: &'a mut dyn Player,
    pub player: &'a mut dyn Player,
}

impl Player for WithOpening<'_> {
    fn begin(&mut self) -> Result<(), Failure> {
        self.opening.begin().and_then(|()| self.player.begin())
    }

    fn choose(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure> {
        if history.moves().len() / 2 < self.moves as usize {
            self.opening.choose(history, rng)
        } else {
            self.player.choose(history, rng)
        }
    }

    fn draw(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure> {
        self.opening.choose(history, rng)
    }
}

/// Few games share a line of more half-moves than this, so no policy after it is kept.
const SHARED_PLIES: usize = 14;
/// About 20 MB of them.
const MAX_KEPT: usize = 40_000;

/// A network, with its answers to the openings that it has met.
pub struct NetworkPlayer {
    pub network: Network,
    /// It draws so many first moves by their probability, and then plays the likeliest.
    pub drawn_moves: u32,
    policies: FxHashMap<Vec<Move>, Vec<(Move, f32)>>,
}

impl NetworkPlayer {
    pub fn new(network: Network) -> NetworkPlayer {
        NetworkPlayer { network, drawn_moves: 0, policies: FxHashMap::default() }
    }

    fn policy(&mut self, history: &History) -> Vec<(Move, f32)> {
        let ask = || self.network.policy(history.positions());
        if history.moves().len() >= SHARED_PLIES {
            return ask();
        }
        if self.policies.len() >= MAX_KEPT {
            self.policies.clear();
        }
        self.policies.entry(history.moves().to_vec()).or_insert_with(ask).clone()
    }
}

impl Player for NetworkPlayer {
    fn choose(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure> {
        if let [only] = history.position().legal_moves()[..] {
            return Ok(Choice::Known(only));
        }
        if history.moves().len() / 2 < self.drawn_moves as usize {
            return self.draw(history, rng);
        }
        let likeliest = self.policy(history).into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        Ok(likeliest.map_or(Choice::Resigns, |(m, _)| Choice::Known(m)))
    }

    fn draw(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure> {
        let policy = self.policy(history).into_iter().map(|(m, share)| (m, share.into()));
        Ok(rng.pick(policy).map_or(Choice::Resigns, Choice::Known))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_draws_its_first_moves_and_then_plays_the_likeliest() {
        let file = include_bytes!("../network/tests/random.pb.gz");
        let mut network = NetworkPlayer::new(Network::read(file).unwrap());
        let start = History::default();
        let policy = network.policy(&start);
        let (likeliest, share) = *policy.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        for (drawn_moves, due) in [(1, share), (0, 1.0)] {
            network.drawn_moves = drawn_moves;
            let choices = (0..2000).map(|round| network.choose(&start, Rng::new(0, round)));
            let played = choices.filter(|choice| *choice == Ok(Choice::Known(likeliest))).count();
            assert!((played as f32 / 2000.0 - due).abs() < 0.03, "{played} for {due}");
        }
    }
}
