//! Jobs that fail or are lost: tried again, and in the end set aside.

use tabiya_proto::JobId;
use tabiya_shared::{message, message::Message};

use super::{Dispatcher, JobState};
use crate::jobs::{queue::WorkerId, status::SetAside};

/// Losing its worker is seldom a job's fault, so that may happen this many times as often.
const LOSSES_PER_TRY: usize = 4;

impl Dispatcher {
    pub(super) fn fail(&mut self, by: WorkerId, job: JobId, mut reason: Message) {
        let tracked = self.jobs.get_mut(&job).filter(|tracked| tracked.state == JobState::Held(by));
        let (Some(tracked), Some(worker)) = (tracked, self.workers.get_mut(&by)) else { return };
        tracing::warn!(run = tracked.posted.run, %job, worker = worker.name, %reason, "job failed");
        self.totals.failed += 1;
        worker.failed += 1;
        if !worker.is_embedded() {
            reason = message!("on-worker", name = worker.name, reason);
        }
        tracked.failures.push((by, reason));
        let spent = tracked.failures.len() >= self.policy.max_tries as usize;
        self.relocate(job, JobState::Reclaimed);
        if spent {
            self.set_aside(job, None);
        }
    }

    pub(super) fn lose(&mut self, job: JobId) {
        let Some(tracked) = self.jobs.get_mut(&job) else { return };
        tracing::warn!(run = tracked.posted.run, %job, "lease lost");
        self.totals.lost += 1;
        tracked.losses += 1;
        let losses = tracked.losses;
        self.take_away(job, JobState::Reclaimed);
        if losses >= self.policy.max_tries as usize * LOSSES_PER_TRY {
            let failure = message!("job-lost-workers", losses);
            self.set_aside(job, Some(failure));
        }
    }

    fn set_aside(&mut self, job: JobId, last_failure: Option<Message>) {
        let tracked = &self.jobs[&job];
        let task = &tracked.description.name;
        let failures: Vec<_> =
            tracked.failures.iter().map(|(_, reason)| reason.clone()).chain(last_failure).collect();
        let tries = tracked.failures.len() + tracked.losses;
        let last = failures.last().expect("a job is set aside only after a failure");
        let error = error!(Job, "job-given-up", task, tries, last);

        tracing::error!(run = tracked.posted.run, %job, %error, "job set aside");
        self.table.give_up(job, &error, |runs| {
            for run in runs {
                let (task, failures) = (task.clone(), failures.clone());
                let record = SetAside { job: job.to_string(), task, run, failures };
                let key = [&run.to_be_bytes()[..], &job.0.to_be_bytes()].concat();
                if let Err(error) = self.set_aside.put(key, &record) {
                    tracing::error!(run, %job, %error, "cannot record the job");
                }
            }
        });
        self.close(job, None);
    }

    /// Whether `worker` may take a job: if it can do it, but not if it has failed there and some
    /// other worker has yet to try.
    pub(super) fn may_take(&self, job: JobId, worker: WorkerId) -> bool {
        let tracked = &self.jobs[&job];
        let failed_on = |id: WorkerId| tracked.failures.iter().any(|(other, _)| *other == id);
        let is_able = |id: &WorkerId| self.workers[id].meets(&tracked.description.needs);
        is_able(&worker)
            && (!failed_on(worker) || self.workers.keys().all(|id| !is_able(id) || failed_on(*id)))
    }
}
