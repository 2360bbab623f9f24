//! What is made of a whole book: its verification, its size and its files.

use std::{collections::BTreeMap, path::Path};

use serde::Serialize;
use tabiya_shared::{
    book::{Document, Finding, FindingKind, Format, Layout, Session, Written},
    keys::Keys,
    text::excerpt,
};

use super::{draft::Draft, listing::Shown, records::Origin};
use crate::{
    error::{Error, Kind, Result},
    operations::books::{self, Files},
};

/// Findings of one kind that are listed.
const LISTED: usize = 100;

/// The files that a book is exported as, besides its own.
fn exports() -> Vec<&'static str> {
    let others = ["book_session.json", "book.bin", "book.pgn", "book.epd"];
    Layout::all().map(Layout::file_name).chain(others).collect()
}

/// A book at one moment, to work on without holding up edits.
pub struct Snapshot {
    pub document: Document,
    pub keys: Keys,
    origin: Origin,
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
    message: String,
}

fn no_entries() -> Error {
    Error::invalid("the book has no entries, and C has no empty arrays")
}

impl Snapshot {
    pub fn of(draft: &Draft) -> Snapshot {
        let (document, keys) = (draft.rows.document(), draft.origin.keys.clone());
        Snapshot {
            document,
            keys,
            origin: draft.origin.clone(),
            is_edited: !draft.rows.changes().is_empty(),
        }
    }

    /// Checks the file as it is or, once it is edited, as it would be saved.
    pub fn verify(mut self) -> Result<Verified> {
        let array = self.document.format == Format::Array;
        if self.is_edited && self.document.session.is_none() {
            // Saving mends the order and the declared size, and a session has neither to check.
            let book = std::mem::take(&mut self.document.book);
            self.document = Session::default().into();
            (self.document.book, self.document.session) = (book, None);
        }
        let (document, mut verification) = (&self.document, self.document.verify(&self.keys));
        // Whatever its own format, the book is exported as an array.
        if (self.is_edited || !array)
            && let Ok(written) = document.book.write(Format::Array, &self.keys)
            && let Ok(exported) = Document::parse(Format::Array, &written.bytes)
        {
            let warnings = exported.verify(&self.keys).warnings.into_iter();
            verification
                .warnings
                .extend(warnings.filter(|one| one.kind == FindingKind::Alternatives));
        }
        let found = |finding: &Finding| {
            let entry = finding.entry.map(|index| &document.book.entries[index]);
            let listed = finding
                .line
                .zip(document.session.as_ref())
                .map(|(index, session)| &session.lines[index]);
            let key =
                entry.and_then(|entry| entry.shown_key(&self.keys)).map(|key| key.to_string());
            Found {
                shown: entry.map(Shown::entry).or_else(|| Some(Shown::new(&listed?.line().ok()?))),
                key: key.or(listed.map(|listed| listed.2.to_string())),
                message: finding.message.clone(),
            }
        };
        let by_kind = |all: &[Finding], fault: bool| {
            let group = |kind: &[Finding]| Findings {
                kind: kind[0].kind,
                fault,
                total: kind.len(),
                listed: kind.iter().take(LISTED).map(found).collect(),
            };
            all.chunk_by(|a, b| a.kind == b.kind).map(group).collect::<Vec<_>>()
        };
        let mut findings = by_kind(&verification.faults, true);
        findings.extend(by_kind(&verification.warnings, false));
        let entries = document.book.entries.len();
        Ok(Verified {
            ok: verification.faults.is_empty(),
            entries,
            reachable: verification.reachable,
            findings,
        })
    }

    /// Bytes of flash by layout, or nothing for one that the book is too large for.
    pub fn size(self) -> BTreeMap<String, Option<usize>> {
        let book = self.document.book.with_transpositions(&self.keys);
        let bytes =
            |layout: Layout| Some(layout.size(&book, &self.keys)).filter(|&n| n != usize::MAX);
        Layout::all().map(|layout| (layout.to_string(), bytes(layout))).collect()
    }

    /// All that a build writes but its report: the book in each format, and the firmware's files.
    pub fn render_all(self, layout: Layout) -> Result<Files> {
        if self.document.book.entries.is_empty() {
            return Err(no_entries());
        }
        let book = self.document.book.with_transpositions(&self.keys);
        books::render_named(&book, &self.keys, layout, self.origin.symbol.as_ref())
    }

    /// The content of the file called `name`: the book's own, or one of the exports.
    pub fn render(mut self, name: &str) -> Result<Written> {
        let source = Layout::all().find(|&layout| self.origin.source_name(layout) == name);
        let is_own = name == self.origin.name;
        let format = match source {
            _ if is_own => self.document.format,
            Some(layout) => layout.into(),
            None if exports().contains(&name) => Format::of(Path::new(name))?,
            None => {
                let (other, known) = (excerpt(name.as_bytes()), exports().join(", "));
                return Err(
                    Kind::NotFound.error(format!("a book has no file `{other}`, only {known}"))
                );
            }
        };
        if format.has_device_keys() {
            self.document.book = self.document.book.with_transpositions(&self.keys);
        }
        let mut written = self.document.write(format, &self.keys)?;
        if written.entries == 0 && format.layout().is_some() {
            return Err(no_entries());
        }
        if is_own || source.is_some() {
            written.bytes = self.origin.with_symbols(written.bytes, format);
        }
        Ok(written)
    }
}
