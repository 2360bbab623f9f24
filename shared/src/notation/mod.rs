//! Moves as text, and the tokens of PGN around them.
//!
//! Reading takes SAN, UCI and the spellings that people use (`0-0`, `e8Q`, `Ng1-f3`, `♘f3±`). It
//! never guesses: text that fits no legal move, or two, is an error. Piece letters of other
//! languages are refused, since `R` is a rook in English and a king in French.

pub(crate) mod boundary;
mod characters;
pub(crate) mod glyph;
pub(crate) mod lexer;
mod plain;
pub(crate) mod result;

use shakmaty::{
    Bitboard, CastlingMode, CastlingSide, Chess, File, Move, Position, Rank, Role, Square,
    san::SanPlus, uci::UciMove,
};

use crate::{error_enum, message, message::Message, text::excerpt};

error_enum! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum MoveError {
        Unreadable = "move-unreadable",
        Illegal = "move-illegal",
        Ambiguous = "move-ambiguous",
        Null = "move-null",
    }
}

impl MoveError {
    /// The error, said of the move that is written as `text`.
    pub fn of(self, text: &str) -> Message {
        message!("move-refused", text = excerpt(text.as_bytes()), cause = self)
    }
}

/// What the text of a move says, before a position gives it meaning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Written {
    Castle(CastlingSide),
    Step {
        role: Option<Role>,
        file: Option<File>,
        rank: Option<Rank>,
        to: Square,
        promotion: Option<Role>,
    },
}

/// Reads one move.
#[inline]
pub fn parse_move(position: &Chess, text: impl AsRef<[u8]>) -> Result<Move, MoveError> {
    plain::plain_move(position, text.as_ref()).map_or_else(|| any_move(position, text.as_ref()), Ok)
}

fn any_move(position: &Chess, text: &[u8]) -> Result<Move, MoveError> {
    let text = &*characters::latin(text);
    Written::read(text).and_then(|written| written.resolve(position)).or_else(|error| {
        // `b` and `B` start both a pawn's move and a bishop's. The reading as typed goes first.
        let [first @ (b'b' | b'B'), rest @ ..] = text else { return Err(error) };
        let other = [&[first ^ 0x20], rest].concat();
        // Before a digit, either is a square.
        let is_square = rest.first().is_some_and(u8::is_ascii_digit);
        let plausible =
            if *first == b'b' { !is_square } else { is_square || rest.starts_with(b"X") };
        Written::read(&other)
            .and_then(|written| written.resolve(position))
            .ok()
            .filter(|_| plausible)
            .ok_or(error)
    })
}

/// The move in SAN, with its check or mate sign.
pub fn san(position: &Chess, m: Move) -> String {
    SanPlus::from_move(position.clone(), m).to_string()
}

/// The move as engines spell it, with castling as e1g1.
pub fn uci(m: Move) -> String {
    m.to_uci(CastlingMode::Standard).to_string()
}

impl Written {
    pub(crate) fn read(text: &[u8]) -> Result<Written, MoveError> {
        match Written::read_bare(text) {
            Err(MoveError::Unreadable) => Written::read_bare(characters::tidy(text).as_bytes()),
            written => written,
        }
    }

    /// Reads a move that has no sign after it but those of check and of its worth.
    pub(crate) fn read_bare(text: &[u8]) -> Result<Written, MoveError> {
        let mut rest = text;
        while let [head @ .., b'+' | b'#' | b'!' | b'?'] = rest {
            rest = head;
        }
        if is_null(rest) {
            return Err(MoveError::Null);
        }
        if let [b'O' | b'o' | b'0', ..] = rest {
            return Written::castle(rest);
        }
        let (role, rest) = match rest {
            [0xE2, 0x99, figurine @ 0x94..=0x9F, rest @ ..] => {
                (Some(Role::ALL[5 - usize::from(figurine - 0x94) % 6]), rest)
            }
            [letter, tail @ ..] if *letter != b'b' && tail.len() > 1 => {
                match Role::from_char(char::from(*letter)) {
                    Some(role) => (Some(role), tail),
                    None => (None, rest),
                }
            }
            _ => (None, rest),
        };
        let (promotion, mut rest) = match rest {
            [head @ .., b'=' | b'/', letter] | [head @ .., letter @ b'A'..=b'z'] => {
                (Some(Role::from_char(char::from(*letter)).ok_or(MoveError::Unreadable)?), head)
            }
            _ => (None, rest),
        };
        let (Some(to_rank), Some(to_file)) =
            (pop(&mut rest, Rank::from_char), pop(&mut rest, File::from_char))
        else {
            return Err(MoveError::Unreadable);
        };
        pop(&mut rest, |c| matches!(c, 'x' | '-' | ':').then_some(()));
        let (rank, file) = (pop(&mut rest, Rank::from_char), pop(&mut rest, File::from_char));
        if !rest.is_empty() {
            return Err(MoveError::Unreadable);
        }
        let to = Square::from_coords(to_file, to_rank);
        let can_promote =
            role.is_none_or(|role| role == Role::Pawn) && Bitboard::BACKRANKS.contains(to);
        // Any other `N` there marks a novelty.
        let promotion = promotion.filter(|_| can_promote || !text.ends_with(b"N"));
        Ok(Written::Step { role, file, rank, to, promotion })
    }

