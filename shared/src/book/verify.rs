//! Finds what would make a device miss an entry, or play the wrong move.

use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{Chess, Position};

use super::{
    Document, Entry, Finding, FindingKind, Format, Lookup, Session, StoredKey, Verification,
    entry::label, reachable,
};
use crate::{keys::Keys, notation, text::excerpt};

impl Document {
    /// Checks the book as a device with `keys` would use it.
    pub fn verify(&self, keys: &Keys) -> Verification {
        let mut verification = Verification::default();
        let positions: Vec<Option<Chess>> = self.book.entries.iter().map(Entry::position).collect();
        self.check_order(&mut verification);
        let reached = self.play(keys, &positions, &mut verification);
        self.check_entries(keys, &positions, &reached, &mut verification);
        if let Some(session) = &self.session {
            self.check_rows(session, keys, &positions, &mut verification.faults);
        }
        verification.reachable = reached.len();
        verification.faults.sort_by_key(|finding| finding.kind);
        verification.warnings.sort_by_key(|finding| finding.kind);
        verification
    }

    fn check_order(&self, verification: &mut Verification) {
        let entries = &self.book.entries;
        if entries.is_empty() {
            verification
                .faults
                .push(Finding::of_book(FindingKind::Empty, "the book has no entries".into()));
        }
        if let Some(size) = self.declared_size.filter(|&size| size != entries.len() as u64) {
            let message =
                format!("the size is given as {size}, but the array has {} rows", entries.len());
            verification.faults.push(Finding::of_book(FindingKind::WrongSize, message));
        }
        // A session is sorted when it is exported, so its own order does not matter.
        for index in (1..entries.len()).filter(|_| self.format != Format::Session) {
            if entries[index].key < entries[index - 1].key {
                let what = "is unsorted: its key is below the one before, so a binary search misses entries";
                verification.faults.push(Finding::of_entry(
                    FindingKind::Unsorted,
                    index,
                    &entries[index],
                    what,
                ));
            }
        }
    }

    /// Which entries a game comes to.
    fn play(
        &self,
        keys: &Keys,
        positions: &[Option<Chess>],
        verification: &mut Verification,
    ) -> FxHashSet<usize> {
        let lookup = Lookup::new(&self.book, keys);
        let mut shared = FxHashSet::default();
        reachable(&self.book.roots, |visit| {
            let mut entries = Vec::new();
            for hit in lookup.hits(visit.position) {
                let m = hit.code.to_move(visit.position);
                let own = positions[hit.entry].as_ref();
                if own.is_none_or(|own| is_alike(own, visit.position)) {
                    entries.push((hit.entry, m.filter(|_| hit.weight > 0)));
                } else if m.is_some() && shared.insert(hit.entry) {
                    let what = format!(
                        "would also be played after {}, which has the same key",
                        label(&visit.line())
                    );
                    let entry = &self.book.entries[hit.entry];
                    verification.warnings.push(Finding::of_entry(
                        FindingKind::SharedKey,
                        hit.entry,
                        entry,
                        &what,
                    ));
                }
            }
            entries
        })
    }

