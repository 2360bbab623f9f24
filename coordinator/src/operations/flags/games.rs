//! Flags that name a position, games, and moves to pin or ban.

use std::path::Path;

use tabiya_shared::{
    games::{Filter, Month, RatingBand, Speed},
    line::Line,
    pgn::Node,
    preferences::Preferences,
};

use crate::{
    error::{Error, Result},
    operations::books,
};

/// A position, by default the initial one.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct PositionArgs {
    /// The position, as a FEN
    #[arg(long)]
    pub fen: Option<String>,
    /// Moves in SAN or UCI, such as "1. e4 c5", from the start or from --fen
    #[arg(long, value_name = "LINE")]
    pub moves: Option<String>,
}

impl PositionArgs {
    pub fn line(&self) -> Result<Line> {
        Line::parse(self.fen.as_deref(), self.moves.as_deref().unwrap_or_default())
            .map_err(Error::invalid)
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct FilterArgs {
    /// Only these bands of the players' mean rating: 0,1000,1200,1400,1600,1800,2000,2200,2500
    #[arg(long, value_delimiter = ',', value_name = "BANDS")]
    pub ratings: Vec<RatingBand>,
    /// Only these speeds: ultraBullet,bullet,blitz,rapid,classical,correspondence
    #[arg(long, value_delimiter = ',')]
    pub speeds: Vec<Speed>,
    /// Only games from this month on
    #[arg(long, value_name = "YYYY-MM")]
    pub since: Option<Month>,
    /// Only games up to and in this month
    #[arg(long, value_name = "YYYY-MM")]
    pub until: Option<Month>,
}

impl FilterArgs {
    pub fn filter(&self) -> Result<Filter> {
        let FilterArgs { ratings, speeds, since, until } = self.clone();
        let filter = Filter { ratings, speeds, since, until };
        filter.check().map_err(Error::invalid)?;
        Ok(filter)
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct PreferenceArgs {
    /// Always play this line's last move; a PGN file pins the last move of each variation
    #[arg(long, value_name = "LINE|FILE")]
    pub pin: Vec<String>,
    /// Never play this line's last move; a PGN file bans the last move of each variation
    #[arg(long, value_name = "LINE|FILE")]
    pub ban: Vec<String>,
}

impl PreferenceArgs {
    /// The pins and bans, with their files read.
    pub fn preferences(&self) -> Result<Preferences> {
        let preferences = Preferences {
            pins: all_lines("--pin", &self.pin, |last| !last.is_mistake())?,
            bans: all_lines("--ban", &self.ban, |_| true)?,
        };
        preferences.rules().map_err(Error::invalid)?;
        Ok(preferences)
    }
}

fn all_lines(flag: &str, values: &[String], wanted: fn(&Node) -> bool) -> Result<Vec<Line>> {
    let mut all = Vec::new();
    for value in values {
        all.extend(lines(value, wanted).map_err(|error| error.at(format!("{flag} {value}")))?);
    }
    Ok(all)
}

fn lines(value: &str, wanted: fn(&Node) -> bool) -> Result<Vec<Line>> {
    let path = Path::new(value);
    if !path.is_file()
        && !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pgn"))
    {
        return Ok(vec![value.parse().map_err(Error::invalid)?]);
    }
    let mut lines = books::pgn_lines(path, wanted)?;
    lines.retain(|line| !line.moves.is_empty());
    if lines.is_empty() { Err(error!(Invalid, "file-no-moves")) } else { Ok(lines) }
}
