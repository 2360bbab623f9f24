//! Seeded synthetic games in the format of a Lichess dump.
//!
//! Each follows a real game for as long as another real game shares its moves, which is to follow
//! real frequencies while they last, and then plays random legal moves. So, unlike repeated real
//! games, they keep reaching new positions.

use std::io::Write;

use fastrand::Rng;
use shakmaty::{Bitboard, Chess, Move, Position, Rank, Role, attacks, san::San};
use tabiya_shared::{
    packed_move::PackedMove,
    pgn::{Ending, GameStream, Selection},
};

/// A source of games.
pub struct Generator {
    /// The shared part of each real game: its moves with their text.
    openings: Vec<Vec<(Move, San)>>,
    seed: u64,
    /// Whether each move has a clock comment.
    pub clocks: bool,
    /// How many months, from January 2025, the games are spread over.
    pub months: u32,
}

/// `games` games with made-up but lopsided openings, over three months.
pub fn pgn(seed: u64, games: u64) -> String {
    let mut random = Rng::with_seed(0);
    let mut opening = || {
        let mut position = Chess::default();
        let mut step = || {
            let mut moves = position.legal_moves();
            // Central moves first, each about half as likely as the one before.
            moves.sort_by_key(|m| {
                (
                    m.to().distance(shakmaty::Square::E4) + m.to().distance(shakmaty::Square::D5),
                    PackedMove::from(*m),
                )
            });
            let m = *moves.get(
                (random.u32(1..).trailing_zeros() as usize).min(moves.len().checked_sub(1)?),
            )?;
            let san = San::from_move(&position, m);
            position.play_unchecked(m);
            Some((m, san))
        };
        (0..8).map_while(|_| step()).collect()
    };
    let generator = Generator {
        openings: (0..1000).map(|_| opening()).collect(),
        seed,
        clocks: false,
        months: 3,
    };
    let mut text = Vec::new();
    (0..games).for_each(|number| generator.write(number, &mut text));
    String::from_utf8(text).expect("the games are ASCII")
}

impl Generator {
    /// Games that open as those of `pgn` do.
    pub fn like(pgn: &[u8], seed: u64) -> Generator {
        let mut stream = GameStream::new(Selection::default());
        stream.push(pgn);
        stream.end(Ending::EndOfInput);
        let rows = stream.take().rows;
        let mut games: Vec<Vec<PackedMove>> =
            rows.iter().map(|game| game.moves().collect()).collect();
        games.sort_unstable();
        let shared = |a: usize, b: usize| {
            games
                .get(b)
                .map_or(0, |other| games[a].iter().zip(other).take_while(|(a, b)| a == b).count())
        };
        let opening = |game: usize| {
            let mut position = Chess::default();
            let moves = games[game]
                [..shared(game, game.wrapping_sub(1)).max(shared(game, game + 1))]
                .iter();
            let step = |packed: &PackedMove| {
                let m = packed.to_move(&position).expect("rows are legal");
                let san = San::from_move(&position, m);
                position.play_unchecked(m);
                (m, san)
            };
            moves.map(step).collect()
        };
        Generator {
            openings: (0..games.len()).map(opening).collect(),
            seed,
            clocks: false,
            months: 1,
        }
    }

