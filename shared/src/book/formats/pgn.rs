//! A book as PGN with variations, which is written as a [`Study`]. The book's moves are those of
//! each chapter's side, but for its mistakes, and its [`marks`] tell of any exceptions.

use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{ByColor, Chess, Color, Position};

use crate::{
    book::{Book, BookError, Entry, MAX_PLIES_IN_ALL},
    line::Line,
    message,
    message::Message,
    packed_move::PackedMove,
    pgn::{Collection, Skipped, Tree},
    position::{PositionId, after},
    study::{
        Study,
        marks::{self, BOOK, DEVICE, NOT_BOOK, REPERTOIRE, ROOT},
    },
    text::excerpt,
};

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
pub(super) fn read(bytes: &[u8]) -> Result<(Book, Vec<Skipped>), BookError> {
    let games = Collection::read(bytes)?;
    if games.trees.is_empty() {
        return Err(message!("book-no-game").into());
    }
    Ok((book_of_games(&games.trees)?, games.skipped))
}

/// In a file with no marks, a move weighs as many games as have it.
fn book_of_games(trees: &[Tree]) -> Result<Book, Message> {
    let has = |tree: &Tree, node, mark| marks::find(&tree[node].comment, mark).is_some();
    let lists_moves = trees.iter().any(|tree| tree.nodes().any(|node| has(tree, node, BOOK)));
    let is_marked = lists_moves || trees.iter().any(|tree| has(tree, Tree::ROOT, REPERTOIRE));
    let fault = |number: usize, cause: Message| message!("book-game", number, cause);
    let sides = (1..).zip(trees).map(|(number, tree)| side(tree).map_err(|it| fault(number, it)));
    let sides = sides.collect::<Result<Vec<_>, _>>()?;
    // What a chapter of no side teaches: the others' sides, or else the marked moves, or else all.
    let mut shared =
        ByColor::new_with(|color| sides.iter().flatten().find(|it| it.0 == color).map(|_| 1));
    if !lists_moves && shared == ByColor::default() {
        shared = ByColor::new_with(|_| Some(1));
    }

    let Book { mut entries, mut roots } = Book::default();
    let mut known: FxHashMap<(PositionId, PackedMove), usize> = FxHashMap::default();
    let mut starts = FxHashSet::from_iter([Chess::default()]);
    let (mut marked, mut mistakes, mut plies) = (FxHashSet::default(), FxHashSet::default(), 0);
    for ((number, tree), side) in (1..).zip(trees).zip(sides) {
        let is_free = !has(tree, Tree::ROOT, REPERTOIRE) && !has(tree, Tree::ROOT, ROOT);
        if is_free && starts.insert(tree.start().clone()) {
            roots.starts.push(Line::at(tree.start().clone()));
        }
        let usual = side
            .map_or(shared, |(own, weight)| ByColor::new_with(|it| (it == own).then_some(weight)));
        let mut counted = FxHashSet::default();
        let mut stack = vec![(Tree::ROOT, tree.start().clone(), 0, None, usual)];
        while let Some((node, position, ply, before, usual)) = stack.pop() {
            if plies > MAX_PLIES_IN_ALL {
                return Err(fault(number, message!("book-too-many-plies", MAX_PLIES_IN_ALL)));
            }
            let (id, turn, siblings) = (PositionId::of(&position), position.turn(), stack.len());
            for (mark, lines) in [(ROOT, &mut roots.starts), (DEVICE, &mut roots.device_moves)] {
                // Chapters repeat the moves that they share.
                if has(tree, node, mark) && marked.insert((mark, before, id)) {
                    lines.push(tree.line_to(node));
                    plies += ply;
                }
            }
            for &(m, child) in tree[node].children() {
                let mut usual = usual;
                let weight = match marks::find(&tree[child].comment, BOOK) {
                    // The side's later moves only show how a mistake is punished.
                    _ if tree[child].is_mistake() => {
                        if usual[turn].take().is_some() && side.is_some() {
                            mistakes.insert((id, m.into()));
                        }
                        None
                    }
                    Some(text) => Some(weight(BOOK, text).map_err(|cause| fault(number, cause))?),
                    None => usual[turn].filter(|_| !has(tree, child, NOT_BOOK)),
                };
                stack.insert(siblings, (child, after(&position, m), ply + 1, Some(id), usual));
                let Some(weight) = weight else { continue };
                let index = *known.entry((id, m.into())).or_insert_with(|| {
                    plies += ply;
                    entries.push(Entry::new(tree.line_to(node), m, 0));
                    entries.len() - 1
                });
                let total = &mut entries[index].weight;
                let games = total.saturating_add(counted.insert(index).into());
                *total = if is_marked { weight.max(*total) } else { games };
            }
        }
    }
    // One chapter may repeat with no sign what another calls a mistake.
    let key = |entry: &Entry| entry.position().map(|at| (PositionId::of(&at), entry.code));
    entries.retain(|entry| key(entry).is_none_or(|key| !mistakes.contains(&key)));
    Ok(Book { entries, roots })
}

