//! A fold of an almanac's cross-validation as a job.

use tabiya_shared::almanac::{Findings, Fold};

use crate::{
    Malformed, Task, json,
    v1::{self, job, job_result},
};

/// Does a fold on an excerpt of a survey.
#[derive(Clone, Debug)]
pub struct FoldTask {
    /// What the folds share.
    pub excerpt: v1::Attachment,
    /// What to find out.
    pub fold: Fold,
}

impl Task for FoldTask {
    type Output = Findings;

    fn job(&self) -> v1::Job {
        let job =
            v1::FoldJob { excerpt: Some(self.excerpt.clone()), fold: json::write(&self.fold) };
        v1::Job { kind: Some(job::Kind::Fold(job)) }
    }

    fn output(&self, result: v1::JobResult) -> Result<Findings, Malformed> {
        let Some(job_result::Kind::Fold(result)) = result.kind else {
            return Err(Malformed("the result is not a fold's".into()));
        };
        let findings = Some(json::read(&result.findings)?).filter(|found| self.fold.admits(found));
        findings.ok_or_else(|| Malformed("the findings do not fit the fold".into()))
    }
}

impl TryFrom<&v1::FoldJob> for FoldTask {
    type Error = Malformed;

    fn try_from(job: &v1::FoldJob) -> Result<FoldTask, Malformed> {
        Ok(FoldTask {
            excerpt: job.excerpt.clone().unwrap_or_default(),
            fold: json::read(&job.fold)?,
        })
    }
}

impl From<Findings> for v1::FoldResult {
    fn from(findings: Findings) -> v1::FoldResult {
        v1::FoldResult { findings: json::write(&findings) }
    }
}
