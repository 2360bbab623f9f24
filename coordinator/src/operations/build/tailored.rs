//! The operation that builds a book for a given device and given opponents.

use serde::{Deserialize, Serialize};

use super::{Build, Built, LEVEL_THRESHOLD_CP, Tailoring, limits};
use crate::{
    context::Context,
    error::Result,
    operations::{Operation, source::Source},
};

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

    fn try_from(Fields { tailoring, mut build }: Fields) -> serde_json::Result<TailoredBuild> {
        if tailoring.level.is_some() {
            build.entry("threshold").or_insert(LEVEL_THRESHOLD_CP.into());
        }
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
