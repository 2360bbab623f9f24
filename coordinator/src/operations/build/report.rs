//! What a build says of its book, in `report.json` and on the terminal.

use std::{collections::BTreeMap, fmt, fs, path::Path};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;
use tabiya_shared::{
    analysis::{Centipawns, Eval},
    book::{self, Layout, Reduced},
    line::Line,
    message::Message,
    notation,
    position::{self, PositionId},
    side::Side,
    walk::Replies,
};

use super::{
    StrategyName,
    outlook::{Outlook, ReportedTrap},
    reach,
    task::{Scores, Task},
    warnings,
};
use crate::{
    error::Result,
    markup,
    operations::{
        books::{BookName, Footprint, ReportedGap},
        focus::FocusReport,
    },
    store::{Store, UsedEdits},
    table::table,
};

pub const REPORT: &str = "report.json";
const GAPS: usize = 20;
/// How many traps the terminal shows.
const TRAPS_SHOWN: usize = 3;

/// A book in figures. Reach is estimated from the games that it was built for and the model of
/// people's moves; `tabiya evaluate` measures it on other games.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub version: u32,
    pub strategy: StrategyName,
    pub side: Side,
    /// The games that it was built for, with the fifth that is held out.
    pub games: u64,
    pub engine: Option<String>,
    pub entries: usize,
    pub format: Layout,
    pub bytes: usize,
    pub nodes: u64,
    pub seconds: f64,
    /// The moves that a game is expected to take from the book.
    pub book_moves_per_game: f64,
    /// The share of games that have no book move, one, two and so on.
    pub games_by_book_moves: Vec<f64>,
    /// The positions at each ply.
    pub stages: Vec<Stage>,
    pub warnings: Vec<Message>,
    /// What was done about shared keys.
    pub reducer: book::Report,
    /// The likeliest ways out of the book.
    pub gaps: Vec<ReportedGap>,
    /// The entries whose positions are known, likeliest first.
    pub moves: Vec<BookMove>,
    /// What the hybrid and engine strategies add.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outlook: Option<Outlook>,
    #[serde(flatten)]
    pub footprint: Footprint,
    /// The rating of the people whom it opens like, if it is a book for a level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<u32>,
    /// Its name in the firmware, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<BookName>,
    /// The file of the model or network that predicted people's moves, unless the built-in model did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// How well the opponents in focus are predicted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<FocusReport>,
    /// What it took from each book in the editor.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<UsedEdits>,
}

/// The entries that are played at one ply.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    /// Half-moves played before them.
    pub ply: u32,
    pub positions: usize,
}

/// An entry, and what is known of it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct BookMove {
    pub fen: String,
    /// The way there and the move, in SAN.
    pub line: String,
    /// The last name that the store has for a position on that line.
    pub opening: Option<String>,
    pub uci: String,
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

/// What `T` takes of the report beside `file`. One that cannot be read only leaves its figures out.
pub fn report_beside<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file.with_file_name(REPORT)).ok()?).ok()
}

impl Report {
    /// The centipawns that a book move loses, on average over those played, if any was checked.
    fn mean_loss(&self) -> Option<f64> {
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
                opening: store.opening_along(&line)?.map(|opening| opening.name),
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
        let bytes = build.format.size(book, &build.keys);
        Ok(Report {
            version: 1,
            side: build.side,
            entries: book.entries.len(),
            format: build.format,
            bytes,
            footprint: build.footprint(bytes),
            level: build.level.rating,
            model: (build.model.is_some() || build.optimised.network.is_some()).then(|| {
                build.named.get("model").map_or("a model in the request".into(), |file| {
                    file.concat().rsplit(['/', '\\']).take(1).collect()
                })
            }),
            name: build.name.clone(),
            edits: task.given.edited.used(),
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

    /// Those of `traps` that are among the finished book's moves, in their order.
    pub(super) fn kept_traps(&self, traps: &[ReportedTrap]) -> Vec<ReportedTrap> {
        // The move counters differ between the ways into a position.
        let step = |fen: &str, uci: &str| fen.split(' ').take(4).chain([uci]).collect::<String>();
        let mut traps: FxHashMap<_, _> =
            traps.iter().map(|trap| (step(&trap.fen, &trap.uci), trap)).collect();
        let kept = |one: &BookMove| {
            let trap = traps.remove(&step(&one.fen, &one.uci))?.clone();
            Some(ReportedTrap {
                line: one.line.clone(),
                reach: one.reach,
                loss_cp: one.loss_cp?,
                ..trap
            })
        };
        self.moves.iter().filter_map(kept).collect()
    }

    /// What it says besides its figures and the outlook.
    fn sentences(&self) -> Vec<String> {
        let mut sentences = vec![self.footprint.sentence(self.bytes)];
        if let Some(name) = &self.name {
            let file = name.file_name(self.format);
            sentences.push(format!(
                "It is tabiya_book_{name}, in {file}; named books share that probe."
            ));
        }
        if let Some(rating) = self.level {
            let loss = self.mean_loss().unwrap_or(0.0);
            sentences.push(format!("It opens as people rated {rating} do, and a move of it loses {loss:.0} cp on average."));
        }
        let model = self.model.as_deref().unwrap_or("the built-in model");
        sentences.push(format!("People's moves were predicted by {model}."));
        sentences.extend(self.focus.iter().map(ToString::to_string));
        sentences.extend(self.edits.iter().map(|edits| format!("It takes the {edits}.")));
        sentences
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |(number, stage): (u32, &Stage)| {
            [number, stage.ply, stage.positions as u32].map(|n| n.to_string())
        };
        let traps = self.outlook.as_ref().map_or(&[][..], |outlook| &outlook.traps);
        let values = json!({
            "report": self,
            "stages": table(["stage", "ply", "positions"], (1..).zip(&self.stages).map(row)),
            "notes": self.sentences(),
            "outlook": self.outlook.as_ref().map(Outlook::sentences),
            "trap_count": traps.len(),
            "is_single": traps.len() == 1,
            "traps": &traps[..traps.len().min(TRAPS_SHOWN)],
        });
        f.write_str(&markup::fill(include_str!("report.txt"), &values))
    }
}
