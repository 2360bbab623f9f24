//! An `info` line.

use tabiya_shared::analysis::{Centipawns, Eval};

/// The fields that matter of one `info` line.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Info {
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    /// The line's rank, from 1.
    pub multipv: Option<usize>,
    pub eval: Option<Eval>,
    /// Whether the score is only a lower or an upper bound.
    pub bound: bool,
    pub pv: Vec<String>,
}

impl Info {
    /// Reads the words after `info`, skipping unknown ones as UCI demands. `None` if a known
    /// field has no readable value.
    pub fn parse(text: &str) -> Option<Info> {
        let mut info = Info::default();
        let mut words = text.split_whitespace().peekable();
        while let Some(word) = words.next() {
            match word {
                "string" => break,
                "depth" => info.depth = Some(words.next()?.parse().ok()?),
                "nodes" => info.nodes = Some(words.next()?.parse().ok()?),
                "multipv" => info.multipv = Some(words.next()?.parse().ok()?),
                "cp" => info.eval = Some(Eval::Cp(Centipawns(words.next()?.parse().ok()?))),
                "mate" => info.eval = Some(Eval::Mate(words.next()?.parse().ok()?)),
                "lowerbound" | "upperbound" => info.bound = true,
                "pv" => {
                    let is_move = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
                    info.pv.extend(std::iter::from_fn(|| words.next_if(is_move)).map(Into::into));
                }
                _ => {}
            }
        }
        Some(info)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_read_in_any_order_and_unknown_ones_skipped() {
        let info = Info::parse("pv e2e4 e7e5 wdl 1 2 3 score mate -2 upperbound\tdepth 9 nodes 70");
        let expected = Info {
            depth: Some(9),
            nodes: Some(70),
            multipv: None,
            eval: Some(Eval::Mate(-2)),
            bound: true,
            pv: vec!["e2e4".into(), "e7e5".into()],
        };
        assert_eq!(info, Some(expected));
    }

    #[test]
    fn free_text_is_not_read_as_fields() {
        assert_eq!(Info::parse("string depth of the net pv e2e4"), Some(Info::default()));
        assert_eq!(Info::parse("depth 3 score cp lots pv e2e4"), None);
    }
}
