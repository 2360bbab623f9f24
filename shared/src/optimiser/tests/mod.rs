//! The whole optimiser, in a world whose every score is known.

mod world;

use rustc_hash::FxHashMap;
use world::World;

use super::{worth::PEOPLES_LOSS, *};
use crate::{
    analysis::Effort,
    book::{Book, Entry, Lookup},
    keys::Keys,
    people::Model,
    position::PositionId,
    preferences::Preferences,
    side::Side,
    walk::{Cause, Played, Walk},
};

const THRESHOLD: f64 = 40.0;

pub(super) fn settings() -> Settings {
    Settings {
        side: Side::Black,
        roots: vec![Chess::default()],
        effort: Effort::Nodes(12_000),
        threshold: Centipawns(THRESHOLD as i32),
        bonus: BONUS,
        variety: 0.0,
        line_bound: Centipawns(2 * THRESHOLD as i32),
        device_loss: DEVICE_LOSS,
        has_device: false,
        has_network: false,
        threads: 1,
    }
}

/// Hands `work` an optimiser that has chosen a book.
fn with<T>(
    settings: Settings,
    budget: usize,
    world: &mut World,
    work: impl FnOnce(Optimiser, &mut World) -> T,
) -> T {
    let (has_device, has_network) = (world.device.is_some(), world.network.is_some());
    let settings = Settings { has_device, has_network, ..settings };
    let (opponent, rules) =
        (OpponentModel { model: &Model::small(), games: None }, Rules::default());
    let Ok(optimiser) =
        Optimiser::run(settings, (budget, budget), opponent, (&|_| Vec::new(), &rules), world);
    work(optimiser, world)
}

fn build(settings: Settings, budget: usize, world: &mut World) -> (Vec<Choice>, Forecast) {
    with(settings, budget, world, |optimiser, _| (optimiser.choices(), optimiser.forecast()))
}

fn walk(book: &[Choice], side: Side) -> Walk {
    let entry =
        |choice: &Choice| Entry::new(Line::at(choice.position.clone()), choice.play, choice.weight);
    let book = Book { entries: book.iter().map(entry).collect(), ..Book::default() };
    let (lookup, model) = (Lookup::new(&book, &Keys::default()), Model::small());
    Walk::new(&Default::default(), side, &lookup, &|position| model.predict(position), 100)
}

/// The centipawns that a book for Black truly adds, with a typical small engine behind it.
fn true_gain(world: &World, book: &[Choice]) -> f64 {
    let model = Model::small();
    let gain = |played: &Played| {
        let (position, after) = (played.line.end(), played.line.then(played.play).end());
        let replies = model.predict(&after).into_iter();
        let mistakes: f64 = replies.map(|(play, share)| share * world.loss(&after, play)).sum();
        let spared = f64::from(DEVICE_LOSS) - world.loss(&position, played.play);
        played.reach * (spared + mistakes - f64::from(PEOPLES_LOSS))
    };
    walk(book, Side::Black).played().iter().map(gain).sum()
}

fn moves(book: &[Choice]) -> FxHashMap<PositionId, Move> {
    book.iter().map(|choice| (PositionId::of(&choice.position), choice.play)).collect()
}

#[test]
fn the_budget_goes_on_connected_moves_that_were_checked_and_are_sound() {
    for (side, budget, variety) in [
        (Side::Black, 1, 0.0),
        (Side::White, 60, 0.0),
        (Side::Both, 80, 0.0),
        (Side::Black, 60, 0.4),
    ] {
        let mut world = World::default();
        let (book, _) = build(Settings { side, variety, ..settings() }, budget, &mut world);
        let walk = walk(&book, side);
        assert_eq!((book.len(), walk.played().len()), (budget, budget), "{side}");
        assert!(walk.exits.iter().all(|exit| exit.cause != Cause::Repetition));
        for Choice { position, play, .. } in &book {
            assert!(world.loss(position, *play) <= THRESHOLD + 1.0);
            assert!(world.asked.iter().any(|search| search.position == *position));
        }
        for &color in side.colors() {
            assert!(book.iter().any(|choice| choice.position.turn() == color));
        }
    }
}

#[test]
fn a_cluster_is_kept_busy() {
    let mut world = World { noise: 1.0, slots: vec![0; 16], ..World::default() };
    build(settings(), 400, &mut world);
    let nodes: u64 = world.asked.iter().map(|search| search.effort.work()).sum();
    assert!(nodes > 13 * world.now, "{} times as fast on 16 slots", nodes / world.now);
}

