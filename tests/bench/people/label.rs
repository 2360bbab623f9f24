//! The first step in making the built-in model of people: positions, and what is played in them.
//!
//! Each line of output has a source, a rating, a FEN and `index:share` for the legal moves, with
//! tabs between. The source is `played` for a person's move, `held-out` for one in every tenth
//! game, and `teacher` for a network's policy. `docs/people.md` has the commands.

use std::{
    error::Error,
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use clap::Parser;
use fastrand::Rng;
use rustc_hash::FxHashMap;
use shakmaty::{Chess, Move, Position};
use tabiya_shared::{
    line::Line,
    network::Network,
    pgn::Tree,
    position::{PositionId, after, fen},
};

/// Maia 1700 and 1900 are kept for judging books.
const TEACHERS: [u16; 7] = [1100, 1200, 1300, 1400, 1500, 1600, 1800];
const PLIES: usize = 40;

#[derive(Parser)]
struct Args {
    /// Plain PGN of people's games, with their ratings
    games: PathBuf,
    /// A folder with `maia-1100.pb.gz` and so on
    #[arg(long)]
    teachers: PathBuf,
    /// A folder with the named openings of lichess-org/chess-openings
    #[arg(long)]
    openings: PathBuf,
    /// How many positions the teachers label
    #[arg(long)]
    labels: usize,
}

struct Labeller<W> {
    teachers: Vec<Network>,
    /// In the order of the legal moves.
    policies: FxHashMap<(PositionId, usize), Vec<f32>>,
    /// How many more labels are to be written.
    wanted: usize,
    random: Rng,
    out: W,
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let mut out = BufWriter::new(io::stdout().lock());
    let games = write_games(&args.games, &mut out)?;
    let openings = openings(&args.openings)?;
    let mut teachers = Vec::new();
    for rating in TEACHERS {
        let file = fs::read(args.teachers.join(format!("maia-{rating}.pb.gz")))?;
        teachers.push(Network::read(&file)?);
    }
    let mut labeller = Labeller {
        teachers,
        policies: FxHashMap::default(),
        wanted: args.labels,
        random: Rng::with_seed(1),
        out,
    };
    let mut random = Rng::with_seed(2);
    while labeller.wanted > 0 {
        let game = &games[random.usize(..games.len())];
        let opening = &openings[random.usize(..openings.len())];
        // A position from a game, an early one more often than a late one.
        for _ in 0..2 {
            let plies = random.usize(..=game.len()).min(random.usize(..=PLIES));
            labeller.walk(&game[..plies], 1)?;
        }
        labeller.walk(&game[..random.usize(..12).min(game.len())], random.usize(3..12))?;
        let plies = opening.len().saturating_sub(random.usize(..4)).min(random.usize(6..30));
        labeller.walk(&opening[..plies], random.usize(2..9))?;
    }
    Ok(labeller.out.flush()?)
}

/// Writes the moves that people played, and returns the games that are not held out.
fn write_games(file: &Path, out: &mut impl Write) -> Result<Vec<Vec<Move>>, Box<dyn Error>> {
    let mut games = Vec::new();
    for (number, text) in fs::read_to_string(file)?.split("\n\n[").enumerate() {
        let text = format!("[{}", text.trim_start_matches('['));
        let Some(game) = Tree::read(text.as_bytes())?.pop() else { continue };
        let rating = |name: &str| game.tags.iter().find(|tag| tag.0 == name)?.1.parse::<u16>().ok();
        let (Some(white), Some(black)) = (rating("WhiteElo"), rating("BlackElo")) else { continue };
        let Some(line) = game.lines().next().filter(|line| line.start == Chess::default()) else {
            continue;
        };
        let line = line.prefix(PLIES.min(line.moves.len()));
        let source = if number % 10 == 0 { "held-out" } else { "played" };
        for (position, played) in line.steps() {
            let index = position.legal_moves().iter().position(|&legal| legal == played);
            let rating = position.turn().fold_wb(white, black);
            writeln!(out, "{source}\t{rating}\t{}\t{}:1", fen(&position), index.ok_or("illegal")?)?;
        }
        if source == "played" {
            games.push(line.moves);
        }
    }
    Ok(games)
}

fn openings(folder: &Path) -> Result<Vec<Vec<Move>>, Box<dyn Error>> {
    let mut lines = Vec::new();
    for volume in ["a", "b", "c", "d", "e"] {
        for row in fs::read_to_string(folder.join(format!("{volume}.tsv")))?.lines().skip(1) {
            lines.push(row.rsplit('\t').next().unwrap_or_default().parse::<Line>()?.moves);
        }
    }
    Ok(lines)
}

impl<W: Write> Labeller<W> {
    /// Labels `length` positions from the end of `start`, each by a teacher drawn at random. One
    /// side plays as people do. The other stands for a book, and often picks a rare move.
    fn walk(&mut self, start: &[Move], length: usize) -> io::Result<()> {
        let mut history = vec![Chess::default()];
        for &play in start {
            history.push(after(&history[history.len() - 1], play));
        }
        let book = self.random.usize(..2);
        for ply in 0..length {
            let position = &history[history.len() - 1];
            let moves = position.legal_moves();
            if moves.is_empty() || self.wanted == 0 {
                break;
            }
            let power = if ply % 2 == book { 0.55 } else { 1.0 };
            let odds: Vec<f32> = self.label(&history)?.iter().map(|p| p.powf(power)).collect();
            let mut left = self.random.f32() * odds.iter().sum::<f32>();
            let drawn = odds.iter().position(|odds| {
                left -= odds;
                left <= 0.0
            });
            history.push(after(position, moves[drawn.unwrap_or(0)]));
        }
        Ok(())
    }

    /// A teacher's policy, which is written the first time that it is asked for.
    fn label(&mut self, history: &[Chess]) -> io::Result<&[f32]> {
        let position = &history[history.len() - 1];
        let teacher = self.random.usize(..TEACHERS.len());
        let key = (PositionId::of(position), teacher);
        if !self.policies.contains_key(&key) {
            let policy = self.teachers[teacher].policy(history);
            let share = |play: &Move| policy.iter().find(|one| one.0 == *play).map(|one| one.1);
            let shares: Vec<f32> = position.legal_moves().iter().filter_map(share).collect();
            write!(self.out, "teacher\t{}\t{}", TEACHERS[teacher], fen(position))?;
            for (index, share) in shares.iter().enumerate() {
                write!(self.out, "\t{index}:{share:.5}")?;
            }
            writeln!(self.out)?;
            self.policies.insert(key, shares);
            self.wanted -= 1;
        }
        Ok(&self.policies[&key])
    }
}
