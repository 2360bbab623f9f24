//! The format of Lichess's evaluations dump: a line of JSON for each position.
//!
//! Its scores are for White, where Tabiya's are for the side to move. Castling is read in either
//! spelling, and written as the dump has it, with the king taking its rook.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, Position};
use tabiya_shared::{
    analysis::{Analysis, Centipawns, Eval, Variation},
    message,
    message::Message,
    notation::parse_move,
    packed_move::PackedMove,
    position,
    text::excerpt,
};

/// Many times what a position of the dump takes.
const MAX_LINE_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
struct Row<'a> {
    #[serde(borrow)]
    fen: Cow<'a, str>,
    #[serde(borrow)]
    evals: Vec<Search<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Search<'a> {
    #[serde(borrow)]
    pvs: Vec<Pv<'a>>,
    #[serde(default)]
    knodes: u64,
    depth: u32,
}

#[derive(Serialize, Deserialize)]
struct Pv<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    cp: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mate: Option<i32>,
    #[serde(borrow)]
    line: Cow<'a, str>,
}

/// Turns a score for White into one for the side to move, and back.
fn turned(score: i32, turn: Color) -> i32 {
    turn.fold_wb(score, score.saturating_neg())
}

/// A position with its analyses, or what is wrong with the line. A search with a fault is left out
/// if another is sound, and a variation ends before a move that is not legal.
pub fn read(line: &[u8]) -> Result<(Chess, Vec<Analysis>), Message> {
    if line.len() > MAX_LINE_BYTES {
        return Err(message!("evals-long-line", most = MAX_LINE_BYTES >> 20));
    }
    let Row { fen, evals } = serde_json::from_slice(line).map_err(|cause| {
        let line = excerpt(line);
        message!("evals-not-json", line, cause)
    })?;
    let position = position::parse_fen(&fen)?;

    let (mut analyses, mut fault) = (Vec::new(), None);
    for Search { pvs, knodes, depth } in evals.into_iter().filter(|one| !one.pvs.is_empty()) {
        match pvs.iter().map(|pv| variation(&position, pv)).collect::<Result<Vec<_>, _>>() {
            Ok(mut variations) => {
                variations.sort_by_key(|line| std::cmp::Reverse(line.eval.centipawns()));
                analyses.push(Analysis { depth, nodes: knodes.saturating_mul(1000), variations });
            }
            Err(cause) => fault = Some(cause),
        }
    }
    if analyses.is_empty() {
        return Err(fault.unwrap_or_else(|| message!("evals-none")));
    }
    Ok((position, analyses))
}

fn variation(start: &Chess, Pv { cp, mate, line }: &Pv) -> Result<Variation, Message> {
    let eval = match (*cp, *mate) {
        (_, Some(mate)) => Eval::Mate(turned(mate, start.turn())),
        (Some(cp), None) => Eval::Cp(Centipawns(turned(cp, start.turn()))),
        (None, None) => return Err(message!("evals-no-score")),
    };
    let mut position = start.clone();
    let moves = line.split_whitespace().map_while(|word| {
        parse_move(&position, word).ok().inspect(|&m| position.play_unchecked(m))
    });
    let moves: Vec<_> = moves.map(PackedMove::from).collect();
    if moves.is_empty() {
        let line = excerpt(line.as_bytes());
        return Err(message!("evals-illegal-move", line));
    }
    Ok(Variation { eval, moves })
}

/// The line for the position `epd`, with its line end.
pub fn write(epd: &str, analyses: &[Analysis]) -> String {
    let turn = Color::from_white(epd.contains(" w "));
    let pv = |Variation { eval, moves }: &Variation| {
        let line = Vec::from_iter(moves.iter().map(|m| m.to_uci().to_string())).join(" ").into();
        match *eval {
            Eval::Cp(cp) => Pv { cp: Some(turned(cp.0, turn)), mate: None, line },
            Eval::Mate(moves) => Pv { cp: None, mate: Some(turned(moves, turn)), line },
        }
    };
    let search = |&Analysis { depth, nodes, ref variations }| Search {
        pvs: variations.iter().map(pv).collect(),
        knodes: nodes / 1000,
        depth,
    };
    let row = Row { fen: epd.into(), evals: analyses.iter().map(search).collect() };
    serde_json::to_string(&row).expect("a row has only text and numbers") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    const FEN: &str = "4k2r/8/8/8/8/8/8/4K3 b k -";

    fn row(pvs: &str) -> String {
        format!(r#"{{"fen":"{FEN}","evals":[{{"pvs":[{pvs}],"knodes":7,"depth":30}}]}}"#) + "\n"
    }

    #[test]
    fn scores_turn_to_the_side_to_move_and_back() {
        let line = row(r#"{"mate":-14,"line":"e8h8 e1d2"},{"cp":-480,"line":"h8h2"}"#);
        let (_, analyses) = read(line.as_bytes()).unwrap();
        let evals: Vec<_> = analyses[0].variations.iter().map(|line| line.eval).collect();
        assert_eq!(evals, [Eval::Mate(14), Eval::Cp(Centipawns(480))]);
        assert_eq!(write(FEN, &analyses), line);
        let otherwise = line.replace("e8h8 e1d2", "e8g8 e1d2 a1a1");
        assert_eq!(read(otherwise.as_bytes()).unwrap().1, analyses);
    }

    #[test]
    fn a_line_that_cannot_be_used_says_why() {
        for (line, cause) in [
            (row(r#"{"cp":1,"line":"e1e2"}"#), "legal move"),
            (row(r#"{"line":"h8h2"}"#), "neither cp nor mate"),
            (row(""), "no evaluation"),
            (row("").replace("4K3", "8"), "legal position"),
            ("1. e4 *".into(), "not JSON"),
        ] {
            assert!(read(line.as_bytes()).unwrap_err().to_string().contains(cause), "{line}");
        }
    }
}
