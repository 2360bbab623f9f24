//! The entries that the user has settled, and the moves ruled out.
//!
//! Where they disagree, the flags that pin and ban come first, then `--keep`, then the editor's edits.

use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{Chess, Move, Position};
use tabiya_shared::{
    book::{Book, Entry, Lookup, Reachable, Roots},
    line::Line,
    message,
    message::Message,
    position::PositionId,
    preferences::{OpeningBan, Preferences, Rules},
};

use super::Build;
use crate::{
    error::{Error, Result},
    operations::{
        books::{Edits, starts},
        openings::Openings,
    },
    store::Store,
};

pub struct Constraints {
    /// Entries that the book must have.
    pub book: Book,
    pub lookup: Lookup,
    pub bans: Vec<Line>,
    /// The openings that are banned whole.
    pub ban: OpeningBan,
    /// Both kinds of ban, by position.
    pub rules: Rules,
    /// What was taken from the editor.
    pub edited: Edits,
    kept_starts: Vec<Line>,
    /// What could not be honoured as it was asked.
    pub warnings: Vec<Message>,
}

#[derive(Default)]
struct Merge {
    pins: Vec<Line>,
    entries: Vec<Entry>,
    bans: Vec<Line>,
    moves: FxHashMap<PositionId, Vec<Move>>,
    banned: FxHashSet<(PositionId, Move)>,
    /// Positions that a stronger source has settled.
    closed: FxHashSet<PositionId>,
    pinned: FxHashSet<PositionId>,
}

impl Constraints {
    pub fn new(build: &Build, store: &Store) -> Result<Constraints> {
        let openings = build.openings.look_up(store, build.side, &build.roots)?;
        let flags = openings.with(&build.preferences, build.side)?;
        let edited = build.edited(store)?;
        let mut edits = Preferences::default();
        for Preferences { pins, bans } in edited.preferences() {
            edits.pins.extend(pins.into_iter().filter(|line| !openings.bars(line)));
            edits.bans.extend(bans);
        }
        let Openings { ban, mut warnings, .. } = openings;
        let ours = |line: &&Line| build.side.colors().contains(&!line.end().turn());
        let idle = flags.pins.iter().chain(&flags.bans).filter(|line| !ours(line));
        if let Some(line) = idle.clone().next() {
            warnings.push(message!("pins-of-opponent", count = idle.count(), line));
        }

        let mut merge = Merge::default();
        let prefer = |merge: &mut Merge, preferences: &Preferences| {
            preferences.bans.iter().filter(ours).for_each(|line| merge.ban(line));
            preferences.pins.iter().filter(ours).for_each(|line| merge.pin(line));
            merge.close();
        };
        prefer(&mut merge, &flags);
        let is_allowed = |(position, play): (Chess, Move)| !ban.forbids(&position, play);
        let kept = build.keep.by_position().entries.into_iter();
        let kept = kept.map(|entry| entry.step().is_none_or(is_allowed) && merge.keep(entry));
        if let overruled @ 1.. = kept.filter(|kept| !kept).count() {
            warnings.push(message!("kept-overruled", overruled));
        }
        merge.close();
        prefer(&mut merge, &edits);

        let mut kept = build.keep.roots.clone();
        let mut roots: FxHashSet<_> = starts(&build.roots).iter().map(PositionId::of).collect();
        for line in std::mem::take(&mut merge.pins) {
            // A pin from a position of its own is reached from there, as a kept entry is from its root.
            if line.start != Chess::default()
                && line.steps().all(|(at, _)| !roots.contains(&PositionId::of(&at)))
            {
                roots.insert(PositionId::of(&line.start));
                kept.join(Roots::at(vec![Line::at(line.start.clone())]));
            }
            if !merge.lead_to(&line, &roots) {
                warnings.push(message!("pin-cut-off", line));
            }
        }
        let bans = Preferences { pins: Vec::new(), bans: merge.bans };
        let rules = bans.rules().map_err(Error::invalid)?.avoiding(ban.clone());
        let mut roots = kept;
        roots.device_moves.retain(|line| {
            line.steps().last().is_some_and(|(position, play)| !rules.forbids(&position, play))
        });
        let all = Roots { starts: [&build.roots[..], &roots.starts].concat(), ..roots.clone() };
        let mut book = Book { entries: merge.entries, roots: all };
        let was_reachable = Reachable::of(&build.keep.entries, &build.keep.roots);
        if let stranded @ [first, ..] = &was_reachable.drop_stranded(&mut book)[..] {
            warnings.push(message!("kept-stranded", count = stranded.len(), first));
        }
        let kept_starts = std::mem::replace(&mut roots.starts, build.roots.clone());
        book.roots = roots;
        let lookup = Lookup::new(&book, &build.keys);
        Ok(Constraints { book, lookup, bans: bans.bans, ban, rules, edited, kept_starts, warnings })
    }

