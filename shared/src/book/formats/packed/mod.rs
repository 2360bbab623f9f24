//! The packed format: full 32-bit keys in about half the flash, read in place.
//!
//! Sorted keys are Rice-coded as gaps, which is close to their entropy. An
//! index by the keys' top bits bounds a look-up to a short scan. Common moves are indices into a
//! small table, and the rest are spelt out, so no book is much worse than the usual one.
//! `docs/formats.md` has the layout, and `tabiya_probe.c` is the other reader.

mod bits;
mod coding;
#[cfg(test)]
mod tests;

use bits::Bits;
use coding::{KeyCoding, MoveCoding, tally};
use rustc_hash::FxHashMap;

use crate::{
    book::{BookError, Entry, MAX_ENTRIES, StoredKey, records::Record},
    c_source,
    keys::{DeviceKey, Keys},
    message,
    message::Message,
    packed_move::PackedMove,
    text,
};

/// The array's name begins with that of its book, which by default is `debut`.
pub(super) const SYMBOL_END: &str = "_book_packed";
const MAGIC: [u8; 2] = *b"TB";
const VERSION: u8 = 1;
const HEADER_BYTES: usize = 13;
/// The probe reads a field with one 32-bit load from the field's first byte.
const WIDEST: u32 = 25;
const PADDING: usize = 3;
/// A promotion needs more than these bits.
const PLAIN_MOVE: u32 = 12;
/// The number of different promotions.
const PROMOTIONS: usize = 176;

fn width(value: usize) -> u32 {
    usize::BITS - value.leading_zeros()
}

pub(super) fn encode(records: &[Record<DeviceKey>]) -> Result<Vec<u8>, BookError> {
    let positions: Vec<_> = records.chunk_by(|a, b| a.key == b.key).collect();
    let (keys, moves) = (KeyCoding::new(positions.len()), MoveCoding::new(records));
    let indices: FxHashMap<PackedMove, u32> = moves.table.iter().copied().zip(0..).collect();
    let usual = tally(records.iter().map(|record| record.weight)).first().map_or(1, |most| most.0);
    let is_plain = positions.len() == records.len() && records.iter().all(|r| r.weight == usual);
    let heaviest = records.iter().map(|record| record.weight.max(1)).max().unwrap_or(1);
    let weight_bits = if is_plain { 0 } else { width(heaviest.into()) };

    let (mut stream, mut offsets, mut previous) = (Bits::default(), Vec::new(), 0);
    for position in positions {
        let key = position[0].key.0;
        while offsets.len() <= (key >> keys.shift) as usize {
            previous = (offsets.len() as u32) << keys.shift;
            offsets.push(stream.at);
        }
        let gap = key - std::mem::replace(&mut previous, key);
        (0..gap >> keys.gap_bits).for_each(|_| stream.put(1, 1));
        stream.put(0, 1);
        stream.put(gap, keys.gap_bits);
        for (place, record) in position.iter().enumerate() {
            match indices.get(&record.code) {
                Some(&index) => stream.put(index << 1 | 1, moves.index_bits + 1),
                None => stream.put(u32::from(record.code.0) << 1, moves.spelt_bits + 1),
            }
            let more = place + 1 < position.len();
            if more || record.weight != usual {
                stream
                    .put(u32::from(record.weight) << 2 | u32::from(more) << 1 | 1, weight_bits + 2);
            } else if !is_plain {
                stream.put(0, 1);
            }
        }
    }
    offsets.resize(keys.buckets() + 1, stream.at);
    let offset_bits = width(stream.at);
    if offset_bits > WIDEST {
        return Err(BookError::TooLargeToPack);
    }

    let mut head = Bits::default();
    let widths =
        [keys.shift, keys.gap_bits, offset_bits, moves.index_bits, moves.spelt_bits, weight_bits];
    for byte in [MAGIC[0], MAGIC[1], VERSION].map(u32::from).into_iter().chain(widths) {
        head.put(byte, 8);
    }
    let halves =
        [usual, moves.table.len() as u16].into_iter().chain(moves.table.iter().map(|code| code.0));
    halves.for_each(|half| head.put(half.into(), 16));
    offsets.into_iter().for_each(|offset| head.put(offset as u32, offset_bits));
    Ok([head.bytes, stream.bytes, vec![0; PADDING + 1]].concat())
}

