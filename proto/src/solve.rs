//! Solving part of an almanac as a job.

use tabiya_shared::{
    message,
    solver::{Branch, Part, Plan},
};

use crate::{Description, JobKind, Needs, Result, Slot, misfit, unreadable, v1};

impl JobKind for Part {
    type Job = v1::SolveJob;
    type Reply = v1::SolveResult;
    type Output = Vec<Plan>;

    fn describe(_: &v1::SolveJob) -> Description {
        Description { name: message!("job-solve"), needs: Needs::Nothing }
    }

    fn encode(&self) -> v1::SolveJob {
        let column = |field: fn(&Branch) -> f64| self.branches().iter().map(field).collect();
        v1::SolveJob {
            budget: self.budget() as u64,
            sizes: self.branches().iter().map(|branch| branch.size).collect(),
            shares: column(|branch| branch.share),
            scales: column(|branch| branch.scale),
            advantages: column(|branch| branch.advantage),
        }
    }

    fn run(job: &v1::SolveJob, _: &mut dyn Slot) -> Result<v1::SolveResult> {
        let plans = part(job).ok_or_else(unreadable)?.solve();
        let plan = |Plan { gains, ends, toggles }| v1::SolvePlan { gains, ends, toggles };
        Ok(v1::SolveResult { plans: plans.into_iter().map(plan).collect() })
    }

    fn decode(&self, reply: v1::SolveResult) -> Result<Vec<Plan>> {
        let plan = |v1::SolvePlan { gains, ends, toggles }| Plan { gains, ends, toggles };
        let plans: Vec<_> = reply.plans.into_iter().map(plan).collect();
        if self.admits(&plans) { Ok(plans) } else { Err(misfit()) }
    }
}

fn part(job: &v1::SolveJob) -> Option<Part> {
    let v1::SolveJob { budget, sizes, shares, scales, advantages } = job;
    if [shares, scales, advantages].iter().any(|column| column.len() != sizes.len()) {
        return None;
    }
    let branch = |at: usize| Branch {
        size: sizes[at],
        share: shares[at],
        scale: scales[at],
        advantage: advantages[at],
    };
    Part::new((0..sizes.len()).map(branch).collect(), (*budget).try_into().unwrap_or(usize::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job() -> v1::SolveJob {
        v1::SolveJob {
            budget: 2,
            sizes: vec![3, 1, 1],
            shares: vec![1.0, 0.5, 0.5],
            scales: vec![1.0; 3],
            advantages: vec![f64::NEG_INFINITY, 0.1, 0.25],
        }
    }

    #[test]
    fn a_part_and_its_plans_survive_the_trip() {
        let part = part(&job()).unwrap();
        assert_eq!(part.encode(), job());
        let output = |result| part.decode(result);
        let result = Part::run(&job(), &mut ()).unwrap();
        let plan = Plan { gains: vec![0.0, 0.25], ends: vec![0, 1], toggles: vec![2] };
        assert_eq!(output(result.clone()), Ok(vec![plan]));

        let faults: [fn(&mut v1::SolvePlan); 4] = [
            |plan| plan.toggles[0] = 3,
            |plan| plan.ends[1] = 2,
            |plan| plan.gains[1] = f64::NAN,
            |plan| plan.gains.clear(),
        ];
        for fault in faults {
            let mut wrong = result.clone();
            fault(&mut wrong.plans[0]);
            assert!(output(wrong).is_err());
        }
    }

    #[test]
    fn a_job_that_is_no_tree_is_refused() {
        let faults: [fn(&mut v1::SolveJob); 5] = [
            |job| job.sizes[0] = 4,
            |job| job.sizes[1] = 0,
            |job| job.sizes[2] = u64::MAX,
            |job| job.shares[1] = -1.0,
            |job| job.scales.clear(),
        ];
        for fault in faults {
            let mut wrong = job();
            fault(&mut wrong);
            assert!(Part::run(&wrong, &mut ()).is_err());
        }
    }
}
