//! Solving part of an almanac as a job.

use tabiya_shared::solver::{Branch, Part, Plan};

use crate::{
    Malformed, Task,
    v1::{self, job, job_result},
};

impl Task for Part {
    type Output = Vec<Plan>;

    fn job(&self) -> v1::Job {
        let column = |field: fn(&Branch) -> f64| self.branches().iter().map(field).collect();
        let job = v1::SolveJob {
            budget: self.budget() as u64,
            sizes: self.branches().iter().map(|branch| branch.size).collect(),
            shares: column(|branch| branch.share),
            scales: column(|branch| branch.scale),
            advantages: column(|branch| branch.advantage),
        };
        v1::Job { kind: Some(job::Kind::Solve(job)) }
    }

    fn output(&self, result: v1::JobResult) -> Result<Vec<Plan>, Malformed> {
        let Some(job_result::Kind::Solve(result)) = result.kind else {
            return Err(Malformed("the result is not a solve's".into()));
        };
        let plan = |v1::SolvePlan { gains, ends, toggles }| Plan { gains, ends, toggles };
        let plans: Vec<_> = result.plans.into_iter().map(plan).collect();
        if !self.admits(&plans) {
            return Err(Malformed("the plans do not fit the subtrees".into()));
        }
        Ok(plans)
    }
}

impl TryFrom<&v1::SolveJob> for Part {
    type Error = Malformed;

    fn try_from(job: &v1::SolveJob) -> Result<Part, Malformed> {
        let v1::SolveJob { budget, sizes, shares, scales, advantages } = job;
        if [shares, scales, advantages].iter().any(|column| column.len() != sizes.len()) {
            return Err(Malformed("the lists of branches differ in length".into()));
        }
        let branch = |at: usize| Branch {
            size: sizes[at],
            share: shares[at],
            scale: scales[at],
            advantage: advantages[at],
        };
        Part::new(
            (0..sizes.len()).map(branch).collect(),
            (*budget).try_into().unwrap_or(usize::MAX),
        )
        .ok_or_else(|| Malformed("the branches are not whole trees of sound numbers".into()))
    }
}

impl From<Vec<Plan>> for v1::SolveResult {
    fn from(plans: Vec<Plan>) -> v1::SolveResult {
        let plan = |Plan { gains, ends, toggles }| v1::SolvePlan { gains, ends, toggles };
        v1::SolveResult { plans: plans.into_iter().map(plan).collect() }
    }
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
        let part = Part::try_from(&job()).unwrap();
        assert_eq!(part.job().kind, Some(job::Kind::Solve(job())));
        let output =
            |result| part.output(v1::JobResult { kind: Some(job_result::Kind::Solve(result)) });
        let result = v1::SolveResult::from(part.solve());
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
            assert!(Part::try_from(&wrong).is_err());
        }
    }
}
