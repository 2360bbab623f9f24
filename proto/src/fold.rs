//! A fold of an almanac's cross-validation as a job.

use serde_json::json;
use tabiya_shared::almanac::{Findings, Fold};

use crate::{JobKind, Result, misfit, unreadable, v1};

/// Does a fold on an excerpt of a survey.
pub struct FoldTask {
    pub excerpt: v1::Attachment,
    pub fold: Fold,
}

impl JobKind for FoldTask {
    type Job = v1::FoldJob;
    type Reply = v1::FoldResult;
    type Output = Findings;

    fn attachments(job: &mut v1::FoldJob) -> Vec<&mut v1::Attachment> {
        job.excerpt.iter_mut().collect()
    }

    fn encode(&self) -> v1::FoldJob {
        v1::FoldJob { excerpt: Some(self.excerpt.clone()), fold: json!(self.fold).to_string() }
    }

    fn decode(&self, reply: v1::FoldResult) -> Result<Findings> {
        let findings = serde_json::from_str(&reply.findings).ok();
        findings.filter(|found| self.fold.admits(&self.excerpt.content, found)).ok_or_else(misfit)
    }
}

pub fn fold(job: &v1::FoldJob) -> Result<v1::FoldResult> {
    let fold: Fold = serde_json::from_str(&job.fold).map_err(|_| unreadable())?;
    let findings = job.excerpt.as_ref().and_then(|excerpt| fold.run(&excerpt.content));
    Ok(v1::FoldResult { findings: json!(findings.ok_or_else(unreadable)?).to_string() })
}
