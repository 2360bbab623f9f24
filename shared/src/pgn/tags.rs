//! What a game's tags say. A tag that cannot be read leaves its field unknown.

use std::borrow::Cow;

use shakmaty::{Chess, Color, Outcome};
use xxhash_rust::xxh3::xxh3_64;

use super::clock::{self, number};
use crate::{
    games::{GameId, GameMeta, Month, Speed},
    notation::result,
    position::parse_fen,
};

/// The tags that matter to counting, as they were written.
#[derive(Default)]
pub(super) struct Tags<'a> {
    pub id: Option<GameId>,
    pub result: Option<Outcome>,
    pub variant: bool,
    pub set_up: bool,
    pub bot: bool,
    /// White's and Black's.
    pub names: [&'a [u8]; 2],
    ratings: [&'a [u8]; 2],
    date: &'a [u8],
    utc_date: &'a [u8],
    time_control: &'a [u8],
    has_event: bool,
}

impl<'a> Tags<'a> {
    #[inline]
    pub fn add(&mut self, name: &[u8], value: &'a [u8]) {
        let mut buffer = [0; 11];
        let Some(lower) = buffer.get_mut(..name.len()) else { return };
        lower.iter_mut().zip(name).for_each(|(lower, c)| *lower = c | 0x20);
        let value = value.trim_ascii();
        match &*lower {
            b"event" => self.has_event = true,
            b"site" | b"lichessurl" => self.id = lichess_id(value).or(self.id),
            // Other sites use these tags for numbers of their own.
            b"gameid" | b"lichessid" if !value.iter().all(u8::is_ascii_digit) => {
                self.id = self.id.or(GameId::lichess(value))
            }
            b"white" => self.names[0] = value,
            b"black" => self.names[1] = value,
            b"whiteelo" => self.ratings[0] = value,
            b"blackelo" => self.ratings[1] = value,
            b"whitetitle" | b"blacktitle" => self.bot |= value.eq_ignore_ascii_case(b"BOT"),
            b"date" => self.date = value,
            b"utcdate" => self.utc_date = value,
            b"timecontrol" => self.time_control = value,
            b"result" => self.result = result::parse_tag(value),
            b"variant" => self.variant = !is_standard(value),
            b"fen" => {
                self.set_up =
                    is_known(value) && parse_fen(&text(value)).ok() != Some(Chess::default())
            }
            _ => {}
        }
    }

    /// Whether a tag called `name` has been seen, among those that open a game.
    pub fn repeats(&self, name: &[u8]) -> bool {
        name == b"Event" && self.has_event
            || name == b"White" && !self.names[0].is_empty()
            || name == b"Result" && self.result.is_some()
    }

    pub fn meta(&self, winner: Option<Color>, first_clock: Option<u32>) -> GameMeta {
        self.meta_at(clock::speed(self.time_control, first_clock), winner)
    }

    /// The [`GameMeta`]'s share in the id of a game with no Lichess id. It takes the speed only from
    /// the plainest clocks, so that an id outlasts a better reading of the others.
    pub fn seed(&self, winner: Option<Color>) -> u64 {
        let clock = self.time_control;
        self.meta_at(clock::speed(clock, None).filter(|_| clock::is_online(clock)), winner).0
    }

    #[inline]
    fn meta_at(&self, speed: Option<Speed>, winner: Option<Color>) -> GameMeta {
        let ratings = self
            .ratings
            .map(|text| number(text).filter(|rating| (1..=GameMeta::MAX_RATING).contains(rating)));
        GameMeta::new(winner, ratings, speed, month(self.utc_date).or_else(|| month(self.date)))
    }
}

/// Whether a tag says anything. Programs that write every tag leave some empty, or put `?`.
pub(super) fn is_known(value: &[u8]) -> bool {
    !matches!(value.trim_ascii(), b"" | b"?")
}

/// A tag's value as text, without its escapes.
pub(super) fn text(value: &[u8]) -> Cow<'_, str> {
    match String::from_utf8_lossy(value) {
        text if text.contains('\\') => text.replace("\\\"", "\"").replace("\\\\", "\\").into(),
        text => text,
    }
}

/// Whether a `Variant` tag names the rules of ordinary chess.
pub(super) fn is_standard(variant: &[u8]) -> bool {
    [
        "Standard",
        "Chess",
        "Normal",
        "Classical",
        "Orthodox",
        "Standard Chess",
        "From Position",
        "",
        "?",
    ]
    .iter()
    .any(|name| variant.eq_ignore_ascii_case(name.as_bytes()))
}

/// A tag's share in the identity of a game with no Lichess id. It is blind to letter case and to
/// all but ASCII letters and digits, so that a file saved in another encoding holds the same games.
pub(super) fn fingerprint(name: &[u8], value: &[u8], scratch: &mut Vec<u8>) -> u64 {
    scratch.resize(name.len() + value.len(), 0);
    let mut length = 0;
    // Which bytes are kept is unpredictable, so each is written, and the next may overwrite it.
    for part in [name, value] {
        for c in part {
            scratch[length] = c | 0x20;
            length += usize::from(c.is_ascii_alphanumeric());
        }
    }
    xxh3_64(&scratch[..length])
}

fn lichess_id(url: &[u8]) -> Option<GameId> {
    let url = url.strip_prefix(b"https://").or(url.strip_prefix(b"http://")).unwrap_or(url);
    let path = url.strip_prefix(b"lichess.org/")?;
    let id = path.split(|c| matches!(c, b'/' | b'#' | b'?')).next()?;
    let is_page = matches!(id, b"analysis" | b"training" | b"practice");
    // A player's own link has four more characters.
    GameId::lichess(if id.len() == 12 { &id[..8] } else { id }).filter(|_| !is_page)
}

/// With the year last, the month is known only if the day cannot be mistaken for it.
fn month(date: &[u8]) -> Option<Month> {
    let mut parts = date.split(|c| matches!(c, b'.' | b'-' | b'/'));
    let (first, second) = (parts.next()?, number(parts.next()?)?);
    if first.len() == 4 {
        return Month::new(number(first)?, second);
    }
    let (first, year) = (number(first)?, number(parts.next().filter(|year| year.len() == 4)?)?);
    Month::new(year, first.min(second)).filter(|_| first == second || first.max(second) > 12)
}