fn weight(mark: &str, text: &str) -> Result<u32, Message> {
    let refuse = |_| message!("mark-weight", text = excerpt(text.as_bytes()), mark);
    if text.is_empty() { Ok(1) } else { text.parse().map_err(refuse) }
}

/// The side that a chapter is for, and its moves' usual weight. The side that it is shown from counts
/// least, since Lichess may have guessed that.
fn side(tree: &Tree) -> Result<Option<(Color, u32)>, Message> {
    let color = |word: &str| word.to_ascii_lowercase().parse().ok();
    let Some(text) = marks::find(&tree[Tree::ROOT].comment, REPERTOIRE) else {
        let named = tree.tag("ChapterName").and_then(|name| color(name.split_once(':')?.0));
        return Ok(named.or_else(|| color(tree.tag("Orientation")?)).map(|color| (color, 1)));
    };
    let (side, usual) = text.split_once(' ').unwrap_or((text, ""));
    let side = color(side).ok_or_else(|| message!("mark-side"))?;
    Ok(Some((side, weight(REPERTOIRE, usual.trim())?)))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::book::{Roots, label, tests::book_of};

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
        assert!(
            text.replace('\n', " ").contains("c5 { [#book 70000] [#device] } (1... e5 2. Nf3"),
            "{text}"
        );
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
    fn a_mistake_is_not_taught_and_its_punishment_is() {
        let taught = |pgn: &str| weights(&read(pgn.as_bytes()).unwrap()).join(", ");
        let black = "[Orientation \"black\"] 1. e4";
        for sign in ["?", "??", " $2", "$4", " ?", "?+-", " {no} $4", "?? {[#book 3]}"] {
            let pgn = format!("{black} e5 (1... f6{sign} 2. d4 g5) 2. Qh5? Nc6 *");
            assert_eq!(taught(&pgn), "1. e4 e5 1, 1. e4 e5 2. Qh5 Nc6 1", "{sign}");
        }
        for sign in ["?!", "!?", " $6", " $22", " $40", " ; why?\n", " {?}", " (?)"] {
            assert_eq!(taught(&format!("{black} e5{sign} *")), "1. e4 e5 1", "{sign}");
        }
        assert_eq!(taught(&format!("{black} e5 (1... f6?) * {black} f6 *")), "1. e4 e5 1");
        assert_eq!(taught("1. e4 f6? 2. d4 g5 *"), "1. e4 1, 1. e4 f6 2. d4 1");
    }

    #[test]
    fn a_chapter_counts_for_its_own_side_or_else_for_that_of_the_others() {
        for side in [
            "[Orientation \"Black\"]",
            "[ChapterName \"Black: Sicilian\"] [Orientation \"white\"]",
            "[Orientation \"white\"] { [#repertoire black] }",
            "{ [%repertoire black] }",
        ] {
            let book = read(format!("{side} 1. e4 c5 * 1. d4 f5 *").as_bytes()).unwrap();
            assert_eq!(weights(&book), ["1. e4 c5 1", "1. d4 f5 1"], "{side}");
        }
        let book = read(b"{ [%repertoire white 5] } 1. e4 c5 2. c3 { [%nobook] } *").unwrap();
        assert_eq!(weights(&book), ["1. e4 5"]);
    }

    #[test]
    fn plain_games_count_once_for_each_move() {
        let book = read(b"1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 *\n\n1. Nf3 (1. e4) *").unwrap();
        let weights = weights(&book);
        assert_eq!((weights.len(), &*weights[0], &*weights[4]), (5, "1. Nf3 2", "1. e4 1"));
    }
}
