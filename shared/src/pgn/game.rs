//! Reads one game for its row.

use serde::Serialize;
use shakmaty::{CastlingSide, Chess, Outcome, Position, Role};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    MAX_NESTING, Player, Skip, clock,
    extent::Extent,
    tags::{self, Tags},
};
use crate::{
    games::{GameId, GameMeta},
    notation::{
        MoveError, Written,
        lexer::{Lexer, Token},
        parse_move,
    },
    packed_move::PackedMove,
};

/// Which games to keep, and how much of each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Selection {
    /// Half-moves to check and keep.
    pub plies: usize,
    /// Only this person's games.
    pub player: Option<Player>,
    /// Whether games with a bot count.
    pub bots: bool,
}

impl Default for Selection {
    fn default() -> Selection {
        Selection { plies: 30, player: None, bots: false }
    }
}

/// What follows the text that a stream has been given.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// The tags of another game.
    NextGame,
    /// Nothing. A game with no result after its moves counts if it has a `Result` tag and shows
    /// no sign of having been cut short.
    EndOfInput,
    /// Text that is known to be lost, as in a damaged archive.
    Loss,
}

/// What stands next in the text.
pub(super) enum Found<'a> {
    /// A game that counts; its moves are in [`GameReader::moves`].
    Game { id: GameId, meta: GameMeta },
    /// One that does not, with the move at fault.
    Skipped(Skip, &'a [u8]),
    /// Only remarks.
    Nothing,
    /// A game that may go on in text yet to come.
    Unfinished,
}

#[derive(Default)]
pub(super) struct GameReader {
    pub selection: Selection,
    pub moves: Vec<PackedMove>,
    pub scratch: Vec<u8>,
}

