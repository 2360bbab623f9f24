//! An annotator's signs, as PGN's numeric annotation glyphs (NAGs).

/// What `$1` to `$6` say of a move.
pub const SUFFIXES: [&str; 6] = ["!", "?", "!!", "??", "!?", "?!"];

/// The spellings of what `$10` to `$19` say of a position.
const JUDGEMENTS: [&str; 10] =
    ["=", "", "", "∞", "⩲ += +/=", "⩱ =+ =/+", "± +/-", "∓ -/+", "+- +−", "-+ −+"];

/// The glyphs in a word, which may be a move with its signs, as in `Nf3!?±`, or `$2$17`.
pub fn all_in(word: &str) -> impl Iterator<Item = u8> {
    let suffix = (1..=6).rfind(|&nag| word.contains(SUFFIXES[usize::from(nag) - 1]));
    let spellings = |nag: u8| JUDGEMENTS[usize::from(nag) - 10].split_whitespace();
    let judgement = (10..=19).rfind(|&nag| spellings(nag).any(|sign| word.ends_with(sign)));
    let numbers = word.split('$').skip(1).filter_map(|number| number.parse().ok());
    suffix.into_iter().chain(judgement).chain(numbers)
}
