//! The whole optimiser against an engine whose every score is known.

use std::{convert::Infallible, fmt::Write};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::*;
use crate::{
    analysis::Variation,
    book::{Book, Entry, Lookup},
    games::Index,
    keys::Keys,
    line::Line,
    notation::san,
    packed_move::PackedMove,
    position::PositionId,
    preferences::Preferences,
};

/// A number from 0 to 1 that belongs to a move in a position.
fn chance(position: &Chess, play: Move, seed: u64) -> f64 {
    let id = PositionId::of(position).0 ^ u64::from(PackedMove::from(play).0);
    xxh3_64_with_seed(&id.to_le_bytes(), seed) as f64 / u64::MAX as f64
}

/// Finds that one move in four loses two pawns, or with `blind` that none does.
#[derive(Default)]
struct Oracle {
    blind: bool,
    asked: Vec<Search>,
}

impl Oracle {
    fn score(&self, position: &Chess, play: Move) -> i32 {
        if !self.blind && chance(position, play, 0) < 0.25 { -200 } else { 0 }
    }
}

impl Engine for Oracle {
    type Error = Infallible;

    fn analyse(&mut self, searches: &[Search], _: u64) -> Result<Vec<Analysis>, Infallible> {
        self.asked.extend_from_slice(searches);
        let answer = |Search { position, only, .. }: &Search| {
            let open = position
                .legal_moves()
                .into_iter()
                .filter(|&m| only.is_empty() || only.contains(&m.into()));
            let (cp, play) =
                open.map(|m| (self.score(position, m), PackedMove::from(m))).max().unwrap();
            let line = Variation { eval: Eval::Cp(Centipawns(cp)), moves: vec![play] };
            Analysis { depth: 1, nodes: 1, variations: vec![line] }
        };
        Ok(searches.iter().map(answer).collect())
    }
}

fn settings() -> Settings {
    Settings {
        side: Side::Black,
        roots: vec![Chess::default()],
        effort: Effort::Nodes(1000),
        threshold: Centipawns(40),
        bonus: BONUS,
        variety: 0.0,
    }
}

/// The book, and how often each of its moves is played against `people`.
fn build(
    settings: Settings,
    budget: usize,
    opponent: OpponentModel,
    rules: &Rules,
    oracle: &mut Oracle,
) -> (Vec<Choice>, Walk) {
    let side = settings.side;
    let Ok(book) =
        Optimiser::new(settings, budget, opponent, &|_| Vec::new(), rules).choose(budget, oracle);
    let walk = walk(&book, side, &|position| opponent.replies(position));
    (book, walk)
}

fn walk(book: &[Choice], side: Side, replies: Replies) -> Walk {
    let entry =
        |choice: &Choice| Entry::new(Line::at(choice.position.clone()), choice.play, choice.weight);
    let book = Book { entries: book.iter().map(entry).collect(), roots: Vec::new() };
    Walk::new(&[], side, &Lookup::new(&book, &Keys::default()), replies, 100)
}

#[test]
fn the_budget_goes_on_connected_moves_that_were_checked_and_are_sound() {
    let opponent = OpponentModel { model: &Model::default(), games: None };
    for (side, budget, variety) in [
        (Side::Black, 1, 0.0),
        (Side::White, 60, 0.0),
        (Side::Both, 80, 0.0),
        (Side::Black, 60, 0.4),
    ] {
        let mut oracle = Oracle::default();
        let (book, walk) = build(
            Settings { side, variety, ..settings() },
            budget,
            opponent,
            &Rules::default(),
            &mut oracle,
        );
        assert_eq!((book.len(), walk.played().len()), (budget, budget), "{side}");
        assert!(walk.exits.iter().all(|exit| exit.cause != Cause::Repetition));
        for Choice { position, play, .. } in &book {
            assert_eq!(oracle.score(position, *play), 0);
            assert!(oracle.asked.iter().any(|search| search.position == *position));
        }
        for &color in side.colors() {
            assert!(book.iter().any(|choice| choice.position.turn() == color));
        }
        let seconds = book.iter().filter(|choice| choice.weight > 1).count();
        assert_eq!(seconds, if variety > 0.0 { 2 } else { 0 });
        assert!(oracle.asked.len() <= 5 * budget, "{} searches for {budget}", oracle.asked.len());
    }
}

