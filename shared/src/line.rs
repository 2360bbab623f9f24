//! A position and the moves played from it.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, Move, Position};

use crate::{
    error_enum,
    notation::{
        self, MoveError,
        lexer::{Lexer, Token},
    },
    packed_move::PackedMove,
    position::{self, FenError, PositionId},
    text::excerpt,
};

/// The most half-moves in a line that a user gives.
pub const MAX_PLIES: usize = 1000;

/// Legal moves from a position. In JSON it is `{"fen": …, "moves": "e2e4 c7c5"}`, where either
/// field may be left out.
///
/// ```
/// use tabiya_shared::line::Line;
///
/// let line: Line = "e2e4, c5 2.Nf3".parse().unwrap();
/// assert_eq!(line.to_string(), "1. e4 c5 2. Nf3");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "LineText", into = "LineText")]
pub struct Line {
    /// Where the line begins.
    pub start: Chess,
    /// Each is legal after those before it.
    pub moves: Vec<Move>,
}

error_enum! {
    /// Text that is no line.
    #[derive(Debug)]
    pub enum LineError {
        Fen { cause: FenError } = "line-bad-fen",
        Move { number: usize, text: String, cause: MoveError } = "line-bad-move",
        TooLong { limit: usize } = "line-too-long",
    }
}

impl LineError {
    /// Whether the line has more than [`MAX_PLIES`] half-moves.
    pub fn is_too_long(&self) -> bool {
        matches!(self, LineError::TooLong { .. })
    }
}

impl Line {
    /// The line with no moves.
    pub fn at(start: Chess) -> Line {
        Line { start, moves: Vec::new() }
    }

    /// The line of `moves` from `start`, up to the first that is not legal.
    pub fn unpack(start: Chess, moves: impl Iterator<Item = PackedMove>) -> Line {
        let mut at = start.clone();
        let moves = moves.map_while(|m| m.to_move(&at).inspect(|&m| at.play_unchecked(m)));
        Line { start, moves: moves.collect() }
    }

    /// Reads moves in SAN or UCI, with or without numbers, parted by spaces or commas. As in PGN,
    /// comments, signs and variations are passed over. The moves start from `fen`, or else from a
    /// `FEN` tag before them, or else from the initial position. There may be up to [`MAX_PLIES`].
    pub fn parse(fen: Option<&str>, moves: &str) -> Result<Line, LineError> {
        Line::parse_up_to(MAX_PLIES, fen, moves)
    }

    fn parse_up_to(plies: usize, fen: Option<&str>, moves: &str) -> Result<Line, LineError> {
        let start = fen.or_else(|| fen_tag(moves)).map(position::parse_fen).transpose();
        let mut line =
            Line::at(start.map_err(|cause| LineError::Fen { cause })?.unwrap_or_default());
        let mut position = line.start.clone();
        for (number, word) in (1..).zip(words(moves)) {
            if number > plies {
                return Err(LineError::TooLong { limit: MAX_PLIES });
            }
            let refuse = |cause| LineError::Move { number, text: excerpt(word), cause };
            let m = notation::parse_move(&position, word).map_err(refuse)?;
            position.play_unchecked(m);
            line.moves.push(m);
        }
        Ok(line)
    }

    /// This line, one move longer.
    pub fn then(&self, m: Move) -> Line {
        Line { start: self.start.clone(), moves: [&self.moves[..], &[m]].concat() }
    }

    /// Its first `plies` half-moves.
    pub fn prefix(&self, plies: usize) -> Line {
        Line { start: self.start.clone(), moves: self.moves[..plies].to_vec() }
    }

    /// The last move with the identity of its position, which is the same by any move order.
    pub fn last_move(&self) -> Option<(PositionId, Move)> {
        self.steps().last().map(|(position, m)| (PositionId::of(&position), m))
    }

    /// Each move with the position that it is played in.
    pub fn steps(&self) -> impl Iterator<Item = (Chess, Move)> + '_ {
        self.moves.iter().scan(self.start.clone(), |position, &m| {
            let before = position.clone();
            position.play_unchecked(m);
            Some((before, m))
        })
    }

    /// The position after the last move.
    pub fn end(&self) -> Chess {
        let mut position = self.start.clone();
        self.moves.iter().for_each(|&m| position.play_unchecked(m));
        position
    }

    /// The moves in UCI.
    pub fn uci(&self) -> Vec<String> {
        self.moves.iter().copied().map(notation::uci).collect()
    }
}

fn fen_tag(pgn: &str) -> Option<&str> {
    let tokens = Lexer::new(pgn.as_bytes(), 0).filter(|token| !matches!(token, Token::Comment(_)));
    let mut tags = tokens.map_while(|token| match token {
        Token::Tag { name, value } => Some((name, value)),
        _ => None,
    });
    str::from_utf8(tags.find(|(name, _)| name.eq_ignore_ascii_case(b"FEN"))?.1).ok()
}

