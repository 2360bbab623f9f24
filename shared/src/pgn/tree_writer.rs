//! Writes a tree as PGN. Whatever its tags and comments hold, they stay tags and comments.

use std::fmt;

use shakmaty::{Chess, Color, KnownOutcome, Move, Position};

use super::{NodeId, Tree};
use crate::{
    notation::{glyph, san},
    position::{after, fen},
};

const ROSTER: [(&str, &str); 7] = [
    ("Event", "?"),
    ("Site", "?"),
    ("Date", "????.??.??"),
    ("Round", "?"),
    ("White", "?"),
    ("Black", "?"),
    ("Result", "*"),
];

const WIDTH: usize = 79;

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = self.outcome().map(KnownOutcome::as_str);
        let given = |wanted: &str| {
            let tag = self.tags.iter().find(|(name, _)| name == wanted);
            result.filter(|_| wanted == "Result").or(tag.map(|(_, value)| value.as_str()))
        };
        let start = fen(self.start());
        let mut tags =
            Vec::from(ROSTER.map(|(name, unknown)| (name, given(name).unwrap_or(unknown))));
        if start != fen(&Chess::default()) {
            tags.extend([("SetUp", "1"), ("FEN", &start)]);
        }
        let is_extra = |name: &str| {
            !matches!(name, "SetUp" | "FEN") && ROSTER.iter().all(|(known, _)| *known != name)
        };
        let own = self.tags.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        tags.extend(own.filter(|(name, _)| is_extra(name)));
        for (name, value) in tags {
            let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let value =
                value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
            writeln!(f, "[{name} \"{value}\"]")?;
        }
        let mut words = movetext(self);
        words.push(result.unwrap_or("*").into());
        let mut column = WIDTH;
        for word in words {
            // A comment is one word, so no line can start with a `%` or `[` of the user's.
            let fits = column + word.len() < WIDTH;
            column = if fits { column + 1 } else { 0 } + word.len();
            write!(f, "{}{word}", if fits { ' ' } else { '\n' })?;
        }
        writeln!(f)
    }
}

enum Step<'a> {
    /// Writes a bracket or nothing, the first of these moves, the others as its variations, and all
    /// that follows. The flag forces a number before a move of Black's.
    Moves(&'a str, Chess, &'a [(Move, NodeId)], bool),
    Close,
}

fn movetext(tree: &Tree) -> Vec<String> {
    let mut words: Vec<String> = comment(tree, Tree::ROOT).into_iter().collect();
    let mut steps = vec![Step::Moves("", tree.start().clone(), tree[Tree::ROOT].children(), true)];
    while let Some(step) = steps.pop() {
        let Step::Moves(opening, position, moves, numbered) = step else {
            words.last_mut().into_iter().for_each(|word| word.push(')'));
            continue;
        };
        let Some((&(m, node), others)) = moves.split_first() else { continue };
        let number = match position.turn() {
            Color::White => format!("{}. ", position.fullmoves()),
            Color::Black if numbered => format!("{}... ", position.fullmoves()),
            Color::Black => String::new(),
        };
        let glyphs = tree[node].nags.iter().enumerate().map(|(place, &nag)| match (place, nag) {
            (0, 1..=6) => glyph::SUFFIXES[usize::from(nag) - 1].to_owned(),
            _ => format!(" ${nag}"),
        });
        words.push(format!("{opening}{number}{}{}", san(&position, m), String::from_iter(glyphs)));
        words.extend(comment(tree, node));
        let is_interrupted = !others.is_empty() || !tree[node].comment.is_empty();
        steps.push(Step::Moves("", after(&position, m), tree[node].children(), is_interrupted));
        for other in others.chunks(1).rev() {
            steps.extend([Step::Close, Step::Moves("(", position.clone(), other, true)]);
        }
    }
    words
}

/// PGN has no escape for braces in a comment, so they become parentheses.
fn comment(tree: &Tree, node: NodeId) -> Option<String> {
    let text =
        tree[node].comment.replace('{', "(").replace('}', ")").replace(char::is_control, " ");
    (!text.is_empty()).then(|| format!("{{ {text} }}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{line::Line, position::parse_fen};

    #[test]
    fn random_trees_read_back() {
        let mut random = fastrand::Rng::with_seed(2);
        for start in
            [Chess::default(), parse_fen("r3k2r/1P6/8/8/8/8/6p1/R3K2R b KQkq - 0 9").unwrap()]
        {
            let mut lines = vec![Line::at(start)];
            for _ in 0..300 {
                let line = &lines[random.usize(lines.len() / 2..lines.len())];
                lines.extend(random.choice(line.end().legal_moves()).map(|m| line.then(m)));
            }
            let mut tree = Tree::new(lines[0].start.clone());
            lines.iter().for_each(|line| _ = tree.add_line(&line.moves));
            let again = Tree::read(tree.to_string().as_bytes()).unwrap();
            assert_eq!(again.len(), 1);
            assert!(again[0].lines().eq(tree.lines()));
        }
    }

    #[test]
    fn text_stays_text() {
        let mut tree = Tree::read(b"1. e4").unwrap().remove(0);
        tree.tags.push(("Event".into(), "a \"] [FEN \"x\\".into()));
        tree[Tree::ROOT].comment = "} 1. d4 1-0\n[Event \"y\"] {".into();
        let again = Tree::read(tree.to_string().as_bytes()).unwrap();
        assert_eq!(again.len(), 1);
        assert_eq!(again[0].tags[0], tree.tags[0]);
        assert!(again[0].lines().eq(tree.lines()));
    }
}
