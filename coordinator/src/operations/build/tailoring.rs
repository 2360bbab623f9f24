//! What a build is told of its device and its opponents, beyond its recipe.

use serde::{Deserialize, Serialize};
use tabiya_shared::{analysis::Centipawns, optimiser::DeviceGame};

use crate::{
    operations::{books::BookName, matches::NamedEngine, preparation::Focus},
    store::EditChoice,
};

/// Whom a book is for. By default it is the strongest book for a typical small engine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tailoring {
    /// The firmware's own engine. Where its move will do, no entry is spent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<NamedEngine>,
    /// A network in Lc0's format that predicts people's moves: its file, in Base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<String>,
    /// How many games the device plays with the book, to correct its values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learn: Option<u32>,
    /// Games of real devices, to correct them by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device_games: Option<Vec<DeviceGame>>,
    /// The most that the book's moves may lose together on one line; by default, twice the
    /// threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_threshold: Option<Centipawns>,
    /// The rating of the people whom the book is to open like, in place of playing to win.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<u32>,
    /// The book's name among the others of its firmware.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<BookName>,
    /// Openings to keep out of, each as a name or a range of ECO codes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ban_openings: Vec<String>,
    /// Openings to play into.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pin_openings: Vec<String>,
    /// Games of the opponents, which count for more than the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<Focus>,
    /// Whether imported analyses stand in for searches, so that the book depends on the store.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub imported_analyses: bool,
    /// Whose edits in the editor it takes.
    #[serde(skip_serializing_if = "EditChoice::is_default")]
    pub(crate) edits: EditChoice,
}
