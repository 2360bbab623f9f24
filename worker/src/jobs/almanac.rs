//! Looks positions up for an almanac, and cross-validates one.

use tabiya_proto::{Malformed, fold::FoldTask, look_up::LookUp, v1};
use tabiya_shared::games::{self, Index};

pub fn look_up(job: &v1::LookUpJob) -> Result<v1::LookUpResult, Malformed> {
    let LookUp { indexes, filter, positions } = job.try_into()?;
    let indexes: Result<Vec<_>, _> =
        indexes.into_iter().map(|one| Index::open(one.content)).collect();
    let indexes = indexes.map_err(|cause| Malformed(format!("an index is refused: {cause}")))?;
    Ok(positions.iter().map(|position| games::count(&indexes, position, &filter)).collect())
}

pub fn fold(job: &v1::FoldJob) -> Result<v1::FoldResult, Malformed> {
    let FoldTask { excerpt, fold } = job.try_into()?;
    let findings = fold.run(&excerpt.content);
    findings.map(Into::into).ok_or_else(|| Malformed("the fold does not fit its excerpt".into()))
}
