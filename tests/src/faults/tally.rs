//! Plays many schedules, and adds up what happened.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    ops::Range,
    sync::Mutex,
    thread,
};

use super::{Failure, Reference, schedule, trial::Record};

/// The figures of some schedules.
#[derive(Default)]
pub struct Tally {
    /// Schedules in which at least one fault took effect.
    pub schedules: u64,
    /// The faults that took effect, by kind.
    pub faults: BTreeMap<&'static str, u64>,
    /// The seeds of the schedules that broke each promise.
    pub failures: BTreeMap<Failure, BTreeSet<u64>>,
    right_answers: u64,
    errors: u64,
    repairs: u64,
}

impl Tally {
    /// Plays the schedules of `seeds` on `threads` threads. `tell` gets the story of each, and
    /// whether it broke a promise.
    pub fn play(
        reference: &Reference,
        seeds: Range<u64>,
        threads: usize,
        tell: impl Fn(&str, bool) + Sync,
    ) -> Tally {
        let (seeds, tally) = (Mutex::new(seeds), Mutex::new(Tally::default()));
        let next = || seeds.lock().unwrap().next();
        let work = || {
            while let Some(seed) = next() {
                let record = schedule::play(reference, seed);
                let findings = record.findings.iter().map(|finding| format!("FOUND {finding}"));
                let lines: Vec<String> = record.log.iter().cloned().chain(findings).collect();
                tell(
                    &format!("seed {seed}\n  {}", lines.join("\n  ")),
                    !record.findings.is_empty(),
                );
                tally.lock().unwrap().add(seed, record);
            }
        };
        thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
        tally.into_inner().unwrap()
    }

    fn add(&mut self, seed: u64, record: Record) {
        self.schedules += u64::from(!record.faults.is_empty());
        record.faults.into_iter().for_each(|fault| *self.faults.entry(fault).or_default() += 1);
        for finding in record.findings {
            self.failures.entry(finding.failure).or_default().insert(seed);
        }
        self.right_answers += record.right_answers;
        self.errors += record.errors;
        self.repairs += record.repairs;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let faults: u64 = self.faults.values().sum();
        writeln!(f, "{} schedules, in which {faults} faults took effect:", self.schedules)?;
        self.faults.iter().try_for_each(|(fault, count)| writeln!(f, "{count:6}  {fault}"))?;
        let Tally { right_answers, errors, repairs, .. } = self;
        writeln!(f, "{right_answers} right answers, {errors} errors and {repairs} repairs")?;
        writeln!(f, "Schedules with:")?;
        for (failure, name) in Failure::ALL {
            let seeds = Vec::from_iter(self.failures.get(&failure).into_iter().flatten());
            let first = if seeds.is_empty() {
                String::new()
            } else {
                format!(", as in seeds {:?}", &seeds[..seeds.len().min(8)])
            };
            writeln!(f, "{:6}  {name}{first}", seeds.len())?;
        }
        Ok(())
    }
}
