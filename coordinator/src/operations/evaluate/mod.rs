//! Scores a book against games: the book plays its moves by weight, and the opponent replies as
//! often as the games do.

use std::fmt;

pub use losses::{Audit, Losses};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color};
use tabiya_proto::games::Count;
use tabiya_shared::{
    analysis::Effort,
    book::{Book, Lookup, StoredKey},
    games::{Filter, GameCounts, GameId, GameRows, HELD_OUT_FOLD, Split, Tally},
    keys::Keys,
    message,
    position::PositionId,
    side::Side,
    walk::{Cause, Walk},
};

use super::{
    Operation,
    books::{ReportedGap, starts},
    ingest,
    source::Source,
};
use crate::{
    cache::analyses::check_effort,
    context::Context,
    error::{Error, Result},
    store::Games,
    table::table,
};

mod losses;

const WAYS_OUT: usize = 10;
/// Standard errors in a 95% interval.
const Z: f64 = 1.96;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Evaluate {
    pub book: Book,
    /// The keys of its entries that have no position.
    pub keys: Keys,
    /// The games to judge by, which the store does not keep; with none, those in the store. Of
    /// the games that the store has, only the held-out ones count.
    pub games: Vec<Source>,
    pub filter: Filter,
    /// By default, the sides that the book has a first move for.
    pub side: Option<Side>,
    /// Whether and how the engine checks the book's moves.
    pub audit: Option<Audit>,
}

/// How a book does against some games.
#[derive(Serialize, Deserialize)]
pub struct Evaluation {
    pub entries: usize,
    pub side: Side,
    /// The games that it was judged by.
    pub games: u64,
    /// The moves that a game takes from it.
    pub book_moves_per_game: f64,
    /// What people scored from where the book ends. It is no measure of what the book is worth to
    /// a device, for which there is a [`Match`](super::matches::Match).
    pub score: f64,
    pub score_interval: [f64; 2],
    /// The share of walks cut short because no game goes on from where they are.
    pub unjudged: f64,
    /// The likeliest ways out of the book.
    pub gaps: Vec<ReportedGap>,
    /// What its moves lose, if the engine was asked.
    #[serde(flatten)]
    pub losses: Option<Losses>,
}

impl Operation for Evaluate {
    const NAME: &'static str = "evaluate";
    type Output = Evaluation;

    fn check(&self) -> Result<()> {
        self.keys.scheme.check().map_err(Error::invalid)?;
        self.filter.check().map_err(Error::invalid)?;
        check_effort(self.audit.as_ref().map_or(Effort::Depth(1), |audit| audit.effort))
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.games
    }

    fn run(self, context: &Context) -> Result<Evaluation> {
        if self.games.is_empty() {
            let games = context.store.games();
            return games.counting(&self.filter, |all| {
                self.judge(context, &Split::HeldOut(all), games.max_ply())
            });
        }
        let games = unseen(context, ingest::apart(context, &self.games)?)?;
        games.counting(&self.filter, |counter| self.judge(context, counter, games.max_ply()))
    }
}

impl Evaluate {
    fn judge(
        &self,
        context: &Context,
        counts: &impl GameCounts,
        max_ply: u32,
    ) -> Result<Evaluation> {
        let all = counts.counts(&Chess::default()).games.total();
        if all.games() == 0 {
            bail!(NotFound, "evaluate-no-games");
        }
        let lookup = lookup(&self.book, &self.keys);
        let (roots, device_moves) =
            (starts(&self.book.roots.starts), self.book.roots.by_position());
        let knows = |at: &Chess| !lookup.moves(at).is_empty() || device_moves.get(at).is_some();
        let side = self.side.unwrap_or_else(|| Side::of_book(&roots, &knows));
        let replies = |position: &Chess| {
            let moves = counts.counts(position).moves.into_iter();
            moves.map(|counts| (counts.play, counts.games.total().games() as f64)).collect()
        };
        let walk = Walk::new(&self.book.roots, side, &lookup, &replies, max_ply);
        let (score, error) = score(&walk, counts, all);
        let cut_short = walk.exits.iter().filter(|exit| exit.cause == Cause::NoReplies);
        let losses = self.audit.as_ref().map(|audit| audit.run(context, &self.book, &walk));
        Ok(Evaluation {
            entries: self.book.entries.len(),
            side,
            games: all.games(),
            book_moves_per_game: walk.book_moves(),
            score,
            score_interval: [score - Z * error, score + Z * error].map(|end| end.clamp(0.0, 1.0)),
            unjudged: cut_short.fold(0.0, |sum, exit| sum + exit.reach),
            gaps: walk.gaps(WAYS_OUT).iter().map(ReportedGap::from).collect(),
            losses: losses.transpose()?,
        })
    }
}

