//! Openings for engines to play matches from: common among people, and about level.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::Position;
use tabiya_shared::{
    analysis::Effort,
    games::{Filter, GameCounts, openings::Opening},
    line::Line,
    message,
    pgn::Tree,
    position::{self, PositionId},
};

use super::{Operation, ingest, source::Source};
use crate::{
    cache::{
        analyses::{analyse, check_effort},
        loss,
    },
    context::Context,
    error::{Error, Result},
};

const MAX_COUNT: usize = 100_000;
pub const PLIES: usize = 8;
pub const MAX_CP: u32 = 50;
const NODES: u64 = 100_000;
/// The fewest searches to ask for at once, so that the last few openings keep the workers busy.
const LEAST_BATCH: usize = 8;

/// Finds the commonest positions whose evaluation lies within a window.
#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Suite {
    pub count: usize,
    pub plies: usize,
    /// The least and the most that either side may be ahead.
    pub min_cp: u32,
    pub max_cp: u32,
    /// Games that the store does not keep; with none, those in the store.
    pub games: Vec<Source>,
    pub filter: Filter,
    pub effort: Option<Effort>,
}

#[derive(Serialize, Deserialize)]
pub struct Chosen {
    pub positions: usize,
    /// How many commoner positions lay outside the window.
    pub rejected: usize,
    pub engine: String,
    /// The commonest first.
    pub openings: Vec<SuiteOpening>,
}

#[derive(Serialize, Deserialize)]
pub struct SuiteOpening {
    pub fen: String,
    pub moves: Line,
    /// For the side to move.
    pub cp: i32,
    /// The games that reach it, by any move order.
    pub games: u64,
    pub opening: Option<Opening>,
}

impl Default for Suite {
    fn default() -> Suite {
        let (games, filter) = Default::default();
        Suite { count: 0, plies: PLIES, min_cp: 0, max_cp: MAX_CP, games, filter, effort: None }
    }
}

impl Operation for Suite {
    const NAME: &'static str = "suite";
    type Output = Chosen;

    fn check(&self) -> Result<()> {
        if !(1..=MAX_COUNT).contains(&self.count) {
            bail!(Limit, "suite-count", MAX_COUNT);
        }
        if self.plies == 0 {
            bail!(Invalid, "suite-no-plies");
        }
        if self.min_cp > self.max_cp {
            bail!(Invalid, "suite-window", max = self.max_cp);
        }
        self.filter.check().map_err(Error::invalid)?;
        self.effort.map_or(Ok(()), check_effort)
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.games
    }

    fn run(self, context: &Context) -> Result<Chosen> {
        let games = match &self.games[..] {
            [] => context.store.games(),
            sources => ingest::apart(context, sources)?,
        };
        if games.is_empty() {
            bail!(Invalid, "suite-no-games");
        }
        if self.plies > games.max_ply() as usize {
            let kept = games.max_ply();
            bail!(Invalid, "suite-deep", kept);
        }
        games.counting(&self.filter, |games| self.choose(context, games))
    }
}

impl Suite {
    fn choose(&self, context: &Context, games: &impl GameCounts) -> Result<Chosen> {
        let Suite { count, plies, min_cp, max_cp, .. } = *self;
        let effort = self.effort.unwrap_or(Effort::Nodes(NODES));
        let mut popular = popular_lines(games, plies);
        let (mut openings, mut rejected, mut engine) = (Vec::new(), 0, String::new());
        let stage = message!("stage-openings");
        context.progress.stage(stage, "searches", Some(count as u64));
        while openings.len() < count {
            let missing = count - openings.len();
            let lines: Vec<Line> = popular.by_ref().take(missing.max(LEAST_BATCH)).collect();
            if lines.len() < missing {
                let most = openings.len() + lines.len();
                bail!(Invalid, "suite-too-few", reached = most + rejected, plies, most);
            }
            let searches =
                Vec::from_iter(lines.iter().map(|line| loss::search(&line.end(), effort, &[])));
            context.progress.set_total(Some((openings.len() + rejected + lines.len()) as u64));
            let analysed = analyse(context, &searches)?;
            engine = analysed.engine;
            for (moves, analysis) in lines.into_iter().zip(analysed.analyses) {
                let cp = analysis.variations.first().map(|best| best.eval.centipawns().0);
                match cp.filter(|cp| (min_cp..=max_cp).contains(&cp.unsigned_abs())) {
                    _ if openings.len() == count => {}
                    Some(cp) => openings.push(SuiteOpening {
                        fen: position::fen(&moves.end()),
                        cp,
                        games: games.counts(&moves.end()).games.total().games(),
                        opening: context.store.opening_along(&moves)?,
                        moves,
                    }),
                    None => rejected += 1,
                }
            }
        }
        Ok(Chosen { positions: openings.len(), rejected, engine, openings })
    }
}

impl Chosen {
    /// A line for each position, with its counters, its evaluation, its name and its moves.
    pub fn epd(&self) -> String {
        let line = |SuiteOpening { moves, cp, opening, .. }: &SuiteOpening| {
            let end = moves.end();
            let (epd, clock, number) = (position::epd(&end), end.halfmoves(), end.fullmoves());
            let name = opening.as_ref().map(|Opening { eco, name }| {
                let ends_text = |c: char| c.is_control() || matches!(c, '"' | ';' | '\\');
                format!(" id \"{}\";", format!("{eco} {name}").replace(ends_text, " "))
            });
            let name = name.unwrap_or_default();
            format!("{epd} hmvc {clock}; fmvn {number}; ce {cp};{name} c0 \"{moves}\";\n")
        };
        self.openings.iter().map(line).collect()
    }

    /// An unfinished game for each opening.
    pub fn pgn(&self) -> String {
        let game = |(one, round): (&SuiteOpening, u32)| {
            let mut tree = Tree::new(one.moves.start.clone());
            tree.add_line(&one.moves.moves);
            tree.tags =
                vec![("Event".into(), "Opening suite".into()), ("Round".into(), round.to_string())];
            if let Some(Opening { eco, name }) = one.opening.clone() {
                tree.tags.extend([("ECO".into(), eco), ("Opening".into(), name)]);
            }
            format!("{tree}\n")
        };
        self.openings.iter().zip(1..).map(game).collect()
    }
}

/// The positions that people reach after `plies`, the commonest first and each by its commonest
/// move order. A line is as common as its rarest move.
fn popular_lines(games: &impl GameCounts, plies: usize) -> impl Iterator<Item = Line> {
    let (mut lines, mut seen) = (vec![Line::default()], FxHashSet::default());
    // The games of each line that has not been followed, and its place in `lines`.
    let mut waiting = BinaryHeap::from([(u64::MAX, Reverse(0))]);
    std::iter::from_fn(move || {
        while let Some((count, Reverse(place))) = waiting.pop() {
            let line = std::mem::take(&mut lines[place]);
            let position = line.end();
            if !seen.insert(PositionId::of(&position)) || position.is_game_over() {
                continue;
            }
            if line.moves.len() == plies {
                return Some(line);
            }
            for next in games.counts(&position).moves {
                waiting.push((count.min(next.games.total().games()), Reverse(lines.len())));
                lines.push(line.then(next.play));
            }
        }
        None
    })
}
