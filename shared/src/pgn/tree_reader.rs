//! Reads PGN into trees.

use shakmaty::{Chess, Position};

use super::{
    MAX_NESTING, NodeId, Tree,
    lexer::{Lexer, Token, line_of},
    tags,
};
use crate::{
    line::MAX_PLIES,
    notation::parse_move,
    position::{parse_fen, ply},
    text::{decode, excerpt},
};

/// The most moves, tags and games in a file, each of which takes a hundred bytes or more as a tree.
const MAX_ITEMS: usize = 2_000_000;

/// A fault in a PGN file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct PgnError {
    /// Where it is, from 1.
    pub line: u64,
    /// What it is.
    pub cause: String,
}

impl Tree {
    /// Reads every game of a file. A game needs neither tags nor a result, and a line that begins
    /// again at `1.` begins a new one.
    pub fn read(file: &[u8]) -> Result<Vec<Tree>, PgnError> {
        let text = decode(file);
        let mut lexer = Lexer::new(text.as_bytes(), 0);
        let (mut trees, mut items) = (Vec::new(), 0);
        while lexer.at < lexer.text.len() {
            lexer.skip_prose();
            let tree = read_game(&mut lexer, &mut items)
                .map_err(|cause| PgnError { line: line_of(lexer.text, lexer.start), cause })?;
            if !tree.tags.is_empty() || !tree[Tree::ROOT].children().is_empty() {
                items += 1;
                trees.push(tree);
            }
        }
        Ok(trees)
    }
}

type Location = (NodeId, Chess);

fn read_game(lexer: &mut Lexer<'_>, items: &mut usize) -> Result<Tree, String> {
    let mut tree = Tree::new(Chess::default());
    let mut here: Location = (Tree::ROOT, Chess::default());
    let mut before: Option<Location> = None;
    let mut outer: Vec<(Location, Location)> = Vec::new();
    loop {
        let gap = lexer.at;
        let Some(token) = lexer.next() else { break };
        *items += usize::from(matches!(token, Token::Tag { .. } | Token::Word(_)));
        if *items > MAX_ITEMS {
            return Err(format!("the file is over the limit of {MAX_ITEMS} moves, tags and games"));
        }
        let has_moves = !tree[Tree::ROOT].children().is_empty();
        match token {
            Token::Tag { name, .. }
                if has_moves
                    || name == b"Event" && tree.tags.iter().any(|(name, _)| name == "Event") =>
            {
                lexer.at = lexer.start;
                break;
            }
            Token::Tag { name, value } => {
                let text =
                    String::from_utf8_lossy(value).replace("\\\"", "\"").replace("\\\\", "\\");
                if name.eq_ignore_ascii_case(b"FEN") {
                    here.1 = parse_fen(&text).map_err(|error| error.to_string())?;
                    let tags = std::mem::take(&mut tree.tags);
                    tree = Tree::new(here.1.clone());
                    tree.tags = tags;
                } else if name.eq_ignore_ascii_case(b"Variant") && !tags::is_standard(value) {
                    return Err(format!("the variant `{}` is not standard chess", excerpt(value)));
                }
                tree.tags.push((String::from_utf8_lossy(name).into(), text));
            }
            Token::Word(_)
                if outer.is_empty() && has_moves && restarts(&lexer.text[gap..lexer.start]) =>
            {
                lexer.at = lexer.start;
                break;
            }
            Token::Word(word) => {
                let m = parse_move(&here.1, word)
                    .map_err(|cause| format!("`{}` {cause}", excerpt(word)))?;
                if ply(&here.1).saturating_sub(ply(tree.start())) >= MAX_PLIES as u32 {
                    return Err(format!("a line is over the limit of {MAX_PLIES} half-moves"));
                }
                before = Some(here.clone());
                here.0 = tree.add(here.0, m);
                here.1.play_unchecked(m);
            }
            Token::Comment(text) => {
                let comment = &mut tree[here.0].comment;
                for word in String::from_utf8_lossy(text).split_whitespace() {
                    comment.extend([if comment.is_empty() { "" } else { " " }, word]);
                }
            }
            Token::Open if outer.len() == MAX_NESTING => {
                return Err(format!("variations nest past the limit of {MAX_NESTING}"));
            }
            Token::Open => {
                let fork = before.take().ok_or("a variation opens before any move")?;
                outer.push((std::mem::replace(&mut here, fork.clone()), fork));
            }
            Token::Close => {
                let (after, fork) = outer.pop().ok_or("`)` closes no variation")?;
                (here, before) = (after, Some(fork));
            }
            Token::Result(_) if outer.is_empty() => break,
            Token::Result(_) => {}
            Token::BrokenTag => return Err("a tag should read [Name \"value\"]".into()),
            Token::Unclosed => return Err("a comment has no closing `}`".into()),
        }
    }
    if outer.is_empty() { Ok(tree) } else { Err("a variation has no closing `)`".into()) }
}

/// Whether the text before a move puts it first on a line, as White's move 1.
fn restarts(gap: &[u8]) -> bool {
    gap.trim_ascii_end().strip_suffix(b"1.").is_some_and(|before| before.ends_with(b"\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(pgn: &str) -> Vec<String> {
        Tree::read(pgn.as_bytes())
            .unwrap()
            .iter()
            .flat_map(Tree::lines)
            .map(|line| line.to_string())
            .collect()
    }

    #[test]
    fn a_typed_list_of_lines_needs_no_tags_or_results() {
        assert_eq!(
            lines(
                "\u{FEFF}My repertoire (Black)\r\n\r\n1. e4\r\n1... c5\r\n1.d4 Nf6\r\n1. c4\r\n1. b3"
            ),
            ["1. e4 c5", "1. d4 Nf6", "1. c4", "1. b3"]
        );
    }

    #[test]
    fn variations_nest_and_follow_each_other() {
        assert_eq!(
            lines("1. e4 e5 (1... e6 (1... d6) 2. d4 (2. Nf3)) (1... c5) 2. Nf3 *"),
            ["1. e4 e5 2. Nf3", "1. e4 e6 2. d4", "1. e4 e6 2. Nf3", "1. e4 d6", "1. e4 c5"]
        );
    }

    #[test]
    fn faults_name_their_line() {
        let fault = |pgn: &str| Tree::read(pgn.as_bytes()).unwrap_err().to_string();
        assert_eq!(fault("[Event \"x\"]\n\n1. e4 e5\n2. Ke3"), "line 4: `Ke3` is not legal there");
        assert_eq!(fault("1. e4 {oops\n"), "line 1: a comment has no closing `}`");
        assert_eq!(fault("1. e4 (1. d4"), "line 1: a variation has no closing `)`");
        assert!(fault(&"e4 (".repeat(100_000)).contains("limit of 256"));
        assert!(fault(&"Nf3 Nf6 Ng1 Ng8 ".repeat(300)).contains("limit of 1000"));
    }
}
