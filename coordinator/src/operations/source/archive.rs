//! Opens whatever compression a file has, known by its first bytes and not by its name.
//!
//! An error of the kind `Unsupported` means that a sound file is of a kind that is not read. Any
//! other that does not come from the input means that the file is damaged.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufReader, Read, Seek},
    path::Path,
};

use tabiya_shared::{message, message::Message, text::excerpt};
use zip::result::ZipError;

/// Archives within archives.
const MAX_DEPTH: usize = 4;

/// The endings of the archives that are read.
pub(super) const ENDINGS: [&str; 7] = ["zst", "zstd", "gz", "bz2", "zip", "tar", "tgz"];

/// Archives that are not, each with its first bytes.
const UNREAD: [(&str, &[u8]); 4] = [
    ("7z", b"7z\xBC\xAF"),
    ("xz", b"\xFD7zXZ"),
    ("rar", b"Rar!\x1A"),
    ("lz4", b"\x04\x22\x4D\x18"),
];

/// Other programs' databases of games, by the ending of their main file.
const DATABASES: [(&str, &[&str]); 2] =
    [("ChessBase", &["cbh", "cbv", "cbz", "cbone", "2cbh"]), ("Scid", &["si3", "si4", "si5"])];

type Content<'a> = io::Result<&'a mut dyn Read>;

/// What is met on the way through a file.
pub enum Part<'a> {
    /// A member of an archive begins.
    Member(&'a str),
    /// A file that is no archive, with its first bytes, from within `depth` archives.
    File { start: &'a [u8], whole: &'a mut dyn Read, depth: usize },
    /// The member that began last, or else the whole, is of a kind that is not read.
    Unread(Message),
}

pub struct Visitor<'a> {
    /// Whether to read a member that is so named.
    pub wants: &'a dyn Fn(&Path) -> bool,
    /// Where a zip archive is copied to, since it is read from its end.
    pub folder: &'a Path,
    /// An error from this stops the reading.
    pub take: &'a mut dyn FnMut(Part<'_>) -> io::Result<()>,
}

/// Whether `path` ends in one of `endings`, in any letter case.
pub(super) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Whether a file so named may hold games that cannot be read, which the user should hear of.
pub(super) fn is_unread(path: &Path) -> bool {
    has_ending(path, &UNREAD.map(|(ending, _)| ending)) || refuse_database(path).is_err()
}

/// Fails for another program's database, which only its name gives away.
pub fn refuse_database(path: &Path) -> io::Result<()> {
    match DATABASES.iter().find(|(_, endings)| has_ending(path, endings)) {
        Some((program, _)) => Err(unsupported(message!("archive-database", program))),
        None => Ok(()),
    }
}

/// Hands `visitor` all that can be read of `input`, even if an error follows.
pub fn walk(input: &mut dyn Read, visitor: &mut Visitor, depth: usize) -> io::Result<()> {
    if depth > MAX_DEPTH {
        return Err(io::Error::other(message!("archive-too-deep", limit = MAX_DEPTH)));
    }
    let mut start = Vec::new();
    if let Err(cause) = input.take(4096).read_to_end(&mut start) {
        if depth > 0 && !start.is_empty() {
            (visitor.take)(Part::File { start: &start, whole: &mut start.as_slice(), depth })?;
        }
        return Err(cause);
    }
    if let Some((kind, _)) = UNREAD.iter().find(|(_, mark)| start.starts_with(mark)) {
        return Err(unsupported(message!("archive-kind", kind)));
    }
    let mut whole = BufReader::with_capacity(64 << 10, start.as_slice().chain(input));
    match start.as_slice() {
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            walk(&mut zstd::Decoder::with_buffer(whole)?, visitor, depth + 1).map_err(explain_zstd)
        }
        [0x1F, 0x8B, ..] => {
            walk(&mut flate2::bufread::MultiGzDecoder::new(whole), visitor, depth + 1)
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
            walk(&mut bzip2::bufread::MultiBzDecoder::new(whole), visitor, depth + 1)
        }
        [b'P', b'K', 3, 4, ..] => {
            let mut file = tempfile::tempfile_in(visitor.folder)?;
            io::copy(&mut whole, &mut file)?;
            zip_members(file, visitor, depth + 1)
        }
        start if matches!(start.get(257..263), Some(b"ustar\0" | b"ustar ")) => {
            for entry in tar::Archive::new(whole).entries()? {
                let mut entry = entry?;
                let name = entry.path()?.to_string_lossy().into_owned();
                member(&name, Ok(&mut entry), visitor, depth + 1)?;
            }
            Ok(())
        }
        start => (visitor.take)(Part::File { start, whole: &mut whole, depth }),
    }
}

