//! Deals a repertoire's lines into chapters, within what one Lichess study imports.
//!
//! The limits are those of `modules/study` in lichess-org/lila, under the names given here.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::Position;

use super::{
    marks::{NOT_BOOK, REPERTOIRE},
    outline::{Outline, Start},
};
use crate::{people::Model, pgn::Tree};

/// `Study.maxChapters`.
const MAX_CHAPTERS: usize = 64;
/// `Chapter.maxNodes`, at which a chapter takes no more moves.
const MAX_MOVES: usize = 3000;
/// The longest chapter that `StudyPgnImport` reads.
const MAX_CHARACTERS: usize = 100_000;
/// `Node.MAX_PLIES`.
const MAX_PLIES: usize = 600;

/// More than a move takes with its number, brackets and braces, and than a chapter's tags take.
const MOVE_CHARACTERS: usize = 24;
const TAG_CHARACTERS: usize = 2000;
/// A name is cut to this length in a tag.
const NAME_CHARACTERS: usize = 64;

const OTHERS: &str = "Other openings";

/// Lines from one start, each known by its last step.
#[derive(Clone)]
struct Chapter<'a> {
    start: usize,
    name: &'a str,
    /// Its place among the chapters of that name, if there are several.
    part: Option<usize>,
    lines: Vec<usize>,
}

/// The chapters, and whether they are within the limits.
pub fn arrange(outline: &Outline, title: Option<&str>, introduction: &str) -> (Vec<Tree>, bool) {
    let all = 0..outline.steps.len();
    let lines: Vec<usize> = all.filter(|&step| outline.steps[step].is_last).collect();
    let room = MAX_CHARACTERS.saturating_sub(TAG_CHARACTERS + introduction.len());
    let deal = |named: &dyn Fn(usize, &str) -> bool| {
        let openings = group(outline, &lines, named);
        openings.into_iter().flat_map(|all| split(outline, all, room)).collect::<Vec<_>>()
    };
    let mut chapters = deal(&|_, _| true);
    if outline.starts.len() <= MAX_CHAPTERS && outline.steps.len() <= MAX_CHAPTERS * MAX_MOVES {
        // The smallest openings share a chapter, and as few of them as will do.
        let mut openings = group(outline, &lines, &|_, _| true);
        openings.sort_by_key(|opening| Reverse(opening.lines.len()));
        let keeping = |kept: usize| {
            let kept = &openings[..kept];
            deal(&|start, name| kept.iter().any(|one| (one.start, one.name) == (start, name)))
        };
        if chapters.len() > MAX_CHAPTERS {
            let mut fewer = (0..openings.len().min(MAX_CHAPTERS)).rev().map(keeping);
            chapters = fewer.find(|fewer| fewer.len() <= MAX_CHAPTERS).unwrap_or(chapters);
        }
    }
    let fits = chapters.len() <= MAX_CHAPTERS
        && lines.iter().all(|&line| outline.back_from(line).count() <= MAX_PLIES);
    let introductions = std::iter::once(introduction).chain(std::iter::repeat(""));
    let trees =
        chapters.iter().zip(introductions).map(|(one, text)| tree(outline, one, title, text));
    (trees.collect(), fits)
}

/// The lines of each opening, in the order of their first lines. Those that are not to be `named`
/// go together, after the rest of their start.
fn group<'a>(
    outline: &'a Outline,
    lines: &[usize],
    named: &dyn Fn(usize, &str) -> bool,
) -> Vec<Chapter<'a>> {
    let (mut chapters, mut places) = (Vec::new(), FxHashMap::default());
    for &line in lines {
        let (start, family) = (outline.steps[line].start, outline.steps[line].family.as_str());
        let name = if named(start, family) { family } else { OTHERS };
        let place = *places.entry((start, name)).or_insert_with(|| {
            chapters.push(Chapter { start, name, part: None, lines: Vec::new() });
            chapters.len() - 1
        });
        chapters[place].lines.push(line);
    }
    chapters.sort_by_key(|chapter| (chapter.start, chapter.name == OTHERS));
    chapters
}

/// Cuts an opening that is too large into parts.
fn split<'a>(outline: &Outline, opening: Chapter<'a>, room: usize) -> Vec<Chapter<'a>> {
    let (mut parts, mut held, mut characters) = (vec![Vec::new()], FxHashSet::default(), 0);
    let size = |step: usize| MOVE_CHARACTERS + outline.steps[step].comment.len();
    for line in opening.lines {
        let mut new: Vec<usize> =
            outline.back_from(line).take_while(|at| !held.contains(at)).collect();
        let is_full = held.len() + new.len() >= MAX_MOVES
            || characters + new.iter().copied().map(size).sum::<usize>() > room;
        if is_full && !held.is_empty() {
            parts.push(Vec::new());
            (held, characters, new) = (FxHashSet::default(), 0, outline.back_from(line).collect());
        }
        characters += new.iter().copied().map(size).sum::<usize>();
        held.extend(new);
        parts.last_mut().into_iter().for_each(|part| part.push(line));
    }
    let (start, name, is_split) = (opening.start, opening.name, parts.len() > 1);
    let part = |(lines, number)| Chapter { start, name, part: is_split.then_some(number), lines };
    parts.into_iter().zip(1..).map(part).collect()
}

fn tree(outline: &Outline, chapter: &Chapter, title: Option<&str>, introduction: &str) -> Tree {
    let Start { position, color } = &outline.starts[chapter.start];
    let (mut tree, mut nodes) = (Tree::new(position.clone()), FxHashMap::default());
    for &line in &chapter.lines {
        let new: Vec<usize> =
            outline.back_from(line).take_while(|at| !nodes.contains_key(at)).collect();
        for at in new.into_iter().rev() {
            let step = &outline.steps[at];
            let node = step.before.map_or(Tree::ROOT, |(before, m)| tree.add(nodes[&before], m));
            tree[node].comment.clone_from(&step.comment);
            nodes.insert(at, node);
        }
    }
    // Lichess shows a chapter from the side that is to move at the end of its main line.
    let main = tree.lines().next().filter(|main| main.end().turn() != *color);
    if let Some(main) = main
        && let Some(&(reply, _)) = Model::default().predict(&main.end()).first()
    {
        let last = tree.add_line(&main.then(reply).moves);
        tree[last].comment = format!("[#{NOT_BOOK}]");
    }
    let heading = format!("[#{REPERTOIRE} {color}]");
    let mut opening = vec![&heading, introduction, &tree[Tree::ROOT].comment];
    opening.retain(|text| !text.is_empty());
    tree[Tree::ROOT].comment = opening.join(" ");

    let side = color.fold_wb("White", "Black");
    let part = chapter.part.map(|number| format!(", part {number}")).unwrap_or_default();
    let name = String::from_iter(chapter.name.chars().take(NAME_CHARACTERS)) + &part;
    let title = title.map_or(format!("Repertoire for {side}"), String::from);
    let tags = [
        ("Event", format!("{title}: {name}")),
        ("ChapterName", format!("{side}: {name}")),
        ("Annotator", "Tabiya".into()),
        ("Orientation", color.to_string()),
    ];
    tree.tags = tags.map(|(name, value)| (name.into(), value)).into();
    tree
}
