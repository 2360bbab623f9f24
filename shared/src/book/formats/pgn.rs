//! A book as PGN with variations, which is written as a [`Study`]. Its [`marks`] tell the book's
//! moves from the replies. In a file with no marks every move is the book's.

use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{Chess, Color, Position};

use crate::{
    book::{Book, BookError, Entry, Roots},
    line::Line,
    message,
    message::Message,
    packed_move::PackedMove,
    pgn::{Collection, Tree},
    position::{PositionId, after},
    study::{
        Study,
        marks::{BOOK, DEVICE, NOT_BOOK, REPERTOIRE, ROOT},
    },
    text::excerpt,
};

/// Each entry has a copy of the line to it, so a long game takes the square of its length.
const MAX_PLIES_IN_ALL: usize = 64_000_000;

impl Book {
    /// The roots, and the entries that have a position and a legal move, to be written as PGN.
    pub fn study(&self) -> Study {
        let mut study = Study::default();
        for entry in &self.entries {
            entry.played().inspect(|line| study.teach(line, entry.weight, ""));
        }
        self.roots.device_moves.iter().for_each(|line| study.leave_to_device(line));
        self.roots.starts.iter().for_each(|line| study.begin_at(line));
        study
    }
}

/// With the games that could not be read.
pub(super) fn read(bytes: &[u8]) -> Result<(Book, Vec<crate::pgn::Skipped>), BookError> {
    let games = Collection::read(bytes)?;
    if games.trees.is_empty() {
        return Err(message!("book-no-game").into());
    }
    Ok((book_of_games(&games.trees)?, games.skipped))
}

/// A move with no mark weighs as many games as have it.
fn book_of_games(trees: &[Tree]) -> Result<Book, Message> {
    let is_marked = trees.iter().any(|tree| {
        tree[Tree::ROOT].comment.contains(REPERTOIRE)
            || tree.nodes().any(|node| tree[node].comment.contains(BOOK))
    });
    let (mut book, mut roots) = (Book::default(), Roots::default());
    let mut known: FxHashMap<(PositionId, PackedMove), usize> = FxHashMap::default();
    let mut starts = FxHashSet::from_iter([Chess::default()]);
    let (mut marked, mut plies) = (FxHashSet::default(), 0);
    for (number, tree) in (1..).zip(trees) {
        let fault = |cause: Message| message!("book-game", number, cause);
        if !is_marked && starts.insert(tree.start().clone()) {
            roots.starts.push(Line::at(tree.start().clone()));
        }
        let repertoire = repertoire(&tree[Tree::ROOT].comment).map_err(fault)?;
        let mut counted = FxHashSet::default();
        let mut stack = vec![(Tree::ROOT, tree.start().clone(), 0, None)];
        while let Some((node, position, ply, before)) = stack.pop() {
            if plies > MAX_PLIES_IN_ALL {
                return Err(fault(message!("book-too-many-plies", MAX_PLIES_IN_ALL)));
            }
            let id = PositionId::of(&position);
            let usual = repertoire.filter(|&(color, _)| color == position.turn());
            for (mark, lines) in [(ROOT, &mut roots.starts), (DEVICE, &mut roots.device_moves)] {
                // Chapters repeat the moves that they share.
                if is_marked
                    && tree[node].comment.contains(mark)
                    && marked.insert((mark, before, id))
                {
                    lines.push(tree.line_to(node));
                    plies += ply;
                }
            }
            for &(m, child) in tree[node].children() {
                let comment = &tree[child].comment;
                let weight = match operands(comment, BOOK) {
                    Some(text) => Some(weight(BOOK, text).map_err(fault)?),
                    None if comment.contains(NOT_BOOK) => None,
                    None => usual.map(|(_, weight)| weight).or((!is_marked).then_some(1)),
                };
                let Some(weight) = weight else { continue };
                let index = *known.entry((id, m.into())).or_insert_with(|| {
                    plies += ply;
                    book.entries.push(Entry::new(tree.line_to(node), m, 0));
                    book.entries.len() - 1
                });
                let total = &mut book.entries[index].weight;
                *total = if is_marked {
                    weight.max(*total)
                } else {
                    *total + u32::from(counted.insert(index))
                };
            }
            let children = tree[node].children().iter().rev();
            stack.extend(
                children.map(|&(m, child)| (child, after(&position, m), ply + 1, Some(id))),
            );
        }
    }
    Ok(Book { roots, ..book })
}

fn operands<'a>(comment: &'a str, mark: &str) -> Option<&'a str> {
    Some(comment.split_once(mark)?.1.split(']').next()?.trim())
}

fn weight(mark: &str, text: &str) -> Result<u32, Message> {
    let refuse = |_| message!("mark-weight", text = excerpt(text.as_bytes()), mark);
    if text.is_empty() { Ok(1) } else { text.parse().map_err(refuse) }
}

/// The side whose moves are all the book's, and their usual weight.
fn repertoire(comment: &str) -> Result<Option<(Color, u32)>, Message> {
    let Some(text) = operands(comment, REPERTOIRE) else { return Ok(None) };
    let (side, usual) = text.split_once(' ').unwrap_or((text, ""));
    let color = side.to_ascii_lowercase().parse();
    let color = color.map_err(|_| message!("mark-side"))?;
    Ok(Some((color, weight(REPERTOIRE, usual.trim())?)))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::book::{label, tests::book_of};

    fn read(pgn: &[u8]) -> Result<Book, BookError> {
        Ok(super::read(pgn)?.0)
    }

    fn weights(book: &Book) -> Vec<String> {
        book.entries.iter().map(|entry| format!("{entry} {}", entry.weight)).collect()
    }

    #[test]
    fn marks_keep_the_side_the_weights_and_the_roots() {
        let mut book = book_of(&["e4 c5", "e4 e5", "e4 c5 Nf3 d6"]);
        book.entries[0].weight = 70_000;
        book.roots.starts = vec![
            "d4 d5".parse().unwrap(),
            Line::parse(Some("4k3/8/8/8/8/8/8/R3K3 w Q"), "").unwrap(),
        ];
        let device_moves = ["e4 e5 Nf3 Nc6", "e4 c5"].map(|line| line.parse().unwrap()).into();
        book.roots.device_moves = device_moves;
        let text = book.study().write().pgn;
        assert!(text.contains("c5 { [%book 70000] [%device] } (1... e5 2. Nf3"), "{text}");
        let again = read(text.as_bytes()).unwrap();
        let roots = |book: &Book| {
            let Roots { starts, device_moves } = book.roots.clone();
            [starts, device_moves].map(|all| BTreeSet::from_iter(all.iter().map(label)))
        };
        assert_eq!((weights(&again), roots(&again)), (weights(&book), roots(&book)));
    }

    #[test]
    fn a_mark_on_each_move_needs_no_side() {
        let book = read(b"1. e4 c5 { [%book 3] } (1... e5 { [%book] }) 2. Nf3 *").unwrap();
        assert_eq!(weights(&book), ["1. e4 c5 3", "1. e4 e5 1"]);
    }

    #[test]
    fn plain_games_count_once_for_each_move() {
        let book = read(b"1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 *\n\n1. Nf3 (1. e4) *").unwrap();
        let weights = weights(&book);
        assert_eq!((weights.len(), &*weights[0], &*weights[4]), (5, "1. Nf3 2", "1. e4 1"));
    }
}