/// The words of `text` that stand for the moves of its main line. What is malformed comes as a
/// word too, and so is refused as a move.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &[u8]> {
    let mut lexer = Lexer::new(text.as_bytes(), 0);
    // Within one line, people part moves by semicolons and mean no comment.
    lexer.has_line_comments = text.trim_end().contains('\n');
    let mut depth = 0_usize;
    std::iter::from_fn(move || {
        while let Some(token) = lexer.next() {
            match token {
                Token::Open => depth += 1,
                Token::Close if depth > 0 => depth -= 1,
                Token::Tag { .. } | Token::Comment(_) | Token::Result(_) => {}
                Token::Word(_) if depth > 0 => {}
                _ => return Some(&lexer.text[lexer.start..lexer.at]),
            }
        }
        (std::mem::take(&mut depth) > 0).then_some(&b"("[..])
    })
}

impl FromStr for Line {
    type Err = LineError;

    fn from_str(moves: &str) -> Result<Line, LineError> {
        Line::parse(None, moves)
    }
}

/// Numbered SAN.
impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (position, m)) in self.steps().enumerate() {
            match (index, position.turn()) {
                (0, Color::White) => write!(f, "{}. ", position.fullmoves())?,
                (0, Color::Black) => write!(f, "{}... ", position.fullmoves())?,
                (_, Color::White) => write!(f, " {}. ", position.fullmoves())?,
                (_, Color::Black) => f.write_str(" ")?,
            }
            f.write_str(&notation::san(&position, m))?;
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LineText {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fen: Option<String>,
    #[serde(default)]
    moves: String,
}

impl From<Line> for LineText {
    fn from(line: Line) -> LineText {
        let fen = position::fen(&line.start);
        LineText {
            fen: (fen != position::fen(&Chess::default())).then_some(fen),
            moves: line.uci().join(" "),
        }
    }
}

thread_local! {
    /// Whether the last line that this thread failed to deserialise was over its limit. serde keeps
    /// only an error's words, so this is how a reader of JSON tells.
    #[doc(hidden)]
    pub static WAS_TOO_LONG: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

impl TryFrom<LineText> for Line {
    type Error = LineError;

    /// Results travel as JSON too, and a book's lines go on from those that it was given.
    fn try_from(text: LineText) -> Result<Line, LineError> {
        let line = Line::parse_up_to(2 * MAX_PLIES, text.fen.as_deref(), &text.moves);
        line.inspect_err(|error| WAS_TOO_LONG.set(error.is_too_long()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_may_stand_before_the_fen_tag() {
        let line: Line = "{ study } [FEN \"4k3/8/8/8/8/8/8/R3K3 w Q -\"] O-O-O".parse().unwrap();
        assert_eq!(line.uci(), ["e1c1"]);
    }

    #[test]
    fn a_line_is_read_as_pgn_is() {
        let expected: Line = "e2e4 g8f6 e4e5 d7d5 e5d6".parse().unwrap();
        for text in [
            "1. e4 Nf6 2. e5 d5 3. exd6 e.p.",
            "1.e4 $1 Nf6 ± 2.e5 {[%clk 0:05:00]} 2...d5!? (2... Nd5 3. d4) 3.exd6e.p.+- ½-½",
            "e4; Nf6; e5; d5; exd6ep",
            "[Event \"?\"]\n\n1. e4 ; best by test\nNf6 2. e5 d5 3. exd6 *",
        ] {
            assert_eq!(text.parse::<Line>().unwrap(), expected, "{text}");
        }
        for text in ["e4 {so", "e4 (d4", "e4 )", "e4 --", "e4 [x", "дебют", "e4; e9"] {
            assert!(text.parse::<Line>().is_err(), "{text}");
        }
        let line: Line = "[FEN \"4k3/8/8/8/8/8/8/R3K3 w Q -\"] 1. O-O-O".parse().unwrap();
        assert_eq!(line.uci(), ["e1c1"]);
    }

    #[test]
    fn whatever_could_be_a_move_is_read_or_refused() {
        let after = |word: &str| format!("e4 e5 Nf3 Nf6 Bc4 Bc5 {word}").parse::<Line>();
        for word in ["О-О", "о–о", "Ο-Ο", "ОО", "00", "0-О+"] {
            assert_eq!(after(word).unwrap().uci()[6], "e1g1", "{word}");
        }
        for word in ["♘ c3", "К c3", "5171", "рокировка", "Ｎｃ３", "000"] {
            assert!(after(word).is_err(), "{word}");
        }
        for word in ["Δ", "±", "⩲", "µ", "4"] {
            assert_eq!(after(word).unwrap().moves.len(), 6, "{word}");
        }
    }

    #[test]
    fn a_line_is_refused_at_the_first_move_past_its_limit() {
        let longest = "Nf3 Nf6 Ng1 Ng8 ".repeat(MAX_PLIES / 4);
        assert_eq!(longest.parse::<Line>().unwrap().moves.len(), MAX_PLIES);
        let error = format!("{longest} e4").parse::<Line>().unwrap_err();
        assert!(error.is_too_long() && error.to_string().contains("limit of 1000"));
        assert!(!"e5".parse::<Line>().unwrap_err().is_too_long());

        let json = serde_json::json!({"moves": longest.repeat(1000)});
        let error = serde_json::from_value::<Line>(json).unwrap_err();
        assert!(error.to_string().contains("limit of 1000"), "{error}");
    }
}
