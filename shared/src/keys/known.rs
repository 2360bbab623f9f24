//! A key that the firmware computes for a named position.

use std::str::FromStr;

use shakmaty::Chess;

use super::{DeviceKey, Keys};
use crate::{line::Line, message, message::Message, text::excerpt};

/// The position whose key tells most: only Black may castle, and a pawn has just moved two squares.
pub const TELLING_LINE: &str = "1. e4 e6 2. Ke2 d5";
/// Positions of the kinds that nearly every book has.
const COMMON: [&str; 4] = [TELLING_LINE, "1. e4", "1. Nf3 Nf6", "1. e4 e6 2. Nf3 Ke7"];

/// A position, as moves or as a FEN, and its key.
///
/// ```
/// use tabiya_shared::keys::KnownKey;
///
/// assert_eq!("1. e4 = 0x1234abcdU".parse::<KnownKey>().unwrap().1.0, 0x1234ABCD);
/// ```
#[derive(Clone, Debug)]
pub struct KnownKey(pub Chess, pub DeviceKey);

impl FromStr for KnownKey {
    type Err = Message;

    fn from_str(text: &str) -> Result<KnownKey, Message> {
        let malformed = || message!("known-key-spelling", text = excerpt(text.as_bytes()));
        let (position, key) = text.rsplit_once('=').ok_or_else(malformed)?;
        let key = key.trim().to_ascii_lowercase();
        let key = key.trim_end_matches(['u', 'l']);
        let key = match key.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16),
            None => key.parse().or_else(|_| u64::from_str_radix(key, 16)),
        };
        let key = DeviceKey(key.map_err(|_| malformed())? as u32);
        let position = position.trim();
        let line = if position.contains('/') {
            Line::parse(Some(position), "")?
        } else {
            Line::parse(None, position)?
        };
        Ok(KnownKey(line.end(), key))
    }
}

impl Keys {
    /// A line to a common kind of position whose key the rivals disagree on.
    pub fn open_line(&self) -> Option<&'static str> {
        COMMON.into_iter().find(|line| {
            !self.is_certain(&line.parse::<Line>().expect("the lines are legal").end(), None)
        })
    }
}