    fn castle(text: &[u8]) -> Result<Written, MoveError> {
        let is_ring = |c: &&u8| matches!(c, b'O' | b'o' | b'0');
        let plain = text.iter().all(|c| is_ring(&c) || *c == b'-');
        match text.iter().filter(is_ring).count() {
            2 if plain => Ok(Written::Castle(CastlingSide::KingSide)),
            3 if plain => Ok(Written::Castle(CastlingSide::QueenSide)),
            _ => Err(MoveError::Unreadable),
        }
    }

    pub(crate) fn resolve(self, position: &Chess) -> Result<Move, MoveError> {
        let (role, file, rank, to, promotion) = match self {
            Written::Castle(side) => {
                return position.castling_moves(side).first().copied().ok_or(MoveError::Illegal);
            }
            Written::Step { role: None, file: Some(file), rank: Some(rank), to, promotion } => {
                let uci = UciMove::Normal { from: Square::from_coords(file, rank), to, promotion };
                return uci.to_move(position).map_err(|_| MoveError::Illegal);
            }
            Written::Step { role, file, rank, to, promotion } => {
                (role.unwrap_or(Role::Pawn), file, rank, to, promotion)
            }
        };
        let file = file.or((role == Role::Pawn).then_some(to.file()));
        let origins = file.map_or(Bitboard::FULL, Bitboard::from_file)
            & rank.map_or(Bitboard::FULL, Bitboard::from_rank);
        let candidates = position.san_candidates(role, to);
        let mut fitting = candidates.iter().filter(|m| {
            m.promotion() == promotion && m.from().is_some_and(|from| origins.contains(from))
        });
        match (fitting.next(), fitting.next()) {
            (Some(m), None) => Ok(*m),
            (Some(_), Some(_)) => Err(MoveError::Ambiguous),
            (None, _) => Err(MoveError::Illegal),
        }
    }
}

/// Whether `word` is one of the ways in which programs write a pass.
fn is_null(word: &[u8]) -> bool {
    matches!(word, b"--" | b"Z0" | b"0000" | b"@@@@" | b"<>" | b"null" | b"pass")
}

/// Takes the last byte of `text` if `read` accepts it, in either case.
fn pop<T>(text: &mut &[u8], read: impl Fn(char) -> Option<T>) -> Option<T> {
    let (last, head) = text.split_last()?;
    let value = read(char::from(last.to_ascii_lowercase()))?;
    *text = head;
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::position::parse_fen;

    fn read(fen: &str, text: &str) -> Result<String, MoveError> {
        parse_move(&parse_fen(fen).unwrap(), text).map(uci)
    }

    #[test]
    fn spellings_of_castling_and_promotion() {
        let fen = "8/4P3/1k6/8/8/8/8/R3K2R w KQ";
        for text in ["O-O", "0-0", "o-o", "OO", "O–O", "O-ON", "0-0+-", "e1g1", "e1h1", "O-O+!"] {
            assert_eq!(read(fen, text).as_deref(), Ok("e1g1"), "{text}");
        }
        assert_eq!(read(fen, "0-0-0").as_deref(), Ok("e1c1"));
        for text in ["e8=Q", "e8Q", "e8q", "e7e8q", "e7-e8=Q+", "E8=Q", "e8(Q)", "e8=♕", "e8Q±"]
        {
            assert_eq!(read(fen, text).as_deref(), Ok("e7e8q"), "{text}");
        }
        assert_eq!(read(fen, "e8"), Err(MoveError::Illegal));
    }

    #[test]
    fn b_is_a_pawn_before_it_is_a_bishop() {
        let fen = "4k3/8/8/8/2p5/1P6/8/4KB2 w -";
        assert_eq!(read(fen, "bxc4").as_deref(), Ok("b3c4"));
        assert_eq!(read(fen, "Bxc4").as_deref(), Ok("f1c4"));
        assert_eq!(read(fen, "bd3").as_deref(), Ok("f1d3"));
        assert_eq!(read(fen, "b1d3"), Err(MoveError::Illegal));
        assert_eq!(read(fen, "B4").as_deref(), Ok("b3b4"));
        assert_eq!(read(fen, "B3B4").as_deref(), Ok("b3b4"));
        assert_eq!(read("4k3/8/8/8/2p5/1P6/8/4K3 w -", "Bxc4"), Err(MoveError::Illegal));
    }

    #[test]
    fn each_fault_has_its_own_error() {
        let fen = "4k3/8/8/8/8/8/8/1N2KN2 w -";
        assert_eq!(read(fen, "Nd2"), Err(MoveError::Ambiguous));
        assert_eq!(read(fen, "Nd3"), Err(MoveError::Illegal));
        for text in ["Sd2", "Кd2", "¤d2", "\u{FFFD}d2"] {
            assert_eq!(read(fen, text), Err(MoveError::Unreadable), "{text}");
        }
        assert_eq!(read(fen, "--"), Err(MoveError::Null));
    }

    #[test]
    fn san_and_uci_read_back_in_random_games() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..30 {
            let mut position = Chess::default();
            for _ in 0..200 {
                let moves = position.legal_moves();
                for &m in &moves {
                    assert_eq!(parse_move(&position, san(&position, m)), Ok(m));
                    assert_eq!(parse_move(&position, uci(m)), Ok(m));
                }
                let Some(m) = random.choice(moves) else { break };
                position.play_unchecked(m);
            }
        }
    }

    #[test]
    fn one_move_has_many_spellings() {
        for text in ["Nf3", "g1f3", "Ng1-f3", "♘f3", "nf3!?"] {
            assert_eq!(uci(parse_move(&Chess::default(), text).unwrap()), "g1f3");
        }
    }
}
