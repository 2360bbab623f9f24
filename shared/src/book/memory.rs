//! The probe's memory of losses. `tabiya_probe.c` has the same rules, and a test plays the two side
//! by side.

use shakmaty::{Bitboard, Chess, Move, Position};

use super::DeviceBook;
use crate::keys::{CastlingMove, DeviceKey};

/// A game is known again by its position at this move of the device.
const TELLING_MOVE: u32 = 10;
/// How many of a game's last book moves are remembered.
const TRAIL: usize = 5;
/// How many moves one loss bans.
const BANS: usize = 3;
/// How many of a line's first moves a loss spares.
const MAIN_MOVES: usize = 2;

/// What a device has learnt. Moves and games are known by tags of 15 bits.
#[derive(Clone, Default)]
pub struct Memory {
    /// Book moves and lost games, the newest first.
    avoided: [u16; 24],
    /// This game's book moves, played or avoided, each with whether the book had another.
    trail: Vec<(u16, bool)>,
    game: u16,
    moves: u32,
}

fn tag(key: DeviceKey, code: u16) -> u16 {
    ((key.0 as u16 ^ code) & 0x7FFF).max(1)
}

impl Memory {
    /// As `tabiya_choose`.
    pub fn choose(&mut self, book: &DeviceBook, position: &Chess, random: u32) -> Option<Move> {
        let key = book.keys().key(position);
        let home = position.turn().fold_wb(Bitboard(0xFFFF), Bitboard(0xFFFF << 48));
        if home.is_subset(position.us()) {
            self.begin_game();
        }
        if self.moves < TELLING_MOVE {
            self.moves += 1;
            self.game = tag(key, 0);
        }
        let tag_of = |m| tag(key, CastlingMove::King.code(m).0);
        let rows = book.find(key).filter(|&(_, weight)| weight > 0);
        let mut moves: Vec<_> =
            rows.filter_map(|(code, weight)| Some((code.to_move(position)?, weight))).collect();
        let (first, _) = *moves.first()?;
        moves.retain(|&(m, _)| !self.avoided.contains(&tag_of(m)));
        let total: u32 = moves.iter().map(|(_, weight)| weight).sum();
        let mut sum = 0;
        let chosen = moves.iter().find_map(|&(m, weight)| {
            sum += weight;
            (random % total < sum).then_some(m)
        });
        self.trail.push((tag_of(chosen.unwrap_or(first)), moves.len() > 1));
        chosen
    }

    /// As `tabiya_game_over`.
    pub fn game_over(&mut self, device_lost: bool) {
        let again = self.avoided.contains(&self.game);
        if !self.trail.is_empty() && (device_lost || again) {
            self.learn(again);
            if !again {
                self.avoid(self.game);
            }
        }
        self.begin_game();
    }

    fn begin_game(&mut self) {
        self.moves = 0;
        self.trail.clear();
    }

    fn avoid(&mut self, tag: u16) {
        self.avoided.rotate_right(1);
        self.avoided[0] = tag;
    }

    /// Changes the choices of a game that was lost, now or, if `again`, before.
    fn learn(&mut self, again: bool) {
        let trail = std::mem::take(&mut self.trail);
        let last = trail.len() - 1;
        let recent = trail.iter().copied().enumerate().rev().take(TRAIL);
        // Another book move is sure to make another game.
        for (place, (tag, is_fork)) in recent.clone() {
            if is_fork && (again || last - place < BANS && place > 0) {
                return self.avoid(tag);
            }
        }
        // The engine's own move lost, so the book's gets its turn again.
        let ban = self.avoided.iter_mut().find(|tag| **tag == trail[last].0);
        if let Some(ban) = ban.filter(|_| !again || last == 0) {
            *ban = 0;
            return;
        }
        // The engine may well find a banned move by itself, so one ban is not enough.
        let mut bans = 0;
        for (place, (tag, _)) in recent {
            let spared = if place == last { 1 } else { MAIN_MOVES };
            if bans < BANS && !self.avoided.contains(&tag) && (again || place >= spared) {
                self.avoid(tag);
                bans += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{book::tests::book_of, keys::Keys, line::Line, notation::san};

    const GAME: &str = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6";

    /// The moves that the book gives Black along `game`, with a dash where it has none.
    fn play(memory: &mut Memory, lines: &[&str], game: &str, is_lost: bool) -> String {
        let book = DeviceBook::new(&book_of(lines), &Keys::computed());
        let game: Line = game.parse().unwrap();
        let answer = |(at, _): (Chess, Move)| {
            memory.choose(&book, &at, 0).map_or("-".into(), |m| san(&at, m))
        };
        let moves: Vec<String> = game.steps().skip(1).step_by(2).map(answer).collect();
        memory.game_over(is_lost);
        moves.join(" ")
    }

    fn prefixes(moves: usize) -> Vec<&'static str> {
        GAME.match_indices(' ').skip(1).step_by(2).take(moves).map(|(at, _)| &GAME[..at]).collect()
    }

    #[test]
    fn a_loss_bans_the_last_moves_of_a_long_line_and_a_win_none() {
        let (memory, lines) = (&mut Memory::default(), prefixes(6));
        assert_eq!(play(memory, &lines, GAME, false), "e5 Nc6 a6 Nf6 Be7 b5 -");
        assert_eq!(play(memory, &lines, GAME, true), "e5 Nc6 a6 Nf6 Be7 b5 -");
        // The engine's own fourth move loses too, so the book's is tried again.
        assert_eq!(
            play(memory, &lines, "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 d6 c3 h6", true),
            "e5 Nc6 a6 - -"
        );
        assert_eq!(play(memory, &lines, GAME, false), "e5 Nc6 a6 Nf6 - - -");
    }

    #[test]
    fn a_first_move_is_given_up_only_when_a_lost_game_comes_again() {
        let (memory, lines) = (&mut Memory::default(), prefixes(2));
        for game in ["e4 e5 a3 d5", "e4 e5 h3 d5", "e4 e5 a3 d5"] {
            assert_eq!(play(memory, &lines, game, true), "e5 -");
        }
        assert_eq!(play(memory, &lines, "e4 d5", false), "-");
    }

    #[test]
    fn another_book_move_is_preferred_to_leaving_the_book() {
        let lines = [&prefixes(4)[..], &["e4 e5 Nf3 Nc6 Bb5 Nf6"]].concat();
        let memory = &mut Memory::default();
        play(memory, &lines, GAME, true);
        assert_eq!(play(memory, &lines, GAME, false), "e5 Nc6 Nf6 Nf6 - - -");
    }
}
