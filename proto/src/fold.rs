//! A fold of an almanac's cross-validation as a job.

use tabiya_shared::{
    almanac::{Findings, Fold},
    message,
};

use crate::{
    Description, JobKind, Needs, Result, Slot,
    kind::{from_json, to_json},
    misfit, unreadable, v1,
};

/// Does a fold on an excerpt of a survey.
pub struct FoldTask {
    pub excerpt: v1::Attachment,
    pub fold: Fold,
}

impl JobKind for FoldTask {
    type Job = v1::FoldJob;
    type Reply = v1::FoldResult;
    type Output = Findings;

    fn describe(_: &v1::FoldJob) -> Description {
        Description { name: message!("job-fold"), needs: Needs::Nothing }
    }

    fn attachments(job: &mut v1::FoldJob) -> Vec<&mut v1::Attachment> {
        job.excerpt.iter_mut().collect()
    }

    fn encode(&self) -> v1::FoldJob {
        v1::FoldJob { excerpt: Some(self.excerpt.clone()), fold: to_json(&self.fold) }
    }

    fn run(job: &v1::FoldJob, _: &mut dyn Slot) -> Result<v1::FoldResult> {
        let fold: Fold = from_json(&job.fold).ok_or_else(unreadable)?;
        let findings = job.excerpt.as_ref().and_then(|excerpt| fold.run(&excerpt.content));
        Ok(v1::FoldResult { findings: to_json(&findings.ok_or_else(unreadable)?) })
    }

    fn decode(&self, reply: v1::FoldResult) -> Result<Findings> {
        from_json(&reply.findings).filter(|found| self.fold.admits(found)).ok_or_else(misfit)
    }
}
