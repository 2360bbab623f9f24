//! The times that a cron pattern names in a time zone.
//!
//! A pattern names readings of a wall clock, and each falls due when the clock first shows it or
//! anything later. So a reading that comes twice is due the first time, and one that is skipped is
//! due as the clock jumps over it. croner is asked only about a clock that never changes, since its
//! own rules for the others can give a time that is past.

use chrono::{DateTime, NaiveDateTime, SubsecRound, TimeZone, Utc};
use chrono_tz::{GapInfo, Tz};
use croner::Cron;

/// The first time that falls due after `time`.
pub fn next_after(pattern: &Cron, zone: Tz, time: DateTime<Utc>) -> Option<DateTime<Utc>> {
    let mut reading = time.trunc_subsecs(0).with_timezone(&zone).naive_local();
    loop {
        reading = pattern.find_next_occurrence(&reading.and_utc(), false).ok()?.naive_utc();
        let due = first_shown(reading, zone)?;
        if due > time {
            return Some(due);
        }
    }
}

fn first_shown(reading: NaiveDateTime, zone: Tz) -> Option<DateTime<Utc>> {
    let shown = zone.from_local_datetime(&reading).earliest();
    Some(shown.or_else(|| GapInfo::new(&reading, &zone)?.end)?.to_utc())
}

#[cfg(test)]
mod tests {
    use chrono::{Offset, TimeDelta};

    use super::*;

    const MINUTE: TimeDelta = TimeDelta::minutes(1);

    #[test]
    fn a_repeated_time_that_has_come_once_is_not_due_again() {
        let (pattern, time) = ("30 2 * * *".parse().unwrap(), "2026-10-25T01:10:00Z".parse());
        let next = next_after(&pattern, chrono_tz::Europe::Oslo, time.unwrap()).unwrap();
        assert_eq!(next.to_rfc3339(), "2026-10-26T01:30:00+00:00");
    }

    /// Watches the wall clock minute by minute, and fires whenever it passes a new named reading.
    fn watch(pattern: &Cron, zone: Tz, from: DateTime<Utc>, minutes: i32) -> Vec<DateTime<Utc>> {
        let mut latest = from.with_timezone(&zone).naive_local();
        let fires = |time: &DateTime<Utc>| {
            let mut is_named = false;
            while latest < time.with_timezone(&zone).naive_local() {
                latest += MINUTE;
                is_named |= pattern.is_time_matching(&latest.and_utc()).unwrap();
            }
            is_named
        };
        (1..minutes).map(|minute| from + MINUTE * minute).filter(fires).collect()
    }

    #[test]
    fn each_named_time_is_due_once_wherever_and_however_the_clocks_change() {
        // Changes of half an hour, of two hours, at midnight, and of a whole day; then any at all.
        let odd = [
            ("Australia/Lord_Howe", 2026),
            ("Antarctica/Troll", 2026),
            ("America/Havana", 2026),
            ("America/Santiago", 2026),
            ("Pacific/Apia", 2011),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let any = (0..60)
            .map(|_| (*random.choice(&chrono_tz::TZ_VARIANTS).unwrap(), random.i32(1990..2036)));
        let zones: Vec<(Tz, i32)> =
            odd.iter().map(|&(zone, year)| (zone.parse().unwrap(), year)).chain(any).collect();

        let mut changes = 0;
        for (zone, year) in zones {
            let offset = |time: DateTime<Utc>| time.with_timezone(&zone).offset().fix();
            let new_year = Utc.with_ymd_and_hms(year, 1, 1, 0, 0, 0).unwrap();
            let hours = (0..365 * 24).map(|hour| new_year + TimeDelta::hours(hour));
            for change in hours.filter(|&hour| offset(hour) != offset(hour + MINUTE * 60)) {
                changes += 1;
                for _ in 0..4 {
                    let minutes = random.choice(["0", "30", "59", "*/20", "10,40"]).unwrap();
                    let hours =
                        random.choice(["*", "0", "1", "2", "3", "23", "0-3", "*/2"]).unwrap();
                    let text = format!("{minutes} {hours} * * *");
                    let pattern = text.parse().unwrap();
                    let due = watch(&pattern, zone, change - MINUTE * 300, 40 * 60);
                    for _ in 0..30 {
                        let start =
                            change + TimeDelta::milliseconds(random.i64(-9_000_000..12_000_000));
                        let expected = due.iter().copied().find(|&time| time > start);
                        assert_eq!(
                            next_after(&pattern, zone, start),
                            expected,
                            "{text}, {zone}, {start}"
                        );
                    }
                    for pair in due.windows(2) {
                        assert_eq!(
                            next_after(&pattern, zone, pair[0]),
                            Some(pair[1]),
                            "{text}, {zone}"
                        );
                    }
                }
            }
        }
        assert!(changes > 40, "{changes}");
    }
}
