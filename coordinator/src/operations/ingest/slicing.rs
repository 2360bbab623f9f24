//! Cuts what a source holds into parse jobs and tables of openings.

use std::{
    cell::Cell,
    io::{self, Cursor, Read},
    rc::Rc,
    sync::mpsc::{Receiver, SyncSender},
};

use tabiya_proto::games::{Parse, ParsedSlice};
use tabiya_shared::{games::openings, message, message::Message, pgn::Selection, text};

use super::{
    content,
    download::checkpoint::{Checkpoint, Offset},
    input::{narrowed, slices},
};
use crate::{
    context::Context,
    jobs::Ticket,
    operations::source::{
        self,
        archive::{self, Part, Visitor},
    },
};

/// Ten times the table of all the openings that Lichess names.
const MAX_TABLE_BYTES: usize = 8 << 20;

/// A larger frame of pzstd's is expanded here instead.
const MAX_FRAME_BYTES: u32 = 16 << 20;

/// Enough of a frame to expand its first block, which has at most 128 KiB.
const FIRST_BLOCK_BYTES: u32 = 129 << 10;

/// pzstd puts this before each frame, followed by the frame's length.
const PZSTD_MARK: &[u8] = b"\x50\x2A\x4D\x18\x04\0\0\0";
const MARK_BYTES: u64 = 12;

/// What the reader tells the collector, in order.
pub enum Event {
    /// The next source begins. Its stamp changes whenever its bytes or the settings do.
    Source {
        stamp: Option<String>,
        /// Where it goes on from, if not from its start.
        resumed: Option<Box<Checkpoint>>,
        /// Whether all the bytes that it now has will follow.
        is_all: bool,
    },
    /// The next source is as it was when it was last read whole.
    Unchanged,
    /// A file of an archive begins.
    Member(String),
    /// A slice, and how many bytes of the source it brings to an end.
    Slice(Ticket<ParsedSlice>, u64),
    /// A download could go on from the end of the last slice.
    Resumable(Offset),
    /// The source or its member is of a kind that is not read, for this reason.
    Unread(Message),
    Openings(Vec<u8>),
    /// The source ends; with the reason, if it is cut short or damaged.
    End(Option<Message>),
}

/// The reader's end of its link to the collector.
pub struct Link {
    pub events: SyncSender<Event>,
    /// One message for each slice that the collector is done with.
    pub done: Receiver<()>,
    pub under_way: usize,
}

/// Submits the slices of one source. It fails with `BrokenPipe` once nobody listens.
pub struct Slicer<'a> {
    pub context: &'a Context,
    pub selection: &'a Selection,
    pub link: &'a mut Link,
    pub taken: Rc<Cell<u64>>,
    /// How far the slices have come, in a download that can be resumed.
    pub offset: Option<Offset>,
    /// Whether the next slice is the start of a source that is one file.
    pub is_first: bool,
}

