use super::*;

/// Sorted records with any keys and any moves that chess has the squares for.
fn random_records(
    random: &mut fastrand::Rng,
    count: usize,
    weighted: bool,
) -> Vec<Record<DeviceKey>> {
    let mut records: Vec<Record<DeviceKey>> = Vec::new();
    for _ in 0..count {
        let repeat = records.last().filter(|_| weighted && random.bool());
        let key = repeat.map_or_else(|| DeviceKey(random.u32(..)), |last| last.key);
        let code = match random.u8(..20) {
            0 => random.u16(1..5) << 12 | random.u16(48..52) << 6 | random.u16(56..60),
            1..10 => random.u16(..40),
            _ => random.u16(..4096),
        };
        let weight = if weighted && random.bool() { random.u16(..) } else { 1 };
        records.push(Record { key, code: PackedMove(code), weight });
    }
    records.sort_by_key(|record| record.key);
    records
}

fn round_trip(records: &[Record<DeviceKey>]) -> usize {
    let bytes = encode(records).unwrap();
    let expected: Vec<Entry> =
        records.iter().map(|r| Entry::stored(StoredKey::Device(r.key), r.code, r.weight)).collect();
    assert_eq!(decode(bytes.clone()).unwrap(), expected);
    bytes.len()
}

#[test]
fn any_book_reads_back_and_keeps_within_the_bound() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in (0..70).chain([255, 256, 1023, 1024, 1500, 20_000]) {
        for weighted in [false, true] {
            let size = round_trip(&random_records(&mut random, count, weighted));
            assert!(size <= most_bytes(count, weighted), "{count} entries, {size} bytes");
        }
    }
}

#[test]
fn keys_at_the_edges_read_back() {
    let record = |key| Record { key: DeviceKey(key), code: PackedMove(0xFFFF), weight: 0 };
    round_trip(&[0, 1, 0x7FFF_FFFF, 0x8000_0000, u32::MAX].map(record));
    round_trip(&(u32::MAX - 2000..=u32::MAX).map(record).collect::<Vec<_>>());
}

#[test]
fn the_bytes_are_pinned() {
    let record = |key, code, weight| Record { key: DeviceKey(key), code: PackedMove(code), weight };
    let records =
        [record(0x010C_55AB, 3307, 3), record(0x010C_55AB, 3364, 1), record(0x9000_0000, 3307, 1)];
    let hex: String = encode(&records).unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(hex, "5442011f1907000c0201000100eb0c80561456ab187e24ed1f0000800000000000");
}

#[test]
fn damage_is_an_error_and_never_a_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    let bytes = encode(&random_records(&mut random, 200, true)).unwrap();
    for length in 0..bytes.len() - PADDING - 1 {
        assert!(decode(bytes[..length].to_vec()).is_err());
    }
    for _ in 0..3000 {
        let mut damaged = bytes.clone();
        damaged[random.usize(..120)] = random.u8(..);
        assert!(decode(damaged).map_or(true, |entries| !entries.is_empty()));
    }
    assert!(decode(b"TB\x02".to_vec()).unwrap_err().to_string().contains("version 2"));
}