    /// Gives the finished `book` the kept book's roots too, as its kept entries are reached from there.
    pub fn add_kept_starts(&self, book: &mut Book) {
        if !self.kept_starts.is_empty() {
            let roots = &mut book.roots;
            roots.starts.extend(roots.starts.is_empty().then(Line::default));
            roots.join(Roots::at(self.kept_starts.clone()));
        }
    }
}

impl Merge {
    fn has(&self, (id, play): (PositionId, Move)) -> bool {
        self.moves.get(&id).is_some_and(|moves| moves.contains(&play))
    }

    fn ban(&mut self, line: &Line) {
        if line.last_move().is_some_and(|step| !self.has(step) && self.banned.insert(step)) {
            self.bans.push(line.clone());
        }
    }

    /// Notes a move, unless it is known or a stronger source stands against it.
    fn admit(&mut self, step: (PositionId, Move)) -> bool {
        let free =
            !self.closed.contains(&step.0) && !self.banned.contains(&step) && !self.has(step);
        if free {
            self.moves.entry(step.0).or_default().push(step.1);
        }
        free
    }

    fn pin(&mut self, line: &Line) {
        if let Some(step) = line.last_move().filter(|&step| self.admit(step)) {
            self.pinned.insert(step.0);
            self.pins.push(line.clone());
        }
    }

    /// Says whether the book will have the entry's move.
    fn keep(&mut self, entry: Entry) -> bool {
        let step = entry.step().map(|(position, play)| (PositionId::of(&position), play));
        if step.is_none_or(|step| self.admit(step)) {
            self.entries.push(entry);
        }
        step.is_none_or(|step| self.has(step))
    }

    fn close(&mut self) {
        self.closed.extend(self.moves.keys());
    }

    /// Makes entries of a pin and of our moves on the way to it. If that way is barred, bans the
    /// pin's rivals instead, and says no.
    fn lead_to(&mut self, line: &Line, roots: &FxHashSet<PositionId>) -> bool {
        let steps: Vec<(Chess, Move)> = line.steps().collect();
        let step = |at: usize| (PositionId::of(&steps[at].0), steps[at].1);
        let end = steps.len() - 1;
        let root = (0..=end).rfind(|&at| roots.contains(&step(at).0));
        let way: Vec<usize> = (root.unwrap_or(0)..end)
            .filter(|at| at % 2 == end % 2 && !self.has(step(*at)))
            .collect();
        let barred =
            |&at: &usize| self.pinned.contains(&step(at).0) || self.banned.contains(&step(at));
        if root.is_none() || way.iter().any(barred) {
            for rival in steps[end].0.legal_moves() {
                self.ban(&line.prefix(end).then(rival));
            }
            return false;
        }
        for at in way {
            self.moves.entry(step(at).0).or_default().push(steps[at].1);
            self.entries.push(Entry::new(line.prefix(at), steps[at].1, 1));
        }
        self.entries.push(Entry::new(line.prefix(end), steps[end].1, 1));
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn preferences(pins: &[&str], bans: &[&str]) -> Preferences {
        let lines = |lines: &[&str]| lines.iter().map(|line| line.parse().unwrap()).collect();
        Preferences { pins: lines(pins), bans: lines(bans) }
    }

    fn given(build: &Build, edits: &[Preferences]) -> (Vec<String>, Constraints) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        for (row, edit) in edits.iter().enumerate() {
            store.table("preferences").put(row.to_string(), edit).unwrap();
        }
        let given = Constraints::new(build, &store).unwrap();
        (given.book.entries.iter().map(Entry::to_string).collect(), given)
    }

    #[test]
    fn flags_override_the_editor_which_can_be_ignored() {
        let edits =
            [preferences(&["e4 e5", "c4 c5"], &["d4 d5"]), preferences(&["g3 g6"], &["b3 e5"])];
        let mut build =
            Build { preferences: preferences(&["e4 c5", "d4 d5"], &["c4 c5"]), ..Build::default() };
        build.edits.books = vec!["0".into(), "1".into()];
        let (entries, merged) = given(&build, &edits);
        assert_eq!(entries, ["1. e4 c5", "1. d4 d5", "1. g3 g6"]);
        assert_eq!(merged.bans, preferences(&[], &["c4 c5", "b3 e5"]).bans);
        build.ignore_edits = true;
        assert_eq!(given(&build, &edits).0, ["1. e4 c5", "1. d4 d5"]);
    }

    #[test]
    fn a_pin_brings_the_way_to_it_unless_that_is_barred() {
        let pins = preferences(&["e4 c5 Nf3 d6", "d4 d5 c4 e6", "e4"], &["d4 d5"]);
        let (entries, given) = given(&Build { preferences: pins, ..Build::default() }, &[]);
        assert_eq!(entries, ["1. e4 c5", "1. e4 c5 2. Nf3 d6"]);
        assert!(given.bans.contains(&"d4 d5 c4 c6".parse().unwrap()));
        assert!(!given.bans.contains(&"d4 d5 c4 e6".parse().unwrap()));
        assert_eq!(given.warnings.len(), 2);
    }
}
