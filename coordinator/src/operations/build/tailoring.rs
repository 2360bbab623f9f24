//! What a build is told of its device and its opponents, beyond what a [`Build`] holds.

use serde::{Deserialize, Serialize};
use tabiya_shared::{analysis::Centipawns, optimiser::DeviceGame};

use super::{Build, Built, limits};
use crate::{
    context::Context,
    error::Result,
    operations::{Operation, matches::NamedEngine, source::Source},
};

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

/// A [`Build`] with its [`Tailoring`]. Its JSON has the fields of both, side by side.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Fields")]
pub struct TailoredBuild {
    /// What to build.
    #[serde(flatten)]
    pub build: Build,
    /// For whom.
    #[serde(flatten)]
    pub tailoring: Tailoring,
}

/// A flattened `Build` would let unknown fields pass, so it is read from what is left over.
#[derive(Deserialize)]
struct Fields {
    #[serde(flatten)]
    tailoring: Tailoring,
    #[serde(flatten)]
    build: serde_json::Map<String, serde_json::Value>,
}

impl TryFrom<Fields> for TailoredBuild {
    type Error = serde_json::Error;

    fn try_from(Fields { tailoring, build }: Fields) -> serde_json::Result<TailoredBuild> {
        Ok(TailoredBuild { build: serde_json::from_value(build.into())?, tailoring })
    }
}

impl Operation for TailoredBuild {
    const NAME: &'static str = Build::NAME;
    type Output = Built;

    fn check(&self) -> Result<()> {
        self.build.check()?;
        limits::check_tailoring(&self.build, &self.tailoring)
    }

    fn sources(&mut self) -> &mut [Source] {
        self.build.sources()
    }

    fn run(self, context: &Context) -> Result<Built> {
        self.build.run_for(&self.tailoring, context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_json_is_a_builds_with_more_fields_and_no_others() {
        let read = |json| serde_json::from_str::<TailoredBuild>(json);
        let both = read(r#"{"bonus": 1, "learn": 5, "device": {"name": "max"}}"#).unwrap();
        assert_eq!((both.build.bonus, both.tailoring.learn), (1.0, Some(5)));
        assert!(read(r#"{"lern": 5}"#).unwrap_err().to_string().contains("unknown field `lern`"));
        let plain = serde_json::to_value(TailoredBuild::default()).unwrap();
        assert_eq!(plain, serde_json::to_value(Build::default()).unwrap());
    }
}
