//! Bulky input that many jobs share, and that travels to each worker once.

use bytes::Bytes;

use crate::v1::{self, job, opponent, predict_job};

impl v1::Attachment {
    /// `content` with its hash.
    pub fn new(content: impl Into<Bytes>) -> v1::Attachment {
        let content = content.into();
        v1::Attachment { hash: blake3::hash(&content).as_bytes().to_vec().into(), content }
    }
}

impl v1::Job {
    /// All of its attachments.
    pub fn attachments(&mut self) -> Vec<&mut v1::Attachment> {
        let job = match &mut self.kind {
            Some(job::Kind::Play(job)) => job,
            Some(job::Kind::Predict(v1::PredictJob {
                player: Some(predict_job::Player::Network(network)),
                ..
            })) => return vec![network],
            Some(job::Kind::LookUp(job)) => return job.indexes.iter_mut().collect(),
            Some(job::Kind::Fold(job)) => return job.excerpt.iter_mut().collect(),
            _ => return Vec::new(),
        };
        let mut all = Vec::from_iter(&mut job.book);
        if let Some(opponent) = &mut job.opponent {
            if let Some(club) = &mut opponent.club {
                all.extend(club.model.iter_mut().chain(&mut club.repertoire));
            }
            if let Some(opponent::Kind::Network(network)) = &mut opponent.kind {
                all.push(network);
            }
        }
        all
    }

    /// The job with its attachments named by their hashes alone.
    pub fn outline(&self) -> v1::Job {
        let mut outline = self.clone();
        outline.attachments().into_iter().for_each(|attachment| attachment.content.clear());
        outline
    }
}
