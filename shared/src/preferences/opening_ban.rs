//! Whole openings that the user has forbidden.

use rustc_hash::FxHashSet;
use shakmaty::{ByColor, Chess, Color, Move, Position};

use crate::{
    line::Line,
    position::{PositionId, after},
};

/// Openings to keep out of, by any move order.
#[derive(Clone, Debug, Default)]
pub struct OpeningBan {
    banned: FxHashSet<PositionId>,
    /// Positions that have the name of some other opening.
    others: FxHashSet<PositionId>,
    /// The banned positions of the openings that each colour chooses, as Black does the French.
    chosen_by: ByColor<FxHashSet<PositionId>>,
}

impl OpeningBan {
    /// Takes the line of every named position, and whether that is banned. A position with no name
    /// on such a line belongs to the opening that was named last before it.
    pub fn new<'a>(named: impl IntoIterator<Item = (&'a Line, bool)> + Clone) -> OpeningBan {
        let mut ban = OpeningBan::default();
        for (line, is_banned) in named.clone() {
            let ids = if is_banned { &mut ban.banned } else { &mut ban.others };
            ids.insert(PositionId::of(&line.end()));
        }
        for (line, _) in named.into_iter().filter(|&(_, is_banned)| is_banned) {
            let mut chooser: Option<Color> = None;
            for (position, m) in line.steps() {
                let id = PositionId::of(&after(&position, m));
                if ban.banned.contains(&id) {
                    chooser.get_or_insert(position.turn());
                } else if ban.others.contains(&id) {
                    chooser = None;
                }
                if let Some(color) = chooser {
                    ban.banned.insert(id);
                    ban.chosen_by[color].insert(id);
                }
            }
        }
        ban
    }

    /// Whether `position` is in a banned opening.
    pub fn contains(&self, position: &Chess) -> bool {
        self.banned.contains(&PositionId::of(position))
    }

    /// Whether `m` leads into a banned opening, or stays in one.
    pub fn enters(&self, position: &Chess, m: Move) -> bool {
        let next = PositionId::of(&after(position, m));
        self.banned.contains(&next) || self.contains(position) && !self.others.contains(&next)
    }

    /// Whether `m` lets the opponent transpose into a banned opening that is the mover's to choose.
    /// After 1. d4 e6, White makes it a French with 2. e4.
    fn invites(&self, position: &Chess, m: Move) -> bool {
        let (ours, next) = (&self.chosen_by[position.turn()], after(position, m));
        let transposes = |reply| ours.contains(&PositionId::of(&after(&next, reply)));
        !ours.is_empty() && next.legal_moves().into_iter().any(transposes)
    }

    /// Whether `m` enters a banned opening, or lets the opponent transpose into one that the mover
    /// could have kept out of.
    pub fn forbids(&self, position: &Chess, m: Move) -> bool {
        !self.banned.is_empty() && (self.enters(position, m) || self.invites(position, m))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forbids(banned: &[&str], line: &str) -> bool {
        let names =
            ["e4", "d4", "d4 e6", "e4 e6", "e4 e6 d4 d5", "e4 e6 d4 d5 Nc3 Nf6 Bg5", "e4 e6 d4 d6"];
        let named = names.map(|text| (text.parse::<Line>().unwrap(), banned.contains(&text)));
        let (position, m) = line.parse::<Line>().unwrap().steps().last().unwrap();
        OpeningBan::new(named.iter().map(|(line, is)| (line, *is))).forbids(&position, m)
    }

    #[test]
    fn no_move_order_leads_into_an_opening() {
        let french = ["e4 e6", "e4 e6 d4 d5", "e4 e6 d4 d5 Nc3 Nf6 Bg5"];
        for line in ["e4 e6", "d4 e6", "d4 e6 e4 d5", "d4 e6 e4 h6", "d4 Nf6 Nc3 d5 Bg5 e6"] {
            assert!(forbids(&french, line), "{line}");
        }
        // The French is Black's choice, so White may still allow it.
        for line in ["e4", "e4 c5", "d4 Nf6 c4 e6", "d4 e6 e4 d6"] {
            assert!(!forbids(&french, line), "{line}");
        }
    }

    #[test]
    fn a_transposition_enters_an_opening() {
        let line = |text: &str| text.parse::<Line>().unwrap();
        let ban = OpeningBan::new([(&line("e4 e6"), true), (&line("e4 e6 d4 d5"), true)]);
        let (position, d5) = line("d4 e6 e4 d5").steps().last().unwrap();
        assert!(ban.enters(&position, d5));
    }
}
