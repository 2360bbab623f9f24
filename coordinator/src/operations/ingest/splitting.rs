//! Parts lines of PGN into games, so that a fault in one costs no other.

use tabiya_shared::pgn::{MAX_GAME_BYTES, Tree};

/// Holds the lines of the game that is not over yet.
#[derive(Default)]
pub(crate) struct GameSplitter {
    game: GameText,
    has_moves: bool,
    in_comment: bool,
    variations: usize,
    ends_in_result: bool,
}

/// The text of one game, or of several that share a line.
#[derive(Default)]
pub(crate) struct GameText {
    /// Where it begins, from 1.
    pub line: u64,
    pub text: Vec<u8>,
}

impl GameText {
    /// Its games, or the line and the cause of a fault.
    pub fn read(&self) -> Result<Vec<Tree>, (u64, String)> {
        if self.text.len() > MAX_GAME_BYTES {
            let limit = MAX_GAME_BYTES >> 20;
            return Err((self.line, format!("the game is over the limit of {limit} MiB")));
        }
        Tree::read(&self.text).map_err(|fault| (self.line + fault.line - 1, fault.cause))
    }
}

impl GameSplitter {
    /// Takes the next line, and gives the games that it ends.
    pub fn push(&mut self, number: u64, line: &[u8]) -> Vec<GameText> {
        let (mut ended, words) = (Vec::new(), line.trim_ascii());
        let is_tag = matches!(words, [b'[', letter, ..] if letter.is_ascii_alphabetic());
        let restarts = line.starts_with(b"1.") && !line.starts_with(b"1..") && self.variations == 0;
        // A result before a tag ends even a comment, whose `}` must be missing.
        if self.has_moves
            && ((is_tag || restarts) && !self.in_comment || is_tag && self.ends_in_result)
        {
            ended.extend(self.end());
        }
        if self.game.text.is_empty() {
            self.game.line = number;
        }
        if self.game.text.len() <= MAX_GAME_BYTES {
            self.game.text.extend([line, b"\n"].concat());
        }
        if words.is_empty() || !self.in_comment && is_tag && words.ends_with(b"]") {
            return ended;
        }
        if self.in_comment || !matches!(words[0], b';' | b'%') {
            self.follow(words);
        }
        if self.ends_in_result && !self.in_comment && self.variations == 0 {
            ended.extend(self.end());
        }
        ended
    }

    /// Gives the game that is pending.
    pub fn end(&mut self) -> Option<GameText> {
        Some(std::mem::take(self).game).filter(|game| !game.text.trim_ascii().is_empty())
    }

    fn follow(&mut self, words: &[u8]) {
        for &byte in words {
            match byte {
                b'}' => self.in_comment = false,
                _ if self.in_comment => {}
                b'{' => self.in_comment = true,
                b';' => break,
                b'(' => self.variations += 1,
                b')' => self.variations = self.variations.saturating_sub(1),
                _ => self.has_moves |= byte.is_ascii_digit(),
            }
        }
        let last = words.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
        self.ends_in_result = matches!(last, b"1-0" | b"0-1" | b"1/2-1/2" | b"*");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_costs_only_its_own_game() {
        let pgn = "My games\n\n[White \"a\"]\n; a remark 1-0\n[Black \"b\"]\n\n1. e4 { as in\n\
                   [Event \"x\"]\n1. d4 } e5 (\n1... c5 *\n) 1-0\n\
                   [White \"c\"]\n1. e4 { open 0-1\n\
                   [White \"d\"]\n1. e4 e4\n\
                   [White \"e\"] 1. c4\n1. d4 d5\n";
        let mut splitter = GameSplitter::default();
        let lines = (1..).zip(pgn.lines());
        let mut games: Vec<_> =
            lines.flat_map(|(number, line)| splitter.push(number, line.as_bytes())).collect();
        games.extend(splitter.end());
        let read = |game: &GameText| match game.read() {
            Ok(trees) => trees[0].lines().next().unwrap().to_string(),
            Err((line, _)) => format!("line {line}"),
        };
        let found: Vec<_> = games.iter().map(read).collect();
        assert_eq!(found, ["1. e4 e5", "line 13", "line 15", "1. c4", "1. d4 d5"]);
    }
}
