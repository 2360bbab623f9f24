//! Answers each position of a file with a line of JSON, as the file is read.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

use serde::Serialize;
use serde_json::{json, to_vec};
use tabiya_shared::{
    book::EpdRow,
    line::Line,
    message,
    message::Message,
    pgn::{GameCutter, GameText, is_pgn},
    text::at_line,
};

use crate::{
    error::{Error, Result},
    operations::ingest::lines::{self, Each},
};

/// A position of the file, or what stands in the place of one.
struct Item {
    /// Where it is in the file, from 1.
    line: u64,
    /// The `id` of a line of EPD.
    id: Option<String>,
    position: Result<Line, Message>,
}

#[derive(Serialize)]
struct Output<'a, T> {
    #[serde(flatten)]
    answer: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: &'a Option<String>,
}

/// The first line that looks like either kind decides which the file is.
enum Parser {
    /// With the first faulty lines. A blank line, or PGN, shows that they were a title.
    Undecided(Vec<Item>),
    Epd,
    Pgn(GameCutter),
}

impl Parser {
    fn push(&mut self, mut lines: &[(u64, &[u8])]) -> Vec<Item> {
        let mut items = Vec::new();
        while let (Parser::Undecided(above), [first @ (_, line), rest @ ..]) = (&mut *self, lines) {
            if is_pgn(line) {
                *self = Parser::Pgn(GameCutter::default());
            } else if EpdRow::resembles(&String::from_utf8_lossy(line)) {
                (items, *self) = (std::mem::take(above), Parser::Epd);
            } else {
                above.extend(epd(first));
                above.truncate(if line.trim_ascii().is_empty() { 0 } else { 1000 });
                lines = rest;
            }
        }
        match self {
            Parser::Pgn(games) => items.extend(games.push(lines).iter().filter_map(main_line)),
            _ => items.extend(lines.iter().filter_map(epd)),
        }
        items
    }

    fn end(self) -> Vec<Item> {
        let Parser::Pgn(mut games) = self else { return Vec::new() };
        games.end().iter().filter_map(main_line).collect()
    }
}

fn main_line(game: &GameText) -> Option<Item> {
    let (line, position) = match game.read() {
        Ok(read) => {
            read.skipped.into_iter().for_each(|part| eprintln!("warning: {}", part.fault()));
            (game.line, Ok(read.trees.first()?.lines().next()?))
        }
        Err(fault) => (fault.line, Err(fault.cause)),
    };
    Some(Item { line, id: None, position })
}

fn epd(&(line, text): &(u64, &[u8])) -> Option<Item> {
    let row = EpdRow::parse(&String::from_utf8_lossy(text)).transpose()?;
    let id = row.as_ref().ok().and_then(|row| row.operands("id"));
    Some(Item { line, id, position: row.map(|row| row.line) })
}

/// Reads `path`, or standard input for `-`, and prints what `answer` gives for each position. It is
/// given those that are at hand, up to `most` at a time. A position that cannot be read gets a line
/// that says why, and the first such is also the error at the end.
pub(super) fn answer_each<T: Serialize>(
    path: &Path,
    mut most: impl FnMut() -> usize,
    mut answer: impl FnMut(Vec<Line>) -> Result<Vec<T>>,
) -> Result<()> {
    let (mut count, mut faults, mut first_fault, mut has_reader) = (0, 0, None, true);
    let mut print = |mut items: &[Item]| {
        while !items.is_empty() {
            let batch = items.split_off(..most().min(items.len())).unwrap_or_default();
            let lines = Vec::from_iter(batch.iter().filter_map(|item| item.position.clone().ok()));
            let mut answers =
                if lines.is_empty() { Vec::new() } else { answer(lines)? }.into_iter();
            let mut text = Vec::new();
            for Item { line, id, position } in batch {
                let json = match position {
                    Ok(_) => to_vec(&answers.next().map(|answer| Output { answer, id })),
                    Err(error) => {
                        first_fault.get_or_insert_with(|| at_line(*line, error.clone()));
                        faults += 1;
                        to_vec(&json!({"error": error, "line": line}))
                    }
                };
                let json = json.expect("an answer has only text for keys");
                text.extend_from_slice(&message::in_words(&json));
                text.push(b'\n');
            }
            count += batch.len();
            io::stdout().write_all(&text).map_err(|cause| {
                has_reader = cause.kind() != io::ErrorKind::BrokenPipe;
                Error::writing(Path::new("standard output"), cause)
            })?;
        }
        Ok(())
    };
    let (mut parser, mut has_text) = (Parser::Undecided(Vec::new()), false);
    let read = read(path, &mut |lines| {
        has_text = has_text || lines.iter().any(|(_, line)| !line.trim_ascii().is_empty());
        print(&parser.push(lines))
    });
    let name = path.display();
    match (read.and_then(|()| print(&parser.end())), first_fault) {
        // A reader that has left, as `head` does, is no error.
        _ if !has_reader => Ok(()),
        (Err(error), _) => Err(error),
        (_, Some(fault)) => bail!(Invalid, "positions-unreadable", name, fault, faults, count),
        _ if count == 0 && has_text => bail!(Invalid, "positions-none", name),
        _ => Ok(()),
    }
}

fn read(path: &Path, each: Each<'_>) -> Result<()> {
    if path == "-" {
        return lines::read_stdin(each);
    }
    let mut file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
    let (name, mut has_lines) = (path.display().to_string(), false);
    let (mut unread, damage) =
        lines::read(&name, &mut file, &std::env::temp_dir(), &mut |lines| {
            has_lines = true;
            each(lines)
        })?;
    let fault = damage.or_else(|| unread.pop_if(|_| !has_lines));
    unread.iter().for_each(|warning| eprintln!("warning: {warning}"));
    fault.map_or(Ok(()), |fault| Err(Error::invalid(fault)))
}
