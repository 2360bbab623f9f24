//! What differs between two releases, and why.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move};
use tabiya_shared::{
    line::Line,
    message,
    message::Message,
    notation::{san, uci},
    position::{PositionId, fen},
    preferences::Rules,
};

use crate::{
    cache::analyses,
    error::Result,
    operations::build::{Build, Built},
    store::Store,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

/// One position whose moves differ.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub fen: String,
    /// A way there, in SAN.
    pub line: String,
    /// Its moves before, in SAN.
    pub before: Vec<String>,
    /// Its moves now.
    pub after: Vec<String>,
    /// The share of games that reach it: now, or before if it was removed.
    pub reach: f64,
    pub why: Message,
}

struct Known {
    line: Line,
    moves: Vec<Move>,
    reach: f64,
}

type Positions = BTreeMap<PositionId, Known>;

fn positions(built: &Built) -> Positions {
    let reaches: FxHashMap<_, _> =
        built.report.moves.iter().map(|m| ((m.fen.as_str(), m.uci.clone()), m.reach)).collect();
    let mut positions = Positions::new();
    for (line, (position, m)) in
        built.book.entries.iter().filter_map(|entry| entry.line.as_ref().zip(entry.step()))
    {
        let known = positions.entry(PositionId::of(&position)).or_insert_with(|| Known {
            line: line.clone(),
            moves: Vec::new(),
            reach: 0.0,
        });
        known.moves.push(m);
        known.moves.sort_by_key(|&m| uci(m));
        known.reach += reaches.get(&(fen(&position).as_str(), uci(m))).unwrap_or(&0.0);
    }
    positions
}

/// The changes from `old` to `new`, those that most games meet first.
pub(super) fn between(
    old: Option<&Built>,
    new: &Built,
    build: &Build,
    store: &Store,
) -> Result<Vec<Change>> {
    let mut preferences = vec![build.preferences.clone()];
    preferences.extend(build.edited(store)?.preferences());
    let rules = preferences.iter().filter_map(|preferences| preferences.rules().ok()).collect();
    let books = Books {
        old: old.map(positions).unwrap_or_default(),
        new: positions(new),
        rules,
        build,
        store,
    };

    let mut changes = Vec::new();
    for (id, known) in
        books.new.iter().chain(books.old.iter().filter(|(id, _)| !books.new.contains_key(id)))
    {
        let [before, after] =
            [&books.old, &books.new].map(|book| book.get(id).map_or(&[][..], |known| &known.moves));
        let kind = match (before, after) {
            _ if before == after => continue,
            ([], _) => ChangeKind::Added,
            (_, []) => ChangeKind::Removed,
            _ => ChangeKind::Changed,
        };
        let position = known.line.end();
        let why = books.why(kind, known, [before, after])?;
        let [before, after] =
            [before, after].map(|moves| moves.iter().map(|&m| san(&position, m)).collect());
        changes.push(Change {
            kind,
            fen: fen(&position),
            line: known.line.to_string(),
            before,
            after,
            reach: known.reach,
            why,
        });
    }
    changes.sort_by(|a, b| b.reach.total_cmp(&a.reach));
    Ok(changes)
}

pub(super) fn count(changes: &[Change]) -> BTreeMap<ChangeKind, usize> {
    let of = |kind| (kind, changes.iter().filter(|change| change.kind == kind).count());
    [ChangeKind::Added, ChangeKind::Removed, ChangeKind::Changed].map(of).into()
}

struct Books<'a> {
    old: Positions,
    new: Positions,
    rules: Vec<Rules>,
    build: &'a Build,
    store: &'a Store,
}

impl Books<'_> {
    fn why(&self, kind: ChangeKind, known: &Known, moves: [&[Move]; 2]) -> Result<Message> {
        let (position, [before, after]) = (&known.line.end(), moves);
        let id = PositionId::of(position);
        let [gone, come] = [(before, after), (after, before)]
            .map(|(these, those)| these.iter().copied().find(|m| !those.contains(m)));
        if let Some(m) =
            come.filter(|m| self.rules.iter().any(|rules| rules.pinned(id).contains(m)))
        {
            return Ok(message!("why-pinned", san = san(position, m)));
        }
        if let Some(m) = gone.filter(|&m| self.rules.iter().any(|rules| rules.is_banned(id, m))) {
            return Ok(message!("why-banned", san = san(position, m)));
        }
        let share = format!("{:.3}", 100.0 * known.reach);
        Ok(match kind {
            ChangeKind::Added => match switch(&known.line, &self.new, &self.old) {
                Some(line) => {
                    message!("why-follows-new", line)
                }
                None => message!("why-reached", share),
            },
            ChangeKind::Removed => match switch(&known.line, &self.old, &self.new) {
                Some(line) => message!("why-followed-old", line),
                None => message!("why-displaced", share),
            },
            ChangeKind::Changed => {
                match gone.map(|m| self.refutation(position, m)).transpose()?.flatten() {
                    Some(refutation) => refutation,
                    None => message!("why-gains-more"),
                }
            }
        })
    }

    /// What the deepest search that knows `m` has against it, if that is past the threshold.
    fn refutation(&self, position: &Chess, m: Move) -> Result<Option<Message>> {
        let stored = analyses::all_stored(self.store, position)?;
        let mut variations = Vec::new();
        for analysis in stored.iter().map(|stored| &stored.analysis) {
            variations.extend(analysis.variations.iter().map(|line| (line, analysis.depth)));
        }
        let own = variations.iter().filter(|(line, _)| line.moves.first() == Some(&m.into()));
        let both = variations.first().zip(own.max_by_key(|(_, depth)| *depth));
        let loss =
            both.map(|((best, _), (own, _))| best.eval.centipawns().0 - own.eval.centipawns().0);
        Ok(loss
            .filter(|&loss| loss > self.build.threshold().0)
            .map(|loss| message!("why-refuted", san = san(position, m), loss)))
    }
}

/// The start of `line` up to a move that `own` plays where `other` plays another.
fn switch(line: &Line, own: &Positions, other: &Positions) -> Option<Line> {
    let differs = |(position, m): (Chess, Move)| {
        let plays = |book: &Positions| {
            book.get(&PositionId::of(&position)).map(|known| known.moves.contains(&m))
        };
        plays(own) == Some(true) && plays(other) == Some(false)
    };
    Some(line.prefix(line.steps().position(differs)? + 1))
}
