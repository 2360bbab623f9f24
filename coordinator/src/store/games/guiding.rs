//! Gives sorted indexes their guides, so that a look-up opens only a few of them.

use std::sync::Arc;

use tabiya_shared::{games::GuideBuilder, message};

use super::{
    Writer,
    index_file::{IndexFile, IndexRecord},
};
use crate::{error::Result, progress::Progress};

impl Writer<'_> {
    /// Makes guides for the sorted indexes that have none, and commits each when it is whole.
    pub(super) fn guide(&mut self, progress: &Progress) -> Result<()> {
        let indexes = &self.draft.indexes;
        let unguided = indexes.unguided.iter().map(|&place| indexes[place].clone());
        let sorted: Vec<_> = unguided.filter(|index| index.record.series.is_some()).collect();
        if sorted.is_empty() {
            return Ok(());
        }
        let stage = message!("stage-guides");
        progress.stage(stage, "files", Some(sorted.len() as u64));
        for series in sorted.chunk_by(|a, b| a.record.series == b.record.series) {
            let guides = series.len().div_ceil(GuideBuilder::MAX_MEMBERS);
            for members in series.chunks(series.len().div_ceil(guides)) {
                let guide = self.guide_to(members, progress)?;
                self.draft.indexes = self.draft.indexes.iter().cloned().chain([guide]).collect();
                self.commit()?;
            }
        }
        Ok(())
    }

    fn guide_to(&self, members: &[Arc<IndexFile>], progress: &Progress) -> Result<Arc<IndexFile>> {
        let games = members.iter().map(|member| member.counted()).max().unwrap_or(0);
        let mut builder = GuideBuilder::new(members.len(), games, self.draft.max_ply() as usize);
        for (number, member) in members.iter().enumerate() {
            progress.check()?;
            member.scan(|index| builder.add(number, index))?;
            progress.advance(1);
        }
        let guide =
            builder.finish(|show| members.iter().try_for_each(|member| member.scan(&mut *show)))?;
        let members = members.iter().map(|member| member.record.file.clone()).collect();
        self.save(&guide, IndexRecord { members, ..IndexRecord::default() })
    }
}
