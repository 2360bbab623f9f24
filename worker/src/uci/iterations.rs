//! Picks the last whole iteration out of what an engine prints.
//!
//! When its nodes run out, Stockfish prints a block that mixes depths, bounds and stale scores,
//! and that can look whole. After three seconds it also prints such blocks in mid-iteration, so
//! what it prints depends on the clock. An iteration therefore counts only once a deeper one has
//! begun, or the search has ended short of its node limit. That makes the choice repeatable.

use std::cmp::Reverse;

use tabiya_proto::search::MAX_VARIATION;
use tabiya_shared::{
    analysis::{Analysis, Effort, Eval, Search, Variation},
    message,
    message::Message,
    packed_move::PackedMove,
    position,
    shakmaty::{Move, Position, uci::UciMove},
    text::excerpt,
};

use super::info::Info;

type Line = (Eval, Vec<String>);

/// What a block of lines from an engine stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reporting {
    /// One iteration of a search that deepens by a ply at a time.
    Iterations,
    /// The state of a tree that grows by a node at a time, as in Lc0. Its depth is a mean, which
    /// may stay or fall, and the last block is the best.
    Snapshots,
}

pub struct Iterations<'a> {
    reporting: Reporting,
    search: &'a Search,
    nodes: u64,
    /// The deepest iteration begun, and its exact lines by rank.
    depth: u32,
    lines: Vec<Option<Line>>,
    /// Whether a line of that iteration came after the nodes had run out.
    cut_off: bool,
    whole: Option<(u32, Vec<Line>)>,
}

impl Iterations<'_> {
    pub fn new(search: &Search, reporting: Reporting) -> Iterations<'_> {
        let lines = vec![None; search.lines as usize];
        Iterations { reporting, search, nodes: 0, depth: 0, lines, cut_off: false, whole: None }
    }

    /// How far the search has come. It grows as long as the engine works.
    pub fn reached(&self) -> (u32, u64) {
        (self.depth, self.nodes)
    }

    pub fn add(&mut self, info: Info) {
        self.nodes = self.nodes.max(info.nodes.unwrap_or(0));
        let (Some(depth), Some(eval), false) = (info.depth, info.eval, info.pv.is_empty()) else {
            return;
        };
        let is_snapshot = self.reporting == Reporting::Snapshots;
        if depth > self.depth || is_snapshot && info.multipv.unwrap_or(1) == 1 {
            self.seal();
            self.depth = depth;
        }
        self.cut_off = !is_snapshot
            && matches!(self.search.effort, Effort::Nodes(limit) if self.nodes >= limit);
        let exact = depth == self.depth && !info.bound;
        if let Some(line) = self.lines.get_mut(info.multipv.unwrap_or(1).wrapping_sub(1)) {
            *line = exact.then_some((eval, info.pv));
        }
    }

    fn seal(&mut self) {
        let lines: Vec<Line> = self.lines.iter_mut().filter_map(Option::take).collect();
        let repeats = |index: usize| lines[..index].iter().any(|l| l.1[0] == lines[index].1[0]);
        if lines.len() == self.lines.len() && !(0..lines.len()).any(repeats) {
            self.whole = Some((self.depth, lines));
        }
    }

    /// The analysis, with no variations if no iteration was whole; or what was nonsense in it.
    /// `best` is the word after `bestmove`, which may come from a later iteration.
    pub fn finish(mut self, best: &str) -> Result<Analysis, Message> {
        if !self.cut_off {
            self.seal();
        }
        let (depth, lines) = self.whole.take().unwrap_or_default();
        let mut variations: Vec<_> =
            lines.into_iter().map(|line| self.variation(line)).collect::<Result<_, _>>()?;
        if let Err(fault) = self.first_move(best) {
            let fault = message!("engine-bad-best", fault);
            if !variations.is_empty() {
                return Err(fault);
            }
            let lines = too_few_lines(self.search);
            return Err(message!("engine-two-faults", lines, fault));
        }
        variations.sort_by_key(|variation| Reverse(variation.eval.centipawns()));
        Ok(Analysis { depth, nodes: self.nodes, variations })
    }

    /// Some engines read the tail of a line from their hash table, so an illegal move there only
    /// ends the line.
    fn variation(&self, (eval, words): Line) -> Result<Variation, Message> {
        let (first, mut position) = (self.first_move(&words[0])?, self.search.position.clone());
        if !eval.is_possible(&position, first) {
            let (m, epd) = (&words[0], position::epd(&position));
            return Err(message!("engine-impossible-score", eval, m, epd));
        }
        let play = |word: &String| {
            let m = word.parse::<UciMove>().ok()?.to_move(&position).ok()?;
            position.play_unchecked(m);
            Some(PackedMove::from(m))
        };
        Ok(Variation { eval, moves: words.iter().take(MAX_VARIATION).map_while(play).collect() })
    }

    fn first_move(&self, word: &str) -> Result<Move, Message> {
        let Search { position, only, .. } = self.search;
        let m = word.parse::<UciMove>().ok().and_then(|m| m.to_move(position).ok());
        let (word, epd) = (excerpt(word.as_bytes()), || position::epd(position));
        match m {
            None => Err(message!("engine-illegal-move", word, epd = epd())),
            Some(m) if only.is_empty() || only.contains(&m.into()) => Ok(m),
            Some(_) => Err(message!("engine-other-move", word, epd = epd())),
        }
    }
}

