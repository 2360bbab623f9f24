//! Tells the files that people mistake for games, so that none is read as one broken game.

use std::io::{self, Read};

/// As much of a file's start as is looked at.
const SAMPLE: u64 = 64 << 10;

/// Fails if the first slice of a source shows that it is some other kind of file.
pub fn refuse_other(slice: &[u8], compressed: bool) -> io::Result<()> {
    let mut start = Vec::new();
    if compressed {
        // Damage is for the job that expands the whole frame to report.
        zstd::Decoder::new(slice)?.take(SAMPLE).read_to_end(&mut start).ok();
    } else {
        slice.take(SAMPLE).read_to_end(&mut start)?;
    }
    other_kind(&start).map_or(Ok(()), |kind| Err(io::Error::other(format!("it holds {kind}"))))
}

fn other_kind(start: &[u8]) -> Option<&'static str> {
    let text = tabiya_shared::text::decode(start);
    let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let is_pgn = |line: &str| {
        let tag = line.strip_prefix('[').and_then(|tag| tag.split_once(" \""));
        tag.is_some_and(|(name, _)| name.chars().all(char::is_alphanumeric))
            || line.starts_with("1.")
    };
    if lines().any(is_pgn) {
        return None;
    }
    let first = lines().next()?.replace(' ', "");
    let is_json = matches!(first.as_bytes(), [b'{'] | [b'['] | [b'{', b'"', ..] | [b'[', b'{', ..]);
    let has_board = |line: &str| line.split([' ', ',']).any(|word| word.split('/').count() == 8);
    Some(if is_json && text.contains("\"pvs\"") {
        "evaluations, not PGN games; read it with `tabiya analyses import`"
    } else if is_json && text.contains("\":") {
        "JSON, not PGN games; export the games as PGN"
    } else if first.starts_with('<') {
        "a web page, not PGN games; download the PGN file itself"
    } else if lines().any(has_board) {
        "positions, not PGN games; `tabiya query --batch` and `tabiya analyse` read those"
    } else if text.trim_matches('\0').contains('\0') {
        "binary data, not PGN games; `tabiya book` reads Polyglot books"
    } else {
        return None;
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_files_are_named_and_all_pgn_passes() {
        let fen = "4k3/8/8/8/8/8/8/R3K3 w Q -";
        let dump = format!(r#"{{"fen":"{fen}","evals":[{{"pvs":[{{"cp":9,"line":"a1a7"}}]}}]}}"#);
        let frame = zstd::encode_all(dump.as_bytes(), 1).unwrap();
        assert!(refuse_other(&frame, true).unwrap_err().to_string().contains("analyses import"));
        for (text, kind) in [
            (r#"{"id":"q7ZvsdUF","pgn":"[Event \"Rated\"]\n\n1. e4 1-0"}"#, "JSON"),
            ("<!DOCTYPE html>\n<title>404</title>", "a web page"),
            (&format!("Endgames\n{fen} c0 \"1. e4\";"), "positions"),
            (&format!("PuzzleId,FEN\n00008,{fen} 0 1,a1a7"), "positions"),
            ("F;\u{18}\u{3}\u{1c}\0\u{1}\0\0\0\0", "binary"),
        ] {
            assert!(other_kind(text.as_bytes()).is_some_and(|it| it.starts_with(kind)), "{text}");
        }
        let set_up = format!("<Club>\n[FEN \"{fen}\"]");
        for pgn in ["{\"Immortal\"} 1. e4 1-0", "e2e4 e7e5 1/2-1/2", &set_up, ""] {
            assert_eq!(other_kind(pgn.as_bytes()), None, "{pgn}");
        }
    }
}
