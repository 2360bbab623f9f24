//! What a build says of its book, in `report.json` and on the terminal.

use std::{collections::BTreeMap, fmt};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tabiya_shared::{
    analysis::{Centipawns, Eval},
    book::{self, Layout, Reduced},
    line::Line,
    notation,
    optimiser::Replies,
    position::{self, PositionId},
    side::Side,
};

use super::{
    Strategy, reach,
    task::{Scores, Task},
    warnings,
};
use crate::{error::Result, operations::books::ReportedGap, store::Store, table::table};

const GAPS: usize = 20;

/// A book in figures. Reach is estimated from the games that it was built for and the model of
/// people's moves; `tabiya evaluate` measures it on other games.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The version of this layout.
    pub version: u32,
    /// How the entries were chosen.
    pub strategy: Strategy,
    /// The side that the book plays.
    pub side: Side,
    /// The games that it was built for.
    pub games: u64,
    /// The engine that checked it.
    pub engine: Option<String>,
    /// How many entries it has.
    pub entries: usize,
    /// How it lies in flash.
    pub format: Layout,
    /// The flash that it takes.
    pub bytes: usize,
    /// Nodes searched in this run.
    pub nodes: u64,
    /// How long this run took.
    pub seconds: f64,
    /// The moves that a game is expected to take from the book.
    pub book_moves_per_game: f64,
    /// The share of games that have no book move, one, two and so on.
    pub games_by_book_moves: Vec<f64>,
    /// The positions at each ply.
    pub stages: Vec<Stage>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// What was done about shared keys.
    pub reducer: book::Report,
    /// The likeliest ways out of the book.
    pub gaps: Vec<ReportedGap>,
    /// The entries whose positions are known, likeliest first.
    pub moves: Vec<BookMove>,
}

/// The entries that are played at one ply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    /// Half-moves played before them.
    pub ply: u32,
    /// How many there are.
    pub positions: usize,
}

/// An entry, and what is known of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BookMove {
    /// Its position.
    pub fen: String,
    /// The way there and the move, in SAN.
    pub line: String,
    /// The name of the position after the move, if the store has one.
    pub opening: Option<String>,
    /// The move in UCI.
    pub uci: String,
    /// The move in SAN.
    pub san: String,
    /// Its weight among the position's moves.
    pub weight: u32,
    /// The share of games in which it is played.
    pub reach: f64,
    /// The engine's score for it, for the side that plays it.
    pub eval: Option<Eval>,
    /// What it loses against the engine's best.
    pub loss_cp: Option<Centipawns>,
}

impl Report {
    /// The centipawns that a book move loses, on average over those played, if any was checked.
    pub(super) fn mean_loss(&self) -> Option<f64> {
        let checked = self.moves.iter().filter_map(|one| Some((one.reach, one.loss_cp?.0)));
        let played: f64 = checked.clone().map(|(reach, _)| reach).sum();
        let lost: f64 = checked.map(|(reach, loss)| reach * f64::from(loss)).sum();
        (played > 0.0).then(|| lost / played)
    }

    /// All but what only the run knows: its strategy, games, engine, nodes and time.
    pub(super) fn new(
        task: &Task,
        reduced: &Reduced,
        scores: &Scores,
        replies: Replies,
        store: &Store,
    ) -> Result<Report> {
        let (build, book) = (task.build, &reduced.book);
        let walk = reach::walk(book, &build.keys, build.side, replies);
        let step = |line: &Line, play| (PositionId::of(&line.end()), play);
        let mut reaches: FxHashMap<_, _> = walk
            .played()
            .iter()
            .map(|played| (step(&played.line, played.play), played.reach))
            .collect();

        let (mut moves, mut plies) = (Vec::new(), BTreeMap::<u32, usize>::new());
        for entry in &book.entries {
            let Some(((position, play), line)) = entry.step().zip(entry.played()) else { continue };
            let step = (PositionId::of(&position), play);
            *plies.entry(position::ply(&position)).or_default() += 1;
            moves.push(BookMove {
                fen: position::fen(&position),
                line: line.to_string(),
                opening: store.opening(&line.end())?.map(|opening| opening.name),
                uci: notation::uci(play),
                san: notation::san(&position, play),
                weight: entry.weight,
                reach: reaches.remove(&step).unwrap_or(0.0),
                eval: scores.get(&step).map(|score| score.0),
                loss_cp: scores.get(&step).map(|score| score.1),
            });
        }
        moves.sort_by(|a, b| b.reach.total_cmp(&a.reach));

        let losses: Vec<_> =
            moves.iter().filter_map(|one| Some((one.loss_cp?, one.line.as_str()))).collect();

        let mut games_by_book_moves =
            vec![0.0; walk.exits.iter().map(|exit| exit.book_moves + 1).max().unwrap_or(0)];
        walk.exits.iter().for_each(|exit| games_by_book_moves[exit.book_moves] += exit.reach);
        Ok(Report {
            version: 1,
            side: build.side,
            entries: book.entries.len(),
            format: build.format,
            bytes: build.format.size(book, &build.keys),
            book_moves_per_game: walk.book_moves(),
            games_by_book_moves,
            stages: plies.into_iter().map(|(ply, positions)| Stage { ply, positions }).collect(),
            warnings: warnings::of(task, reduced, &losses, store)?,
            reducer: reduced.report.clone(),
            gaps: walk.gaps(GAPS).iter().map(ReportedGap::from).collect(),
            moves,
            ..Report::default()
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |(number, stage): (u32, &Stage)| {
            [number, stage.ply, stage.positions as u32].map(|n| n.to_string())
        };
        writeln!(
            f,
            "{}\n",
            table(["stage", "ply", "positions"], (1..).zip(&self.stages).map(row))
        )?;
        let Report { entries, side, strategy, bytes, format, nodes, seconds, .. } = self;
        writeln!(
            f,
            "{entries} entries for {side} by the {strategy} strategy: {bytes} bytes ({format})"
        )?;
        writeln!(f, "about {:.2} book moves a game", self.book_moves_per_game)?;
        writeln!(f, "{nodes} nodes searched in {seconds:.1} s")
    }
}
