//! What is made of a whole book: its verification, its size and its files.

use std::collections::BTreeMap;

use serde::Serialize;
use tabiya_shared::{
    book::{DeviceBook, Document, Finding, FindingKind, Format, Layout, Verification, Written},
    message::Message,
    text::excerpt,
};

use super::{draft::Draft, listing::Shown, records::Origin};
use crate::{
    error::{Error, Result},
    operations::books::{self, Files, Platform},
};

/// Findings of one kind that are listed.
const LISTED: usize = 100;

/// A book at one moment, to work on without holding up edits.
pub struct Snapshot {
    pub document: Document,
    pub origin: Origin,
    is_edited: bool,
}

#[derive(Serialize)]
pub struct Verified {
    pub ok: bool,
    entries: usize,
    reachable: usize,
    findings: Vec<Findings>,
}

#[derive(Serialize)]
struct Findings {
    kind: FindingKind,
    fault: bool,
    total: usize,
    listed: Vec<Found>,
}

#[derive(Serialize)]
struct Found {
    #[serde(flatten)]
    shown: Option<Shown>,
    key: Option<String>,
    message: Message,
}

impl Snapshot {
    pub fn of(draft: &Draft) -> Snapshot {
        let is_edited = !draft.rows.changes().is_empty();
        Snapshot { document: draft.rows.document(), origin: draft.origin.clone(), is_edited }
    }

    /// Checks the file as it is or, once it is edited, as it would be saved.
    pub fn verify(mut self) -> Verified {
        if self.is_edited && self.document.session.is_none() {
            // Saving mends the order and the declared size.
            self.document = self.document.book.into();
        }
        let (book, keys) = (&self.document.book, &self.origin.keys);
        let Verification { reachable, faults, warnings } = self.document.verify(keys);
        let mut findings = Vec::new();
        for (all, fault) in [(&faults, true), (&warnings, false)] {
            for alike in all.chunk_by(|a, b| a.kind == b.kind) {
                let listed = alike.iter().take(LISTED).map(|one| self.found(one)).collect();
                findings.push(Findings { kind: alike[0].kind, fault, total: alike.len(), listed });
            }
        }
        // Whatever its own format, the book is exported as an array.
        findings.extend(self.alternatives());
        Verified { ok: faults.is_empty(), entries: book.entries.len(), reachable, findings }
    }

    /// The keys with several moves. Each is shown by its first, and its message has the others.
    fn alternatives(&self) -> Option<Findings> {
        let (mut by_key, keys) = (BTreeMap::<_, Vec<_>>::new(), &self.origin.keys);
        for entry in &self.document.book.entries {
            by_key.entry(entry.shown_key(keys).map(|key| key.to_string())).or_default().push(entry);
        }
        by_key.retain(|_, entries| entries.len() > 1);
        let total = by_key.len();
        let listed = by_key.into_iter().take(LISTED).map(|(key, entries)| {
            let others = Vec::from_iter(entries[1..].iter().map(ToString::to_string)).join(", ");
            Found { shown: Some(Shown::entry(entries[0])), key, message: Message::Text(others) }
        });
        let (kind, listed) = (FindingKind::Alternatives, listed.collect());
        (total > 0).then_some(Findings { kind, fault: false, total, listed })
    }

    fn found(&self, finding: &Finding) -> Found {
        let Document { book, session, .. } = &self.document;
        let entry = finding.entry.map(|index| &book.entries[index]);
        let row = finding.line.and_then(|index| session.as_ref()?.lines.get(index));
        let key = entry.and_then(|entry| entry.shown_key(&self.origin.keys));
        Found {
            shown: entry.map(Shown::entry).or_else(|| Some(Shown::new(&row?.line().ok()?))),
            key: key.map(|key| key.to_string()).or(row.map(|row| row.2.to_string())),
            message: finding.message(),
        }
    }

    /// Bytes of flash by layout, or nothing for one that the book is too large for.
    pub fn size(self) -> BTreeMap<String, Option<usize>> {
        let keys = &self.origin.keys;
        let book = self.document.book.with_transpositions(keys);
        let bytes = |layout: Layout| Some(layout.size(&book, keys)).filter(|&n| n != usize::MAX);
        Layout::all().map(|layout| (layout.to_string(), bytes(layout))).collect()
    }

    pub fn device_book(self) -> DeviceBook {
        let keys = &self.origin.keys;
        DeviceBook::new(&self.document.book.with_transpositions(keys), keys)
    }

    /// All that a build writes but its report, for its folder's platform or else for `platform`.
    pub fn render_all(self, layout: Layout, platform: Platform) -> Result<Files> {
        if self.document.book.entries.is_empty() {
            bail!(Invalid, "editor-empty");
        }
        let Origin { keys, symbol, .. } = &self.origin;
        if self.document.book.has_foreign_keys(keys) {
            bail!(Invalid, "editor-foreign-firmware");
        }
        let platform = self.origin.path.as_deref().and_then(books::platform_of).unwrap_or(platform);
        let book = self.document.book.with_transpositions(keys);
        books::render(&book, keys, layout, symbol.as_ref(), platform)
    }

    /// The content of the file called `name`: the book's own, or one of the exports.
    pub fn render(self, name: &str) -> Result<Written> {
        let Snapshot { mut document, origin, .. } = self;
        let source = Layout::all().find(|&layout| origin.source_name(layout) == name);
        let own = (name == origin.name).then_some(document.format).or(source.map(Format::from));
        let format = own.map_or_else(|| export_called(name), Ok)?;
        document.book = document.book.keyed_for(format, &origin.keys);
        if format.has_device_keys() {
            document.book.check_certain(&origin.keys).map_err(Error::invalid)?;
        }
        let mut written = document.write(format, &origin.keys)?;
        if written.entries == 0 && format.layout().is_some() {
            bail!(Invalid, "editor-empty");
        }
        if own.is_some() {
            written.bytes = origin.with_symbols(written.bytes, format);
        }
        Ok(written)
    }
}

fn export_called(name: &str) -> Result<Format> {
    let exports = || Format::list().into_iter().filter(|format| format.writable);
    let Some(export) = exports().find(|export| export.file_name == name) else {
        let name = excerpt(name.as_bytes());
        let known = exports().map(|export| export.file_name).collect::<Vec<_>>().join(", ");
        bail!(NotFound, "editor-no-export", name, known);
    };
    Ok(export.name)
}
