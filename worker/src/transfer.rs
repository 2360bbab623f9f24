//! Moves what is too bulky for one gRPC message: compressed, in chunks, and no faster than the
//! other end reads.

use std::io::{self, Read};

use prost::Message;
use tabiya_proto::v1::Chunk;
use tokio::{sync::mpsc, task::JoinHandle};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, Streaming};

/// The largest job or result that travels in a worker's session.
pub const MAX_INLINE: usize = 64 << 10;
pub const MAX_MESSAGE: usize = 1 << 30;

const CHUNK: usize = 1 << 20;

/// Streams what `open` gives, from a thread of its own. After an error in reading, which the
/// handle gives, the stream ends without its last chunk.
pub fn send<R: Read>(
    open: impl FnOnce() -> R + Send + 'static,
) -> (ReceiverStream<Chunk>, JoinHandle<io::Result<()>>) {
    let (sender, chunks) = mpsc::channel(2);
    let reading = tokio::task::spawn_blocking(move || {
        let (mut reader, mut compressor) = (open(), zstd::bulk::Compressor::new(1)?);
        let mut plain = Vec::with_capacity(CHUNK);
        loop {
            plain.clear();
            let last = reader.by_ref().take(CHUNK as u64).read_to_end(&mut plain)? < CHUNK;
            let chunk = Chunk { zstd: compressor.compress(&plain)?.into(), last };
            if sender.blocking_send(chunk).is_err() || last {
                return Ok(());
            }
        }
    });
    (ReceiverStream::new(chunks), reading)
}

/// Streams the encoding of a message.
pub fn send_message<M: Message>(message: impl AsRef<M> + Send + 'static) -> ReceiverStream<Chunk> {
    send(move || io::Cursor::new(message.as_ref().encode_to_vec())).0
}

/// The receiving end of [`send`].
pub struct Incoming {
    chunks: Streaming<Chunk>,
    limit: u64,
    received: u64,
    whole: bool,
}

impl Incoming {
    /// Takes up to `limit` bytes, counted after they are unpacked.
    pub fn new(chunks: Streaming<Chunk>, limit: u64) -> Incoming {
        Incoming { chunks, limit, received: 0, whole: false }
    }

    /// The next piece, or `None` after the last.
    pub async fn next(&mut self) -> Result<Option<Vec<u8>>, Status> {
        if self.whole {
            return Ok(None);
        }
        let chunk = self.chunks.message().await?;
        let chunk = chunk.ok_or_else(|| Status::unavailable("a transfer was cut short"))?;
        let plain = zstd::bulk::decompress(&chunk.zstd, CHUNK)
            .map_err(|_| Status::invalid_argument("a chunk must be up to 1 MiB, in zstd"))?;
        self.whole = chunk.last;
        self.received += plain.len() as u64;
        if self.received > self.limit {
            let limit = self.limit;
            return Err(Status::resource_exhausted(format!("over the limit of {limit} bytes")));
        }
        Ok(Some(plain))
    }

    pub async fn collect(mut self) -> Result<Vec<u8>, Status> {
        let mut bytes = Vec::new();
        while let Some(piece) = self.next().await? {
            bytes.try_reserve(piece.len()).map_err(|_| {
                Status::resource_exhausted("there is too little memory for a transfer")
            })?;
            bytes.extend_from_slice(&piece);
        }
        Ok(bytes)
    }
}

/// The receiving end of [`send_message`].
pub async fn receive_message<M: Message + Default>(chunks: Streaming<Chunk>) -> Result<M, Status> {
    let bytes = Incoming::new(chunks, MAX_MESSAGE as u64).collect().await?;
    M::decode(bytes::Bytes::from(bytes))
        .map_err(|error| Status::invalid_argument(error.to_string()))
}
