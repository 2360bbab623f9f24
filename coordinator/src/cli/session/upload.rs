//! Sends a daemon the sources that only this process can read.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read},
    path::Path,
};

use tabiya_worker::transfer;

use super::{
    Client,
    client::{Route, failure},
};
use crate::{
    error::{Error, Result},
    operations::source::{Location, Source},
    progress::Progress,
};

impl Client {
    /// Gives each upload's id by its source's place. The store's own daemon reads files itself,
    /// though not pipes.
    pub(super) fn upload(
        &self,
        sources: &[Source],
        progress: &Progress,
    ) -> Result<HashMap<u32, String>> {
        let mut uploads = HashMap::new();
        for (place, source) in (0..).zip(sources) {
            let unreadable = |cause| Error::reading(Path::new(&source.name), cause);
            let (reader, size): (Box<dyn Read + Send>, _) = match (&source.location, &self.route) {
                (Location::Stdin, _) => (Box::new(io::stdin()), None),
                (Location::Url(_), _) => continue,
                (Location::File(path), Route::Store(_)) if path.is_file() => continue,
                (Location::File(path), _) => {
                    let file = File::open(path).map_err(unreadable)?;
                    let size = file.metadata().map_err(unreadable)?.len();
                    (Box::new(file), path.is_file().then_some(size))
                }
            };
            progress.stage(
                tabiya_shared::message!("stage-uploading", name = source.name),
                "bytes",
                size,
            );
            let reader = Counted { reader, progress: progress.clone() };
            let id = self.block_on(async {
                let (chunks, reading) = transfer::send(|| reader);
                match self.runs.clone().upload(chunks).await {
                    Ok(uploaded) => Ok(uploaded.into_inner().id),
                    Err(status) if reading.is_finished() => match reading.await {
                        Ok(Err(cause)) => Err(unreadable(cause)),
                        _ => Err(failure(status).at(&source.name)),
                    },
                    Err(status) => Err(failure(status).at(&source.name)),
                }
            })?;
            uploads.insert(place, id);
        }
        Ok(uploads)
    }
}

struct Counted<R> {
    reader: R,
    progress: Progress,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|&count| self.progress.advance(count as u64))
    }
}
