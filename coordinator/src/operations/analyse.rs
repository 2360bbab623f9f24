//! Has positions analysed.

use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_shared::{
    analysis::{Analysis, Effort, Search},
    notation::parse_move,
    packed_move::PackedMove,
    position::{self, as_fen},
    text::excerpt,
};

use super::{Operation, query::EngineLine};
use crate::{
    context::Context,
    engines::analyses::{Analysed, analyse, check_effort},
    error::{Error, Kind, Result},
};

/// The most searches that one request may hold.
const MAX_SEARCHES: usize = 100_000;

/// Has the workers search positions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Analyse {
    /// What to search.
    pub searches: Vec<Search>,
}

impl Operation for Analyse {
    const NAME: &'static str = "analyse";
    type Output = Analysed;

    fn check(&self) -> Result<()> {
        if self.searches.len() > MAX_SEARCHES {
            return Err(Kind::Limit.error(format!("a request may hold {MAX_SEARCHES} searches")));
        }
        self.searches.iter().try_for_each(|search| check_effort(search.effort))
    }

    fn run(self, context: &Context) -> Result<Analysed> {
        context.progress.stage("analysing", "searches", Some(self.searches.len() as u64));
        analyse(context, &self.searches)
    }
}

/// [`Analyse`] with positions and moves as people write them, both ways. This is what the command
/// line and the daemon run.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AnalyseInWords {
    pub searches: Vec<WrittenSearch>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WrittenSearch {
    #[serde(with = "as_fen", alias = "fen")]
    pub position: Chess,
    pub effort: Effort,
    /// By default, one.
    pub lines: Option<u32>,
    #[serde(default)]
    pub only: Vec<WrittenMove>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a move is SAN, UCI or a Polyglot code")]
pub(crate) enum WrittenMove {
    Code(PackedMove),
    Text(String),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct AnalysedInWords {
    pub analyses: Vec<WrittenAnalysis>,
    pub nodes: u64,
    pub engine: String,
    /// If the engine ignored the limit of a search.
    pub warning: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct WrittenAnalysis {
    pub fen: String,
    #[serde(flatten)]
    pub analysis: Analysis,
    pub lines: Vec<EngineLine>,
}

impl AnalyseInWords {
    fn plain(&self) -> Result<Analyse> {
        let search = |WrittenSearch { position, effort, lines, only }: &WrittenSearch| {
            let code = |written: &WrittenMove| match written {
                WrittenMove::Code(code) => Ok(*code),
                WrittenMove::Text(text) => {
                    parse_move(position, text).map(Into::into).map_err(|cause| {
                        Error::invalid(format!("only: `{}` {cause}", excerpt(text.as_bytes())))
                    })
                }
            };
            let only = only.iter().map(code).collect::<Result<_>>()?;
            Ok(Search {
                position: position.clone(),
                effort: *effort,
                lines: lines.unwrap_or(1),
                only,
            })
        };
        Ok(Analyse { searches: self.searches.iter().map(search).collect::<Result<_>>()? })
    }
}

impl Operation for AnalyseInWords {
    const NAME: &'static str = Analyse::NAME;
    type Output = AnalysedInWords;

    fn check(&self) -> Result<()> {
        self.plain()?.check()
    }

    fn run(self, context: &Context) -> Result<AnalysedInWords> {
        let Analysed { analyses, nodes, engine } = self.plain()?.run(context)?;
        let written = |(analysis, search): (Analysis, &WrittenSearch)| WrittenAnalysis {
            fen: position::fen(&search.position),
            lines: EngineLine::all(&search.position, &analysis),
            analysis,
        };
        let analyses = analyses.into_iter().zip(&self.searches).map(written).collect();
        let warning = context.progress.engine_warning().cloned();
        Ok(AnalysedInWords { analyses, nodes, engine, warning })
    }
}
