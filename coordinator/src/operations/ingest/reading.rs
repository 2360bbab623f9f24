//! Goes through the sources of an ingest, and reads what has changed of each.

use std::{io, path::Path};

use bytesize::ByteSize;
use serde_json::{Value, json};
use tabiya_shared::{message, pgn::Selection};

use super::{
    download::{
        Identity,
        checkpoint::{Checkpoint, Offset},
    },
    input::Input,
    slicing::{Event, Link, Slicer},
};
use crate::{
    context::Context,
    error::{Error, Result},
    operations::source::{Location, Source, archive},
};

/// A smaller file is read again every time, which is quick and safer than trusting its date.
const STAMPED_FROM_BYTES: u64 = 8 << 20;

/// Part of a file's stamp, and raised when the reader learns to count games that it used to skip.
const READER_VERSION: u32 = 4;

/// Reads each source unless its stamp is the one given with it. Stops once nobody listens.
pub fn read(
    context: &Context,
    selection: &Selection,
    sources: &[(Source, Option<String>)],
    mut link: Link,
) -> Result<()> {
    let progress = &context.progress;
    let size = |source: &Source| {
        let Location::File(path) = &source.location else { return None };
        path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    };
    let mut sizes: Vec<Option<u64>> = sources.iter().map(|(source, _)| size(source)).collect();
    let stage = message!("stage-reading-games");
    progress.stage(stage, "bytes", sizes.iter().copied().sum());

    for (place, (source @ Source { name, location }, last_stamp)) in sources.iter().enumerate() {
        let is_url = matches!(location, Location::Url(_));
        let stamp_of = |Identity { length, version }: &Identity| {
            let stamp = [json!(length.zip(version.as_ref())?), json!(selection)];
            let reader = (!is_url).then_some(READER_VERSION.into());
            Some(Value::from_iter(stamp.into_iter().chain(reader)).to_string())
        };
        let resumed: Option<Box<Checkpoint>> =
            last_stamp.as_ref().and_then(|stamp| serde_json::from_str(stamp).ok());
        let from = resumed.as_ref().map(|checkpoint| checkpoint.offset.clone());
        let is_same = |file: &Identity| stamp_of(file) == from.as_ref().map(|at| at.stamp.clone());
        let mut input =
            Input::open(source, from.as_ref().map_or(0, |at| at.bytes), &is_same, progress)?;
        let full_length = input.identity.length;
        if let Location::File(path) = location
            && let Some(fixed) = context.store.fixed_length(path)?
        {
            input.truncate(fixed);
        }
        let (length, offset) = (input.identity.length, input.offset);
        if sizes[place] != length {
            sizes[place] = length;
            progress.set_total(sizes.iter().copied().sum());
        }

        let stamp = stamp_of(&input.identity);
        let resumable = stamp.clone().filter(|_| is_url);
        let stamp = stamp.filter(|_| length >= Some(STAMPED_FROM_BYTES));
        let unchanged = stamp.is_some() && stamp == *last_stamp;
        let resumed = resumed.filter(|_| offset > 0);
        let is_all = offset == 0 && length == full_length;
        let event =
            if unchanged { Event::Unchanged } else { Event::Source { stamp, resumed, is_all } };
        if link.send(event).is_err() {
            break;
        }
        if unchanged {
            progress.advance(length.unwrap_or(0));
            continue;
        }
        if offset > 0 {
            progress.note(message!("download-resumed", name, done = ByteSize(offset)));
        }

        let mut slicer = Slicer {
            context,
            selection,
            link: &mut link,
            taken: input.taken.clone(),
            offset: resumable.map(|stamp| Offset { stamp, bytes: offset, compressed: false }),
            is_first: offset == 0,
        };
        let outcome = match from.filter(|_| offset > 0) {
            Some(Offset { compressed: true, .. }) => slicer.frames(&mut input),
            Some(_) => slicer.plain(&mut input),
            None => {
                archive::refuse_database(Path::new(name)).and_then(|()| slicer.read(&mut input))
            }
        };
        input.close()?;
        let damage = match outcome {
            Err(cause) if cause.raw_os_error().is_some() => {
                return Err(Error::reading(Path::new(name), cause));
            }
            Err(cause) if cause.kind() == io::ErrorKind::Unsupported => {
                link.send(Event::Unread(archive::reason(cause))).ok();
                None
            }
            outcome => outcome.err().map(archive::reason),
        };
        if link.send(Event::End(damage)).is_err() {
            break;
        }
    }
    Ok(())
}
