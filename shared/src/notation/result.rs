//! A game's result, however it is spelt: `1-0`, `1:0`, `1/2`, `½–½`, `0.5 - 0.5`, `draw`.

use shakmaty::{Color, KnownOutcome, Outcome};

use super::characters;

const DRAW: Outcome = Outcome::Known(KnownOutcome::Draw);

const fn won(winner: Color) -> Outcome {
    Outcome::Known(KnownOutcome::Decisive { winner })
}

/// Half a point. U+FFFD is what an editor leaves of Latin-1's `½`.
const HALVES: [&[u8]; 7] =
    [b"1/2", "½".as_bytes(), "\u{FFFD}".as_bytes(), "1⁄2".as_bytes(), b"0.5", b"0,5", b"="];

/// The last is `.5-.5`, whose first dot passes for that of a move's number.
const DRAW_WORDS: [&[u8]; 4] = [b"draw", b"drawn", b"remis", b"5-.5"];

/// The result that is the whole of `word`.
#[inline]
pub(crate) fn parse(word: &[u8]) -> Option<Outcome> {
    match word {
        b"1-0" => Some(won(Color::White)),
        b"0-1" => Some(won(Color::Black)),
        b"1/2-1/2" => Some(DRAW),
        _ => leading(word).filter(|&(_, length)| length == word.len()).map(|(outcome, _)| outcome),
    }
}

/// The value of a `Result` tag, where nothing else can be meant by `=` or by a word for a draw.
#[inline]
pub(crate) fn parse_tag(value: &[u8]) -> Option<Outcome> {
    parse(value).or_else(|| {
        let word = value.strip_prefix(b".").unwrap_or(value);
        let is_half = HALVES.contains(&value) || value == b".5";
        is_half.then_some(DRAW).or(worded(word).map(|(draw, _)| draw))
    })
}

/// The draw that `text` has in words, and the length of its line. The word must end that line,
/// since it may be prose elsewhere.
pub(super) fn worded(text: &[u8]) -> Option<(Outcome, usize)> {
    DRAW_WORDS.iter().find_map(|word| {
        let (head, rest) = text.split_at_checked(word.len())?;
        let rest = head.eq_ignore_ascii_case(word).then_some(rest)?;
        let spaces = rest.iter().take_while(|c| b" \t".contains(c)).count();
        matches!(rest.get(spaces), None | Some(b'\r' | b'\n'))
            .then_some((DRAW, word.len() + spaces))
    })
}

/// The result that `text` begins with, and its length in bytes.
pub(super) fn leading(text: &[u8]) -> Option<(Outcome, usize)> {
    if text.first() == Some(&b'*') {
        return Some((Outcome::Unknown, 1));
    }
    let (white, rest) = half_points(text)?;
    let both = || {
        let rest = rest.strip_prefix(b" ").unwrap_or(rest);
        let (_, length) =
            characters::first(rest).filter(|&(c, _)| c == ':' || characters::is_dash(c))?;
        let rest = &rest[length..];
        half_points(rest.strip_prefix(b" ").unwrap_or(rest))
    };
    let (outcome, rest) = match (white, both()) {
        (2, Some((0, rest))) => (won(Color::White), rest),
        (0, Some((2, rest))) => (won(Color::Black), rest),
        (1, Some((1, rest))) => (DRAW, rest),
        // Alone, `=` and `0.5` judge a position, and U+FFFD may have been any sign.
        (1, None) if HALVES[..2].iter().any(|half| text.starts_with(half)) => (DRAW, rest),
        _ => return None,
    };
    let goes_on = rest.first().is_some_and(|&c| c.is_ascii_alphanumeric() || b"-/".contains(&c));
    (!goes_on).then_some((outcome, text.len() - rest.len()))
}

/// One player's score, and the text after it.
fn half_points(text: &[u8]) -> Option<(u8, &[u8])> {
    let halves = HALVES.iter().map(|&half| (1, half));
    let mut scores = halves.chain([(2, &b"1"[..]), (0, b"0")]);
    scores.find_map(|(score, spelling)| Some((score, text.strip_prefix(spelling)?)))
}
