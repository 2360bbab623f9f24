//! What a build says of its book, in `report.json` and on the terminal.

use std::{collections::BTreeMap, fmt, fs, path::Path};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;
use tabiya_shared::{
    analysis::{Centipawns, Eval},
    book::{self, Layout, Reduced},
    message::Message,
    notation,
    position::{self, PositionId},
    side::Side,
    walk::{Played, Replies},
};

use super::{
    StrategyName,
    outlook::{Outlook, ReportedTrap},
    reach,
    task::{Draft, Task},
};
use crate::{
    error::Result,
    markup,
    operations::{
        books::{BookName, Footprint, ReportedGap, UsedEdits, source_name},
        focus::FocusReport,
    },
    store::Store,
    table::table,
};

pub const REPORT: &str = "report.json";
const GAPS: usize = 20;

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
    /// The centipawns that a book move loses, on average over those played; 0 if none was checked.
    fn mean_loss(&self) -> f64 {
        let checked = self.moves.iter().filter_map(|one| Some((one.reach, one.loss_cp?.0)));
        let played: f64 = checked.clone().map(|(reach, _)| reach).sum();
        let lost: f64 = checked.map(|(reach, loss)| reach * f64::from(loss)).sum();
        if played > 0.0 { lost / played } else { 0.0 }
    }

    /// All but what only the run knows: its strategy, games, engine, nodes and time.
    pub(super) fn new(
        task: &Task,
        reduced: &Reduced,
        draft: &Draft,
        replies: Replies,
        store: &Store,
    ) -> Result<Report> {
        let (build, book) = (task.build, &reduced.book);
        let walk = reach::walk(book, &build.keys, build.side, replies);
        let reach = |one: Played| ((PositionId::of(&one.line.end()), one.play), one.reach);
        let mut reaches = FxHashMap::from_iter(walk.played().into_iter().map(reach));
        let traps = draft.traps.iter().map(|one| ((PositionId::of(&one.position), one.play), one));
        let (mut traps, mut kept) = (FxHashMap::from_iter(traps), Vec::new());

        let (mut moves, mut plies) = (Vec::new(), BTreeMap::<u32, usize>::new());
        for entry in &book.entries {
            let Some(((position, play), line)) = entry.step().zip(entry.played()) else { continue };
            let step = (PositionId::of(&position), play);
            *plies.entry(position::ply(&position)).or_default() += 1;
            let reach = reaches.remove(&step).unwrap_or(0.0);
            let (eval, loss_cp) = draft.scores.get(&step).copied().unzip();
            let trap = traps.remove(&step).zip(loss_cp);
            kept.extend(trap.map(|(trap, loss)| ReportedTrap::new(trap, &line, reach, loss)));
            moves.push(BookMove {
                fen: position::fen(&position),
                line: line.to_string(),
                opening: store.opening_along(&line)?.map(|opening| opening.name),
                uci: notation::uci(play),
                san: notation::san(&position, play),
                weight: entry.weight,
                reach,
                eval,
                loss_cp,
            });
        }
        moves.sort_by(|a, b| b.reach.total_cmp(&a.reach));
        kept.sort_by(|a: &ReportedTrap, b| b.reach.total_cmp(&a.reach));
        let device_moves = book.roots.device_moves.len();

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
            reducer: reduced.report.clone(),
            gaps: walk.gaps(GAPS).iter().map(ReportedGap::from).collect(),
            moves,
            outlook: draft.outlook.clone().map(|one| Outlook { device_moves, traps: kept, ..one }),
            ..Report::default()
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |(number, stage): (u32, &Stage)| {
            [number, stage.ply, stage.positions as u32].map(|n| n.to_string())
        };
        let values = json!({
            "report": self,
            "stages": table(["stage", "ply", "positions"], (1..).zip(&self.stages).map(row)),
            "footprint": self.footprint.sentence(self.bytes),
            "file": self.name.as_ref().map(|name| source_name(Some(name), self.format)),
            "level": self.level,
            "loss": format!("{:.0}", self.mean_loss()),
            "model": self.model.as_deref().unwrap_or("the built-in model"),
            "focus": self.focus.as_ref().map(ToString::to_string),
            "edits": Vec::from_iter(self.edits.iter().map(ToString::to_string)),
            "outlook": self.outlook.as_ref().map(Outlook::text),
        });
        f.write_str(&markup::fill(include_str!("report.txt"), &values))
    }
}
