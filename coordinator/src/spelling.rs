//! Names as people type them.

use strsim::normalized_damerau_levenshtein as similarity;
use tabiya_shared::{message, message::Message};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const SUGGESTIONS: usize = 3;
/// Names that have less in common than this, from 0 to 1, are not worth suggesting.
const LEAST_LIKENESS: f64 = 0.5;
/// Longer names are compared by their beginnings, since a comparison takes quadratic time.
const MAX_LETTERS: usize = 120;

/// The words of `name` in lower case, without accents or punctuation, one space apart.
pub fn plain(name: &str) -> String {
    let is_silent = |c: &char| is_combining_mark(*c) || matches!(c, '\'' | '’' | '`');
    let letters: String = name.nfd().filter(|c| !is_silent(c)).collect::<String>().to_lowercase();
    let words = letters.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// The few of `names` that are most like `wanted`, the nearest first. A name may be near as a
/// whole, or by having words like all of those that are wanted.
pub fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let short = |name: &str| plain(name).chars().take(MAX_LETTERS).collect::<String>();
    let wanted = short(wanted);
    let likeness = |name: &str| {
        let name = short(name);
        let best = |word| name.split(' ').map(|other| similarity(word, other)).fold(0.0, f64::max);
        let by_words = wanted.split(' ').map(best).sum::<f64>() / wanted.split(' ').count() as f64;
        let whole = similarity(&wanted, &name);
        (whole.max(by_words), whole)
    };
    let mut near: Vec<_> = names.into_iter().map(|name| (likeness(name), name)).collect();
    near.retain(|&((likeness, _), _)| likeness >= LEAST_LIKENESS);
    near.sort_by(|(a, a_name), (b, b_name)| {
        b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)).then(a_name.cmp(b_name))
    });
    near.dedup_by_key(|(_, name)| *name);
    near.into_iter().take(SUGGESTIONS).map(|(_, name)| name).collect()
}

/// The `fault` of a name that is not among `names`, followed by those that are near it.
pub fn suggest<'a>(
    fault: Message,
    wanted: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Message {
    let quoted = nearest(wanted, names).into_iter().map(|name| Message::Text(format!("{name:?}")));
    let Some(names) = quoted.reduce(|a, b| message!("one-or-other", a, b)) else {
        return fault;
    };
    message!("fault-did-you-mean", fault, names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_by_its_spelling_or_by_one_of_its_words() {
        let names =
            ["French Defense: Advance", "French Defense", "Sicilian Defense: Najdorf", "Réti"];
        assert_eq!(nearest("frnech defence", names)[0], "French Defense");
        assert_eq!(nearest("Najdorff", names), ["Sicilian Defense: Najdorf"]);
        let suggested = |wanted| suggest(Message::Text("no".into()), wanted, names).to_string();
        assert_eq!(suggested("reti"), "no; did you mean \"Réti\"?");
        assert_eq!(suggested("xyz"), "no");
        assert_eq!(plain(" King’s  Indian: Sämisch-Gambit"), "kings indian samisch gambit");
    }
}
