//! Analyses that were made elsewhere. Queries show them, and a search is answered by one only
//! through [`Imports::answer`], since its answer then depends on what the store holds.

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
    store::{Store, Table, imported::Imported},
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

    pub fn read(bytes: &[u8]) -> Result<Record> {
        Record::decode(bytes).map_err(|cause| error!(Store, "analysis-unreadable", cause))
    }

    /// Of two searches with as many lines, the deeper stays, and the older if they are equal.
    pub fn combine(older: &[u8], newer: &[u8]) -> Result<Vec<u8>> {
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

fn sources(store: &Store) -> Result<Table<String>> {
    store.table("analysis-sources")
}

/// Notes the name of a source, and gives the number by which its analyses refer to it.
pub fn register(store: &Store, name: &str) -> Result<u32> {
    let number = xxh3_64(name.as_bytes()) as u32;
    sources(store)?.put(number.to_be_bytes(), &name.to_owned()).map(|()| number)
}

pub struct Imports {
    imported: Imported,
    sources: Table<String>,
}

impl Imports {
    pub fn of(store: &Store) -> Result<Imports> {
        Ok(Imports { imported: Imported::of(store)?, sources: sources(store)? })
    }

    /// The searches of `position`, the deepest first.
    fn all(&self, position: &Chess) -> Result<Vec<Packed>> {
        let Some(bytes) = self.imported.get(PositionId::of(position))? else { return Ok(vec![]) };
        let mut searches = Record::read(&bytes)?.searches;
        searches.sort_by_key(|one| Reverse((one.depth, one.lines.len(), one.nodes)));
        Ok(searches)
    }

    /// The deepest analysis of `position`, with the name of its source.
    pub fn deepest(&self, position: &Chess) -> Result<Option<(String, Analysis)>> {
        let Some(search) = self.all(position)?.into_iter().next() else { return Ok(None) };
        let source = self.sources.get(search.source.to_be_bytes())?;
        Ok(Some((source.unwrap_or_else(|| "an unknown source".into()), search.analysis())))
    }

    /// The deepest analysis that has at least the effort of `search`, and all the lines it asks for.
    pub fn answer(&self, search: &Search) -> Result<Option<Analysis>> {
        let Search { position, effort, lines, only } = search;
        let choices = if only.is_empty() { position.legal_moves().len() } else { only.len() };
        let lines = choices.min(*lines as usize);
        Ok(self.all(position)?.iter().map(Packed::analysis).find_map(|mut analysis| {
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
}