impl Slicer<'_> {
    /// Submits all that can be read of `input`, even if an error follows.
    pub fn read(&mut self, input: &mut dyn Read) -> io::Result<()> {
        let mut start = Vec::new();
        input.take(MARK_BYTES).read_to_end(&mut start)?;
        let length = frame_length(&start);
        input.take(length.unwrap_or(0).min(FIRST_BLOCK_BYTES).into()).read_to_end(&mut start)?;
        let mut whole = start.as_slice().chain(input);
        if length.is_some() && expands_to_pgn(&start) {
            return self.frames(&mut whole);
        }
        let (wants, folder) = (&source::is_wanted, self.context.store.folder());
        archive::walk(&mut whole, &mut Visitor { wants, folder, take: &mut |it| self.take(it) }, 0)
    }

    /// The same for text that is not packed at all.
    pub fn plain(&mut self, input: &mut dyn Read) -> io::Result<()> {
        slices(input, |text| self.verbatim(text, false))
    }

    /// Hands on pzstd's frames as they are, so that workers share the expanding too.
    pub fn frames(&mut self, input: &mut dyn Read) -> io::Result<()> {
        loop {
            let mut frame = Vec::new();
            input.take(MARK_BYTES).read_to_end(&mut frame)?;
            if frame.is_empty() {
                return Ok(());
            }
            if let Some(length) = frame_length(&frame).filter(|&length| length <= MAX_FRAME_BYTES) {
                frame.reserve_exact(length as usize);
                let whole = input.take(length.into()).read_to_end(&mut frame)? == length as usize;
                // A frame holds four windows of text, and this byte gives a window of at most 8
                // MiB.
                if whole && frame.get(17).is_some_and(|&window| window <= 13 << 3) {
                    self.verbatim(frame, true)?;
                    continue;
                }
            }
            let mut text = zstd::Decoder::new(Cursor::new(frame).chain(input))?;
            return slices(&mut text, |text| self.submit(text, false))
                .map_err(archive::explain_zstd);
        }
    }

    /// Submits the source's next bytes as they are, so that reading could go on after them.
    fn verbatim(&mut self, slice: Vec<u8>, compressed: bool) -> io::Result<()> {
        let length = slice.len() as u64;
        self.submit(slice, compressed)?;
        let Some(offset) = &mut self.offset else { return Ok(()) };
        offset.bytes += length;
        offset.compressed = compressed;
        self.link.send(Event::Resumable(offset.clone()))
    }

    fn submit(&mut self, slice: Vec<u8>, compressed: bool) -> io::Result<()> {
        if std::mem::take(&mut self.is_first)
            && let Some(kind) = content::other_kind(&head(&slice, compressed, content::SAMPLE))
        {
            return Err(archive::unsupported(kind));
        }
        // Workers come and go, so the number of slices that keeps them busy does too.
        while self.link.under_way >= 2 * self.context.jobs.slots() + 2 {
            self.link.done.recv().map_err(|_| io::ErrorKind::BrokenPipe)?;
            self.link.under_way -= 1;
        }
        self.link.under_way += 1;
        let job = Parse { slice: slice.into(), compressed, selection: self.selection.clone() };
        self.link.send(Event::Slice(self.context.jobs.submit(job), self.taken.take()))
    }

    fn take(&mut self, part: Part<'_>) -> io::Result<()> {
        let (start, whole, depth) = match part {
            Part::File { start, whole, depth } => (start, whole, depth),
            Part::Member(name) => {
                self.is_first = false;
                return self.link.send(Event::Member(name.into()));
            }
            Part::Unread(cause) => return self.link.send(Event::Unread(cause)),
        };
        if openings::is_table(start) {
            let mut table = Vec::new();
            if whole.take(MAX_TABLE_BYTES as u64 + 1).read_to_end(&mut table)? > MAX_TABLE_BYTES {
                let limit = MAX_TABLE_BYTES >> 20;
                return Err(archive::unsupported(message!("openings-table-too-large", limit)));
            }
            return self.link.send(Event::Openings(table));
        }
        if depth == 0 && text::utf16(start).is_none() {
            return self.plain(whole);
        }
        slices(&mut narrowed(start, whole), |text| self.submit(text, false))
    }
}

impl Link {
    pub fn send(&self, event: Event) -> io::Result<()> {
        self.events.send(event).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

fn frame_length(mark: &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(mark.strip_prefix(PZSTD_MARK)?.try_into().ok()?))
}

/// Whether workers can read these frames as they are. UTF-16 and other archives have zero bytes.
fn expands_to_pgn(frames: &[u8]) -> bool {
    let text = head(frames, true, 4096);
    !text.contains(&0) && !openings::is_table(&text)
}

/// Up to `length` bytes of a slice's text. Damage is for whoever expands all of it to report.
fn head(slice: &[u8], compressed: bool, length: usize) -> Vec<u8> {
    if !compressed {
        return slice[..length.min(slice.len())].to_vec();
    }
    let mut text = Vec::new();
    zstd::Decoder::new(slice).and_then(|all| all.take(length as u64).read_to_end(&mut text)).ok();
    text
}
