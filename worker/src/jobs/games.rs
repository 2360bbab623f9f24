//! Parses PGN and indexes games.

use std::io::{self, Read};

use tabiya_proto::{Malformed, games::ParsedSlice, v1};
use tabiya_shared::{
    games::{Digests, Index},
    pgn::{Selection, SliceReader},
};

/// Twice what pzstd puts in a frame at its highest ordinary level.
const MAX_FRAME_BYTES: usize = 64 << 20;

/// Digests the games in one slice of a source.
pub fn parse(job: &v1::ParseJob) -> Result<v1::ParseResult, Malformed> {
    let mut reader = SliceReader::new(Selection::try_from(job)?);
    let mut damage = None;
    if job.compressed {
        damage = expand(&job.slice, &mut reader).err().map(|cause| cause.to_string());
    } else {
        reader.push(&job.slice);
    }
    Ok(ParsedSlice { slice: reader.finish(), damage }.into())
}

fn expand(frame: &[u8], reader: &mut SliceReader) -> io::Result<()> {
    let mut decoder = zstd::Decoder::with_buffer(frame)?;
    let mut buffer = vec![0; 128 << 10];
    let mut total = 0;
    while let length @ 1.. = decoder.read(&mut buffer)? {
        total += length;
        if total > MAX_FRAME_BYTES {
            return Err(io::Error::other(
                "a frame is over the limit of 64 MiB; pipe the file through `zstd -dc`",
            ));
        }
        reader.push(&buffer[..length]);
    }
    Ok(())
}

/// Indexes one batch of digests.
pub fn count(job: &v1::CountJob) -> Result<v1::CountResult, Malformed> {
    Ok(v1::CountResult { index: Index::build(&Digests::try_from(job)?).into_bytes().into() })
}
