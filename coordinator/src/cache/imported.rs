//! Analyses that were made elsewhere. Queries show them, and a search is answered by one only
//! through [`answer`], since its answer then depends on what the store holds.

use std::cmp::Reverse;

use prost::Message;
use shakmaty::{Chess, Position};
use tabiya_shared::{
    analysis::{Analysis, Centipawns, Effort, Eval, Search, Variation},
    packed_move::PackedMove,
    position::PositionId,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    error::Result,
    store::{Store, Table},
};

/// What is kept of a position.
#[derive(Message)]
pub struct Record {
    /// The first four fields of its FEN.
    #[prost(string, tag = 1)]
    pub epd: String,
    #[prost(message, repeated, tag = 2)]
    searches: Vec<Packed>,
}

#[derive(Message)]
struct Packed {
    #[prost(fixed32, tag = 1)]
    source: u32,
    #[prost(uint32, tag = 2)]
    depth: u32,
    #[prost(uint64, tag = 3)]
    nodes: u64,
    #[prost(message, repeated, tag = 4)]
    lines: Vec<PackedLine>,
}

#[derive(Message)]
struct PackedLine {
    #[prost(sint32, tag = 1)]
    score: i32,
    #[prost(bool, tag = 2)]
    is_mate: bool,
    #[prost(bytes = "vec", tag = 3)]
    moves: Vec<u8>,
}

impl Record {
    pub fn new(epd: String, source: u32, analyses: &[Analysis]) -> Record {
        let line = |Variation { eval, moves }: &Variation| {
            let (score, is_mate) = match *eval {
                Eval::Cp(cp) => (cp.0, false),
                Eval::Mate(moves) => (moves, true),
            };
            PackedLine {
                score,
                is_mate,
                moves: moves.iter().flat_map(|m| m.0.to_le_bytes()).collect(),
            }
        };
        let pack = |&Analysis { depth, nodes, ref variations }| Packed {
            source,
            depth,
            nodes,
            lines: variations.iter().map(line).collect(),
        };
        Record { epd, searches: analyses.iter().map(pack).collect() }
    }

    fn read(bytes: &[u8]) -> Result<Record> {
        Record::decode(bytes).map_err(|cause| error!(Store, "analysis-unreadable", cause))
    }

    /// Of two searches with as many lines, the deeper stays, and the older if they are equal.
    fn combine(older: &[u8], newer: &[u8]) -> Result<Vec<u8>> {
        let mut record = Record::read(older)?;
        for new in Record::read(newer)?.searches {
            let alike = record.searches.iter_mut().filter(|old| old.lines.len() == new.lines.len());
            match alike.max_by_key(|old| (old.depth, old.nodes)) {
                Some(old) if (old.depth, old.nodes) < (new.depth, new.nodes) => *old = new,
                Some(_) => {}
                None => record.searches.push(new),
            }
        }
        Ok(record.encode_to_vec())
    }

    pub fn analyses(&self) -> impl Iterator<Item = Analysis> {
        self.searches.iter().map(Packed::analysis)
    }
}

impl Packed {
    fn analysis(&self) -> Analysis {
        let variation = |&PackedLine { score, is_mate, ref moves }| Variation {
            eval: if is_mate { Eval::Mate(score) } else { Eval::Cp(Centipawns(score)) },
            moves: moves.as_chunks().0.iter().map(|&m| PackedMove(u16::from_le_bytes(m))).collect(),
        };
        let variations = self.lines.iter().map(variation).collect();
        Analysis { depth: self.depth, nodes: self.nodes, variations }
    }
}

fn sources(store: &Store) -> Table<String> {
    store.table("analysis-sources")
}

/// Notes the name of a source, and gives the number by which its analyses refer to it.
pub fn register(store: &Store, name: &str) -> Result<u32> {
    let number = xxh3_64(name.as_bytes()) as u32;
    sources(store).put(number.to_be_bytes(), &name.to_owned()).map(|()| number)
}

/// The rows that an import holds in memory.
const BATCH_BYTES: usize = 24 << 20;

/// Records on their way into the store.
#[derive(Default)]
pub struct Batch {
    rows: Vec<(u64, Vec<u8>)>,
    bytes: usize,
}

impl Batch {
    pub fn add(&mut self, store: &Store, id: PositionId, record: &Record) -> Result<()> {
        self.rows.push((id.0, record.encode_to_vec()));
        self.bytes += record.encoded_len() + 2 * size_of::<(u64, Vec<u8>)>();
        if self.bytes < BATCH_BYTES { Ok(()) } else { std::mem::take(self).save(store) }
    }

    /// Merges them with what the store has, for good.
    pub fn save(self, store: &Store) -> Result<()> {
        store.results().import(self.rows, Record::combine)
    }
}

/// The records of the positions from `first` to `last`, in order.
pub fn between(store: &Store, first: u64, last: u64) -> Result<Vec<(PositionId, Record)>> {
    let rows = store.results().imported(first, last, Record::combine)?;
    rows.iter().map(|(id, bytes)| Ok((PositionId(*id), Record::read(bytes)?))).collect()
}

/// The searches of `position`, the deepest first.
fn all(store: &Store, position: &Chess) -> Result<Vec<Packed>> {
    let PositionId(id) = PositionId::of(position);
    let mut searches =
        between(store, id, id)?.pop().map_or(Vec::new(), |(_, record)| record.searches);
    searches.sort_by_key(|one| Reverse((one.depth, one.lines.len(), one.nodes)));
    Ok(searches)
}

/// The deepest analysis of `position`, with the name of its source.
pub fn deepest(store: &Store, position: &Chess) -> Result<Option<(String, Analysis)>> {
    let Some(search) = all(store, position)?.into_iter().next() else { return Ok(None) };
    let source = sources(store).get(search.source.to_be_bytes())?;
    Ok(Some((source.unwrap_or_else(|| "an unknown source".into()), search.analysis())))
}

/// The deepest analysis that has at least the effort of `search`, and all the lines it asks for.
pub fn answer(store: &Store, search: &Search) -> Result<Option<Analysis>> {
    let Search { position, effort, lines, only } = search;
    let choices = if only.is_empty() { position.legal_moves().len() } else { only.len() };
    let lines = choices.min(*lines as usize);
    Ok(all(store, position)?.iter().map(Packed::analysis).find_map(|mut analysis| {
        let Analysis { depth, nodes, variations } = &mut analysis;
        let is_enough = match *effort {
            Effort::Nodes(least) => *nodes >= least,
            Effort::Depth(least) => *depth >= least,
        };
        variations.retain(|line| only.is_empty() || only.contains(&line.moves[0]));
        variations.truncate(lines);
        (is_enough && variations.len() == lines).then_some(analysis)
    }))
}
