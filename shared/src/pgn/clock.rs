//! The speed that a `TimeControl` tag means.

use crate::games::Speed;

/// A speed goes by the time that a player has for so many moves.
const MOVES: u32 = 40;

/// Whether a clock is as chess sites write it: `180+2`, `-` for none, or a day for each move.
pub(super) fn is_online(time_control: &[u8]) -> bool {
    matches!(time_control, b"-" | b"1/86400" | b"1/172800" | b"1/259200" | b"1/604800")
        || base_and_increment(time_control).is_some()
}

/// A clock of any number of periods, such as `40/5400+30:1800+30`, or an hourglass, such as `*180`
/// (PGN standard, 9.6.1). The last period repeats. Organisers write `90+30` with the base in
/// minutes, which the seconds that the game's `first_clock` shows give away.
pub(super) fn speed(time_control: &[u8], first_clock: Option<u32>) -> Option<Speed> {
    if time_control == b"-" {
        return Some(Speed::Correspondence);
    }
    let mut unit = None;
    let mut periods = time_control.split(|&c| c == b':').map(<[u8]>::trim_ascii);
    let (mut left, mut seconds, mut period) = (MOVES, 0_u32, &b""[..]);
    while left > 0 {
        period = periods.next().unwrap_or(period);
        let (moves, time) = match period.iter().position(|&c| c == b'/') {
            Some(slash) => (number(&period[..slash]).filter(|&n| n > 0)?, &period[slash + 1..]),
            // No period can follow the rest of the game, so `1:30` is something else.
            None if periods.next().is_some() => return None,
            None => (left, period.strip_prefix(b"*").unwrap_or(period)),
        };
        let ((base, increment), moves) = (base_and_increment(time)?, moves.min(left));
        let is_minutes = first_clock > Some(base.saturating_mul(30).saturating_add(increment));
        let base = base.saturating_mul(*unit.get_or_insert(if is_minutes { 60 } else { 1 }));
        seconds = seconds.saturating_add(base).saturating_add(increment.saturating_mul(moves));
        left -= moves;
    }
    Some(Speed::of(seconds, 0))
}

/// The seconds that a comment such as `[%clk 1:30:55]` shows.
pub(super) fn shown(comment: &[u8]) -> Option<u32> {
    let start = comment.windows(5).position(|word| word == b"[%clk")?;
    let time = comment[start + 5..].split(|c| matches!(c, b']' | b'.')).next()?.trim_ascii();
    let add = |sum: u32, part| sum.checked_mul(60)?.checked_add(number(part)?);
    time.split(|&c| c == b':').try_fold(0, add)
}

#[inline]
fn base_and_increment(time: &[u8]) -> Option<(u32, u32)> {
    let seconds = |text: &[u8]| number(text.split(|&c| c == b'.').next()?);
    let mut parts = time.split(|&c| c == b'+');
    let (base, increment) = (seconds(parts.next()?)?, parts.next().map_or(Some(0), seconds)?);
    parts.next().is_none().then_some((base, increment))
}

/// Decimal digits and nothing else.
#[inline]
pub(super) fn number(text: &[u8]) -> Option<u32> {
    let digit = |sum: u32, c: &u8| sum.checked_mul(10)?.checked_add(char::from(*c).to_digit(10)?);
    text.iter().try_fold(0, digit).filter(|_| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_add_up_to_the_time_for_forty_moves() {
        for (clock, speed) in [
            ("40/7200:3600", Some(Speed::Classical)),
            ("40/5400+30:1800+30", Some(Speed::Classical)),
            ("40/60+0.6", Some(Speed::Bullet)),
            ("20/300:600", Some(Speed::Rapid)),
            ("1/10", Some(Speed::Blitz)),
            ("1/432000", Some(Speed::Correspondence)),
            ("*180", Some(Speed::Blitz)),
            ("1:30", None),
            ("0/60", None),
            ("?", None),
            ("", None),
        ] {
            assert_eq!(super::speed(clock.as_bytes(), None), speed, "{clock}");
        }
    }

    #[test]
    fn the_first_clock_says_whether_the_base_is_in_minutes() {
        for (clock, comment, expected) in [
            ("90+30", " [%eval 0.2] [%clk 1:30:55] ", Speed::Classical),
            ("90+30", "[%clk 0:01:30]", Speed::Rapid),
            ("90+30", "[%emt 1:00:00]", Speed::Rapid),
            ("40/90+30:30+30", "[%clk 1:29:01]", Speed::Classical),
            ("3+2", "[%clk 0:03:01.9]", Speed::Blitz),
            ("15+0", "[%clk 0:00:30]", Speed::UltraBullet),
            ("5400+30", "[%clk 1:30:55]", Speed::Classical),
        ] {
            let first_clock = shown(comment.as_bytes());
            assert_eq!(speed(clock.as_bytes(), first_clock), Some(expected), "{clock} {comment}");
        }
    }
}