#[test]
fn a_position_whose_moves_are_all_banned_gets_no_entry() {
    let e4: Line = "e4".parse().unwrap();
    let bans = e4.end().legal_moves().into_iter().map(|play| e4.then(play)).collect();
    let rules = Preferences { pins: Vec::new(), bans }.rules().unwrap();
    let opponent = OpponentModel { model: &Model::default(), games: None };
    let (book, walk) = build(settings(), 10, opponent, &rules, &mut Oracle::default());
    assert_eq!((book.len(), &walk.gaps(1)[0].line), (10, &e4));
}

/// People who play the model's first three moves, each of which moves the chance of winning by a
/// hidden amount of up to about 5 points. The amounts cancel in people's own play.
struct World {
    seed: u64,
    model: Model,
}

impl World {
    /// Each move with its share and its effect.
    fn moves(&self, position: &Chess) -> Vec<(Move, f64, f64)> {
        let usual: Vec<_> = self.model.predict(position).into_iter().take(3).collect();
        let total: f64 = usual.iter().map(|(_, share)| share).sum();
        let effect = |play| 0.1 * chance(position, play, self.seed);
        let mean = usual.iter().map(|&(play, share)| share * effect(play)).sum::<f64>() / total;
        usual.iter().map(|&(play, share)| (play, share / total, effect(play) - mean)).collect()
    }

    fn games(&self, games: usize) -> Index {
        let (mut random, mut known, mut pgn) =
            (fastrand::Rng::with_seed(self.seed), FxHashMap::default(), String::new());
        for number in 0..games {
            let (mut position, mut black_wins, mut text) = (Chess::default(), 0.5, String::new());
            // A game ends once it is on its own, as no book could learn from the rest.
            let mut alone = false;
            while !alone && crate::position::ply(&position) < 30 {
                alone = !known.contains_key(&PositionId::of(&position));
                let moves =
                    known.entry(PositionId::of(&position)).or_insert_with(|| self.moves(&position));
                let mut left = random.f64();
                let drawn = moves.iter().find(|(_, share, _)| {
                    left -= share;
                    left < 0.0
                });
                let Some(&(play, _, effect)) = drawn else { break };
                black_wins += position.turn().fold_wb(0.0, effect);
                text += &(san(&position, play) + " ");
                position.play_unchecked(play);
            }
            let result = if random.f64() < black_wins { "0-1" } else { "1-0" };
            writeln!(pgn, "[Round \"{number}\"]\n[Result \"{result}\"]\n\n{text}{result}\n")
                .unwrap();
        }
        Index::from_pgn(pgn.as_bytes())
    }

    /// Black's true score with `book`, and its book moves a game.
    fn truth(&self, book: &[Choice]) -> (f64, f64) {
        let replies = |position: &Chess| {
            self.moves(position).iter().map(|&(play, share, _)| (play, share)).collect()
        };
        let walk = walk(book, Side::Black, &replies);
        let effect = |played: &Played| {
            let moves = self.moves(&played.line.end());
            played.reach * moves.iter().find(|one| one.0 == played.play).map_or(0.0, |one| one.2)
        };
        (0.5 + walk.played().iter().map(effect).sum::<f64>(), walk.book_moves())
    }
}

#[test]
fn the_default_book_outscores_one_built_for_book_moves_alone() {
    const WORLDS: u64 = 4;
    let mut means = [(0.0, 0.0); 2];
    for seed in 1..=WORLDS {
        let world = World { seed, model: Model::default() };
        let games = world.games(20_000);
        let opponent = OpponentModel { model: &world.model, games: Some(&games) };
        for (mean, bonus) in means.iter_mut().zip([BONUS, 1000.0]) {
            let mut oracle = Oracle { blind: true, ..Oracle::default() };
            let (book, _) = build(
                Settings { bonus, ..settings() },
                100,
                opponent,
                &Rules::default(),
                &mut oracle,
            );
            let (score, moves) = world.truth(&book);
            *mean = (mean.0 + score / WORLDS as f64, mean.1 + moves / WORLDS as f64);
        }
    }
    println!("true score and book moves a game, by default and for book moves alone: {means:.3?}");
    assert!(means[0].0 > means[1].0 + 0.01 && means[0].0 > 0.5, "{means:?}");
}