    fn check_entries(
        &self,
        keys: &Keys,
        positions: &[Option<Chess>],
        reached: &FxHashSet<usize>,
        verification: &mut Verification,
    ) {
        let mut counts: FxHashMap<StoredKey, usize> = FxHashMap::default();
        for key in self.book.entries.iter().filter_map(|entry| entry.key) {
            *counts.entry(key).or_default() += 1;
        }
        let several = counts.values().filter(|&&count| count > 1).count();
        if several > 0 && self.format == Format::Array {
            let message = format!(
                "keys with several moves, of which a plain binary search finds only one: {several}"
            );
            verification.warnings.push(Finding::of_book(FindingKind::Alternatives, message));
        }
        let mut rows = FxHashMap::default();
        let mut owners: FxHashMap<StoredKey, (usize, &Chess)> = FxHashMap::default();
        for (index, (entry, position)) in self.book.entries.iter().zip(positions).enumerate() {
            let finding = |kind, what: &str| Finding::of_entry(kind, index, entry, what);
            let mut fault = |kind, what: &str| verification.faults.push(finding(kind, what));
            let mut is_keyed_wrongly = false;
            if let Some(key) = entry.key {
                let first = *rows.entry((key, entry.code)).or_insert(index);
                if first != index {
                    fault(
                        FindingKind::Duplicate,
                        &format!("is a duplicate of entry {}", first + 1),
                    );
                }
            }
            if let (Some(key), Some(position)) = (entry.key, position) {
                let (first, owner) = *owners.entry(key).or_insert((index, position));
                if owner != position {
                    let other = &self.book.entries[first];
                    fault(
                        FindingKind::Collision,
                        &format!(
                            "collides with entry {} ({other}): both have the key {key}",
                            first + 1
                        ),
                    );
                }
                let right = key.alike(position, keys);
                is_keyed_wrongly = right != key;
                if is_keyed_wrongly {
                    fault(
                        FindingKind::WrongKey,
                        &format!("has the key {key}, but its line gives {right}"),
                    );
                }
            }
            if position.as_ref().is_some_and(|position| entry.code.to_move(position).is_none()) {
                let is_shared = entry.key.is_some_and(|key| counts[&key] > 1);
                let or =
                    if is_shared { ", or is for another position whose key collides" } else { "" };
                fault(FindingKind::IllegalMove, &format!("is an illegal move{or}"));
            }
            if !reached.contains(&index) && !is_keyed_wrongly {
                fault(FindingKind::Unreachable, "is unreachable by book moves");
            }
            if entry.weight == 0 {
                verification.warnings.push(finding(
                    FindingKind::NeverPlayed,
                    "has the weight 0, and is never played",
                ));
            }
        }
    }

    fn check_rows(
        &self,
        session: &Session,
        keys: &Keys,
        positions: &[Option<Chess>],
        faults: &mut Vec<Finding>,
    ) {
        let mut known: FxHashMap<_, Vec<&Chess>> = FxHashMap::default();
        for (index, (row, position)) in session.book.iter().zip(positions).enumerate() {
            let at_key = known.entry(row.0).or_default();
            let Some(position) = position else { continue };
            at_key.extend((!at_key.contains(&position)).then_some(position));
            let Some(m) = row.3.to_move(position) else { continue };
            if let Some(word) = [&row.1, &row.2].into_iter().find(|word| {
                notation::parse_move(position, word) != Ok(m)
                    && **word != row.3.to_uci().to_string()
            }) {
                let what =
                    format!("is spelt `{}`, which is not that move", excerpt(word.as_bytes()));
                faults.push(Finding::of_entry(
                    FindingKind::WrongSpelling,
                    index,
                    &self.book.entries[index],
                    &what,
                ));
            }
        }
        for (index, row) in session.lines.iter().enumerate() {
            let key = row.2;
            let (kind, what) = match (row.line().map(|line| line.end()), known.get(&key)) {
                (Err(cause), _) => (FindingKind::IllegalLine, format!("cannot be played: {cause}")),
                (Ok(_), None) => {
                    (FindingKind::OrphanLine, format!("has the key {key}, which matches no entry"))
                }
                (Ok(end), Some(own)) if own.iter().any(|own| is_alike(own, &end)) => continue,
                (Ok(end), Some(_)) if keys.key(&end) == key => (
                    FindingKind::Collision,
                    format!("collides with another position under the key {key}"),
                ),
                (Ok(end), Some(_)) => (
                    FindingKind::WrongKey,
                    format!("has the key {key}, but its moves give {}", keys.key(&end)),
                ),
            };
            let message = format!("line {} ({}) {what}", index + 1, excerpt(row.0.as_bytes()));
            faults.push(Finding { kind, entry: None, line: Some(index), message });
        }
    }
}

/// Whether the positions differ at most in en passant, which a scheme is free to ignore.
fn is_alike(a: &Chess, b: &Chess) -> bool {
    (a.board(), a.turn(), a.castles().castling_rights())
        == (b.board(), b.turn(), b.castles().castling_rights())
}
