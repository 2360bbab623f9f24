//! A person who plays one device again and again, and repeats the games that they won.

use shakmaty::Move;

use super::{Choice, Failure, History, Player, Rng};
use crate::book::Memory;

/// The games that each owner plays.
pub const GAMES_PER_OWNER: u32 = 30;
/// An owner keeps so many half-moves of a win.
const REMEMBERED_PLIES: usize = 30;
/// For so many more they draw their moves, so that the rest of the game is a new one.
const UNSURE_PLIES: usize = 6;

/// What an owner and their device keep from game to game.
#[derive(Default)]
pub struct Owner {
    wins: Vec<Vec<Move>>,
    /// In every second game they play their wins again, for as long as the device does.
    repeats: bool,
    device_learns: bool,
    /// The device's.
    pub(super) memory: Memory,
}

impl Owner {
    /// One who has yet to play. A device that does not learn is never told of a loss.
    pub fn new(device_learns: bool) -> Owner {
        Owner { device_learns, ..Owner::default() }
    }

    /// The move of the latest win that the game has followed, or else that of `player`.
    pub(super) fn choose(
        &self,
        player: &mut dyn Player,
        history: &History,
        rng: Rng,
    ) -> Result<Choice, Failure> {
        let line = history.moves();
        for win in self.wins.iter().rev().filter(|_| self.repeats) {
            if let Some(&[m, ..]) = win.strip_prefix(line) {
                return Ok(Choice::Known(m));
            }
            if line.starts_with(win) && line.len() < win.len() + UNSURE_PLIES {
                return player.draw(history, rng);
            }
        }
        player.choose(history, rng)
    }

    /// Ends a game of these `moves`.
    pub(super) fn game_over(&mut self, moves: &[Move], has_won: bool) {
        if has_won {
            self.wins.push(moves.iter().copied().take(REMEMBERED_PLIES).collect());
        }
        self.repeats = !self.repeats;
        self.memory.game_over(has_won && self.device_learns);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::Line;

    /// Resigns when it is asked to choose, and fails when it is asked to draw.
    struct Asked;

    impl Player for Asked {
        fn choose(&mut self, _: &History, _: Rng) -> Result<Choice, Failure> {
            Ok(Choice::Resigns)
        }

        fn draw(&mut self, _: &History, _: Rng) -> Result<Choice, Failure> {
            Err(Failure { cause: crate::message::Message::Text("drawn".into()), is_fault: true })
        }
    }

    #[test]
    fn every_second_game_follows_the_latest_win_that_fits_and_then_draws_three_moves() {
        let moves = |text: &str| text.parse::<Line>().unwrap().moves;
        let long = moves(&format!("e4 e5 {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(10)));
        let ask = |owner: &Owner, line: &[Move]| {
            owner.choose(&mut Asked, &line.iter().copied().collect(), Rng::new(0, 0)).ok()
        };
        let mut owner = Owner::new(false);
        owner.game_over(&long, true);
        owner.game_over(&moves("e4 e5 Qh5 a6"), false);
        assert_eq!(ask(&owner, &[]), Some(Choice::Resigns));
        let latest = moves("e4 c5 c3 d5");
        owner.game_over(&latest, true);
        assert_eq!(ask(&owner, &latest[..2]), Some(Choice::Known(latest[2])));
        assert_eq!(ask(&owner, &long[..2]), Some(Choice::Known(long[2])));
        assert_eq!(ask(&owner, &long[..28]), Some(Choice::Known(long[28])));
        assert_eq!([ask(&owner, &long[..30]), ask(&owner, &long[..34])], [None, None]);
        assert_eq!(ask(&owner, &long[..36]), Some(Choice::Resigns));
    }
}
