//! A match's games as PGN.

use shakmaty::{Color, Position};
use tabiya_shared::{matches::Termination, pgn::Tree};

use super::scoring::Scored;

/// One game, with each move from the book marked. `names` are the device's and the opponent's.
pub fn game(scored: &Scored, round: u32, book: &str, names: &[String; 2]) -> Tree {
    let Scored { game, centipawns, .. } = scored;
    let (mut tree, mut node) = (Tree::new(game.line.start.clone()), Tree::ROOT);
    for (ply, (position, m)) in game.line.steps().enumerate() {
        node = tree.add(node, m);
        if position.turn() == game.color && game.nodes[ply / 2] == 0 {
            tree[node].comment = "book".into();
        }
    }
    let score = centipawns.map_or(String::new(), |cp| format!(", {cp:+} cp for the device"));
    let ending = format!("{} {}{score}", tree[node].comment, game.termination);
    tree[node].comment = ending.trim_start().into();

    let result = match (game.winner, game.termination) {
        (Some(winner), _) => winner.fold_wb("1-0", "0-1"),
        (None, Termination::Unfinished) => "*",
        (None, _) => "1/2-1/2",
    };
    // The values that the PGN standard allows.
    let termination = match game.termination {
        Termination::Unfinished => "unterminated",
        Termination::Material | Termination::Length => "adjudication",
        _ => "normal",
    };
    let name = |color| &names[usize::from(color != game.color)][..];
    let tags = [
        ("Event", "Tabiya match"),
        ("Round", &round.to_string()),
        ("White", name(Color::White)),
        ("Black", name(Color::Black)),
        ("Result", result),
        ("Book", book),
        ("Termination", termination),
    ];
    tree.tags = tags.map(|(name, value)| (name.into(), value.into())).into();
    tree
}
