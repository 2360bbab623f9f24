//! The attachments that a worker has been sent, so that each travels once.

use std::collections::VecDeque;

use tabiya_proto::v1;

/// Room for all that several matches of large books need at once.
const MAX_BYTES: usize = 256 << 20;
const MAX_COUNT: usize = 256;

/// The most recently used come first.
#[derive(Default)]
pub struct Attachments(VecDeque<v1::Attachment>);

impl Attachments {
    /// The whole job, if all that its outline leaves out is here.
    pub fn fill(&self, mut job: v1::Job) -> Option<v1::Job> {
        for wanted in job.attachments() {
            *wanted = self.0.iter().find(|kept| kept.hash == wanted.hash)?.clone();
        }
        Some(job)
    }

    /// Keeps those of a whole job, in place of the ones that have gone unused for longest.
    pub fn keep(&mut self, job: &mut v1::Job) {
        for attachment in job.attachments() {
            let known = self.0.iter().position(|kept| kept.hash == attachment.hash);
            // A copy, since the original is a slice that would keep its whole message in memory.
            let copy = || v1::Attachment::new(attachment.content.to_vec());
            let kept = known.and_then(|place| self.0.remove(place)).unwrap_or_else(copy);
            self.0.push_front(kept);
        }
        let mut bytes = 0;
        self.0.truncate(MAX_COUNT);
        self.0.retain(|kept| {
            bytes += kept.content.len();
            bytes <= MAX_BYTES
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(book: usize) -> v1::Job {
        let book = Some(v1::Attachment::new(book.to_string()));
        v1::Job {
            kind: Some(v1::job::Kind::Play(v1::PlayJob { book, ..Default::default() }.into())),
        }
    }

    #[test]
    fn an_outline_is_filled_from_what_was_used_last() {
        let mut attachments = Attachments::default();
        assert_eq!(attachments.fill(job(0).outline()), None);
        (0..MAX_COUNT).chain([0, MAX_COUNT]).for_each(|book| attachments.keep(&mut job(book)));
        assert_eq!(attachments.fill(job(0).outline()), Some(job(0)));
        assert_eq!(attachments.fill(job(1).outline()), None);
    }
}
