//! The hashes by which a game's late moves go into its id.
//!
//! Moves past the limit are not replayed, so each is known only by its piece and its square. Stores
//! hold the identities that result, and a change in how such moves are read makes a game count
//! twice.

use shakmaty::{CastlingSide, Role};

use crate::notation::{MoveError, Written};

/// What all spellings of an unchecked move have in common: where it goes, and with which piece.
#[inline]
pub(super) fn of(written: Result<Written, MoveError>) -> [u8; 2] {
    match written {
        Ok(Written::Step { role, to, .. }) => [role.unwrap_or(Role::Pawn) as u8, to as u8],
        Ok(Written::Castle(side)) => [0, 1 + u8::from(side == CastlingSide::KingSide)],
        Err(_) => [0, 0],
    }
}

/// The hashes that stores of formats 1 and 2 have for these `moves`, which end a sound game.
/// Their reader took `Nf3±`, a novelty's `N` and the result `1/2` for moves that it could not read.
/// This must go on reading as that one did, so it shares no code with the lexer.
#[inline(never)]
pub(super) fn former(moves: &[u8]) -> Vec<u8> {
    let (mut hashes, mut depth, mut at) = (Vec::new(), 0, 0);
    while let rest @ [first, ..] = &moves[at..] {
        let until =
            |ends: &[u8]| rest.iter().take_while(|byte| !ends.contains(byte)).count().max(1);
        depth += i32::from(*first == b'(') - i32::from(*first == b')');
        at += match first {
            b'{' => rest.len().min(until(b"}") + 1),
            0..=b' ' | b'.' | b'(' | b')' => 1,
            b';' => until(b"\r\n"),
            b'%' if moves[..at].ends_with(b"\n") => until(b"\r\n"),
            b'$' => 1 + rest[1..].iter().take_while(|c| c.is_ascii_digit()).count(),
            _ => {
                let word = former_word(rest);
                hashes.extend(former_move(word).filter(|_| depth == 0).into_iter().flatten());
                wide_space(rest).unwrap_or(word.len().max(1))
            }
        };
    }
    hashes
}

fn wide_space(text: &[u8]) -> Option<usize> {
    let spaces = ["\u{FEFF}", "\u{A0}", "…"];
    spaces.iter().find(|space| text.starts_with(space.as_bytes())).map(|space| space.len())
}

fn former_word(text: &[u8]) -> &[u8] {
    let mut end = 0;
    loop {
        end += match &text[end..] {
            [b'e', b'.', b'p', b'.', ..] => 4,
            [] | [0..=b' ' | b'.' | b',' | b';' | b'$' | b'{' | b'(' | b')' | b'[', ..] => break,
            rest @ [0x80..=0xFF, ..] if wide_space(rest).is_some() => break,
            _ => 1,
        };
    }
    &text[..end]
}

fn is_former_result(word: &[u8]) -> bool {
    let scores = str::from_utf8(word).ok().and_then(|word| word.split_once(['-', '–', '—', ':']));
    scores.is_some_and(|(white, black)| {
        matches!((white.trim(), black.trim()), ("1", "0") | ("0", "1") | ("½" | "1/2", "½" | "1/2"))
    })
}

/// The hash of `word`, unless it was passed over.
fn former_move(word: &[u8]) -> Option<[u8; 2]> {
    if let Ok(written) = Written::read_bare(word) {
        return Some(of(Ok(written)));
    }
    let bare = word.strip_suffix(b"e.p.").or(word.strip_suffix(b"ep")).unwrap_or(word);
    let is_sign = bare.is_empty()
        || word.iter().all(u8::is_ascii_digit)
        || !word.iter().any(u8::is_ascii_alphanumeric)
        || is_former_result(word);
    if is_sign && !matches!(word, b"--" | b"0000" | b"@@@@") {
        return None;
    }
    // In castling, any byte past ASCII passed for a dash.
    let castles = matches!(bare, [b'O' | b'o' | b'0', ..]);
    let dashed = bare.iter().map(|&c| if castles && !c.is_ascii() { b'-' } else { c });
    Some(of(Written::read_bare(&Vec::from_iter(dashed))))
}
