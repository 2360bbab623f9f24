//! The editor's first log, which formats 1 to 3 may have.
//!
//! It changed a book by steps on rows, and beside those `pin`, `ban` and `release` told only builds.
//! Now a mark does both, so each takes the place of the steps that did its work.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use tabiya_shared::{line::Line, packed_move::PackedMove, position::PositionId};

type MoveId = (PositionId, PackedMove);

/// The marks in force in one book's log: whether each is a pin, and the steps that it replaces.
#[derive(Default)]
struct Marks(BTreeMap<MoveId, (bool, Vec<Value>)>);

/// What upgrades each edit, given those of all books in order with their keys.
pub fn upgrader() -> impl FnMut(&[u8], &mut Value) {
    let mut books = FxHashMap::<_, Marks>::default();
    move |key, edit| {
        let book = key.split(|&byte| byte == b'/').next().map(<[u8]>::to_vec);
        let steps = edit["steps"].as_array().map_or(&[][..], Vec::as_slice);
        edit["steps"] = books.entry(book).or_default().upgraded(steps).into();
    }
}

/// The line of `step`, if that is of this `kind`.
fn line_of(step: &Value, kind: &str) -> Option<(Line, MoveId)> {
    let line: Line = serde_json::from_value(step.get(kind)?.clone()).ok()?;
    last_move(&line).map(|id| (line, id))
}

fn last_move(line: &Line) -> Option<MoveId> {
    line.last_move().map(|(position, play)| (position, play.into()))
}

fn pin(line: &Line, added: &Value) -> Value {
    json!({"play": {"line": line, "weight": added["weight"], "is_new": !added.is_null()}})
}

impl Marks {
    /// A `pin` followed the row that it added, and came before those that it replaced. A `ban` or a
    /// `release` followed the row that was removed with it. Rows that had become unreachable
    /// came last, and stay removed whatever becomes of the marks.
    fn upgraded(&mut self, old: &[Value]) -> Vec<Value> {
        let (mut new, mut made) = (Vec::new(), Vec::<(Line, MoveId)>::new());
        let (mut rows, mut prunes) = (Vec::<Value>::new(), false);
        for (place, step) in old.iter().enumerate() {
            let next = |kind| Some(line_of(old.get(place + 1)?, kind)?.1);
            if step.get("add").is_some() || step.get("remove").is_some() && next("ban").is_some() {
                rows.push(step.clone());
            } else if let Some((line, id)) = line_of(step, "pin") {
                new.push(pin(&line, rows.first().map_or(&Value::Null, |row| &row["add"])));
                self.0.insert(id, (true, std::mem::take(&mut rows)));
                made.push((line, id));
            } else if let Some((line, id)) = line_of(step, "ban") {
                new.push(json!({"avoid": line}));
                self.0.insert(id, (false, std::mem::take(&mut rows)));
                made.push((line, id));
            } else if let Some((line, id)) = line_of(step, "release") {
                new.extend(self.release(line, id, old.len() == 1));
            } else if let Some((_, id)) = made.last().filter(|_| step.get("remove").is_some()) {
                if next("release").is_some_and(|(position, _)| position == id.0) {
                    self.0.entry(*id).or_default().1.push(step.clone());
                } else {
                    new.push(step.clone());
                    prunes = true;
                }
            } else {
                new.push(step.clone());
            }
        }
        for (line, _) in &made {
            new.extend(prunes.then(|| json!({"prune": line})));
            // A pin now hides its rivals, of which one may be on the way to another.
            for way in
                (1..line.moves.len()).rev().skip(1).step_by(2).map(|plies| line.prefix(plies))
            {
                if let Some(id) = last_move(&way).filter(|&id| self.has_pinned_rival(id))
                    && !self.0.contains_key(&id)
                {
                    self.0.insert(id, (true, Vec::new()));
                    new.push(pin(&way, &Value::Null));
                }
            }
        }
        new
    }

    /// A release by itself left the book as it was. So a move stays pinned if a rival would hide it.
    fn release(&mut self, line: Line, id: MoveId, is_alone: bool) -> Vec<Value> {
        if is_alone && self.has_pinned_rival(id) {
            return Vec::new();
        }
        let (_, rows) = self.0.remove(&id).filter(|_| is_alone).unwrap_or_default();
        [vec![json!({"lift": line})], rows].concat()
    }

    fn has_pinned_rival(&self, id: MoveId) -> bool {
        let mut here = self.0.range((id.0, PackedMove(0))..=(id.0, PackedMove(u16::MAX)));
        here.any(|(other, (is_pin, _))| *is_pin && *other != id)
    }
}
