//! Turns sources into parse jobs.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read},
    path::Path,
    sync::mpsc::{Receiver, SyncSender},
    time::UNIX_EPOCH,
};

use bytes::Bytes;
use bytesize::ByteSize;
use tabiya_proto::games::Parse;
use tabiya_shared::pgn::Selection;

use super::{
    content,
    download::{
        Download, Identity, Patience,
        checkpoint::{Checkpoint, Offset},
    },
    unpacking::{Sink, unpack, unpack_rest},
};
use crate::{
    context::Context,
    error::{Error, Kind, Result},
    jobs::Ticket,
    operations::source::{Location, Source, archive},
};

/// A smaller file is read again every time, which is quick and safer than trusting its date.
const STAMPED_FROM_BYTES: u64 = 8 << 20;

/// Part of a file's stamp, and raised when the reader learns to count games that it used to skip.
const READER_VERSION: u32 = 3;

/// What the reader tells the collector, in order.
pub enum Event {
    /// The next source begins. Its stamp changes whenever its bytes or the settings do.
    Source {
        stamp: Option<String>,
        /// Where it goes on from, if not from its start.
        resumed: Option<Box<Checkpoint>>,
    },
    /// The next source is as it was when it was last read whole.
    Unchanged,
    /// A file of an archive begins.
    Member(String),
    /// A slice, and how many bytes of the source it brings to an end.
    Slice(Ticket<tabiya_proto::games::ParsedSlice>, u64),
    /// A download could go on from the end of the last slice.
    Resumable(Offset),
    /// The source or its member is of a kind that is not read, for this reason.
    Unread(String),
    Openings(Vec<u8>),
    /// The source ends; with the reason, if it is cut short or damaged.
    End(Option<String>),
}

/// The reader's end of its link to the collector.
pub struct Link {
    pub events: SyncSender<Event>,
    /// One message for each slice that the collector is done with.
    pub done: Receiver<()>,
    pub under_way: usize,
}

/// Reads each source unless its stamp is the one given with it. Stops once nobody listens.
pub fn read(
    context: &Context,
    selection: &Selection,
    sources: &[(Source, Option<String>)],
    mut link: Link,
) -> Result<()> {
    let size = |source: &Source| match &source.location {
        Location::File(path) => {
            path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
        }
        _ => None,
    };
    let mut sizes: Vec<Option<u64>> = sources.iter().map(|(source, _)| size(source)).collect();
    context.progress.stage("Reading games", "bytes", sizes.iter().copied().sum());
    for (place, (source, last_stamp)) in sources.iter().enumerate() {
        let unreadable = |cause| match source.location {
            Location::Url(_) => {
                Kind::Unavailable.error(format!("cannot download {}: {cause}", source.name))
            }
            _ => Error::io("read", Path::new(&source.name), cause),
        };
        let is_url = matches!(source.location, Location::Url(_));
        let stamp_of = |Identity { length, version }: &Identity| {
            let mark = length.zip(version.as_ref())?;
            let reader = (!is_url).then_some(READER_VERSION.into());
            let stamp = [serde_json::json!(mark), serde_json::json!(selection)];
            Some(serde_json::Value::from_iter(stamp.into_iter().chain(reader)).to_string())
        };
        let mut resumed = last_stamp.as_deref().and_then(Checkpoint::from_stamp).map(Box::new);
        let from = resumed.as_ref().map(|checkpoint| checkpoint.offset.clone());
        let is_same = |file: &Identity| stamp_of(file) == from.as_ref().map(|at| at.stamp.clone());
        let Opened { mut input, mut length, version, offset } =
            open_at(source, from.as_ref().map_or(0, |at| at.bytes), is_same, context)
                .map_err(unreadable)?;
        resumed = resumed.filter(|_| offset > 0);
        if let Location::File(path) = &source.location
            && let Some(fixed) = context.store.fixed_length(path)?
        {
            (input, length) = (Box::new(input.take(fixed)), Some(fixed));
        }
        if sizes[place] != length {
            sizes[place] = length;
            context.progress.set_total(sizes.iter().copied().sum());
        }
        let stamp = stamp_of(&Identity { length, version });
        let resumable = stamp.clone().filter(|_| is_url);
        let stamp = stamp.filter(|_| length >= Some(STAMPED_FROM_BYTES));
        let unchanged = stamp.is_some() && stamp == *last_stamp;
        if link
            .events
            .send(if unchanged { Event::Unchanged } else { Event::Source { stamp, resumed } })
            .is_err()
        {
            return Ok(());
        }
        if unchanged {
            context.progress.advance(length.unwrap_or(0));
            continue;
        }
        if offset > 0 {
            let (name, done) = (&source.name, ByteSize(offset));
            context.progress.note(format!("{name} goes on after the {done} that were read before"));
        }
        let taken = Cell::new(offset);
        let mut input = Watched { input, taken: &taken, failure: None };
        let mut submitter = Submitter {
            context,
            selection,
            link: &mut link,
            taken: &taken,
            offset: resumable.map(|stamp| Offset { stamp, bytes: offset, compressed: false }),
            is_first: offset == 0,
        };
        let outcome = match from.filter(|_| offset > 0) {
            Some(from) => unpack_rest(&mut input, &mut submitter, from.compressed),
            None => archive::refuse_database(Path::new(&source.name))
                .and_then(|()| unpack(&mut input, &mut submitter)),
        };
        // A failure to read is an error, where bytes that make no sense are only a warning.
        let damage = match (input.failure, outcome) {
            (Some(cause), _) => return Err(unreadable(cause)),
            (None, Err(cause)) if cause.raw_os_error().is_some() => {
                return Err(Error::io("unpack", Path::new(&source.name), cause));
            }
            (None, Err(cause)) if cause.kind() == io::ErrorKind::Unsupported => {
                submitter.unread(cause).ok();
                None
            }
            (None, outcome) => outcome.err().map(|cause| cause.to_string()),
        };
        if link.events.send(Event::End(damage)).is_err() {
            return Ok(());
        }
    }
    Ok(())
}

