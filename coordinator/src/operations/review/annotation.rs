//! A reviewed game as PGN: the game as it was given, with comments and the moves that were due.

use shakmaty::{Chess, Move, Position};
use tabiya_shared::{
    book::Lookup,
    notation::san,
    pgn::{NodeId, Tree},
};

use super::{
    departure::{Course, answered},
    report::Losses,
};

/// The most half-moves of the book's line that are shown at a lapse.
const SHOWN_PLIES: usize = 7;

pub(super) fn annotate(course: &Course, book: &Lookup, losses: &Losses) -> String {
    let mut tree = course.game.tree.clone();
    if tree.tag("Annotator").is_none() {
        tree.tags.push(("Annotator".into(), "Tabiya".into()));
    }
    let moves = &course.line.moves;
    for (ply, due) in &course.lapses {
        let position = course.line.prefix(*ply).end();
        let verdict = match losses.of(&position, moves[*ply], Some(due[0])) {
            0 => "loses nothing against it".into(),
            loss => format!("loses {loss} cp against it"),
        };
        let due_san = san(&position, due[0]);
        say(&mut tree, &moves[..=*ply], format!("Lapse: {due_san} was due, and this {verdict}."));
        let before = tree.add_line(&moves[..*ply]);
        show_book(&mut tree, before, position, book);
    }
    if let Some((ply, expected)) = &course.gap {
        let position = course.line.prefix(*ply).end();
        let mut text = match &Vec::from_iter(expected.iter().map(|&m| san(&position, m)))[..] {
            [] => "Gap: the book ends here.".to_owned(),
            others => format!("Gap: the book answers only {}.", others.join(", ")),
        };
        if let loss @ 1.. = losses.of(&position, moves[*ply], None) {
            text += &format!(" This move loses {loss} cp.");
        }
        say(&mut tree, &moves[..=*ply], text);
        if let Some((position, played)) = course.step(ply + 1)
            && let loss @ 1.. = losses.of(&position, played, None)
        {
            let best = losses.best(&position, played);
            let text = format!("This loses {loss} cp against {}.", san(&position, best));
            say(&mut tree, &moves[..=ply + 1], text);
            tree.add_line(&course.line.prefix(ply + 1).then(best).moves);
        }
    }
    tree.to_string()
}

/// Adds to the comment after `moves`.
fn say(tree: &mut Tree, moves: &[Move], text: String) {
    let node = tree.add_line(moves);
    tree[node].comment = format!("{text} {}", tree[node].comment).trim_end().into();
}

/// Adds the book's move, and goes on for as long as the book expects just one reply.
fn show_book(tree: &mut Tree, mut node: NodeId, mut position: Chess, book: &Lookup) {
    for ply in 0..SHOWN_PLIES {
        let next = match ply % 2 {
            0 => book.moves(&position).first().map(|&(m, _)| m),
            _ => <[Move; 1]>::try_from(answered(book, &position)).ok().map(|[only]| only),
        };
        let Some(m) = next else { break };
        node = tree.add(node, m);
        position.play_unchecked(m);
    }
}
