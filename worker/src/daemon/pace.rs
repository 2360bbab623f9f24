//! How many jobs a worker needs in waiting so that its link never leaves a slot idle.

use std::time::Duration;

/// Moving averages, in seconds.
pub struct Pace {
    slots: u32,
    job: Option<f64>,
    round_trip: Option<f64>,
}

impl Pace {
    pub fn new(slots: u32) -> Pace {
        Pace { slots, job: None, round_trip: None }
    }

    pub fn job_took(&mut self, time: Duration) {
        blend(&mut self.job, time, 0.1);
    }

    pub fn round_trip_took(&mut self, time: Duration) {
        blend(&mut self.round_trip, time, 0.3);
    }

    /// What the slots get through in four round trips, and at least one job each. A result may
    /// take two to bring a new job, and jobs come in runs of half their mean length.
    pub fn prefetch(&self) -> u32 {
        let (Some(job), Some(round_trip)) = (self.job, self.round_trip) else { return self.slots };
        ((4.0 * round_trip / job * f64::from(self.slots)).ceil() as u32).max(self.slots)
    }
}

fn blend(average: &mut Option<f64>, time: Duration, weight: f64) {
    let time = time.as_secs_f64();
    *average = Some(average.map_or(time, |old| old + weight * (time - old)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_slow_link_deepens_the_prefetch() {
        let prefetch = |job, round_trip| {
            let mut pace = Pace::new(4);
            pace.job_took(Duration::from_millis(job));
            pace.round_trip_took(Duration::from_millis(round_trip));
            pace.prefetch()
        };
        assert_eq!((Pace::new(4).prefetch(), prefetch(1000, 1), prefetch(125, 250)), (4, 4, 32));
    }
}
