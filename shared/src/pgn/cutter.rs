//! Parts PGN of any length into the games that a [`Collection`] would find in it.

use super::{Collection, MAX_GAME_BYTES, Skipped, extent::Extent, tree_reader::line_counter};
use crate::{
    message,
    notation::{
        boundary,
        lexer::{Lexer, Token},
    },
};

/// Takes lines as they come, and holds only those of the game that is not over yet. It plays no
/// move, so passing over a game costs little.
#[derive(Default)]
pub struct GameCutter {
    pending: Vec<u8>,
    /// The number of the first line of `pending`.
    line: u64,
    /// Within a game that is too large, on the way to the next boundary.
    is_discarding: bool,
}

#[derive(Clone)]
pub struct GameText {
    /// Only its start, if it is too large to be read.
    pub text: String,
    /// The line of its first tag or move.
    pub line: u64,
    /// The line on which the text begins, perhaps with a comment.
    top: u64,
}

impl GameText {
    /// The game, with the variations that it has lost to faults. Lines are numbered as they came.
    pub fn read(&self) -> Result<Collection, Skipped> {
        if self.text.len() > MAX_GAME_BYTES {
            let cause = message!("pgn-game-too-large", limit = MAX_GAME_BYTES >> 20);
            return Err(Skipped { game: 1, part: super::Part::Game, line: self.line, cause });
        }
        Collection::read_from(Lexer::new(self.text.as_bytes(), 0), self.top)
    }
}

impl GameCutter {
    /// Takes the next lines of UTF-8, numbered and without their ends. Gives the games that they end.
    pub fn push(&mut self, lines: &[(u64, &[u8])]) -> Vec<GameText> {
        for &(number, line) in lines {
            if self.pending.is_empty() {
                self.line = number;
            }
            self.pending.extend_from_slice(line);
            self.pending.push(b'\n');
        }
        self.cut(true)
    }

    /// Gives the game that is pending, and is then ready for another text.
    pub fn end(&mut self) -> Vec<GameText> {
        std::mem::take(self).cut(false)
    }

    fn cut(&mut self, goes_on: bool) -> Vec<GameText> {
        let (text, mut games) = (&self.pending, Vec::new());
        let mut lexer = Lexer::new(text, 0);
        let mut line_at = line_counter(text, self.line);
        while lexer.at < text.len() {
            if self.is_discarding {
                (lexer.at, self.is_discarding) = boundary::pass_over(text, lexer.at, goes_on);
                if self.is_discarding {
                    break;
                }
            }
            lexer.skip_prose();
            let (start, mut extent) = (lexer.at, Extent::loose());
            let mut first = None;
            while let Some(token) = extent.next(&mut lexer) {
                if !matches!(token, Token::Comment(_) | Token::Result(_)) {
                    first.get_or_insert(lexer.start);
                }
            }
            let is_open = goes_on && !extent.is_over;
            if is_open && lexer.at - start <= MAX_GAME_BYTES {
                lexer.at = start;
                break;
            }
            if let Some(first) = first {
                let end = lexer.at.min(start + MAX_GAME_BYTES + 1);
                let text = String::from_utf8_lossy(&text[start..end]).into();
                games.push(GameText { text, top: line_at(start), line: line_at(first) });
            }
            if is_open {
                (lexer.at, self.is_discarding) = (first.unwrap_or(start), true);
            }
        }
        let done = lexer.at;
        self.line = line_at(done);
        drop(line_at);
        self.pending.drain(..done);
        games
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each game's line, and its main line or the line of its fault.
    fn games(pgn: &str, lines_at_once: usize) -> Vec<String> {
        let lines = Vec::from_iter((1..).zip(pgn.lines().map(str::as_bytes)));
        let mut cutter = GameCutter::default();
        let mut games = Vec::from_iter(lines.chunks(lines_at_once).flat_map(|it| cutter.push(it)));
        games.extend(cutter.end());
        let read = |game: &GameText| match game.read() {
            Ok(read) => format!("{}: {}", game.line, read.trees[0].lines().next().unwrap()),
            Err(fault) => format!("{}: fault at {}", game.line, fault.line),
        };
        games.iter().map(read).collect()
    }

    #[test]
    fn a_fault_costs_only_its_own_game_however_the_lines_come() {
        let pgn = "My games\n\n[White \"a\"]\n; a remark 1-0\n[Black \"b\"]\n\n1. e4 { as in\n\
                   [Event \"x\"]\n1. d4 } e5 (\n1... Ke7 *\n) 1-0 {resigns}\n\
                   [White \"c\"]\n1. e4 { open ½-½\n\
                   [White \"d\"]\n1. e4 e4\n\
                   [White \"e\"] 1. c4\n1. d4± d5 0.5-0.5 b3 1/2\n";
        let expected = [
            "3: 1. e4 e5",
            "12: fault at 13",
            "14: fault at 15",
            "16: 1. c4",
            "17: 1. d4 d5",
            "17: 1. b3",
        ];
        for lines_at_once in 1..=17 {
            assert_eq!(games(pgn, lines_at_once), expected, "{lines_at_once}");
        }
    }

    #[test]
    fn a_game_that_is_too_large_is_one_fault() {
        let comment = format!("{}\n", "x".repeat(1023)).repeat(3000);
        let pgn = format!("[Event \"a\"]\n1. e4 {{\n{comment}}} 1-0\n[Event \"b\"]\n1. d4 1-0");
        for lines_at_once in [100, 5000] {
            assert_eq!(games(&pgn, lines_at_once), ["1: fault at 1", "3004: 1. d4"]);
        }
    }

    #[test]
    fn a_game_is_given_once_it_is_over() {
        let mut cutter = GameCutter::default();
        let ended = cutter.push(&[(1, b"1. e4 e5 1/2"), (2, b"1. d4")]);
        assert_eq!(ended[0].text, "1. e4 e5 1/2");
        assert_eq!(cutter.end()[0].line, 2);
    }
}
