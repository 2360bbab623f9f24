//! A file that is read whole, such as a book or a list of lines, out of any archive that an ingest
//! would open.

use std::{
    borrow::Cow,
    io::{self, Read},
    path::{Path, PathBuf},
};

use tabiya_shared::{
    book::Format,
    message::Message,
    pgn::{self, Collection, Skipped},
    text,
};

use super::archive::{self, Part, Visitor, member_name, not_read};
use crate::{
    error::{Error, Result},
    files::{self, MAX_BYTES},
};

/// Archives may hold any number of files, but only so many books.
const MAX_MEMBERS: usize = 100_000;

/// What a file holds. The PGN files of one archive are joined, and so are its EPD files.
pub struct Unpacked {
    pub bytes: Vec<u8>,
    /// What the file's name says, or else its content.
    pub format: Option<Format>,
    /// What to call each file that was joined, and the lines before it.
    parts: Vec<(String, u64)>,
    /// A warning for each file of the archive that is of a kind that is not read.
    unread: Vec<Message>,
}

impl Unpacked {
    /// Reads a file of at most [`MAX_BYTES`], packed or not.
    pub fn read(path: &Path) -> Result<Unpacked> {
        Unpacked::of(path, files::read(path)?, MAX_BYTES).map_err(|error| error.at(path.display()))
    }

    /// The same for the `bytes` of a file called `name`, which may expand to `limit` bytes.
    pub fn of(name: &Path, bytes: Vec<u8>, limit: u64) -> Result<Unpacked> {
        let place = name.display().to_string();
        let mut found = Members { name: name.into(), room: limit, ..Members::default() };
        // A Polyglot book begins with a key, which may be any bytes.
        if Format::of(name).ok() != Some(Format::Polyglot) {
            let (wants, folder) = (&is_book, &std::env::temp_dir());
            let visitor = &mut Visitor { wants, folder, take: &mut |part| found.take(part) };
            archive::refuse_database(name)
                .and_then(|()| archive::walk(&mut bytes.as_slice(), visitor, 0))
                .map_err(|cause| match cause.kind() {
                    io::ErrorKind::FileTooLarge => {
                        error!(Limit, "archive-too-large", size = limit >> 20, files = MAX_MEMBERS)
                    }
                    io::ErrorKind::Unsupported => Error::invalid(archive::reason(cause)),
                    _ => error!(Invalid, "archive-damaged", cause = archive::reason(cause)),
                })?;
            if !matches!(found.files[..], [(_, None)]) {
                return found.join(name);
            }
        }
        let format = format_of(name).or_else(|| format_by_content(&bytes));
        Ok(Unpacked { bytes, format, parts: vec![(place, 0)], unread: Vec::new() })
    }

    /// The text, for a reader of games. Warns of the files that are not read.
    pub fn pgn(&self) -> Cow<'_, str> {
        self.unread.iter().for_each(|warning| tracing::warn!("{warning}"));
        text::decode(&self.bytes)
    }

    /// The games, if it is PGN, and a warning for each that is skipped.
    pub fn games(&self) -> Result<(Collection, Vec<Message>)> {
        let games = Collection::read(&self.bytes).map_err(Error::invalid)?;
        let warnings = self.warnings(&games.skipped);
        Ok((games, warnings))
    }

    /// Names each file that is not read, and the file and the line of each skipped game.
    pub fn warnings(&self, skipped: &[Skipped]) -> Vec<Message> {
        let warning = |one: &Skipped| {
            let after = self.parts.partition_point(|&(_, before)| before < one.line);
            let (place, before) = &self.parts[after.saturating_sub(1)];
            Skipped { line: one.line - before, ..one.clone() }.message().at(place)
        };
        self.unread.iter().cloned().chain(skipped.iter().map(warning)).collect()
    }
}

