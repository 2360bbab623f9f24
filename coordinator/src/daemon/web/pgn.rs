//! PGN as the page steps through it, read by the same reader as any other.

use std::path::Path;

use serde::Serialize;
use tabiya_shared::{message::Message, notation, pgn::Tree, position};

use crate::{error::Result, operations::source::Unpacked};

/// The most PGN that one request may hold.
pub const MAX_BYTES: usize = 4 << 20;

#[derive(Serialize)]
pub struct Game {
    tags: Vec<(String, String)>,
    fen: String,
    /// Each after its parent, and main lines before variations.
    moves: Vec<Node>,
    /// With the first game, what was wrong with the games that are left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skipped: Vec<Message>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Node {
    /// The place in the list of the move before, if there is one.
    parent: Option<usize>,
    uci: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    comment: String,
}

pub fn read(bytes: &[u8]) -> Result<Vec<Game>> {
    let (found, skipped) =
        Unpacked::of(Path::new("PGN"), bytes.to_vec(), MAX_BYTES as u64)?.games()?;
    let mut games: Vec<Game> = found.trees.iter().map(flatten).collect();
    let Some(first) = games.first_mut() else {
        bail!(Invalid, "page-no-game");
    };
    first.skipped = skipped;

    Ok(games)
}

fn flatten(tree: &Tree) -> Game {
    let children =
        |node, place| tree[node].children().iter().rev().map(move |&(m, child)| (place, m, child));
    let mut moves = Vec::new();
    let mut waiting: Vec<_> = children(Tree::ROOT, None).collect();
    while let Some((parent, m, node)) = waiting.pop() {
        waiting.extend(children(node, Some(moves.len())));
        // The page knows marks by PGN's own form.
        let comment = tree[node].comment.replace("[#", "[%");
        moves.push(Node { parent, uci: notation::uci(m), comment });
    }
    let fen = position::fen(tree.start());
    Game { tags: tree.tags.clone(), fen, moves, skipped: Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Kind;

    #[test]
    fn variations_follow_the_main_line_and_name_their_parent() {
        let games = read(b"1. e4 e5 (1... c5 {sharp}) 2. Bc4 *").unwrap();
        let moves: Vec<_> =
            games[0].moves.iter().map(|m| (m.parent, &*m.uci, &*m.comment)).collect();
        assert_eq!(
            moves,
            [
                (None, "e2e4", ""),
                (Some(0), "e7e5", ""),
                (Some(1), "f1c4", ""),
                (Some(0), "c7c5", "sharp")
            ]
        );
    }

    #[test]
    fn nothing_and_an_endless_line_are_refused() {
        assert_eq!(read(b" ").err().unwrap().kind, Kind::Invalid);
        assert!(read("Nf3 Nf6 Ng1 Ng8 ".repeat(251).as_bytes()).is_err());
    }
}
