//! Reads one game for its digest.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Outcome, Position};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    MAX_NESTING, Player, Skip, sketch,
    tags::{self, Tags},
};
use crate::{
    games::{GameId, GameMeta},
    notation::{
        MoveError, Written, boundary,
        lexer::{Lexer, Token},
        parse_move, result,
    },
    packed_move::PackedMove,
};

/// Which games to keep, and how much of each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The tags of another game.
    NextGame,
    /// Nothing. A game with no result after its moves counts if it has a `Result` tag and shows
    /// no sign of having been cut short.
    EndOfInput,
}

/// What follows the text that a [`GameReader`] has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Follows {
    More,
    End(Ending),
    /// Text that is known to be lost.
    Loss,
}

/// What stands next in the text.
pub(super) enum Found<'a> {
    /// A game that counts; its moves are in [`GameReader::moves`].
    Game { id: GameId, former_id: Option<GameId>, meta: GameMeta },
    /// One that does not, with the move at fault.
    Skipped(Skip, &'a [u8]),
    /// Only remarks.
    Nothing,
    /// A game that may go on in text yet to come.
    Unfinished,
}

pub(super) struct GameReader {
    pub selection: Selection,
    pub moves: Vec<PackedMove>,
    scratch: Vec<u8>,
}

impl GameReader {
    pub fn new(selection: Selection) -> GameReader {
        GameReader { selection, moves: Vec::new(), scratch: Vec::new() }
    }

