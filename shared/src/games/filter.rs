//! Choosing games by rating, speed and month, in the Lichess explorer's terms.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{message, message::Message, text::choice};

/// Which games count. An empty list or a missing bound lets every game through; any other leaves
/// out the games for which that field is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// Bands of the two players' mean rating.
    pub ratings: Vec<RatingBand>,
    pub speeds: Vec<Speed>,
    /// The first month.
    pub since: Option<Month>,
    /// The last month.
    pub until: Option<Month>,
}

impl Filter {
    /// Refuses a range of months that holds none.
    pub fn check(&self) -> Result<(), Message> {
        match (self.since, self.until) {
            (Some(since), Some(until)) if since > until => Err(message!("filter-backwards")),
            _ => Ok(()),
        }
    }
}

/// A range of ratings. It is written as its lowest, and read from any that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
pub struct RatingBand(pub(crate) u8);

impl RatingBand {
    const FLOORS: [u32; 9] = [0, 1000, 1200, 1400, 1600, 1800, 2000, 2200, 2500];
}

impl From<RatingBand> for u32 {
    fn from(band: RatingBand) -> u32 {
        RatingBand::FLOORS[usize::from(band.0)]
    }
}

impl From<u32> for RatingBand {
    fn from(rating: u32) -> RatingBand {
        RatingBand(Self::FLOORS[1..].iter().filter(|&&floor| floor <= rating).count() as u8)
    }
}

impl FromStr for RatingBand {
    type Err = Message;

    fn from_str(text: &str) -> Result<RatingBand, Message> {
        text.trim().parse::<u32>().map(RatingBand::from).map_err(|_| message!("filter-rating"))
    }
}

choice! {
    /// How long a game may take, by its base time plus 40 increments.
    #[derive(PartialOrd, Ord)]
    Speed {
        /// Under 30 seconds.
        UltraBullet = "ultraBullet",
        /// Under 3 minutes.
        Bullet = "bullet",
        /// Under 8 minutes.
        Blitz = "blitz",
        /// Under 25 minutes.
        Rapid = "rapid",
        /// Under 6 hours.
        Classical = "classical",
        /// Longer, or with no clock.
        Correspondence = "correspondence",
    } else message!("filter-speed")
}

impl Speed {
    /// The speed of a clock, given in seconds.
    pub fn of(base: u32, increment: u32) -> Speed {
        match u64::from(base) + 40 * u64::from(increment) {
            ..30 => Speed::UltraBullet,
            30..180 => Speed::Bullet,
            180..480 => Speed::Blitz,
            480..1500 => Speed::Rapid,
            1500..21600 => Speed::Classical,
            _ => Speed::Correspondence,
        }
    }
}

/// A month of the years 1 to 5000.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Month(pub(crate) u16);

impl Month {
    /// The month, with January as 1.
    pub fn new(year: u32, month: u32) -> Option<Month> {
        ((1..=5000).contains(&year) && (1..=12).contains(&month))
            .then(|| Month((year * 12 + month - 1) as u16))
    }
}

impl FromStr for Month {
    type Err = Message;

    fn from_str(text: &str) -> Result<Month, Message> {
        let read = || {
            let (year, month) =
                text.trim().split_once(['-', '.', '/']).filter(|(year, _)| year.len() == 4)?;
            Month::new(year.parse().ok()?, month.parse().ok()?)
        };
        read().ok_or_else(|| message!("filter-month"))
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}", self.0 / 12, self.0 % 12 + 1)
    }
}

impl TryFrom<String> for Month {
    type Error = Message;

    fn try_from(text: String) -> Result<Month, Message> {
        text.parse()
    }
}

impl From<Month> for String {
    fn from(month: Month) -> String {
        month.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_month_is_written_in_one_way() {
        assert_eq!("2025.5".parse::<Month>().unwrap().to_string(), "2025-05");
    }
}
