//! Where earlier formats kept their records: format 1 in sled or in a backup's lines of JSON, and
//! formats 2 and 3 in one journal and again in sled.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use memmap2::Mmap;
use tabiya_shared::{message, message::Message};

use super::database::{self, Visit};
use crate::{
    error::{Error, Result},
    progress::Progress,
    store::{
        folder::{self, JOURNALS},
        games::catalog::{self, DOUBT},
        records::{
            Change,
            journal::{self, Reading},
        },
        table::encode,
    },
};

pub const DATABASE: &str = "db";
/// In a backup of format 1: a line of JSON for each record.
pub const BACKED_UP_RECORDS: &str = "records.jsonl";

/// Visits changes that lead to the latest records in `old`, for the new store `to`. Gives the damage
/// that it has passed over.
pub fn read(old: &Path, version: u32, to: &Path, visit: Visit<'_>) -> Result<Option<Message>> {
    let (path, database) = (old.join(JOURNALS[0]), old.join(DATABASE));
    let (file, progress) = (File::open(&path).ok(), Progress::on_stderr());
    // SAFETY: the caller has the store's lock, so nothing changes the file.
    let bytes = file.map(|file| unsafe { Mmap::map(&file) }).transpose();
    let bytes = bytes.map_err(|cause| Error::reading(&path, cause))?;
    let bytes = bytes.as_deref().unwrap_or_default();
    let total = (version > 1).then_some(bytes.len() as u64);
    progress.stage(message!("stage-upgrading", version), "bytes", total);
    let visit: Visit<'_> = &mut |change| {
        progress.advance(journal::size(change) as u64);
        visit(change)
    };

    if version == 1 && old.join(BACKED_UP_RECORDS).exists() {
        return read_lines(&old.join(BACKED_UP_RECORDS), visit).map(|()| None);
    }
    if version == 1 {
        if !database::read(&database, to, visit)? {
            doubt(folder::damaged(&database, message!("sled-unreadable")), visit)?;
        }
        return Ok(None);
    }
    let reading = Reading::of(bytes);
    let Some(fault) = reading.fault(&path) else {
        return reading.changes().try_for_each(visit).map(|()| None);
    };
    // sled has every record if it was closed in order, and else most likely what the damage held.
    if database.join("seal").exists() && database::read(&database, to, visit)? {
        return Ok(Some(fault));
    }
    reading.changes().try_for_each(&mut *visit)?;
    database::read(&database, to, visit)?;
    let after_damage = reading.damage.last().map_or(0, |damage| damage.end);
    let is_late =
        |change: &Change<'_>| change.table.as_ptr() >= bytes.as_ptr().wrapping_add(after_damage);
    reading.changes().filter(is_late).try_for_each(&mut *visit)?;
    doubt(message!("records-in-doubt", fault), visit).map(|()| Some(fault))
}

/// Has the new store ask for a repair, since records may be lost.
fn doubt(why: Message, visit: Visit<'_>) -> Result<()> {
    visit(Change { table: catalog::TABLE, key: DOUBT.as_bytes(), value: Some(&encode(&why)?) })
}

fn read_lines(path: &Path, visit: Visit<'_>) -> Result<()> {
    let parse = |line: io::Result<String>| {
        let (table, key, value): (String, String, String) = serde_json::from_str(&line?)?;
        serde_json::from_str::<serde::de::IgnoredAny>(&value)?;
        io::Result::Ok((table, BASE64_STANDARD.decode(key).map_err(io::Error::other)?, value))
    };
    let file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
    BufReader::new(file).lines().try_for_each(|line| {
        let (table, key, value) = parse(line).map_err(|_| folder::damaged_or_missing(path))?;
        visit(Change { table: &table, key: &key, value: Some(value.as_bytes()) })
    })
}
