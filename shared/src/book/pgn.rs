//! A book as PGN with variations. `[%book WEIGHT]` marks the book's moves, which tells them from
//! the replies, and `[%root]` marks its roots. In a file with no marks every move is the book's.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::Chess;

use super::{Book, BookError, Entry, Roots, reach::after};
use crate::{line::Line, packed_move::PackedMove, pgn::Tree, position::PositionId};

/// Each entry has a copy of the line to it, so a long game takes the square of its length.
const MAX_PLIES_IN_ALL: usize = 64_000_000;

const BOOK: &str = "[%book";
const ROOT: &str = "[%root]";
const DEVICE: &str = "[%device]";

/// The PGN, and how many entries it holds.
pub(super) fn write(book: &Book) -> (String, usize) {
    let mut marks: Vec<(Line, u32)> =
        book.entries.iter().filter_map(|entry| Some((entry.played()?, entry.weight))).collect();
    marks.sort_by_key(|(line, weight)| (Reverse(*weight), Reverse(line.moves.len())));
    let Roots { starts, device_moves } = Roots::of(&book.roots);
    let roots = starts.iter().map(|line| (line, ROOT.to_owned()));
    let roots = roots.chain(device_moves.iter().map(|line| (line, DEVICE.to_owned())));
    let lines = marks.iter().map(|(line, _)| line).chain(&starts).chain(&device_moves);
    let mut trees = Tree::from_lines(lines);
    let by_start: FxHashMap<Chess, usize> =
        trees.iter().map(|tree| tree.start().clone()).zip(0..).collect();
    let comments = marks.iter().map(|(line, weight)| (line, format!("{BOOK} {weight}]")));
    for (line, comment) in comments.chain(roots) {
        let tree = &mut trees[by_start[&line.start]];
        let node = tree.add_line(&line.moves);
        tree[node].comment += &comment;
    }
    (trees.iter().map(Tree::to_string).collect::<Vec<_>>().join("\n"), marks.len())
}

/// A move with no mark weighs as many games as have it.
pub(super) fn read(trees: &[Tree]) -> Result<Book, BookError> {
    let is_marked =
        trees.iter().any(|tree| tree.nodes().any(|node| tree[node].comment.contains(BOOK)));
    let (mut book, mut roots) = (Book::default(), Roots::default());
    let mut known: FxHashMap<(PositionId, PackedMove), usize> = FxHashMap::default();
    let mut starts = FxHashSet::from_iter([Chess::default()]);
    let mut plies = 0;
    for (number, tree) in (1..).zip(trees) {
        let fault = |cause: String| BookError::malformed(format!("game {number}: {cause}"));
        if !is_marked && starts.insert(tree.start().clone()) {
            roots.starts.push(Line::at(tree.start().clone()));
        }
        let mut counted = FxHashSet::default();
        let mut stack = vec![(Tree::ROOT, tree.start().clone(), 0)];
        while let Some((node, position, ply)) = stack.pop() {
            if plies > MAX_PLIES_IN_ALL {
                return Err(fault(format!(
                    "the entries' lines are over the limit of {MAX_PLIES_IN_ALL} half-moves in all; \
                     to make a book from games, use `tabiya build`"
                )));
            }
            for (mark, lines) in [(ROOT, &mut roots.starts), (DEVICE, &mut roots.device_moves)] {
                if is_marked && tree[node].comment.contains(mark) {
                    lines.push(tree.line_to(node));
                    plies += ply;
                }
            }
            let id = PositionId::of(&position);
            for &(m, child) in tree[node].children() {
                let weight =
                    if is_marked { mark(&tree[child].comment).map_err(fault)? } else { Some(1) };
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
            stack.extend(children.map(|&(m, child)| (child, after(&position, m), ply + 1)));
        }
    }
    Ok(Book { roots: roots.lines(), ..book })
}

fn mark(comment: &str) -> Result<Option<u32>, String> {
    let Some((_, rest)) = comment.split_once(BOOK) else { return Ok(None) };
    match rest.split(']').next().unwrap_or_default().trim() {
        "" => Ok(Some(1)),
        weight => weight.parse().map(Some).map_err(|_| {
            format!(
                "the weight in `{BOOK} {}]` is not a whole number",
                crate::text::excerpt(weight.as_bytes())
            )
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::book::book_of;

    fn read(pgn: &[u8]) -> Result<Book, BookError> {
        super::read(&Tree::read(pgn).unwrap())
    }

    fn weights(book: &Book) -> Vec<String> {
        book.entries.iter().map(|entry| format!("{entry} {}", entry.weight)).collect()
    }

    #[test]
    fn marks_keep_the_side_the_weights_and_the_roots() {
        let mut book = book_of(&["e4 c5", "e4 e5", "e4 c5 Nf3 d6"]);
        book.entries[0].weight = 70_000;
        book.roots = vec![
            "d4 d5".parse().unwrap(),
            Line::parse(Some("4k3/8/8/8/8/8/8/R3K3 w Q"), "").unwrap(),
        ];
        let (text, _) = write(&book);
        assert!(text.contains("c5 { [%book 70000] } (1... e5 { [%book 1] })"), "{text}");
        assert_eq!(read(text.as_bytes()).unwrap(), book);
    }

    #[test]
    fn plain_games_count_once_for_each_move() {
        let book = read(b"1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 *\n\n1. Nf3 (1. e4) *").unwrap();
        let weights = weights(&book);
        assert_eq!((weights.len(), &*weights[0], &*weights[4]), (5, "1. Nf3 2", "1. e4 1"));
    }
}