pub(super) struct Opened {
    pub input: Box<dyn Read>,
    pub length: Option<u64>,
    version: Option<String>,
    /// Where in the source the input begins.
    offset: u64,
}

/// Opens a source at its start, or a download at `offset` if it can and `is_same` knows the file.
pub(super) fn open_at(
    source: &Source,
    offset: u64,
    is_same: impl Fn(&Identity) -> bool,
    context: &Context,
) -> io::Result<Opened> {
    Ok(match &source.location {
        Location::File(path) => {
            let file = File::open(path)?;
            let about = file.metadata()?;
            let version = about
                .modified()
                .ok()
                .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
                .map(|age| age.as_nanos().to_string());
            Opened {
                input: Box::new(file),
                length: about.is_file().then_some(about.len()),
                version,
                offset: 0,
            }
        }
        Location::Url(url) => {
            let download =
                Download::start(url, offset, is_same, Patience::default(), &context.progress)?;
            let (Identity { length, version }, offset) =
                (download.identity.clone(), download.offset);
            Opened { input: Box::new(download), length, version, offset }
        }
        Location::Stdin => {
            Opened { input: Box::new(io::stdin()), length: None, version: None, offset: 0 }
        }
    })
}

/// Counts the bytes of a source, and keeps its own error apart from those of the decoders above it.
pub(super) struct Watched<'a> {
    pub input: Box<dyn Read>,
    pub taken: &'a Cell<u64>,
    pub failure: Option<io::Error>,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.input.read(buffer) {
            Ok(length) => {
                self.taken.update(|taken| taken + length as u64);
                Ok(length)
            }
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => Err(cause),
            Err(cause) => Err(self.failure.insert(cause).kind().into()),
        }
    }
}

struct Submitter<'a> {
    context: &'a Context,
    selection: &'a Selection,
    link: &'a mut Link,
    taken: &'a Cell<u64>,
    /// How far the slices have come, in a download that can be resumed.
    offset: Option<Offset>,
    /// Whether the next slice is the start of a source that is one file.
    is_first: bool,
}

impl Submitter<'_> {
    fn send(&self, event: Event) -> io::Result<()> {
        self.link.events.send(event).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Sink for Submitter<'_> {
    fn member(&mut self, name: &str) -> io::Result<()> {
        self.is_first = false;
        self.send(Event::Member(name.into()))
    }

    fn slice(&mut self, slice: Bytes, compressed: bool) -> io::Result<()> {
        if std::mem::take(&mut self.is_first) {
            content::refuse_other(&slice, compressed)
                .map_err(|cause| io::Error::new(io::ErrorKind::Unsupported, cause))?;
        }
        // Workers come and go, so the number of slices that keeps them busy does too.
        while self.link.under_way >= 2 * self.context.jobs.slots() + 2 {
            self.link.done.recv().map_err(|_| io::ErrorKind::BrokenPipe)?;
            self.link.under_way -= 1;
        }
        self.link.under_way += 1;
        let ticket = self.context.jobs.submit(Parse {
            slice,
            compressed,
            selection: self.selection.clone(),
        });
        self.send(Event::Slice(ticket, self.taken.take()))
    }

    fn verbatim(&mut self, slice: Bytes, compressed: bool) -> io::Result<()> {
        let length = slice.len() as u64;
        self.slice(slice, compressed)?;
        let Some(offset) = &mut self.offset else { return Ok(()) };
        (offset.bytes, offset.compressed) = (offset.bytes + length, compressed);
        let event = Event::Resumable(offset.clone());
        self.send(event)
    }

    fn unread(&mut self, cause: io::Error) -> io::Result<()> {
        self.send(Event::Unread(cause.to_string()))
    }

    fn openings(&mut self, table: Vec<u8>) -> io::Result<()> {
        self.send(Event::Openings(table))
    }

    fn spool(&mut self) -> io::Result<File> {
        tempfile::tempfile_in(self.context.store.folder())
    }
}
