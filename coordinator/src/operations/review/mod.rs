//! Goes through a player's own games against their repertoire.
//!
//! A *lapse* is a position where the repertoire has a move and the player chose another. A *gap*
//! is one that an opponent led to, and where the repertoire has none.

mod annotation;
mod departure;
mod games;
mod report;

use std::collections::BTreeMap;

pub use report::{Leaver, Report, ReviewedGame, Weakness};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move};
use tabiya_shared::{
    analysis::Effort,
    book::{Book, BookError, Document, Format, Lookup},
    keys::Keys,
    message,
    pgn::{ParsedGames, Player},
    position::PositionId,
    side::Side,
};

use self::{departure::Course, games::PlayerGames, report::Losses};
use super::{Operation, source::Source};
use crate::{
    cache::{analyses::check_effort, loss},
    context::Context,
    error::{Error, Result},
};

/// The nodes of each search, unless told otherwise.
const NODES: u64 = 100_000;

/// Finds where each of a player's games left a repertoire, and what that cost.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    pub book: Book,
    /// The keys of the book's entries that have no position.
    pub keys: Keys,
    /// A book or an almanac as PGN, in place of `book`.
    pub repertoire: Option<String>,
    pub games: Vec<Source>,
    /// Games as text, which come before those of `games`.
    pub pgn: String,
    pub player: String,
    /// By default, both.
    pub color: Option<Side>,
    pub effort: Option<Effort>,
}

impl Operation for Review {
    const NAME: &'static str = "review";
    type Output = Report;

    fn check(&self) -> Result<()> {
        if self.player.trim().is_empty() {
            bail!(Invalid, "review-no-player");
        }
        if self.repertoire.is_some() != self.book.entries.is_empty() {
            bail!(Invalid, "review-no-book");
        }
        if self.games.is_empty() && self.pgn.trim().is_empty() {
            bail!(Invalid, "review-no-games");
        }
        self.keys.scheme.check().map_err(Error::invalid)?;
        self.effort.map_or(Ok(()), check_effort)
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.games
    }

    fn run(self, context: &Context) -> Result<Report> {
        let unfit = |cause: BookError| error!(Invalid, "review-repertoire", cause);
        let document = match &self.repertoire {
            Some(pgn) => Document::parse(Format::Pgn, pgn.as_bytes()).map_err(unfit)?,
            None => self.book.into(),
        };
        let lookup = Lookup::new(&document.book.by_position(), &self.keys);
        let player = Player { name: self.player, side: self.color.unwrap_or(Side::Both) };
        let PlayerGames { games, mut skipped, mut warnings, .. } =
            PlayerGames::read(context, &self.pgn, &self.games, &player)?;
        let unread = document.skipped().iter().take(ParsedGames::MAX_FAULTS);
        warnings.extend(unread.map(|one| message!("review-repertoire", cause = one.message())));

        let played = games.len();
        let courses: Vec<_> =
            games.into_iter().filter_map(|game| Course::of(game, &lookup)).collect();
        if courses.is_empty() {
            bail!(Invalid, "review-not-covered", played);
        }
        if courses.len() < played {
            skipped.insert("not_covered".into(), (played - courses.len()) as u64);
        }

        let effort = self.effort.unwrap_or(Effort::Nodes(NODES));
        let (losses, engine) = search(context, &courses, effort)?;
        let store = &context.store;
        let games = courses.iter().map(|course| ReviewedGame::of(store, course, &losses));
        let games = games.collect::<Result<_>>()?;
        let [lapses, gaps] = Weakness::all(store, &courses, &losses)?;
        let pgn = courses.iter().map(|course| annotation::annotate(course, &lookup, &losses));
        let pgn = pgn.collect::<Vec<_>>().join("\n");
        Ok(Report { player: player.name, engine, games, lapses, gaps, skipped, warnings, pgn })
    }
}

/// Has the engine score every move that the review speaks of, each once.
fn search(context: &Context, courses: &[Course], effort: Effort) -> Result<(Losses, String)> {
    let keyed = |(at, m): (Chess, Move)| ((PositionId::of(&at), m.into()), (at, m));
    let moves: BTreeMap<_, _> =
        courses.iter().flat_map(Course::moves_to_score).map(keyed).collect();
    let (keys, moves): (Vec<_>, Vec<_>) = moves.into_iter().unzip();
    let stage = message!("stage-scoring");
    context.progress.stage(stage, "searches", Some(moves.len() as u64));
    let (checks, engine) = loss::check_moves(context, &moves, effort)?;
    Ok((Losses(FxHashMap::from_iter(keys.into_iter().zip(checks))), engine))
}
