//! Bulky input that many jobs share, and that travels to each worker once.

use bytes::Bytes;

use crate::v1;

impl v1::Attachment {
    /// `content` with its hash.
    pub fn new(content: impl Into<Bytes>) -> v1::Attachment {
        let content = content.into();
        v1::Attachment { hash: blake3::hash(&content).as_bytes().to_vec().into(), content }
    }
}

impl v1::Job {
    /// The job with its attachments named by their hashes alone.
    pub fn outline(&self) -> v1::Job {
        let mut outline = self.clone();
        outline.attachments().into_iter().for_each(|attachment| attachment.content.clear());
        outline
    }
}
