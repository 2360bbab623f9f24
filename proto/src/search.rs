//! An engine's search as a job.

use tabiya_shared::{
    analysis::{Analysis, Centipawns, Effort, Eval, Search, Variation},
    message,
    message::Message,
    notation,
    packed_move::PackedMove,
    position,
    shakmaty::{Chess, Move, Position},
};

use crate::{
    JobKind, Needs, Result, misfit, unreadable,
    v1::{self, engine_line::Score, search_job},
};

/// The most moves of a variation that are kept.
pub const MAX_VARIATION: usize = 16;

/// A search in its one canonical form, for one engine.
pub struct SearchTask {
    engine: v1::Engine,
    search: Search,
    /// Whether the hash table is fitted to the search, which may change its answer.
    pub fits_hash: bool,
}

impl SearchTask {
    /// Drops what cannot change the result: the move counters, the order and spelling of `only`,
    /// and lines beyond the number of moves. Fails if a move of `only` is illegal.
    pub fn new(engine: v1::Engine, search: &Search) -> Result<SearchTask> {
        let epd = position::epd(&search.position);
        let position = position::parse_fen(&epd)?;
        let mut only = search
            .only
            .iter()
            .map(|&m| legal(&position, m).map(PackedMove::from))
            .collect::<Result<Vec<_>, _>>()?;
        only.sort_unstable();
        only.dedup();
        let all = position.legal_moves().len();
        let choices = if only.is_empty() { all } else { only.len() };
        if choices == all {
            only.clear();
        }
        if matches!(search.effort, Effort::Nodes(0) | Effort::Depth(0)) {
            return Err(message!("search-no-effort"));
        }
        let lines = search.lines.max(1).min(choices as u32);
        let search = Search { position, effort: search.effort, lines, only };
        Ok(SearchTask { engine, search, fits_hash: false })
    }

    /// The engine that must answer.
    pub fn engine(&self) -> &v1::Engine {
        &self.engine
    }

    /// The search. Its `lines` is just the number of variations due: none in mate or stalemate.
    pub fn search(&self) -> &Search {
        &self.search
    }

    fn variation(&self, line: v1::EngineLine) -> Result<Variation> {
        let eval = match line.score.ok_or_else(misfit)? {
            Score::Centipawns(cp) => Eval::Cp(Centipawns(cp)),
            Score::Mate(moves) => Eval::Mate(moves),
        };
        if !(1..=MAX_VARIATION).contains(&line.moves.len()) {
            return Err(misfit());
        }
        let position = &self.search.position;
        let moves = replay(position, &line.moves)?;
        if !eval.is_possible(position, moves[0]) {
            let (m, epd) = (notation::uci(moves[0]), position::epd(position));
            return Err(message!("result-impossible-score", eval, m, epd));
        }
        let moves = Vec::from_iter(moves.into_iter().map(PackedMove::from));
        if !self.search.only.is_empty() && !self.search.only.contains(&moves[0]) {
            return Err(message!("result-unasked-move", m = moves[0].to_uci()));
        }
        Ok(Variation { eval, moves })
    }
}

impl JobKind for SearchTask {
    type Job = v1::SearchJob;
    type Reply = v1::SearchResult;
    type Output = Analysis;

    fn needs(_: &v1::SearchJob) -> Needs {
        Needs::Engine
    }

    fn encode(&self) -> v1::SearchJob {
        v1::SearchJob {
            engine: Some(self.engine.clone()),
            epd: position::epd(&self.search.position),
            effort: Some(match self.search.effort {
                Effort::Nodes(nodes) => search_job::Effort::Nodes(nodes),
                Effort::Depth(depth) => search_job::Effort::Depth(depth),
            }),
            fits_hash: self.fits_hash,
            lines: self.search.lines,
            only: self.search.only.iter().map(|m| m.0.into()).collect(),
        }
    }

    fn decode(&self, result: v1::SearchResult) -> Result<Analysis> {
        if result.lines.len() != self.search.lines as usize {
            return Err(misfit());
        }
        if !self.search.effort.allows(result.depth, result.nodes) {
            return Err(message!("result-past-limit"));
        }
        let variations: Vec<_> =
            result.lines.into_iter().map(|line| self.variation(line)).collect::<Result<_, _>>()?;
        for (index, later) in variations.iter().enumerate() {
            if variations[..index].iter().any(|earlier| {
                earlier.moves[0] == later.moves[0]
                    || earlier.eval.centipawns() < later.eval.centipawns()
            }) {
                return Err(message!("result-disordered"));
            }
        }
        let analysis = Analysis { depth: result.depth, nodes: result.nodes, variations };
        let Some(sign) = analysis.ignored_limit(&self.search) else { return Ok(analysis) };
        let other = if matches!(self.search.effort, Effort::Nodes(_)) { "depth" } else { "nodes" };
        let (engine, other) = (&self.engine.name, Message::setting(other));
        Err(message!("engine-ignores-limit", engine, sign, other))
    }
}