/// Zstandard's own limit on a window keeps the memory small, but its error passes for damage.
pub fn explain_zstd(cause: io::Error) -> io::Error {
    // The crate keeps only the library's name for an error, whose code is negated.
    const WINDOW_TOO_LARGE: usize = 16_usize.wrapping_neg();
    if cause.to_string() != zstd::zstd_safe::get_error_name(WINDOW_TOO_LARGE) {
        return cause;
    }
    unsupported(message!("archive-window", command = "zstd -d --long=31"))
}

fn zip_members(mut file: File, visitor: &mut Visitor, depth: usize) -> io::Result<()> {
    if let Ok(mut archive) = zip::ZipArchive::new(BufReader::new(&file)) {
        for place in 0..archive.len() {
            let name = archive.name_for_index(place).unwrap_or_default().to_owned();
            match archive.by_index(place) {
                Ok(mut content) => member(&name, Ok(&mut content), visitor, depth)?,
                Err(ZipError::UnsupportedArchive(why)) => {
                    let why = why.to_lowercase();
                    let cause = unsupported(message!("archive-zip-feature", why));
                    member(&name, Err(cause), visitor, depth)?
                }
                Err(cause) => return Err(cause.into()),
            }
        }
        return Ok(());
    }
    // The list of files is at the end, so a cut archive can only be read from the front.
    file.rewind()?;
    let mut front = BufReader::new(file);
    let damaged = |_| io::Error::other(message!("archive-zip-cut"));
    while let Some(mut content) =
        zip::read::read_zipfile_from_stream(&mut front).map_err(damaged)?
    {
        let name = content.name().to_owned();
        member(&name, Ok(&mut content), visitor, depth)?;
    }
    Err(damaged(ZipError::FileNotFound))
}

fn member(name: &str, content: Content, visitor: &mut Visitor, depth: usize) -> io::Result<()> {
    if !(visitor.wants)(Path::new(name)) {
        return Ok(());
    }
    (visitor.take)(Part::Member(name))?;
    open(Path::new(name), content, visitor, depth)
}

/// The same as [`walk`] for a file with a name. If it is of a kind that is not read, that is no
/// error, and `visitor` is told.
pub fn open(name: &Path, content: Content, visitor: &mut Visitor, depth: usize) -> io::Result<()> {
    match refuse_database(name).and(content).and_then(|all| walk(all, visitor, depth)) {
        Err(cause) if cause.kind() == io::ErrorKind::Unsupported => {
            (visitor.take)(Part::Unread(reason(cause)))
        }
        outcome => outcome,
    }
}

pub fn unsupported(cause: Message) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, cause)
}

/// The message that an error of reading carries, or else the system's or a decoder's own words.
pub fn reason(error: io::Error) -> Message {
    error.downcast().unwrap_or_else(|other| Message::Text(other.to_string()))
}

/// What to call a file within an archive.
pub fn member_name(archive: impl Display, member: &str) -> String {
    format!("{archive} ({})", excerpt(member.as_bytes()))
}

/// The warning for a `file` of a kind that is not read.
pub fn not_read(file: &str, cause: Message) -> Message {
    message!("source-not-read", file, cause)
}
