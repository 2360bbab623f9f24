//! The speed that a `TimeControl` tag means.

use crate::games::Speed;

/// A speed goes by the time that a player has for so many moves.
const MOVES: u32 = 40;

/// A clock as chess sites write it: `180+2`, or `-` for none.
#[inline]
pub(super) fn online_speed(time_control: &[u8]) -> Option<Speed> {
    // Chess.com writes a day for each move as 1/86400.
    if matches!(time_control, b"-" | b"1/86400" | b"1/172800" | b"1/259200" | b"1/604800") {
        return Some(Speed::Correspondence);
    }
    base_and_increment(time_control).map(|(base, increment)| Speed::of(base, increment))
}

/// A clock of several periods, such as `40/5400+30:1800+30`, or an hourglass, such as `*180`
/// (PGN standard, 9.6.1). The last period repeats.
pub(super) fn tournament_speed(time_control: &[u8]) -> Option<Speed> {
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
        seconds = seconds.saturating_add(base).saturating_add(increment.saturating_mul(moves));
        left -= moves;
    }
    Some(Speed::of(seconds, 0))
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
            assert_eq!(tournament_speed(clock.as_bytes()), speed, "{clock}");
        }
    }
}
