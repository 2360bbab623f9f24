//! Tells the files that people mistake for games, so that none is read as one broken game.

use tabiya_shared::{message, message::Message, pgn};

/// As much of a file's start as is looked at.
pub const SAMPLE: usize = 64 << 10;

/// What a file that begins with `start` holds, if it is plainly not games.
pub fn other_kind(start: &[u8]) -> Option<Message> {
    if pgn::is_pgn(start) {
        return None;
    }
    let text = tabiya_shared::text::decode(start);
    let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let first = lines().next()?.replace(' ', "");
    let is_json = matches!(first.as_bytes(), [b'{'] | [b'['] | [b'{', b'"', ..] | [b'[', b'{', ..]);
    let has_board = |line: &str| line.split([' ', ',']).any(|word| word.split('/').count() == 8);
    Some(if is_json && text.contains("\"pvs\"") {
        message!("source-is-evaluations")
    } else if is_json && text.contains("\":") {
        message!("source-is-json")
    } else if first.starts_with('<') {
        message!("source-is-web-page")
    } else if lines().any(has_board) {
        message!("source-is-positions")
    } else if text.trim_matches('\0').contains('\0') {
        message!("source-is-binary")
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

        for (text, kind) in [
            (&*dump, "evaluations"),
            (r#"{"id":"q7ZvsdUF","pgn":"[Event \"Rated\"]\n\n1. e4 1-0"}"#, "json"),
            ("<!DOCTYPE html>\n<title>404</title>", "web-page"),
            (&format!("Endgames\n{fen} c0 \"1. e4\";"), "positions"),
            (&format!("PuzzleId,FEN\n00008,{fen} 0 1,a1a7"), "positions"),
            ("F;\u{18}\u{3}\u{1c}\0\u{1}\0\0\0\0", "binary"),
        ] {
            assert!(
                other_kind(text.as_bytes()).is_some_and(|it| it.code().ends_with(kind)),
                "{text}"
            );
        }
        let set_up = format!("<Club>\n[FEN \"{fen}\"]");
        for pgn in ["{\"Immortal\"} 1. e4 1-0", "e2e4 e7e5 1/2-1/2", &set_up, ""] {
            assert_eq!(other_kind(pgn.as_bytes()), None, "{pgn}");
        }
    }
}
