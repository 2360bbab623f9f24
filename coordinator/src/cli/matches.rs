//! `tabiya match`.

use std::path::PathBuf;

use tabiya_shared::{
    analysis::Effort, book::DeviceBook, matches::Sprt, message, message::Message, side::Side,
};
use tabiya_worker::devices::Program;

use super::Global;
use crate::{
    cache::analyses::MAX_NODES,
    error::{Error, Kind, Result},
    files,
    jobs::WorkerArgs,
    operations::{
        books,
        flags::{FilterArgs, KeyArgs, PlayerArgs},
        matches::{Match, NamedBook},
    },
};

#[derive(clap::Args)]
pub struct Command {
    /// The books, in any format that Tabiya reads
    #[arg(required = true, value_name = "BOOK")]
    books: Vec<PathBuf>,
    /// An engine with its arguments, or a serial port with its baud rate; on a coordinator, the name
    /// that workers offer it under
    #[arg(long, value_name = "PATH")]
    device: Program,
    #[command(flatten)]
    players: PlayerArgs,
    /// The side that the device plays: black, white or both [default: as the books' first moves show]
    #[arg(long)]
    side: Option<Side>,
    /// Games for each book [default: 1000, or up to 50000 with --precision or --sprt]
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// Stop once every 95% interval is within this many Elo either way
    #[arg(long, value_name = "ELO")]
    precision: Option<f64>,
    /// Stop once a sequential test has decided whether the first of two books is ELO0 or ELO1
    /// stronger than the second, such as 0,20
    #[arg(long, value_name = "ELO0,ELO1", value_parser = sprt, allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// Stop each game at move 12, and compare Stockfish's scores there
    #[arg(long)]
    quick: bool,
    /// Nodes of the search that scores each --quick game
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..=MAX_NODES))]
    quick_nodes: u64,
    /// Play this many owners, 30 games each, who repeat their wins in every second game; each book
    /// plays with the probe's memory of losses and without it
    #[arg(long, value_name = "N")]
    owners: Option<u32>,
    /// Write the games to this file
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
    #[command(flatten)]
    keys: KeyArgs,
    #[command(flatten, next_help_heading = "The store's held-out games that the opponent follows")]
    filter: FilterArgs,
    #[command(flatten, next_help_heading = "Workers")]
    workers: WorkerArgs,
}

fn sprt(text: &str) -> Result<Sprt, Message> {
    let test = text.split_once(',').and_then(|(low, high)| {
        Some(Sprt { elo0: low.trim().parse().ok()?, elo1: high.trim().parse().ok()? })
    });
    test.ok_or_else(|| message!("sprt-spelling"))
}

impl Command {
    pub fn run(mut self, global: &Global) -> Result<()> {
        let read = |path: &PathBuf| {
            let book = DeviceBook::of(&books::parse(path)?, &self.keys.keys_of(path)?);
            Ok(NamedBook { name: path.display().to_string(), book })
        };
        let programs = self.players.programs(&self.device);
        let request = Match {
            books: self.books.iter().map(read).collect::<Result<_>>()?,
            conditions: self.players.conditions(&self.device, self.filter.filter()?)?,
            side: self.side,
            rounds: self.rounds,
            precision: self.precision,
            sprt: self.sprt,
            owners: self.owners,
            quick: self.quick.then_some(Effort::Nodes(self.quick_nodes)),
            pgn: self.pgn.is_some(),
        };
        if let Some(path) = &self.pgn {
            // A file that cannot be written should say so before the games, not after.
            files::beside(path).map_err(|cause| Error::writing(path, cause))?;
            let mut books = self.books.iter().flat_map(dunce::canonicalize);
            if dunce::canonicalize(path).is_ok_and(|pgn| books.any(|book| book == pgn)) {
                bail!(Invalid, "match-pgn-is-book");
            }
        }
        if !self.quick {
            // Only a quick match has the engine search, so a daemon need not have it.
            self.workers.engine.engine = None;
            self.workers.engine.engine_option.clear();
        }
        if self.device.is_board() {
            // It plays one game at a time, and more workers would only make the batches longer.
            self.workers.workers.get_or_insert(1);
        }
        let played = global.target.call_with_devices(&self.workers, &programs, request)?;
        if let Some((path, pgn)) = self.pgn.zip(played.pgn) {
            files::write(&path, pgn.as_bytes())?;
        }
        global.print(&played.report, ToString::to_string)?;
        played.report.failure.map_or(Ok(()), |cause| Err(Kind::Job.error(cause)))
    }
}
