//! Reads games for a request to carry. The store does not see them.

use tabiya_shared::{
    games::Digests,
    pgn::{Ending, GameStream, Selection, Skip},
};

/// The games of `pgn` that `selection` asks for, a note on each kind of them that was skipped, and
/// one on each further game that is faulty.
pub(crate) fn read_rows(pgn: &[u8], selection: Selection) -> (Digests, Vec<String>) {
    let mut stream = GameStream::new(selection);
    stream.push(pgn);
    stream.end(Ending::EndOfInput);
    let (parsed, details) = stream.take_with_details();
    let mut notes = Vec::new();
    for (&reason, first) in parsed.first.iter().filter(|one| *one.0 != Skip::OtherPlayer) {
        let count = parsed.skips.iter().filter(|&&skip| skip == Some(reason)).count();
        notes.push(format!("{count} skipped as {reason}, the first at line {}", first.line));
    }
    let further = details.faults.iter().filter(|one| one.location != parsed.first[&one.reason]);
    notes.extend(further.map(ToString::to_string));
    (parsed.digests, notes)
}
