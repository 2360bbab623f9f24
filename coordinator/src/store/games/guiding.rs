//! Gives sorted indexes their guides, so that a look-up opens only a few of them.

use std::sync::Arc;

use tabiya_shared::games::GuideBuilder;

use super::{
    Writer,
    shard::{Shard, ShardRecord},
};
use crate::{error::Result, progress::Progress};

impl Writer<'_> {
    /// Makes guides for the sorted indexes that have none, and commits each when it is whole.
    pub(super) fn guide(&mut self, progress: &Progress) -> Result<()> {
        let shards = &self.draft.shards;
        let unguided = shards.unguided.iter().map(|&place| shards[place].clone());
        let sorted: Vec<_> = unguided.filter(|shard| shard.record.series.is_some()).collect();
        if sorted.is_empty() {
            return Ok(());
        }
        progress.stage("Adding up the common positions", "files", Some(sorted.len() as u64));
        for series in sorted.chunk_by(|a, b| a.record.series == b.record.series) {
            let guides = series.len().div_ceil(GuideBuilder::MAX_MEMBERS);
            for members in series.chunks(series.len().div_ceil(guides)) {
                let guide = self.guide_to(members, progress)?;
                self.draft.shards = self.draft.shards.iter().cloned().chain([guide]).collect();
                self.commit()?;
            }
        }
        Ok(())
    }

    fn guide_to(&self, members: &[Arc<Shard>], progress: &Progress) -> Result<Arc<Shard>> {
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
        self.save(&guide, [].into_iter(), |record| ShardRecord { members, ..record })
    }
}