impl TryFrom<&v1::SearchJob> for SearchTask {
    type Error = Message;

    fn try_from(job: &v1::SearchJob) -> Result<SearchTask> {
        let (Some(engine), Some(effort)) = (&job.engine, job.effort) else {
            return Err(unreadable());
        };
        let search = Search {
            position: position::parse_fen(&job.epd)?,
            effort: match effort {
                search_job::Effort::Nodes(nodes) => Effort::Nodes(nodes),
                search_job::Effort::Depth(depth) => Effort::Depth(depth),
            },
            lines: job.lines,
            only: job.only.iter().copied().map(unpack).collect::<Result<_, _>>()?,
        };
        Ok(SearchTask { fits_hash: job.fits_hash, ..SearchTask::new(engine.clone(), &search)? })
    }
}

impl From<&Analysis> for v1::SearchResult {
    fn from(analysis: &Analysis) -> v1::SearchResult {
        let line = |variation: &Variation| v1::EngineLine {
            score: Some(match variation.eval {
                Eval::Cp(cp) => Score::Centipawns(cp.0),
                Eval::Mate(moves) => Score::Mate(moves),
            }),
            moves: variation.moves.iter().map(|m| m.0.into()).collect(),
        };
        let lines = analysis.variations.iter().map(line).collect();
        v1::SearchResult { depth: analysis.depth, nodes: analysis.nodes, lines }
    }
}

impl std::fmt::Display for v1::Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} (fingerprint {:016x})", self.name, self.fingerprint)
    }
}

pub(crate) fn unpack(code: u32) -> Result<PackedMove> {
    code.try_into().map(PackedMove).map_err(|_| message!("result-no-move", code))
}

/// The moves that `codes` stand for, one after another from `start`.
pub(crate) fn replay(start: &Chess, codes: &[u32]) -> Result<Vec<Move>> {
    let mut position = start.clone();
    let play =
        |&code: &u32| legal(&position, unpack(code)?).inspect(|&m| position.play_unchecked(m));
    codes.iter().map(play).collect()
}

pub(crate) fn legal(position: &Chess, m: PackedMove) -> Result<Move> {
    m.to_move(position).ok_or_else(|| {
        let epd = position::epd(position);
        message!("result-illegal-move", m = m.to_uci(), epd)
    })
}

#[cfg(test)]
mod tests {
    use tabiya_shared::line::Line;

    use super::*;
    use crate::{JobId, Task, v1::job_result};

    const E4: u32 = 0x031C;
    const D4: u32 = 0x02DB;

    fn task(moves: &str, lines: u32, only: &[u32]) -> SearchTask {
        let search = Search {
            position: moves.parse::<Line>().unwrap().end(),
            effort: Effort::Nodes(1000),
            lines,
            only: only.iter().map(|&code| unpack(code).unwrap()).collect(),
        };
        SearchTask::new(v1::Engine { name: "Test".into(), fingerprint: 7 }, &search).unwrap()
    }

    fn answer(lines: &[(i32, &[u32])]) -> v1::JobResult {
        let lines = lines.iter().map(|&(cp, moves)| v1::EngineLine {
            score: Some(Score::Centipawns(cp)),
            moves: moves.to_vec(),
        });
        let result = v1::SearchResult { depth: 3, nodes: 1000, lines: lines.collect() };
        v1::JobResult { kind: Some(job_result::Kind::Search(result)) }
    }

    #[test]
    fn equal_searches_have_one_id_and_it_is_pinned() {
        let id = |task: SearchTask| JobId::of(&task.job());
        assert_eq!(id(task("", 2, &[E4, D4])), id(task("Nf3 Nf6 Ng1 Ng8", 9, &[D4, E4, D4])));
        assert_ne!(id(task("", 2, &[E4, D4])), id(task("", 2, &[])));
        assert_eq!(id(task("", 2, &[])).to_string(), "1742768678df92b5e02715248431a94c");
    }

    #[test]
    fn a_wrong_answer_is_refused() {
        let task = task("", 2, &[E4, D4]);
        assert!(task.output(answer(&[(30, &[E4]), (20, &[D4])])).is_ok());
        for (wrong, cause) in [
            (answer(&[(30, &[E4])]), "does not fit"),
            (answer(&[(30, &[E4]), (20, &[D4, D4])]), "illegal move"),
            (answer(&[(30, &[E4]), (20, &[])]), "does not fit"),
            (answer(&[(30, &[E4]), (20, &[E4])]), "repeat"),
            (answer(&[(10, &[E4]), (20, &[D4])]), "out of order"),
            (answer(&[(30, &[E4]), (20, &[0x0314])]), "not asked for"),
            (answer(&[(30, &[E4]), (20, &[1 << 16])]), "no move"),
            (answer(&[(30, &[E4]), (i32::MIN, &[D4])]), "cp -2147483648 is impossible"),
            (v1::JobResult::default(), "another kind"),
        ] {
            assert!(task.output(wrong).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
