//! The counts that a store must give, worked out from the PGN with none of Tabiya's code.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position, san::San, zobrist::Zobrist64};

/// Half-moves that a store keeps of each game.
const PLIES: usize = 30;

/// A game as [`crate::synthetic`] writes it.
pub struct Game {
    tags: BTreeMap<String, String>,
    /// Each position, with the move played there.
    steps: Vec<(Zobrist64, Option<(Move, String)>)>,
}

/// A query.
#[derive(Clone, Default)]
pub struct Query {
    line: Vec<Move>,
    /// Whether only blitz games from February 2025 on count.
    filtered: bool,
}

impl Game {
    /// The games of `pgn`, by their addresses.
    pub fn read_all(pgn: &str) -> BTreeMap<String, Game> {
        let parts: Vec<&str> = pgn.split_terminator("\n\n").collect();
        let games = parts.chunks(2).map(|parts| Game::read(parts[0], parts[1]));
        games.map(|game| (game.tags["Site"].clone(), game)).collect()
    }

    fn read(tags: &str, moves: &str) -> Game {
        let tag = |line: &str| {
            let (name, value) = line.trim_matches(['[', ']']).split_once(' ').unwrap();
            (name.to_owned(), value.trim_matches('"').to_owned())
        };
        let (mut position, mut steps) = (Chess::default(), Vec::new());
        for word in
            moves.split(' ').filter(|word| word.starts_with(char::is_alphabetic)).take(PLIES)
        {
            let play = word.parse::<San>().unwrap().to_move(&position).unwrap();
            steps.push((key(&position), Some((play, word.to_owned()))));
            position.play_unchecked(play);
        }
        steps.push((key(&position), None));
        Game { tags: tags.lines().map(tag).collect(), steps }
    }

    fn passes_the_filter(&self) -> bool {
        let is_blitz = ["180+0", "180+2", "300+0", "300+3"].contains(&&*self.tags["TimeControl"]);
        is_blitz && *self.tags["Date"] >= *"2025.02"
    }
}

impl Query {
    /// The start with and without the filter, and positions at all depths of `games`, so that
    /// most parts of an index are read.
    pub fn spread_over<'a>(games: impl Iterator<Item = &'a Game>) -> Vec<Query> {
        let along = |(game, number): (&Game, usize)| {
            let plays = game.steps.iter().flat_map(|(_, play)| play).map(|(play, _)| *play);
            let plies = [1, 2, 3, 4, 6, 9, 14, 19][number % 8];
            Query { line: plays.take(plies).collect(), filtered: number % 8 < 2 }
        };
        let starts = [false, true].map(|filtered| Query { line: Vec::new(), filtered });
        let mut seen = BTreeSet::new();
        let all = starts.into_iter().chain(games.step_by(6).zip(0..).map(along));
        all.filter(|query| seen.insert(query.request())).collect()
    }

    pub fn request(&self) -> String {
        let uci = |play: &Move| play.to_uci(CastlingMode::Standard).to_string();
        let line: Vec<String> = self.line.iter().map(uci).collect();
        let filter = if self.filtered { "&speeds=blitz&since=2025-02" } else { "" };
        format!("/lichess?moves=100&play={}{filter}", line.join(","))
    }

    /// The right answer for `games`, in the form of [`Query::counts`].
    pub fn answer<'a>(&self, games: impl Iterator<Item = &'a Game>) -> Value {
        let end = self.line.iter().fold(Chess::default(), |at, &play| at.play(play).unwrap());
        let (wanted, rating) = (key(&end), end.turn().fold_wb("WhiteElo", "BlackElo"));
        let (mut total, mut moves) = ([0_u64; 3], BTreeMap::<&str, ([u64; 3], u64)>::new());
        for game in games.filter(|game| !self.filtered || game.passes_the_filter()) {
            let Some((_, play)) = game.steps.iter().find(|step| step.0 == wanted) else { continue };
            let result = ["1-0", "1/2-1/2", "0-1"].iter().position(|r| *r == game.tags["Result"]);
            total[result.unwrap()] += 1;
            if let Some((_, san)) = play {
                let (results, ratings) = moves.entry(san).or_default();
                results[result.unwrap()] += 1;
                *ratings += game.tags[rating].parse::<u64>().unwrap();
            }
        }
        let row = |(san, (results, ratings)): (&str, ([u64; 3], u64))| {
            let games: u64 = results.iter().sum();
            (san.to_owned(), json!([results, (ratings + games / 2) / games]))
        };
        json!([total, Value::Object(moves.into_iter().map(row).collect())])
    }

    /// The results in all, and each move's results and average rating, from Tabiya's `answer`.
    pub fn counts(answer: &Value) -> Value {
        let results = |of: &Value| json!([of["white"], of["draws"], of["black"]]);
        let row = |play: &Value| {
            let san = play["san"].as_str().unwrap_or_default().trim_end_matches(['+', '#']);
            (san.to_owned(), json!([results(play), play["averageRating"]]))
        };
        let moves = answer["moves"].as_array().into_iter().flatten().map(row);
        json!([results(answer), Value::Object(moves.collect())])
    }
}

fn key(position: &Chess) -> Zobrist64 {
    position.zobrist_hash(EnPassantMode::Legal)
}
