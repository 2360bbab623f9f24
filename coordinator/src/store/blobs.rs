//! The contents of releases. Each piece is compressed and filed under its hash, so releases share
//! what they have in common. No search brings a past book back, so each is kept in two folders.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Store, folder::RELEASES};
use crate::error::Result;

/// The hash of a piece.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BlobId(String);

impl BlobId {
    fn names(&self) -> [String; 2] {
        RELEASES.map(|folder| format!("{folder}/{}", self.0))
    }
}

impl Store {
    /// It is there for good after the next flush.
    pub fn save_blob(&self, bytes: &[u8]) -> Result<BlobId> {
        let (saved, id) = (self.saved(), BlobId(blake3::hash(bytes).to_hex()[..32].into()));
        let lacking =
            Vec::from_iter(id.names().into_iter().filter(|name| saved.read(name).is_err()));
        if !lacking.is_empty() {
            let packed = zstd::encode_all(bytes, 0).expect("memory takes writes");
            lacking.iter().try_for_each(|name| saved.save(name, &packed))?;
        }
        Ok(id)
    }

    pub fn read_blob(&self, id: &BlobId) -> Result<Vec<u8>> {
        let (saved, [first, second]) = (self.saved(), id.names());
        let packed = saved.read(&first).or_else(|_| saved.read(&second))?;
        zstd::decode_all(&packed[..]).map_err(|cause| error!(Store, "record-unreadable", cause))
    }

    /// The files of all pieces but the `needed`.
    pub fn blobs_besides(&self, needed: &[BlobId]) -> Vec<String> {
        let needed: FxHashSet<_> = needed.iter().flat_map(BlobId::names).collect();
        let all = RELEASES.iter().flat_map(|folder| self.saved().all(&format!("{folder}/")));
        all.filter(|name| !needed.contains(name)).collect()
    }
}

/// The other copy of the file `name`, if it is a piece.
pub(super) fn twin(name: &str) -> Option<String> {
    let (folder, hash) = name.split_once('/')?;
    let place = RELEASES.iter().position(|known| *known == folder)?;
    Some(format!("{}/{hash}", RELEASES[1 - place]))
}