#[test]
fn threads_change_neither_the_book_nor_its_searches() {
    let [one, three] = [1, 3].map(|threads| {
        let mut world = World { noise: 1.0, ..World::default() };
        (moves(&build(Settings { threads, ..settings() }, 60, &mut world).0), world.asked)
    });
    assert!(one == three);
}

#[test]
fn a_position_whose_moves_are_all_banned_gets_no_entry() {
    let e4: Line = "e4".parse().unwrap();
    let bans = e4.end().legal_moves().into_iter().map(|play| e4.then(play)).collect();
    let rules = Preferences { pins: Vec::new(), bans }.rules().unwrap();
    let opponent = OpponentModel { model: &Model::small(), games: None };
    let given = (&(|_: &Chess| Vec::new()) as FixedMoves, &rules);
    let Ok(optimiser) =
        Optimiser::run(settings(), (10, 10), opponent, given, &mut World::default());
    let book = optimiser.choices();
    assert_eq!((book.len(), &walk(&book, Side::Black).gaps(1)[0].line), (10, &e4));
}

#[test]
fn heavy_tailed_noise_lets_no_blunder_in_and_leaves_most_of_the_gain() {
    // The true gain and the forecast one, with no noise and with it.
    let (mut means, mut temptations) = ([[0.0; 2]; 2], 0);
    for (seed, noise) in (1..=4).flat_map(|seed| [(seed, 0), (seed, 1)]) {
        let mut world = World { seed, noise: noise as f64, ..World::default() };
        let (book, forecast) = build(settings(), 80, &mut world);
        means[noise][0] += true_gain(&world, &book) / 4.0;
        means[noise][1] += forecast.elo / ELO_PER_CENTIPAWN / 4.0;
        for Choice { position, play, .. } in &book {
            assert!(world.loss(position, *play) <= THRESHOLD + 60.0);
            let seen = |play| world.seen(position, play, 1_500.0);
            let is_tempting = |&other: &Move| {
                world.loss(position, other) > THRESHOLD + 60.0
                    && seen(other) >= seen(*play) - THRESHOLD
            };
            temptations += position.legal_moves().into_iter().filter(is_tempting).count();
        }
    }
    println!("true and forecast gain in centipawns, with no noise and with it: {means:.0?}");
    let [[clear, clear_forecast], [noisy, noisy_forecast]] = means;
    assert!(temptations > 10, "a short search passes only {temptations} blunders");
    assert!(noisy > 0.75 * clear && noisy_forecast < 1.1 * clear_forecast);
}

#[test]
fn the_bonus_trades_result_for_book_moves() {
    let [(gain, length), (less, more)] = [BONUS, 1000.0].map(|bonus| {
        let mut world = World::default();
        let (book, _) = build(Settings { bonus, ..settings() }, 80, &mut world);
        (true_gain(&world, &book), walk(&book, Side::Black).book_moves())
    });
    assert!(gain > less + 10.0 && more > length, "{gain} {less} {length} {more}");
}

#[test]
fn a_line_concedes_no_more_than_its_bound() {
    // These people play their worst move when they are ahead, so gambits pay.
    let network = |world: &World, position: &Chess| {
        if world.score(position, position.turn()) < 20.0 {
            return Model::small().predict(position);
        }
        let moves = position.legal_moves().into_iter();
        Vec::from_iter(moves.max_by_key(|&m| world.loss(position, m) as i64).map(|m| (m, 1.0)))
    };
    let conceded = |bound, seed| {
        with(
            Settings { threshold: Centipawns(200), line_bound: Centipawns(bound), ..settings() },
            80,
            &mut World { seed, network: Some(network), ..World::default() },
            |optimiser, world| {
                let (book, Ok(traps)) = (optimiser.choices(), optimiser.traps(world));
                for trap in traps {
                    assert!(world.loss(&trap.position, trap.play) > 0.0);
                    assert_eq!(world.loss(&trap.refutation.start, trap.refutation.moves[0]), 0.0);
                }
                let owed = |played: &Played| {
                    let line = played.line.then(played.play);
                    let owed = line.steps().fold(0.0, |owed: f64, (position, play)| {
                        (owed + position.turn().fold_wb(-1.0, 1.0) * world.loss(&position, play))
                            .max(0.0)
                    });
                    owed.round() as i32
                };
                walk(&book, Side::Black).played().iter().map(owed).max().unwrap()
            },
        )
    };
    // Not every world has a gambit that so small a book comes upon.
    let seed = (1..=10).find(|&seed| conceded(400, seed) >= 20).expect("some world has a gambit");
    assert!((1..=seed.max(3)).all(|seed| conceded(10, seed) <= 11));
}

