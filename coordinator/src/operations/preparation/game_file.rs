//! Reads games for a request to carry. The store does not see them.

use tabiya_shared::{
    games::Digests,
    pgn::{Ending, GameStream, Selection, Skip},
};

/// The games of `pgn` that `selection` asks for, and a note on each kind of them that was skipped.
pub(crate) fn read_digests(pgn: &[u8], selection: Selection) -> (Digests, Vec<String>) {
    let mut stream = GameStream::new(selection);
    stream.push(pgn);
    stream.end(Ending::EndOfInput);
    let parsed = stream.take();
    let mut notes = Vec::new();
    for (reason, first) in parsed.first.into_iter().filter(|one| one.0 != Skip::OtherPlayer) {
        let count = parsed.skips.iter().filter(|&&skip| skip == Some(reason)).count();
        notes.push(format!("{count} skipped as {reason}, the first at line {}", first.line));
    }
    (parsed.digests, notes)
}
