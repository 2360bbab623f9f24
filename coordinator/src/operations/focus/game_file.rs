//! Reads games for a request to carry. The store does not see them.

use tabiya_shared::{
    games::GameRows,
    pgn::{Ending, GameStream, Selection, Skip},
};

/// The games of `pgn` that `selection` asks for. Each kind of them that is skipped, and each further
/// game that is faulty, gets a warning that names `setting`.
pub fn read_rows(pgn: &[u8], selection: Selection, setting: &str) -> GameRows {
    let mut stream = GameStream::new(selection);
    stream.push(pgn);
    stream.end(Ending::EndOfInput);
    let parsed = stream.take();
    let setting = tabiya_shared::message::Message::setting(setting);
    for (&reason, first) in parsed.first.iter().filter(|one| *one.0 != Skip::OtherPlayer) {
        let count = parsed.skips.iter().filter(|&&skip| skip == Some(reason)).count();
        tracing::warn!("{setting}: {count} skipped as {reason}, the first at line {}", first.line);
    }
    let further = parsed.faults.iter().filter(|one| one.location != parsed.first[&one.reason]);
    further.for_each(|fault| tracing::warn!("{setting}: {}", fault.message()));
    parsed.rows
}
