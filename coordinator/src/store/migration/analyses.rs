//! Old analyses. Format 1 stored answers without checking them, formats 1 and 2 kept only the
//! identity of the position, and all three stored answers that had ignored their limit.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};
use tabiya_shared::{
    analysis::{Analysis, Effort, Search, Variation},
    packed_move::PackedMove,
    position::{self, PositionId},
};

use crate::{
    error::Result,
    store::table::{decode, encode},
};

#[derive(Serialize, Deserialize)]
struct Old {
    engine: String,
    effort: Effort,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    only: Vec<PackedMove>,
    analysis: Analysis,
    #[serde(default, skip_serializing)]
    checked: bool,
    epd: Option<String>,
}

impl Old {
    /// The present record, unless it must be searched again. A search that gave no move was stored
    /// as one of a single ply, which left its effort unspent.
    fn upgraded(mut self, position: Option<Chess>) -> Result<Option<Vec<u8>>> {
        let Old { effort, ref analysis, checked, .. } = self;
        let is_whole = analysis.depth > 1
            || match effort {
                Effort::Nodes(nodes) => analysis.nodes >= nodes,
                Effort::Depth(depth) => depth == 1,
            };
        let mut is_sound = checked || is_whole && effort.allows(analysis.depth, analysis.nodes);
        if let Some(position) = position {
            let is_possible = |variation: &Variation| {
                let first = variation.moves.first().and_then(|m| m.to_move(&position));
                first.is_some_and(|m| variation.eval.is_possible(&position, m))
            };
            is_sound &= checked || analysis.variations.iter().all(is_possible);
            self.epd.get_or_insert_with(|| position::epd(&position));
            let lines = analysis.variations.len() as u32;
            let search = Search { position, effort, lines, only: self.only.clone() };
            is_sound &= analysis.ignored_limit(&search).is_none();
        }
        is_sound.then(|| encode(&self)).transpose()
    }
}

#[derive(Default)]
pub struct Analyses {
    /// Those with no FEN, and their keys.
    unplaced: FxHashMap<PositionId, Vec<(Vec<u8>, Old)>>,
    /// All the positions that were searched, which are the way to those.
    searched: FxHashSet<PositionId>,
}

impl Analyses {
    /// The present record, if it is sound and does not have to wait for its position.
    pub fn take(&mut self, key: &[u8], bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        let id = PositionId(key.first_chunk().copied().map_or(0, u64::from_be_bytes));
        let old: Old = decode(bytes)?;
        self.searched.insert(id);
        let Some(position) = old.epd.as_deref().map(position::parse_fen) else {
            self.unplaced.entry(id).or_default().push((key.into(), old));
            return Ok(None);
        };
        old.upgraded(position.ok())
    }

    /// The rest, by key. Their positions are sought among those that searched ones lead to from the
    /// initial position, two half-moves at a time. One that is not found still answers its search.
    pub fn unplaced(mut self) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let (mut upgraded, mut waiting) = (Vec::new(), vec![Chess::default()]);
        while let Some(position) = waiting.pop().filter(|_| !self.unplaced.is_empty()) {
            let near = after_each(&position)
                .flat_map(|next| Vec::from_iter(after_each(&next)).into_iter().chain([next]));
            for next in near.chain([position.clone()]) {
                let id = PositionId::of(&next);
                if self.searched.remove(&id) {
                    for (key, old) in self.unplaced.remove(&id).unwrap_or_default() {
                        upgraded
                            .extend(old.upgraded(Some(next.clone()))?.map(|value| (key, value)));
                    }
                    waiting.push(next);
                }
            }
        }
        for (key, old) in self.unplaced.into_values().flatten() {
            upgraded.extend(old.upgraded(None)?.map(|value| (key, value)));
        }
        Ok(upgraded)
    }
}

fn after_each(position: &Chess) -> impl Iterator<Item = Chess> {
    position.legal_moves().into_iter().map(|m| position::after(position, m))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tabiya_shared::line::Line;

    use super::*;

    /// What becomes of a record of format 1 for the position after `moves`, with one field changed.
    fn upgraded(moves: &str, field: &str, value: Value) -> Option<Value> {
        let variations = json!([{"eval": {"cp": 31}, "moves": [PackedMove(0x03DF)]}]);
        let analysis = json!({"depth": 5, "nodes": 1001, "variations": variations});
        let mut old = json!({"engine": "Fish", "effort": {"nodes": 1000}, "analysis": analysis});
        *old.pointer_mut(field).unwrap() = value;
        let key = PositionId::of(&moves.parse::<Line>().unwrap().end()).0.to_be_bytes();
        let mut analyses = Analyses::default();
        assert_eq!(analyses.take(&key, &encode(&old).unwrap()).unwrap(), None);
        analyses.unplaced().unwrap().pop().map(|(_, new)| decode(&new).unwrap())
    }

    #[test]
    fn a_position_is_found_by_playing_to_it_and_an_impossible_answer_is_dropped() {
        let near = upgraded("e4 c5", "/engine", json!("Fish")).unwrap();
        assert!(near["epd"].as_str().unwrap().starts_with("rnbqkbnr/pp1ppppp/8/2p5/4P3"), "{near}");
        assert_eq!(upgraded("a3 a6 b3 b6", "/engine", json!("Fish")).unwrap()["epd"], Value::Null);
        for (field, value) in [
            ("/analysis", json!({"depth": 1, "nodes": 60, "variations": []})),
            ("/analysis/variations/0/eval", json!({"cp": i32::MIN})),
            ("/analysis/variations/0/eval", json!({"mate": 1})),
        ] {
            assert_eq!(upgraded("e4 c5", field, value), None, "{field}");
        }
    }
}
