//! Finds what would make a device miss an entry, or play the wrong move.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use shakmaty::{Chess, Position};

use super::{
    Book, Document, Entry, Lookup, Session, StoredKey,
    finding::{Finding, FindingKind::*, Problem},
    label, reachable,
};
use crate::{keys::Keys, message, notation, text::excerpt};

/// The outcome of [`Document::verify`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verification {
    /// The entries that a game can come to.
    pub reachable: usize,
    /// What must be mended, by kind.
    pub faults: Vec<Finding>,
    /// What may be meant, or is unlikely to matter.
    pub warnings: Vec<Finding>,
}

impl Document {
    /// Checks the book as a device with `keys` would use it.
    pub fn verify(&self, keys: &Keys) -> Verification {
        let entries = &self.book.entries;
        let positions: Vec<_> = entries.iter().map(Entry::position).collect();
        let mut verifier = Verifier { entries, positions: &positions, keys, findings: Vec::new() };
        verifier.check_file(self);
        let reached = verifier.play(&self.book);
        verifier.check_entries(&reached);
        if let Some(session) = &self.session {
            verifier.check_session(session);
        }
        verifier.findings.sort_by_key(|finding| finding.kind);
        let is_warning = |one: &Finding| matches!(one.kind, SharedKey | NeverPlayed);
        let (warnings, faults) = verifier.findings.into_iter().partition(is_warning);
        Verification { reachable: reached.len(), faults, warnings }
    }
}

struct Verifier<'a> {
    entries: &'a [Entry],
    positions: &'a [Option<Chess>],
    keys: &'a Keys,
    findings: Vec<Finding>,
}

impl Verifier<'_> {
    fn report(&mut self, index: usize, kind: super::FindingKind, problem: impl Problem) {
        let label = self.entries[index].to_string();
        self.findings.push(Finding { entry: Some(index), label, ..Finding::new(kind, problem) });
    }

    fn check_file(&mut self, document: &Document) {
        let rows = self.entries.len();
        if rows == 0 {
            self.findings.push(Finding::new(Empty, || message!("verify-empty")));
        }
        if let Some(size) = document.declared_size.filter(|&size| size != rows as u64) {
            self.findings
                .push(Finding::new(WrongSize, move || message!("verify-size", size, rows)));
        }
        // A session is sorted when it is exported, so its own order does not matter.
        for index in (1..rows).filter(|_| !document.format.has_positions()) {
            if self.entries[index].key < self.entries[index - 1].key {
                self.report(index, Unsorted, || message!("verify-unsorted"));
            }
        }
    }

    /// Which entries a game comes to.
    fn play(&mut self, book: &Book) -> FxHashSet<usize> {
        let lookup = Lookup::new(book, self.keys);
        let mut shared = FxHashSet::default();
        reachable(&book.roots, |visit| {
            let mut entries = Vec::new();
            for hit in lookup.hits(visit.position) {
                let m = hit.code.to_move(visit.position);
                let own = self.positions[hit.entry].as_ref();
                if own.is_none_or(|own| is_alike(own, visit.position)) {
                    entries.push((hit.entry, m.filter(|_| hit.weight > 0)));
                } else if m.is_some() && shared.insert(hit.entry) {
                    let line = label(&visit.line());
                    self.report(hit.entry, SharedKey, move || message!("verify-shared-key", line));
                }
            }
            entries
        })
    }

    fn check_entries(&mut self, reached: &FxHashSet<usize>) {
        let mut counts: FxHashMap<StoredKey, usize> = FxHashMap::default();
        for key in self.entries.iter().filter_map(|entry| entry.key) {
            *counts.entry(key).or_default() += 1;
        }
        let mut rows = FxHashMap::default();
        let mut owners: FxHashMap<StoredKey, (usize, &Chess)> = FxHashMap::default();
        for (index, (entry, position)) in self.entries.iter().zip(self.positions).enumerate() {
            let mut is_keyed_wrongly = false;
            if let Some(key) = entry.key {
                let number = *rows.entry((key, entry.code)).or_insert(index) + 1;
                if number != index + 1 {
                    self.report(index, Duplicate, move || message!("verify-duplicate", number));
                }
            }
            if let (Some(key), Some(position)) = (entry.key, position) {
                let (first, owner) = *owners.entry(key).or_insert((index, position));
                if owner != position {
                    let (number, other) = (first + 1, self.entries[first].to_string());
                    let problem = move || message!("verify-collision", number, other, key);
                    self.report(index, Collision, problem);
                }
                let right = key.alike(position, self.keys);
                is_keyed_wrongly = right != key;
                if is_keyed_wrongly {
                    self.report(index, WrongKey, move || message!("verify-key", key, right));
                }
            }
            if position.as_ref().is_some_and(|position| entry.code.to_move(position).is_none()) {
                let is_shared = entry.key.is_some_and(|key| counts[&key] > 1);
                self.report(index, IllegalMove, move || match is_shared {
                    true => message!("verify-illegal-or-collision"),
                    false => message!("verify-illegal"),
                });
            }
            if !reached.contains(&index) && !is_keyed_wrongly {
                self.report(index, Unreachable, || message!("verify-unreachable"));
            }
            if entry.weight == 0 {
                self.report(index, NeverPlayed, || message!("verify-never-played"));
            }
        }
    }

    fn check_session(&mut self, session: &Session) {
        let mut known: FxHashMap<_, Vec<&Chess>> = FxHashMap::default();
        for (index, (row, position)) in session.book.iter().zip(self.positions).enumerate() {
            let at_key = known.entry(row.0).or_default();
            let Some(position) = position else { continue };
            at_key.extend((!at_key.contains(&position)).then_some(position));
            let Some(m) = row.3.to_move(position) else { continue };
            let is_wrong = |word: &&String| {
                notation::parse_move(position, word) != Ok(m)
                    && **word != row.3.to_uci().to_string()
            };
            if let Some(word) = [&row.1, &row.2].into_iter().find(is_wrong) {
                let word = excerpt(word.as_bytes());
                self.report(index, WrongSpelling, move || message!("verify-spelling", word));
            }
        }
        for (index, row) in session.lines.iter().enumerate() {
            let key = row.2;
            let finding = match (row.line().map(|line| line.end()), known.get(&key)) {
                (Err(cause), _) => {
                    Finding::new(IllegalLine, move || message!("verify-line-illegal", cause))
                }
                (Ok(_), None) => Finding::new(OrphanLine, move || message!("verify-orphan", key)),
                (Ok(end), Some(own)) if own.iter().any(|own| is_alike(own, &end)) => continue,
                (Ok(end), Some(_)) => match self.keys.key(&end) {
                    right if right == key => {
                        Finding::new(Collision, move || message!("verify-line-collision", key))
                    }
                    right => {
                        Finding::new(WrongKey, move || message!("verify-line-key", key, right))
                    }
                },
            };
            let label = excerpt(row.0.as_bytes());
            self.findings.push(Finding { line: Some(index), label, ..finding });
        }
    }
}

/// Whether the positions differ at most in en passant, which a scheme is free to ignore.
fn is_alike(a: &Chess, b: &Chess) -> bool {
    (a.board(), a.turn(), a.castles().castling_rights())
        == (b.board(), b.turn(), b.castles().castling_rights())
}