    /// Appends the game called `number`, which depends on nothing but that and the seed.
    pub fn write(&self, number: u64, out: &mut Vec<u8>) {
        let mut random = Rng::with_seed(
            Rng::with_seed(self.seed).u64(..) ^ number.wrapping_mul(0x9E37_79B9_7F4A_7C15),
        );
        let white = (0..4).map(|_| random.i32(100..750)).sum::<i32>();
        let black = white + random.i32(-80..=80);
        let result = match random.i32(0..1000) + (black - white) {
            ..490 => "1-0",
            490..540 => "1/2-1/2",
            _ => "0-1",
        };
        let clock = [
            "15+0", "60+0", "60+0", "120+1", "180+0", "180+2", "300+0", "300+3", "600+0", "1800+0",
            "-",
        ][random.usize(..11)];
        let id: String = (0..8).map(|_| random.alphanumeric()).collect();
        let (month, day, players) = (
            random.u32(1..=self.months),
            random.u32(1..29),
            [random.u32(..1 << 21), random.u32(..1 << 21)],
        );
        write!(
            out,
            "[Event \"Rated game\"]\n[Site \"https://lichess.org/{id}\"]\n[Date \"2025.{month:02}.{day:02}\"]\n[Round \"-\"]\n\
             [White \"player{}\"]\n[Black \"player{}\"]\n[Result \"{result}\"]\n[UTCDate \"2025.{month:02}.{day:02}\"]\n\
             [UTCTime \"12:00:00\"]\n[WhiteElo \"{white}\"]\n[BlackElo \"{black}\"]\n[WhiteRatingDiff \"+5\"]\n[BlackRatingDiff \"-5\"]\n\
             [ECO \"A00\"]\n[Opening \"A synthetic opening\"]\n[TimeControl \"{clock}\"]\n[Termination \"Normal\"]\n\n",
            players[0], players[1],
        )
        .expect("memory takes every write");

        let opening = &self.openings[random.usize(..self.openings.len())];
        let (mut position, mut seconds) = (Chess::default(), [599_u32; 2]);
        for ply in 0..random.usize(20..110) {
            let Some((m, san)) =
                opening.get(ply).copied().or_else(|| random_move(&position, &mut random))
            else {
                break;
            };
            if ply % 2 == 0 || self.clocks {
                let number = (ply / 2 + 1) as u8;
                out.extend((number > 9).then_some(b'0' + number / 10));
                out.push(b'0' + number % 10);
                out.extend_from_slice(if ply % 2 == 0 { b". " } else { b"... " });
            }
            san.append_ascii_to(out);
            out.push(b' ');
            if self.clocks {
                let left = &mut seconds[ply % 2];
                *left = left.saturating_sub(random.u32(..12));
                out.extend_from_slice(b"{ [%clk 0:0");
                out.extend_from_slice(&[
                    b'0' + (*left / 60) as u8,
                    b':',
                    b'0' + (*left % 60 / 10) as u8,
                    b'0' + (*left % 10) as u8,
                ]);
                out.extend_from_slice(b"] } ");
            }
            position.play_unchecked(m);
        }
        out.extend_from_slice(result.as_bytes());
        out.extend_from_slice(b"\n\n");
    }
}

/// Mostly tries a random step of a random piece, which is much quicker than listing all moves.
fn random_move(position: &Chess, random: &mut Rng) -> Option<(Move, San)> {
    let (board, turn) = (position.board(), position.turn());
    let king = board.king_of(turn)?;
    let mut pick =
        |squares: Bitboard| squares.into_iter().nth(random.usize(..squares.count().max(1)));
    for _ in 0..6 {
        let Some(from) = pick(position.us() & !board.kings()) else { break };
        let piece = board.piece_at(from)?;
        let reach = attacks::attacks(from, piece, board.occupied()) & !position.us();
        let step = Bitboard::from_square(from).shift(turn.fold_wb(8, -8)) & !board.occupied();
        let targets = if piece.role == Role::Pawn {
            (reach & position.them() | step)
                & !Bitboard::from_rank(turn.relative_rank(Rank::Eighth))
        } else {
            reach
        };
        let Some(to) = pick(targets) else { continue };
        let twins = attacks::attacks(to, piece, board.occupied()) & board.by_piece(piece);
        let checkers = position
            .king_attackers(king, !turn, board.occupied().without(from).with(to))
            .without(to);
        if checkers.is_empty() && (piece.role == Role::Pawn || !twins.more_than_one()) {
            let (role, capture) = (piece.role, board.role_at(to));
            let file = (role == Role::Pawn && capture.is_some()).then_some(from.file());
            let san = San::Normal {
                role,
                file,
                rank: None,
                capture: capture.is_some(),
                to,
                promotion: None,
            };
            return Some((Move::Normal { role, from, capture, to, promotion: None }, san));
        }
    }
    random.choice(position.legal_moves()).map(|m| (m, San::from_move(position, m)))
}