pub fn too_few_lines(search: &Search) -> Message {
    let epd = position::epd(&search.position);
    message!("engine-few-lines", count = search.lines, epd)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = "depth 5 multipv 1 score cp 30 nodes 500 pv e2e4 e7e5
        depth 5 multipv 2 score cp 20 nodes 500 pv d2d4\n";

    /// The depth and scores chosen from a two-line search of 1,000 nodes.
    fn chosen(output: &str) -> Result<(u32, Vec<i32>), Message> {
        chosen_as(Reporting::Iterations, output)
    }

    fn chosen_as(reporting: Reporting, output: &str) -> Result<(u32, Vec<i32>), Message> {
        let effort = Effort::Nodes(1000);
        let search = Search { position: Default::default(), effort, lines: 2, only: vec![] };
        let mut iterations = Iterations::new(&search, reporting);
        output.lines().for_each(|line| iterations.add(Info::parse(line).unwrap()));
        let analysis = iterations.finish("e2e4")?;
        Ok((analysis.depth, analysis.variations.iter().map(|v| v.eval.centipawns().0).collect()))
    }

    #[test]
    fn an_unfinished_iteration_is_never_chosen() {
        for tail in [
            // A bound is no exact score.
            "depth 6 multipv 1 score cp 90 lowerbound nodes 900 pv e2e4
             depth 6 multipv 2 score cp 25 nodes 900 pv d2d4",
            "depth 6 multipv 1 score cp 35 nodes 900 pv e2e4
             depth 6 multipv 2 score cp 5 upperbound nodes 900 pv d2d4",
            // A stale line, printed again at the depth before.
            "depth 6 multipv 1 score cp 35 nodes 1000 pv d2d4
             depth 5 multipv 2 score cp 30 nodes 1000 pv e2e4",
            // A block that only looks whole.
            "depth 6 multipv 1 score cp 35 nodes 1000 pv e2e4
             depth 6 multipv 2 score cp 25 nodes 1000 pv d2d4",
            // The same, with the extra block of a slow machine.
            "depth 6 multipv 1 score cp 35 nodes 800 pv e2e4
             depth 6 multipv 2 score cp 25 nodes 800 pv d2d4
             depth 6 multipv 1 score cp 35 nodes 1000 pv e2e4
             depth 5 multipv 2 score cp 20 nodes 1000 pv d2d4",
            // One move twice.
            "depth 6 multipv 1 score cp 35 nodes 900 pv e2e4
             depth 6 multipv 2 score cp 25 nodes 900 pv e2e4",
        ] {
            assert_eq!(chosen(&format!("{WHOLE}{tail}")), Ok((5, vec![30, 20])), "{tail}");
        }
    }

    #[test]
    fn a_search_that_ends_by_itself_keeps_its_last_iteration() {
        assert_eq!(chosen(WHOLE), Ok((5, vec![30, 20])));
        assert_eq!(chosen(&WHOLE.replace("cp 20", "cp 40")), Ok((5, vec![40, 30])));
    }

    #[test]
    fn the_last_snapshot_counts_whatever_its_depth() {
        for depth in [4, 5, 6] {
            let output = format!(
                "{WHOLE}depth {depth} seldepth 9 nodes 1003 score cp 41 multipv 1 pv e2e4
                 depth {depth} seldepth 9 nodes 1003 score cp 12 multipv 2 pv g1f3"
            );
            assert_eq!(chosen_as(Reporting::Snapshots, &output), Ok((depth, vec![41, 12])));
        }
    }

    #[test]
    fn an_illegal_first_move_is_nonsense() {
        assert!(
            chosen(&WHOLE.replace("d2d4", "d2d5"))
                .unwrap_err()
                .to_string()
                .contains("illegal move")
        );
        assert!(chosen(&WHOLE.replace("e7e5", "e7e4")).is_ok());
    }
}