#[test]
fn entries_go_where_the_device_goes_wrong_and_the_book_goes_on_behind_its_moves() {
    let mut world = World {
        device: Some(|position| Model::small().predict(position)[0].0),
        ..World::default()
    };
    let (book, left) = with(settings(), 60, &mut world, |optimiser, _| {
        (optimiser.choices(), optimiser.device_moves())
    });
    let own = |position: &Chess| world.device.unwrap()(position);
    let wasted = book.iter().filter(|choice| choice.play == own(&choice.position)).count();
    assert!(book.len() == 60 && wasted < 20 && !left.is_empty(), "{wasted} {}", left.len());
    for line in &left {
        let (position, play) = line.steps().last().unwrap();
        assert!(play == own(&position) && !moves(&book).contains_key(&PositionId::of(&position)));
    }
    assert!(walk(&book, Side::Black).played().len() < 60);
}

#[test]
fn a_network_says_whom_the_book_is_for() {
    let network = |_: &World, position: &Chess| match *position == Chess::default() {
        true => vec![("h4".parse::<Line>().unwrap().moves[0], 1.0)],
        false => Model::small().predict(position),
    };
    let (book, _) = build(settings(), 5, &mut World { network: Some(network), ..World::default() });
    assert_eq!(book[0].position, "h4".parse::<Line>().unwrap().end());
}

#[test]
fn a_move_is_given_up_after_many_lost_games_but_hardly_doubted_after_two() {
    let [e4, d4] = ["e4", "d4"].map(|first| first.parse::<Line>().unwrap());
    for count in [2, 1_000] {
        with(settings(), 30, &mut World::default(), |mut optimiser, world| {
            let book = optimiser.choices();
            let answer = |book: &[Choice], line: &Line| moves(book)[&PositionId::of(&line.end())];
            let game = |line: &Line, points| DeviceGame {
                line: line.then(answer(&book, line)),
                is_white: false,
                points,
            };
            let games = [game(&e4, 0.0), game(&d4, 1.0)].map(|game| vec![game; count]).concat();
            let Ok(report) = optimiser.learn(&games, world);
            let new = optimiser.choices();
            assert_eq!(report.games, 2 * count);
            let most = optimiser
                .pipeline
                .graph
                .nodes
                .iter()
                .map(|node| node.correction.abs())
                .fold(0.0, f32::max);
            if count == 2 {
                assert!(0.0 < most && most < 0.005, "{most}");
            } else {
                assert!(report.new_entries > 0 && report.elo > 10.0, "{report:?}");
                assert_ne!(answer(&new, &e4), answer(&book, &e4));
                assert_eq!(answer(&new, &d4), answer(&book, &d4));
            }
        });
    }
}

#[test]
fn games_that_change_no_entry_are_said_to_add_nothing() {
    with(settings(), 1, &mut World::default(), |mut optimiser, world| {
        let Choice { position, play, .. } = optimiser.choices().remove(0);
        let game = DeviceGame { line: Line::at(position).then(play), is_white: false, points: 0.5 };
        let Ok(report) = optimiser.learn(&[game], world);
        assert_eq!(report, LearningReport { games: 1, new_entries: 0, elo: 0.0 });
    });
}

#[test]
fn more_variety_buys_more_different_games() {
    let [none, some, much] = [0.0, 0.1, 0.5]
        .map(|variety| build(Settings { variety, ..settings() }, 80, &mut World::default()).1);
    assert!((none.different_games - 1.0).abs() < 1e-9 && none.variety_elo == 0.0);
    assert!(1.1 < some.different_games && some.different_games < much.different_games);
    assert!(some.variety_elo < 0.2 * none.elo && much.variety_elo < 0.7 * none.elo);
    let cost = none.elo - much.elo;
    assert!((much.variety_elo / cost - 1.0).abs() < 0.5, "{} for {cost}", much.variety_elo);
}
