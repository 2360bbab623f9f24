//! What a build is told of its device and its opponents, beyond its recipe.

use serde::{Deserialize, Serialize};
use tabiya_shared::{analysis::Centipawns, optimiser::DeviceGame};

use crate::operations::matches::NamedEngine;

/// Settings of the hybrid and engine strategies. By default the book is for a typical small engine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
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
}
