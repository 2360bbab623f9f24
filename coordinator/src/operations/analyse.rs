//! Has positions analysed.

use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_shared::{
    analysis::{Analysis, Effort, Search},
    message,
    notation::parse_move,
    position::{self, as_fen},
    text::excerpt,
};

use super::{Operation, query::EngineLine};
use crate::{
    cache::analyses::{Analysed, analyse, check_effort},
    context::Context,
    error::Result,
};

const MAX_SEARCHES: usize = 100_000;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AnalysePositions {
    pub searches: Vec<AskedSearch>,
}

/// A [`Search`] as people write it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AskedSearch {
    #[serde(with = "as_fen")]
    pub position: Chess,
    pub effort: Effort,
    /// By default, one.
    pub lines: Option<u32>,
    /// In SAN or UCI.
    #[serde(default)]
    pub only: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Analyses {
    pub analyses: Vec<PositionAnalysis>,
    pub nodes: u64,
    pub engine: String,
}

#[derive(Serialize, Deserialize)]
pub struct PositionAnalysis {
    pub fen: String,
    #[serde(flatten)]
    pub analysis: Analysis,
    pub lines: Vec<EngineLine>,
}

impl AskedSearch {
    fn parse(&self) -> Result<Search> {
        check_effort(self.effort)?;
        let mut only = Vec::new();
        for text in &self.only {
            let m = parse_move(&self.position, text).map_err(|cause| {
                let text = excerpt(text.as_bytes());
                error!(Invalid, "analyse-bad-move", text, cause)
            })?;
            only.push(m.into());
        }
        let lines = self.lines.unwrap_or(1);
        Ok(Search { position: self.position.clone(), effort: self.effort, lines, only })
    }
}

impl Operation for AnalysePositions {
    const NAME: &'static str = "analyse";
    type Output = Analyses;

    fn check(&self) -> Result<()> {
        if self.searches.len() > MAX_SEARCHES {
            bail!(Limit, "too-many-searches", most = MAX_SEARCHES);
        }
        self.searches.iter().try_for_each(|search| search.parse().map(drop))
    }

    fn run(self, context: &Context) -> Result<Analyses> {
        let searches = self.searches.iter().map(AskedSearch::parse).collect::<Result<Vec<_>>>()?;
        let stage = message!("stage-analysing");
        context.progress.stage(stage, "searches", Some(searches.len() as u64));
        let Analysed { analyses, nodes, engine } = analyse(context, &searches)?;
        let with_position = |(analysis, search): (Analysis, &Search)| PositionAnalysis {
            fen: position::fen(&search.position),
            lines: EngineLine::all(&search.position, &analysis),
            analysis,
        };
        let analyses = analyses.into_iter().zip(&searches).map(with_position).collect();
        Ok(Analyses { analyses, nodes, engine })
    }
}
