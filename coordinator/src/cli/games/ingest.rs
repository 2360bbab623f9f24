//! `tabiya ingest`.

use tabiya_shared::{games::Month, pgn::Player, side::Side};

use crate::{
    cli::Global,
    error::Result,
    jobs::WorkerArgs,
    operations::{
        ingest::{Ingest, Ingested, SkippedGame},
        source,
    },
    table::table,
};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Files, folders, HTTP(S) URLs, or - for standard input: PGN, plain or as .zst, .gz, .bz2 or .zip, or a table of openings
    #[arg(value_name = "SOURCE")]
    sources: Vec<String>,
    /// Download a month of Lichess's rated games; about 30 GB unless --max-games stops it
    #[arg(long, value_name = "YYYY-MM")]
    lichess: Vec<Month>,
    /// Where the monthly dumps are
    #[arg(long, value_name = "URL", default_value = "https://database.lichess.org/standard")]
    lichess_url: String,
    #[command(flatten)]
    ingest: Ingest,
    /// Keep only this person's games
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// The colour that --player had: white, black or both [default: both]
    #[arg(long, value_name = "COLOR")]
    color: Option<Side>,
    /// What to list the source as, in place of its path, its URL or `stdin`
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    workers: WorkerArgs,
}

impl Args {
    pub fn run(mut self, global: &Global) -> Result<()> {
        let base = self.lichess_url.trim_end_matches('/');
        for month in &self.lichess {
            self.sources.push(format!("{base}/lichess_db_standard_rated_{month}.pgn.zst"));
        }
        let mut sources = source::resolve(&self.sources)?;
        match (&mut sources[..], self.name) {
            ([], _) if self.ingest.min_games.is_none() => bail!(Invalid, "ingest-no-source"),
            ([only], Some(name)) => only.name = name,
            (_, Some(_)) => bail!(Invalid, "ingest-one-name"),
            (_, None) => {}
        }
        if self.color.is_some() && self.player.is_none() {
            bail!(Invalid, "ingest-color-alone");
        }
        let player =
            self.player.map(|name| Player { name, side: self.color.unwrap_or(Side::Both) });
        let ingest = Ingest { sources, player, ..self.ingest };
        // It takes the engine's flags with those of its workers, and has no use for them.
        let workers = WorkerArgs { workers: self.workers.workers, ..WorkerArgs::default() };
        let ingested = global.target.call(&workers, ingest)?;
        ingested.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        global.print(&ingested, summary)
    }
}

fn summary(read: &Ingested) -> String {
    let Ingested { games, added, .. } = read;
    let skipped: u64 = read.skipped.values().sum();
    let mut text = format!("{games} games read, {added} of them new; {skipped} skipped\n");
    if read.openings > 0 {
        text += &format!("{} openings named\n", read.openings);
    }
    if !read.skipped.is_empty() {
        let firsts = read.first_skipped.values().map(|SkippedGame { source, game, line, text }| {
            let colon = if text.is_empty() { "" } else { ": " };
            format!("{source}, line {line}, game {game}{colon}{text}")
        });
        let rows = read.skipped.iter().zip(firsts);
        let rows =
            rows.map(|((reason, games), first)| [reason.to_string(), games.to_string(), first]);
        text += &format!("\n{}", table(["skipped", "games", "the first"], rows));
    }
    text
}