    /// Reads up to the end of the next game.
    pub fn read<'a>(&mut self, lexer: &mut Lexer<'a>, follows: Follows) -> Found<'a> {
        let start = lexer.at;
        let (tags, tagged) = read_tags(lexer);
        let mut fault = None;
        let tags_end = lexer.at;

        self.moves.clear();
        self.scratch.clear();
        let mut position = Chess::default();
        let (mut depth, mut words) = (0_usize, 0_usize);
        let mut marker = None;
        let mut cut_off = false;
        // Where the unchecked moves begin, and whether they are all written in the standard's way.
        let (mut unchecked, mut is_standard) = (None, true);
        loop {
            let mut fail = |reason, text| fault = fault.or(Some((reason, text)));
            match lexer.next() {
                Some(Token::Word(word)) if depth == 0 => {
                    words += 1;
                    if words > self.selection.plies {
                        if tags.id.is_none() {
                            self.scratch.extend(sketch::of(Written::read_bare(word).or_else(
                                |_| {
                                    is_standard = false;
                                    Written::read(word)
                                },
                            )));
                        }
                    } else if self.moves.len() + 1 == words {
                        match parse_move(&position, word) {
                            Ok(m) => {
                                position.play_unchecked(m);
                                self.moves.push(m.into());
                            }
                            Err(error) => fail(error.into(), word),
                        }
                    }
                    if words == self.selection.plies {
                        match tags.id {
                            Some(_) => lexer.skip_to_result(),
                            // Stored identities count the words that follow an inner comment.
                            None => (unchecked, lexer.nests_from) = (Some(lexer.at), usize::MAX),
                        }
                    }
                }
                Some(Token::Comment(_) | Token::Word(_)) => {}
                Some(Token::Open) if depth == MAX_NESTING => fail(Skip::TooDeep, &[]),
                Some(Token::Open) => depth += 1,
                Some(Token::Close) if depth == 0 => fail(Skip::UnbalancedVariation, &[]),
                Some(Token::Close) => depth -= 1,
                Some(Token::Result(outcome)) if depth == 0 => {
                    marker = Some(outcome);
                    let written = &lexer.text[lexer.start..lexer.at];
                    is_standard &= lexer.text[..lexer.start].last().is_some_and(|&c| c <= b' ')
                        && written == outcome.as_str().as_bytes();
                    // Stored identities count a draw in words as a move that cannot be read.
                    if unchecked.is_some() && result::parse(written).is_none() {
                        self.scratch.extend(sketch::of(Err(MoveError::Unreadable)));
                    }
                    break;
                }
                Some(Token::Result(_)) => {}
                Some(Token::Unclosed) => fail(Skip::UnclosedComment, &[]),
                // Within the moves, a bracket that opens a line begins the next game.
                Some(Token::BrokenTag) if !lexer.opens_line() => fail(Skip::BrokenTag, &[]),
                Some(Token::Tag { .. } | Token::BrokenTag)
                    if lexer.at < lexer.text.len() || follows != Follows::More =>
                {
                    lexer.at = lexer.start;
                    break;
                }
                Some(Token::Tag { .. } | Token::BrokenTag) | None => {
                    cut_off = follows == Follows::Loss
                        || follows == Follows::End(Ending::EndOfInput)
                            && !ends_whole(&tags, &lexer.text[tags_end..]);
                    break;
                }
            }
        }
        if lexer.at == lexer.text.len() && follows == Follows::More {
            return Found::Unfinished;
        }
        if !tagged && words == 0 && fault.is_none() {
            return Found::Nothing;
        }
        let fault = self.refusal(&tags).map(|reason| (reason, &[][..])).or(fault);
        let known = [tags.result, marker].map(|outcome| outcome.and_then(Outcome::known));
        let (reason, text) = match (fault, known) {
            (
                Some(fault @ (Skip::Variant | Skip::FenStart | Skip::OtherPlayer | Skip::Bot, _)),
                _,
            ) => fault,
            _ if cut_off => (Skip::Truncated, &[][..]),
            (Some(fault), _) => fault,
            _ if depth > 0 => (Skip::UnbalancedVariation, &[][..]),
            _ if words == 0 => (Skip::NoMoves, &[][..]),
            (_, [None, None]) => (Skip::NoResult, &[][..]),
            (_, [Some(tag), Some(marker)]) if tag != marker => (Skip::ConflictingResult, &[][..]),
            (_, [Some(outcome), _] | [_, Some(outcome)]) => {
                let former = unchecked
                    .filter(|_| !is_standard || lexer.has_passed_sign)
                    .map(|from| sketch::former(&lexer.text[from..lexer.at]))
                    .filter(|former| *former != self.scratch);
                let (tag_text, winner) = (&lexer.text[start..tags_end], outcome.winner());
                let id = tags.id.unwrap_or_else(|| self.content_id(tag_text, tags.seed(winner)));
                let former_id = former.map(|sketches| {
                    self.scratch = sketches;
                    self.content_id(tag_text, tags.seed(winner))
                });
                return Found::Game { id, former_id, meta: tags.meta(winner) };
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
    /// out. The sketches of the unchecked ones must be in `scratch`.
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

/// Reads the tags, and says whether there were any. A game with no moves and no result ends where
/// one of its tags comes again after a blank line.
fn read_tags<'a>(lexer: &mut Lexer<'a>) -> (Tags<'a>, bool) {
    let (mut tags, mut tagged) = (Tags::default(), false);
    loop {
        let end = lexer.at;
        let token = lexer.next();
        let is_over = tagged && boundary::parts_tags(lexer.text, lexer.start);
        match token.and_then(|token| lexer.tag_of(token)) {
            Some((name, value))
                if !(is_over || tags.repeats(name) && lexer.has_blank_line_since(end)) =>
            {
                tagged = true;
                tags.add(name, value);
            }
            None if matches!(token, Some(Token::Comment(_))) => {}
            _ => {
                lexer.at = end;
                return (tags, tagged);
            }
        }
    }
}

impl From<MoveError> for Skip {
    fn from(error: MoveError) -> Skip {
        match error {
            MoveError::Unreadable => Skip::UnreadableMove,
            MoveError::Illegal => Skip::IllegalMove,
            MoveError::Ambiguous => Skip::AmbiguousMove,
            MoveError::Null => Skip::NullMove,
        }
    }
}
