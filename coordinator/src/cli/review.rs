//! `tabiya review`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use tabiya_shared::{book::Format, position, side::Side, text};

use super::Global;
use crate::{
    error::{Error, Result},
    files,
    jobs::WorkerArgs,
    operations::{
        books,
        flags::{EffortArgs, KeyArgs},
        review::{Leaver, Report, Review, ReviewedGame, Weakness},
        source,
    },
    table::{or_start, table},
};

/// Lapses and gaps that are printed as text. JSON has them all.
const LISTED: usize = 10;

#[derive(clap::Args)]
#[command(mut_arg("nodes", |arg| arg.help("Nodes for each search [default: 100000]")))]
pub struct Command {
    /// The repertoire: a book in any format, or an almanac's PGN or JSON
    book: PathBuf,
    /// The games: a PGN file, a folder, a URL, or - for standard input
    #[arg(id = "review_games", long = "games", value_name = "SOURCE", required = true)]
    games: Vec<String>,
    /// Whose games to review, as the White and Black tags name them
    #[arg(id = "review_player", long = "player", value_name = "NAME")]
    player: String,
    /// Only the games in which they had this colour: white, black or both [default: both]
    #[arg(id = "review_color", long = "color", value_name = "COLOR")]
    color: Option<Side>,
    /// Write the games as annotated PGN
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
    #[command(flatten)]
    effort: EffortArgs,
    #[command(flatten)]
    workers: WorkerArgs,
    #[command(flatten)]
    keys: KeyArgs,
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        if let Some(path) = &self.pgn {
            files::beside(path).map_err(|cause| Error::writing(path, cause))?;
        }
        let mut review = Review {
            repertoire: almanac_pgn(&self.book)?,
            games: source::resolve(&self.games)?,
            player: self.player,
            color: self.color,
            effort: self.effort.effort(),
            ..Review::default()
        };
        if review.repertoire.is_none() {
            review.keys = self.keys.keys_of(&self.book)?;
            review.book = books::parse(&self.book)?.book;
            if review.book.entries.is_empty() {
                bail!(Invalid, "review-empty-book", path = self.book.display());
            }
        }
        let report = global.target.call(&self.workers, review)?;
        report.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        self.pgn.map(|path| books::write_file(&path, report.pgn.as_bytes())).transpose()?;
        global.print(&report, describe)
    }
}

/// The PGN within what `almanac --json` printed, if that is what `path` holds.
fn almanac_pgn(path: &Path) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Almanac {
        pgn: String,
    }
    if !matches!(Format::of(path), Ok(Format::Session)) {
        return Ok(None);
    }
    Ok(serde_json::from_str(&text::decode(&files::read(path)?)).ok().map(|Almanac { pgn }| pgn))
}

fn describe(report: &Report) -> String {
    let left_by = |who| report.games.iter().filter(|game| game.left_by == Some(who)).count();
    let skipped = report.skipped.iter().map(|(reason, games)| format!("{games} {reason}"));
    let skipped = skipped.collect::<Vec<_>>().join(", ");
    let heading = ["Game", "Color", "Opponent", "Result", "Left by", "With", "Due", "Loss"];
    let mut sections = vec![
        table(heading, report.games.iter().map(game_row)),
        format!(
            "Games reviewed: {}. The player left the book in {}, and the opponent in {}.{}",
            report.games.len(),
            left_by(Leaver::Player),
            left_by(Leaver::Opponent),
            if skipped.is_empty() { skipped } else { format!(" Skipped: {skipped}.") }
        ),
    ];
    for (title, due, all) in [
        ("The lapses that cost most, where the book's move was not played", "Due", &report.lapses),
        ("The gaps that cost most, where the book has no move", "Best", &report.gaps),
    ] {
        let heading = ["After", due, "Played", "Games", "Score", "Cost", "Opening"];
        let rows = table(heading, all.iter().take(LISTED).map(weakness_row));
        sections.extend((!all.is_empty()).then(|| format!("{title}:\n{rows}")));
    }
    sections.join("\n\n")
}

fn game_row(game: &ReviewedGame) -> [String; 8] {
    let opponent = if game.color == Side::White { &game.black } else { &game.white };
    let played = game.left_at_ply.zip(game.played.as_ref()).map(|(ply, san)| {
        let before = position::ply(&game.moves.start) as usize + ply - 1;
        format!("{}{} {san}", before / 2 + 1, if before.is_multiple_of(2) { "." } else { "..." })
    });
    let left_by = match game.left_by {
        Some(Leaver::Player) => "player",
        Some(Leaver::Opponent) => "opponent",
        None => "nobody",
    };
    [
        game.number.to_string(),
        game.color.to_string(),
        opponent.clone().unwrap_or_default(),
        game.result.clone().unwrap_or_default(),
        left_by.into(),
        played.unwrap_or_default(),
        game.due.clone().unwrap_or_default(),
        game.loss_cp.map(|loss| format!("{loss} cp")).unwrap_or_default(),
    ]
}

fn weakness_row(one: &Weakness) -> [String; 7] {
    let played = one.played.iter().map(|played| played.san.as_str());
    [
        or_start(&one.line),
        one.due.clone(),
        Vec::from_iter(played.map(|san| if san == one.due { "the same" } else { san })).join(", "),
        one.games.to_string(),
        one.score.map(|score| format!("{:.0}%", 100.0 * score)).unwrap_or_default(),
        format!("{} cp", one.cost_cp),
        one.opening.as_ref().map(|opening| opening.name.clone()).unwrap_or_default(),
    ]
}
