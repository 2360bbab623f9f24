//! The operation that finds an almanac for given openings and given opponents.

use serde::{Deserialize, Serialize};
use tabiya_shared::{games::GameCounts, optimiser::Model};

use super::{Almanac, Report, look_ups::LookUps};
use crate::{
    context::Context,
    error::Result,
    operations::{
        Operation, ingest,
        preparation::{Blend, Focus, FocusReport, Openings, check_names},
        source::Source,
    },
};

/// An [`Almanac`] with the settings that its struct, being public, cannot gain. Its JSON has the
/// fields of both, side by side.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Fields")]
pub(crate) struct TailoredAlmanac {
    #[serde(flatten)]
    pub almanac: Almanac,
    #[serde(flatten)]
    pub tailoring: Tailoring,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tailoring {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ban_openings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pin_openings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<Focus>,
}

/// A flattened `Almanac` would let unknown fields pass, so it is read from what is left over.
#[derive(Deserialize)]
struct Fields {
    #[serde(flatten)]
    tailoring: Tailoring,
    #[serde(flatten)]
    almanac: serde_json::Map<String, serde_json::Value>,
}

impl TryFrom<Fields> for TailoredAlmanac {
    type Error = serde_json::Error;

    fn try_from(Fields { tailoring, almanac }: Fields) -> serde_json::Result<TailoredAlmanac> {
        Ok(TailoredAlmanac { almanac: serde_json::from_value(almanac.into())?, tailoring })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TailoredReport {
    #[serde(flatten)]
    pub report: Report,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<FocusReport>,
    #[serde(default)]
    pub warnings: Vec<String>,
}

impl Operation for TailoredAlmanac {
    const NAME: &'static str = Almanac::NAME;
    type Output = TailoredReport;

    fn check(&self) -> Result<()> {
        self.almanac.check()?;
        self.tailoring.focus.iter().try_for_each(Focus::check)?;
        check_names(&self.tailoring.ban_openings, &self.tailoring.pin_openings)
    }

    fn sources(&mut self) -> &mut [Source] {
        self.almanac.sources()
    }

    fn run(self, context: &Context) -> Result<TailoredReport> {
        let TailoredAlmanac { almanac, tailoring } = &self;
        let (side, roots) = (almanac.color().into(), [almanac.line.clone()]);
        let names = [&tailoring.ban_openings[..], &tailoring.pin_openings];
        let openings = Openings::new(&context.store, names, side, &roots)?;
        let games = ingest::gather(context, &almanac.sources)?;
        let (report, focus) = games.counting(&almanac.filter, |&counter| {
            let stored = LookUps::new(counter, &context.jobs);
            let Some(focus) = &tailoring.focus else {
                return Ok((almanac.report(context, &stored, games.len(), &openings)?, None));
            };
            let blend = Blend::new(focus, Some(&stored), &Model::default(), side)?;
            let all = games.len() + blend.report.games as u64;
            let mut report = almanac.report(context, &blend, all, &openings)?;
            // The blend's counts are weights, and no longer numbers of games.
            let start = almanac.line.end();
            report.games = stored.counts(&start).games.total().games() + blend.games_at(&start);
            Ok((report, Some(blend.report)))
        })?;
        let warnings = [openings.warnings, self.warnings(&report)].concat();
        Ok(TailoredReport { report, focus, warnings })
    }
}

impl TailoredAlmanac {
    fn warnings(&self, report: &Report) -> Vec<String> {
        let (mut warnings, found) = (Vec::new(), report.instructions.len());
        if let Some(budget) = report.budget.filter(|&budget| found < budget) {
            let Almanac { settings, vet, .. } = &self.almanac;
            let mut warning = format!(
                "only {found} of the {budget} moves were found: no other gains anything among those \
                 with {} games or more; lower --min-games, or add games",
                settings.min_games
            );
            if report.truncated {
                warning += ", or raise --max-positions";
            }
            if vet.is_some_and(|vet| vet.threshold_cp.is_some()) {
                warning += ", or raise --threshold-cp";
            }
            warnings.push(warning);
        }
        let unreached = report.instructions.iter().filter(|one| one.pinned && one.reach == 0.0);
        if let Some(first) = unreached.clone().next() {
            warnings.push(format!(
                "{} of the pins never come up, the first being {} after {}: another pin or a ban \
                 bars the way there, the budget has no room for it, or no opponent took it",
                unreached.count(),
                first.san,
                first.line
            ));
        }
        warnings
    }
}
