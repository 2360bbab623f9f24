//! The bytes of a source, from a file, a download or standard input.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read},
    path::Path,
    rc::Rc,
    time::UNIX_EPOCH,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::download::{Download, Identity};
use crate::{
    error::{Error, Result},
    operations::source::{Location, Source, archive},
    progress::Progress,
};

/// Small enough to keep every worker busy on a small file, and large enough to be worth a job.
const SLICE_BYTES: u64 = 1 << 20;

/// Counts the bytes of a source, and keeps its own error apart from those of the decoders above it.
pub struct Input<'a> {
    pub identity: Identity,
    /// Where in the source the bytes begin.
    pub offset: u64,
    /// How many have been read since the count was last taken.
    pub taken: Rc<Cell<u64>>,
    source: &'a Source,
    bytes: io::Take<Box<dyn Read>>,
    failure: Option<io::Error>,
}

impl<'a> Input<'a> {
    /// Opens a source at its start, or a download at `from` if it can and `is_same` knows the file.
    pub fn open(
        source: &'a Source,
        from: u64,
        is_same: &dyn Fn(&Identity) -> bool,
        progress: &Progress,
    ) -> Result<Input<'a>> {
        let failed = |cause| unreadable(source, cause);
        let (mut identity, mut offset) = (Identity::default(), 0);
        let bytes: Box<dyn Read> = match &source.location {
            Location::File(path) => {
                let file = File::open(path).map_err(failed)?;
                let about = file.metadata().map_err(failed)?;
                let age = about.modified().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
                identity.version = age.map(|age| age.as_nanos().to_string());
                identity.length = about.is_file().then_some(about.len());
                Box::new(file)
            }
            Location::Url(url) => {
                let download = Download::start(url, from, is_same, progress).map_err(failed)?;
                (identity, offset) = (download.rest.identity.clone(), download.rest.offset);
                Box::new(download)
            }
            Location::Stdin => Box::new(io::stdin()),
        };
        let taken = Rc::new(Cell::new(offset));
        Ok(Input { identity, offset, taken, source, bytes: bytes.take(u64::MAX), failure: None })
    }

    /// Leaves out all that follows the first `length` bytes.
    pub fn truncate(&mut self, length: u64) {
        self.bytes.set_limit(length);
        self.identity.length = Some(length);
    }

    /// Gives the failure to read, if there was one. Bytes that make no sense are none.
    pub fn close(self) -> Result<()> {
        self.failure.map_or(Ok(()), |cause| Err(unreadable(self.source, cause)))
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.bytes.read(buffer) {
            Ok(length) => {
                self.taken.update(|taken| taken + length as u64);
                Ok(length)
            }
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => Err(cause),
            Err(cause) => Err(self.failure.insert(cause).kind().into()),
        }
    }
}

fn unreadable(Source { name, location }: &Source, cause: io::Error) -> Error {
    let Location::Url(_) = location else { return Error::reading(Path::new(name), cause) };
    let cause = archive::reason(cause);
    error!(Unavailable, "download-failed", name, cause)
}

/// Gives `take` all that can be read of `text`, a slice at a time, even if an error follows.
pub fn slices(
    text: &mut dyn Read,
    mut take: impl FnMut(Vec<u8>) -> io::Result<()>,
) -> io::Result<()> {
    loop {
        let mut slice = Vec::with_capacity(SLICE_BYTES as usize);
        let outcome = text.take(SLICE_BYTES).read_to_end(&mut slice);
        if !slice.is_empty() {
            take(slice)?;
        }
        if outcome? < SLICE_BYTES as usize {
            return Ok(());
        }
    }
}

/// Turns a file with this `start` into UTF-8 if it is in UTF-16, so that it can be cut into lines.
pub fn narrowed<R: Read>(start: &[u8], whole: R) -> impl Read + use<R> {
    let encoding = tabiya_shared::text::utf16(start);
    DecodeReaderBytesBuilder::new().encoding(encoding).utf8_passthru(true).build(whole)
}
