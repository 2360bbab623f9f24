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
use tabiya_proto::games::Parse;
use tabiya_shared::pgn::Selection;

use super::{
    download::Download,
    unpacking::{Sink, unpack},
};
use crate::{
    context::Context,
    error::{Error, Kind, Result},
    jobs::Ticket,
    operations::source::{Location, Source},
};

/// A smaller file is read again every time, which is quick and safer than trusting its date.
const STAMPED_FROM_BYTES: u64 = 8 << 20;

/// What the reader tells the collector, in order.
pub enum Event {
    /// The next source begins. Its stamp changes whenever its bytes or the settings do.
    Source {
        stamp: Option<String>,
    },
    /// The next source is as it was when it was last read whole.
    Unchanged,
    /// A file of a zip archive begins.
    Member(String),
    /// A slice, and how many bytes of the source it brings to an end.
    Slice(Ticket<tabiya_proto::games::ParsedSlice>, u64),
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
        let Opened { mut input, mut length, version } =
            open(source, context).map_err(unreadable)?;
        if let Location::File(path) = &source.location
            && let Some(fixed) = context.store.fixed_length(path)?
        {
            (input, length) = (Box::new(input.take(fixed)), Some(fixed));
        }
        if sizes[place] != length {
            sizes[place] = length;
            context.progress.set_total(sizes.iter().copied().sum());
        }
        let stamp = length
            .filter(|&length| length >= STAMPED_FROM_BYTES)
            .zip(version)
            .map(|stamp| serde_json::json!([stamp, selection]).to_string());
        let unchanged = stamp.is_some() && stamp == *last_stamp;
        if link
            .events
            .send(if unchanged { Event::Unchanged } else { Event::Source { stamp } })
            .is_err()
        {
            return Ok(());
        }
        if unchanged {
            context.progress.advance(length.unwrap_or(0));
            continue;
        }
        let taken = Cell::new(0);
        let mut input = Watched { input, taken: &taken, failure: None };
        let mut submitter = Submitter { context, selection, link: &mut link, taken: &taken };
        let outcome = unpack(&mut input, &mut submitter, 0);
        // A failure to read is an error, where bytes that make no sense are only a warning.
        let damage = match (input.failure, outcome) {
            (Some(cause), _) => return Err(unreadable(cause)),
            (None, Err(cause)) if cause.raw_os_error().is_some() => {
                return Err(Error::io("unpack", Path::new(&source.name), cause));
            }
            (None, outcome) => outcome.err().map(|cause| cause.to_string()),
        };
        if link.events.send(Event::End(damage)).is_err() {
            return Ok(());
        }
    }
    Ok(())
}

struct Opened {
    input: Box<dyn Read>,
    length: Option<u64>,
    version: Option<String>,
}

fn open(source: &Source, context: &Context) -> io::Result<Opened> {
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
            }
        }
        Location::Url(url) => {
            let download = Download::start(url, &context.progress)?;
            Opened {
                length: download.length,
                version: download.version.clone(),
                input: Box::new(download),
            }
        }
        Location::Stdin => Opened { input: Box::new(io::stdin()), length: None, version: None },
    })
}

/// Counts the bytes of a source, and keeps its own error apart from those of the decoders above it.
struct Watched<'a> {
    input: Box<dyn Read>,
    taken: &'a Cell<u64>,
    failure: Option<io::Error>,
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
}

impl Submitter<'_> {
    fn send(&self, event: Event) -> io::Result<()> {
        self.link.events.send(event).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Sink for Submitter<'_> {
    fn member(&mut self, name: &str) -> io::Result<()> {
        self.send(Event::Member(name.into()))
    }

    fn slice(&mut self, slice: Bytes, compressed: bool) -> io::Result<()> {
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

    fn openings(&mut self, table: Vec<u8>) -> io::Result<()> {
        self.send(Event::Openings(table))
    }

    fn spool(&mut self) -> io::Result<File> {
        tempfile::tempfile_in(self.context.store.folder())
    }
}