/// Finds entries as the device would, for which positions that differ only in en passant may be
/// one. An entry whose key is from some other table is found by its position.
fn lookup(book: &Book, keys: &Keys) -> Lookup {
    let mut book = book.clone();
    for entry in &mut book.entries {
        if let Some(position) = entry.position() {
            entry.key.take_if(|key| *key != StoredKey::Device(keys.key(&position)));
        }
    }
    Lookup::new(&book, keys)
}

/// The score and its standard error. A walk scores what the games did from the last position on it
/// that any reached, so the score is a weighted mean of games.
fn score(walk: &Walk, counts: &impl GameCounts, all: Tally) -> (f64, f64) {
    let mut judges: FxHashMap<(PositionId, Color), (f64, Tally)> = FxHashMap::default();
    let (mut score, mut squares) = (0.0, 0.0);
    for exit in &walk.exits {
        let tally = |at| (PositionId::of(&at), counts.counts(&at).games.total());
        match walk.positions(exit).map(tally).find(|(_, tally)| tally.games() > 0) {
            Some((id, tally)) if exit.cause != Cause::Repetition => {
                judges.entry((id, exit.color)).or_insert((0.0, tally)).0 += exit.reach;
            }
            _ => score += exit.reach / 2.0,
        }
    }
    for ((_, color), (reach, tally)) in judges {
        score += reach * tally.points(color) / tally.games() as f64;
        squares += reach * reach / tally.games() as f64;
    }
    // The variance of one game's result about a half, which errs on the wide side.
    let variance = 0.25 * (1.0 - all.draws as f64 / (all.games() + 1) as f64);
    (score, (variance * squares).sqrt())
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = |gap: &ReportedGap| {
            let line = if gap.line.is_empty() { &gap.fen } else { &gap.line };
            [format!("{:.1}%", 100.0 * gap.reach), line.clone()]
        };
        let loss = |one: &losses::LosingMove| [format!("{} cp", one.loss_cp), one.line.clone()];
        let losses = self.losses.as_ref();
        let values = serde_json::json!({
            "book": self,
            "book_moves": format!("{:.3}", self.book_moves_per_game),
            "blunders": losses.map(|all| 100.0 * all.over_100_cp),
            "worst": losses.map(|all| table(["loses", "move"], all.worst.iter().map(loss))),
            "gaps": table(["games", "leave the book after"], self.gaps.iter().map(gap)),
        });
        f.write_str(&crate::markup::fill(include_str!("report.txt"), &values))
    }
}

/// Those of `games` that no build from this store has seen. A build puts all of its games
/// into the store, and uses none that is held out. So a game is unseen if it is held out, or if the
/// store does not have it.
fn unseen(context: &Context, games: Games) -> Result<Games> {
    let seen = seen(context, &games)?;
    if seen.is_empty() {
        return Ok(games);
    }
    context.progress.note(message!("evaluate-left-out", games = seen.len()));
    let scratch = context.store.game_store().scratch()?;
    let indexer = |rows: GameRows| context.jobs.submit(Count::from(rows)).wait();
    let mut writer = scratch.writer(&indexer, &context.progress)?;
    for rows in games.rows(|_| true) {
        let (rows, mut unseen) = (rows?, GameRows::new(games.max_ply() as usize));
        rows.iter().filter(|game| !seen.contains(&game.id)).for_each(|game| unseen.add(game));
        writer.add(unseen)?;
    }
    writer.commit()?;
    Ok(scratch.games())
}

fn seen(context: &Context, games: &Games) -> Result<FxHashSet<GameId>> {
    let (mut suspects, mut seen) = (FxHashSet::default(), FxHashSet::default());
    for rows in games.rows(|_| true) {
        suspects.extend(rows?.iter().map(|game| game.id).filter(|id| id.fold() != HELD_OUT_FOLD));
    }
    for rows in context.store.games().rows(|_| true) {
        context.progress.check()?;
        seen.extend(rows?.iter().map(|game| game.id).filter(|id| suspects.contains(id)));
    }
    Ok(seen)
}
