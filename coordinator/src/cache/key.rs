//! Where the store keeps the analysis of a search.
//!
//! The key is a stored format, with an encoding of its own that no change to the protocol touches.
//! A field is left out while it has its default, so a new one keeps all older analyses in use.

use prost::Message;
use tabiya_proto::search::SearchTask;
use tabiya_shared::{
    analysis::{Effort, Search},
    position::{self, PositionId},
};

/// The position's identity, and then a hash of the engine and all of the search.
pub type Key = [u8; 24];

#[derive(Message)]
struct Hashed {
    #[prost(message, required, tag = 1)]
    search: Fields,
}

#[derive(Message)]
struct Fields {
    #[prost(message, required, tag = 1)]
    engine: Engine,
    #[prost(string, tag = 2)]
    epd: String,
    #[prost(uint64, tag = 3)]
    nodes: u64,
    #[prost(uint32, tag = 4)]
    depth: u32,
    #[prost(uint32, tag = 5)]
    lines: u32,
    #[prost(uint32, repeated, tag = 6)]
    only: Vec<u32>,
    #[prost(bool, tag = 7)]
    fits_hash: bool,
}

#[derive(Message)]
struct Engine {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(fixed64, tag = 2)]
    fingerprint: u64,
}

pub fn of(task: &SearchTask) -> Key {
    let Search { position, effort, lines, only } = task.search();
    let (nodes, depth) = match *effort {
        Effort::Nodes(nodes) => (nodes, 0),
        Effort::Depth(depth) => (0, depth),
    };
    let search = Fields {
        engine: Engine { name: task.engine().name.clone(), fingerprint: task.engine().fingerprint },
        epd: position::epd(position),
        nodes,
        depth,
        lines: *lines,
        only: only.iter().map(|m| m.0.into()).collect(),
        fits_hash: task.fits_hash,
    };
    let mut key = [0; 24];
    key[..8].copy_from_slice(&PositionId::of(position).0.to_be_bytes());
    key[8..].copy_from_slice(&blake3::hash(&Hashed { search }.encode_to_vec()).as_bytes()[..16]);
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_pinned() {
        let engine = tabiya_proto::v1::Engine { name: "Test".into(), fingerprint: 7 };
        let search = Search {
            position: Default::default(),
            effort: Effort::Nodes(1000),
            lines: 2,
            only: Vec::new(),
        };
        let key = of(&SearchTask::new(engine, &search).unwrap());
        assert_eq!(key[8..], 0x1742768678df92b5e02715248431a94c_u128.to_be_bytes());
    }
}
