//! What a game counts for, and its PGN. It counts for its result, or in a quick match for the
//! engine's score where it stopped.

use shakmaty::{Color, Position};
use tabiya_shared::{
    analysis::{Centipawns, Effort},
    matches::{Game, Termination, expected_score},
    optimiser::elo_per_centipawn,
    pgn::Tree,
};

use crate::{
    cache::{analyses::analyse, loss},
    context::Context,
    error::Result,
    progress::Progress,
};

/// A quick game stops after this many half-moves.
pub const QUICK_PLIES: u32 = 24;
/// Scores are cut off here, so that a few lost queens do not drown all the other games.
pub const MAX_CENTIPAWNS: f64 = 600.0;

/// A game and its worth to the device.
pub struct Scored {
    pub game: Game,
    /// From 0 to 1.
    pub points: f64,
    /// In a quick match, the score at its end.
    pub centipawns: Option<f64>,
}

/// Scores games by their results, or with a `quick` search of their last positions for a device
/// that typically loses so much.
pub fn score(
    context: &Context,
    games: Vec<Game>,
    quick: Option<(Effort, Centipawns)>,
) -> Result<Vec<Scored>> {
    let Some((effort, loss)) = quick else {
        let scored = |game: Game| Scored { points: game.points(), game, centipawns: None };
        return Ok(games.into_iter().map(scored).collect());
    };
    let is_open = |game: &&Game| game.termination == Termination::Unfinished;
    let search = |game: &Game| loss::search(&game.line.end(), effort, &[]);
    let searches: Vec<_> = games.iter().filter(is_open).map(search).collect();
    // The match's stage counts games, and no searches.
    let unseen = Context { progress: Progress::silent(), ..context.clone() };
    let mut analyses = analyse(&unseen, &searches)?.analyses.into_iter();
    let scored = |game: Game| {
        let analysis = is_open(&&game).then(|| analyses.next()).flatten();
        let centipawns = match analysis.as_ref().and_then(|found| found.variations.first()) {
            Some(best) if game.line.end().turn() == game.color => best.eval.centipawns().0.into(),
            Some(best) => (-best.eval.centipawns().0).into(),
            None => (2.0 * game.points() - 1.0) * MAX_CENTIPAWNS,
        };
        let centipawns = f64::clamp(centipawns, -MAX_CENTIPAWNS, MAX_CENTIPAWNS);
        let points = expected_score(elo_per_centipawn(loss.0 as f32) * centipawns);
        Scored { game, points, centipawns: Some(centipawns) }
    };
    Ok(games.into_iter().map(scored).collect())
}

/// One game, with each move from the book marked. `names` are the device's and the opponent's.
pub fn pgn(scored: &Scored, round: u32, book: &str, names: &[String; 2]) -> Tree {
    let Scored { game, centipawns, .. } = scored;
    let (mut tree, mut node) = (Tree::new(game.line.start.clone()), Tree::ROOT);
    for (ply, (position, m)) in game.line.steps().enumerate() {
        node = tree.add(node, m);
        if position.turn() == game.color && game.nodes[ply / 2] == 0 {
            tree[node].comment = "book".into();
        }
    }
    let score = centipawns.map_or(String::new(), |cp| format!(", {cp:+} cp for the device"));
    let ending = format!("{} {}{score}", tree[node].comment, game.termination);
    tree[node].comment = ending.trim_start().into();

    let result = match (game.winner, game.termination) {
        (Some(winner), _) => winner.fold_wb("1-0", "0-1"),
        (None, Termination::Unfinished) => "*",
        (None, _) => "1/2-1/2",
    };
    // The values that the PGN standard allows.
    let termination = match game.termination {
        Termination::Unfinished => "unterminated",
        Termination::Material | Termination::Length => "adjudication",
        _ => "normal",
    };
    let name = |color| &names[usize::from(color != game.color)][..];
    let tags = [
        ("Event", "Tabiya match"),
        ("Round", &round.to_string()),
        ("White", name(Color::White)),
        ("Black", name(Color::Black)),
        ("Result", result),
        ("Book", book),
        ("Termination", termination),
    ];
    tree.tags = tags.map(|(name, value)| (name.into(), value.into())).into();
    tree
}