/// The most bytes that `entries` legal moves can take.
fn most_bytes(entries: usize, weighted: bool) -> usize {
    let keys = KeyCoding::new(entries);
    // Bucket by bucket the gaps add up to less than 2³², which bounds their unary parts.
    let key_bits = entries * (keys.gap_bits as usize + 1) + (1 << (32 - keys.gap_bits));
    let promotion_bits = (entries * 4).min(PROMOTIONS * 16);
    let move_bits = entries * (PLAIN_MOVE as usize + 1 + if weighted { 18 } else { 0 });
    let stream = key_bits + move_bits + promotion_bits;
    let index = (keys.buckets() + 1) * width(stream) as usize;
    HEADER_BYTES + index.div_ceil(8) + stream.div_ceil(8) + PADDING + 1
}

pub(super) fn capacity(bytes: usize, weighted: bool) -> usize {
    (1..=MAX_ENTRIES).take_while(|&entries| most_bytes(entries, weighted) <= bytes).count()
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Entry>, BookError> {
    let source = text::decode(bytes);
    let tokens = c_source::tokens(&source)?;
    let definitions = c_source::definitions(&tokens);
    let array = definitions.iter().find(|definition| definition.name.ends_with(SYMBOL_END));
    let numbers = c_source::numbers(array.map_or(&[], |array| array.value));
    let bytes = numbers.into_iter().map(u8::try_from).collect::<Result<_, _>>();
    let too_wide = |_| message!("packed-not-bytes");
    Ok(decode(bytes.map_err(too_wide)?)?)
}

fn decode(bytes: Vec<u8>) -> Result<Vec<Entry>, Message> {
    match bytes.strip_prefix(&MAGIC) {
        Some([VERSION, ..]) => {
            entries(Bits { bytes, at: 24 }).ok_or_else(|| message!("packed-damaged"))
        }
        Some([version, ..]) => Err(message!("packed-version", version, VERSION)),
        _ => Err(message!("packed-no-magic")),
    }
}

fn entries(mut bits: Bits) -> Option<Vec<Entry>> {
    let mut field = |most: u32| bits.take(8).filter(|&value| value <= most);
    let (shift, gap_bits, offset_bits) = (field(31)?, field(WIDEST)?, field(WIDEST)?);
    let (index_bits, spelt_bits, weight_bits) = (field(16)?, field(16)?, field(16)?);
    let usual = bits.take(16)?;
    let table: Vec<u32> = (0..bits.take(16)?).map(|_| bits.take(16)).collect::<Option<_>>()?;
    let buckets =
        Some(1u64 << (32 - shift)).filter(|&buckets| buckets <= bits.bytes.len() as u64)?;
    let offsets: Vec<u32> = (0..=buckets).map(|_| bits.take(offset_bits)).collect::<Option<_>>()?;
    let start = bits.at.next_multiple_of(8);
    bits.at = start + offsets[0] as usize;

    let mut entries = Vec::new();
    for (bucket, &end) in (0u32..).zip(&offsets[1..]) {
        let (mut key, end) = (bucket << shift, start + end as usize);
        while bits.at < end {
            while bits.take(1)? == 1 {
                key = key.checked_add(1 << gap_bits)?;
            }
            key = key.checked_add(bits.take(gap_bits)?).filter(|key| key >> shift == bucket)?;
            let mut more = true;
            while more && entries.len() <= MAX_ENTRIES {
                let code = match bits.take(1)? {
                    1 => *table.get(bits.take(index_bits)? as usize)?,
                    _ => bits.take(spelt_bits)?,
                };
                let is_weighted = weight_bits > 0 && bits.take(1)? == 1;
                more = is_weighted && bits.take(1)? == 1;
                let weight = if is_weighted { bits.take(weight_bits)? } else { usual };
                let key = StoredKey::Device(DeviceKey(key));
                entries.push(Entry::stored(key, PackedMove(code as u16), weight as u16));
            }
        }
        (bits.at == end).then_some(())?;
    }
    Some(entries)
}

/// The packed book as C source.
pub(super) fn write(records: &[Record<DeviceKey>], keys: &Keys) -> Result<String, BookError> {
    let bytes = encode(records)?;
    let guard = c_source::guard("debut_book_packed", keys.is_computed());
    let rows = c_source::rows(bytes.iter().map(|byte| format!("0x{byte:02X}")), 16);
    Ok(format!(include_str!("source.c.in"), guard = guard, size = bytes.len(), rows = rows))
}