impl GameReader {
    /// Reads up to the end of the next game. With no `ending`, more text may follow.
    pub fn read<'a>(&mut self, lexer: &mut Lexer<'a>, ending: Option<Ending>) -> Found<'a> {
        let start = lexer.at;
        let mut extent = Extent::strict(ending.is_none());
        let mut fault = None;

        self.moves.clear();
        self.scratch.clear();
        let mut position = Chess::default();
        let mut words = 0;
        let mut marker = None;
        let mut clock = None;

        loop {
            let mut fail = |reason, text| fault = fault.or(Some((reason, text)));
            let depth = extent.depth;
            let Some(token) = extent.next(lexer) else { break };
            match token {
                Token::Word(word) if depth == 0 => {
                    words += 1;
                    if words > self.selection.plies {
                        if extent.tags.id.is_none() {
                            self.scratch.extend(late_move_hash(word));
                        }
                    } else if self.moves.len() + 1 == words {
                        match parse_move(&position, word) {
                            Ok(m) => {
                                position.play_unchecked(m);
                                self.moves.push(m.into());
                            }
                            Err(MoveError::Unreadable) => fail(Skip::UnreadableMove, word),
                            Err(MoveError::Illegal) => fail(Skip::IllegalMove, word),
                            Err(MoveError::Ambiguous) => fail(Skip::AmbiguousMove, word),
                            Err(MoveError::Null) => fail(Skip::NullMove, word),
                        }
                    }
                    if words == self.selection.plies && extent.tags.id.is_some() {
                        lexer.skip_to_result();
                    }
                }
                Token::Comment(text) => clock = clock.or_else(|| clock::shown(text)),
                Token::Open if depth == MAX_NESTING => fail(Skip::TooDeep, &[]),
                Token::Close if depth == 0 => fail(Skip::UnbalancedVariation, &[]),
                Token::Result(outcome) if depth == 0 => marker = Some(outcome),
                Token::Unclosed => fail(Skip::UnclosedComment, &[]),
                Token::BrokenTag if extent.tags_end.is_some() => fail(Skip::BrokenTag, &[]),
                _ => {}
            }
        }

        if lexer.at == lexer.text.len() && ending.is_none() {
            return Found::Unfinished;
        }
        if !extent.has_tags && words == 0 && fault.is_none() {
            return Found::Nothing;
        }
        let tags = &extent.tags;
        let tags_end = extent.tags_end.unwrap_or(lexer.at);
        let cut_off = match ending {
            _ if extent.is_over => false,
            Some(Ending::EndOfInput) => !ends_whole(tags, &lexer.text[tags_end..]),
            ending => ending == Some(Ending::Loss),
        };
        if let Some(reason) = self.refusal(tags).or(cut_off.then_some(Skip::Truncated)) {
            return Found::Skipped(reason, &[]);
        }
        let known = [tags.result, marker].map(|outcome| outcome.and_then(Outcome::known));
        let (reason, text) = match (fault, known) {
            (Some(fault), _) => fault,
            _ if extent.depth > 0 => (Skip::UnbalancedVariation, &[][..]),
            _ if words == 0 => (Skip::NoMoves, &[][..]),
            (_, [None, None]) => (Skip::NoResult, &[][..]),
            (_, [Some(tag), Some(marker)]) if tag != marker => (Skip::ConflictingResult, &[][..]),
            (_, [Some(outcome), _] | [_, Some(outcome)]) => {
                let (tag_text, winner) = (&lexer.text[start..tags_end], outcome.winner());
                let id = tags.id.unwrap_or_else(|| self.content_id(tag_text, tags.seed(winner)));
                return Found::Game { id, meta: tags.meta(winner, clock) };
            }
        };
        Found::Skipped(reason, text)
    }

    fn refusal(&self, tags: &Tags<'_>) -> Option<Skip> {
        let plays = |player: &Player| {
            let mut tagged =
                player.side.colors().iter().map(|color| tags.names[color.fold_wb(0, 1)]);
            tagged.any(|tagged| player.is_named(&tags::text(tagged)))
        };
        [
            (!self.selection.player.as_ref().is_none_or(plays), Skip::OtherPlayer),
            (tags.variant, Skip::Variant),
            (tags.set_up, Skip::FenStart),
            (tags.bot && !self.selection.bots, Skip::Bot),
        ]
        .into_iter()
        .find_map(|(applies, reason)| applies.then_some(reason))
    }

    /// Hashes the tags in any order, the result, and all the moves, however they are spelt or laid
    /// out. The hashes of the unchecked ones must be in `scratch`.
    fn content_id(&mut self, tag_text: &[u8], seed: u64) -> GameId {
        self.scratch.extend(self.moves.iter().flat_map(|m| m.0.to_le_bytes()));
        let mut hash = xxh3_64_with_seed(&self.scratch, seed);
        let mut lexer = Lexer::new(tag_text, 0);
        while let Some(token) = lexer.next() {
            if let Some((name, value)) = lexer.tag_of(token) {
                hash = hash.wrapping_add(tags::fingerprint(name, value, &mut self.scratch));
            }
        }
        GameId::hashed(hash)
    }
}

/// What all spellings of an unchecked move have in common: where it goes, and with which piece.
#[inline]
fn late_move_hash(word: &[u8]) -> [u8; 2] {
    match Written::read(word) {
        Ok(Written::Step { role, to, .. }) => [role.unwrap_or(Role::Pawn) as u8, to as u8],
        Ok(Written::Castle(side)) => [0, 1 + u8::from(side == CastlingSide::KingSide)],
        Err(_) => [0, 0],
    }
}

/// Whether the last game of a file, with no result after its `moves`, was written so and not cut.
/// Lichess always writes the result, and an editor may leave the last line open.
#[cold]
fn ends_whole(tags: &Tags<'_>, moves: &[u8]) -> bool {
    let mut lexer = Lexer::new(moves, 0);
    let (mut last, mut end) = (None, 0);
    while let Some(token) = lexer.next() {
        (last, end) = (Some(token), lexer.at);
    }
    let is_whole = match last {
        Some(Token::Word(word)) => !word.ends_with(b"-") && Written::read(word).is_ok(),
        last => matches!(last, Some(Token::Comment(_) | Token::Close)),
    };
    let ends_line = moves[end..].iter().any(|c| matches!(c, b'\n' | b'\r'));
    tags.result.is_some()
        && last.is_some()
        && (ends_line || is_whole && end == moves.len() && tags.id.is_none())
}
