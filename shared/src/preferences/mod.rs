//! Moves that the user has fixed or forbidden.

mod opening_ban;

pub use opening_ban::OpeningBan;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};

use crate::{
    line::Line, message, message::Message, packed_move::PackedMove, position::PositionId,
    side::Side,
};

/// Pins and bans. Each is a line whose last move is meant, however its position is reached.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preferences {
    pub pins: Vec<Line>,
    pub bans: Vec<Line>,
}

/// [`Preferences`] by position.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pins: FxHashMap<PositionId, Vec<Move>>,
    bans: FxHashSet<(PositionId, PackedMove)>,
    openings: OpeningBan,
}

impl Preferences {
    /// The same for a book of `side`. A repertoire's lines often end on the opponent's reply, and
    /// such a pin means our move before it.
    pub fn for_side(&self, side: Side) -> Preferences {
        let mut preferences = self.clone();
        for line in preferences.pins.iter_mut().filter(|line| line.moves.len() > 1) {
            if !side.colors().contains(&!line.end().turn()) {
                line.moves.pop();
            }
        }
        preferences
    }

    /// The same with a pin for each move of `side` on the way to a pin of its own, from the last of
    /// `roots` that the line passes. With no roots, games begin at the initial position. A way
    /// that a ban or another pin bars is left out.
    pub fn with_ways(&self, side: Side, roots: &[Line]) -> Preferences {
        let mut roots: FxHashSet<_> =
            roots.iter().map(|root| PositionId::of(&root.end())).collect();
        roots.extend(roots.is_empty().then(|| PositionId::of(&Chess::default())));
        let step = |(position, m): (Chess, Move)| (PositionId::of(&position), m);

        let mut pinned: FxHashSet<_> = self.pins.iter().filter_map(Line::last_move).collect();
        let mut settled: FxHashSet<_> = pinned.iter().map(|&(id, _)| id).collect();
        let banned: FxHashSet<_> = self.bans.iter().filter_map(Line::last_move).collect();
        let mut all = self.clone();
        for line in self.pins.iter().filter(|line| side.colors().contains(&!line.end().turn())) {
            let steps: Vec<_> = line.steps().map(step).collect();
            let Some(root) = steps.iter().rposition(|(id, _)| roots.contains(id)) else { continue };
            let is_new = |&at: &usize| (steps.len() - at) % 2 == 1 && !pinned.contains(&steps[at]);
            let way: Vec<usize> = (root..steps.len()).filter(is_new).collect();
            if way.iter().any(|&at| settled.contains(&steps[at].0) || banned.contains(&steps[at])) {
                continue;
            }
            for at in way {
                pinned.insert(steps[at]);
                settled.insert(steps[at].0);
                all.pins.push(line.prefix(at + 1));
            }
        }
        all
    }

    /// Indexes the lines by position.
    pub fn rules(&self) -> Result<Rules, Message> {
        let empty = || message!("pin-empty");
        let mut rules = Rules::default();
        for line in &self.bans {
            let (id, m) = line.last_move().ok_or_else(empty)?;
            rules.bans.insert((id, m.into()));
        }
        for line in &self.pins {
            let (id, m) = line.last_move().ok_or_else(empty)?;
            if rules.is_banned(id, m) {
                return Err(message!("pin-and-ban", line));
            }
            let pinned = rules.pins.entry(id).or_default();
            if !pinned.contains(&m) {
                pinned.push(m);
            }
        }
        Ok(rules)
    }
}

impl Rules {
    /// The moves pinned in a position, in the order given.
    pub fn pinned(&self, position: PositionId) -> &[Move] {
        self.pins.get(&position).map_or(&[], Vec::as_slice)
    }

    /// The same rules, which also keep out of `openings` wherever no pin says otherwise.
    pub fn avoiding(self, openings: OpeningBan) -> Rules {
        Rules { openings, ..self }
    }

    /// Whether `m` is ruled out in `position`, by its own ban or by that of an opening.
    pub fn forbids(&self, position: &Chess, m: Move) -> bool {
        let is_banned = !self.bans.is_empty() && self.is_banned(PositionId::of(position), m);
        is_banned
            || self.openings.forbids(position, m)
                && !self.pinned(PositionId::of(position)).contains(&m)
    }

    /// Whether `m` has a ban of its own in a position.
    pub fn is_banned(&self, position: PositionId, m: Move) -> bool {
        self.bans.contains(&(position, m.into()))
    }

    /// The moves that a search of `position` may choose among, or nothing if none is left.
    pub fn allowed(&self, position: &Chess) -> Option<Vec<PackedMove>> {
        let legal = position.legal_moves();
        let allowed = legal.iter().filter(|&&play| !self.forbids(position, play));
        match allowed.map(|&play| play.into()).collect::<Vec<_>>() {
            none if none.is_empty() => None,
            all if all.len() == legal.len() => Some(Vec::new()),
            some => Some(some),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pin_is_found_by_its_position() {
        let preferences = Preferences { pins: vec!["1. d4".parse().unwrap()], bans: vec![] };
        let rules = preferences.rules().unwrap();
        assert_eq!(rules.pinned(PositionId::of(&Chess::default())).len(), 1);
    }
}