/// EPD is text that is not PGN, and has a line that begins with a board.
fn format_by_content(bytes: &[u8]) -> Option<Format> {
    let text = text::decode(bytes);
    if text.trim_end_matches('\0').contains('\0') {
        return None;
    }
    if pgn::is_pgn(text.as_bytes()) {
        return Some(Format::Pgn);
    }
    let mut first_words =
        text.split(['\n', '\r']).filter_map(|line| line.split_whitespace().next());
    first_words
        .any(|word| word.matches('/').count() == 7 && !word.starts_with('"'))
        .then_some(Format::Epd)
}

/// The format of `games.pgn`, and of `games.pgn.gz`.
fn format_of(name: &Path) -> Option<Format> {
    let mut name = name.to_owned();
    while archive::has_ending(&name, &archive::ENDINGS) {
        name.set_extension("");
    }
    Format::of(&name).ok()
}

fn is_book(name: &Path) -> bool {
    let is_table = archive::has_ending(name, &["tsv"]);
    super::is_wanted(name) && !is_table || !super::is_hidden(name) && format_of(name).is_some()
}

#[derive(Default)]
struct Members {
    name: PathBuf,
    /// With no content for a file that is in no archive, which the caller has already.
    files: Vec<(PathBuf, Option<Vec<u8>>)>,
    /// The members that are of a kind that is not read, each with the cause.
    unread: Vec<(String, Message)>,
    room: u64,
}

impl Members {
    /// An archive that holds games is read for those alone, as by an ingest.
    fn join(self, archive: &Path) -> Result<Unpacked> {
        let described = self.files.into_iter().map(|(name, bytes)| {
            let bytes = bytes.unwrap_or_default();
            (format_of(&name).or_else(|| format_by_content(&bytes)), name, bytes)
        });
        let mut files: Vec<_> = described.collect();
        if files.iter().any(|file| file.0 == Some(Format::Pgn)) {
            files.retain(|file| file.0 == Some(Format::Pgn));
        }
        let nothing = || match self.unread.first() {
            Some((member, cause)) => Error::invalid(cause.at(text::excerpt(member.as_bytes()))),
            None => error!(Invalid, "archive-empty"),
        };
        let format = files.first().ok_or_else(nothing)?.0;
        let is_text = matches!(format, Some(Format::Pgn | Format::Epd));
        if files.len() > 1 && !(is_text && files.iter().all(|file| file.0 == format)) {
            bail!(Invalid, "archive-several-books");
        }
        let place = archive.display().to_string();
        let warning = |(name, cause): (String, _)| not_read(&member_name(&place, &name), cause);
        let unread = self.unread.into_iter().map(warning).collect();
        let mut all = Unpacked { bytes: Vec::new(), format, parts: Vec::new(), unread };
        let mut lines = 0;
        for (_, name, bytes) in files {
            let member = member_name(&place, &name.to_string_lossy());
            all.parts.push((if name == archive { place.clone() } else { member }, lines));
            if !is_text {
                all.bytes = bytes;
                break;
            }
            let start = all.bytes.len();
            all.bytes.extend_from_slice(text::decode(&bytes).as_bytes());
            all.bytes.push(b'\n');
            lines += all.bytes[start..].iter().filter(|&&c| c == b'\n').count() as u64;
        }
        Ok(all)
    }

    fn take(&mut self, part: Part<'_>) -> io::Result<()> {
        let too_large = io::ErrorKind::FileTooLarge;
        match part {
            Part::Member(name) => self.name = name.into(),
            Part::File { depth: 0, .. } => self.files.push((self.name.clone(), None)),
            Part::File { whole, .. } => {
                let mut bytes = Vec::new();
                let length = whole.take(self.room + 1).read_to_end(&mut bytes)?;
                self.room = self.room.checked_sub(length as u64).ok_or(too_large)?;
                self.files.push((self.name.clone(), Some(bytes)));
            }
            Part::Unread(cause) => self.unread.push((self.name.display().to_string(), cause)),
        }
        let is_full = self.files.len() > MAX_MEMBERS || self.unread.len() >= MAX_MEMBERS;
        if is_full { Err(too_large.into()) } else { Ok(()) }
    }
}
