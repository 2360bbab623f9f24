//! The 781 random numbers of `zobrist_table.h`.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use shakmaty::{
    CastlingSide, Color, File, Role, Square,
    zobrist::{Zobrist64, ZobristValue},
};

use crate::{c_source, error_enum, message::Message};

/// A Zobrist table. Only the low 32 bits of each value reach a key, so only they are kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u32>")]
pub struct Table(Vec<u32>);

error_enum! {
    /// Text that is no table.
    #[derive(Debug)]
    pub enum TableError {
        Source { cause: Message } = "table-not-c",
        Length { length: usize } = "table-length",
        Several = "table-several",
        Cut { array: String } = "table-cut",
    }
}

impl Table {
    /// The number of values.
    pub const LEN: usize = 781;

    /// The numbers of the Polyglot format, in its order.
    pub fn polyglot() -> &'static Table {
        static TABLE: LazyLock<Table> =
            LazyLock::new(|| Table(polyglot_numbers().map(|value| value as u32).collect()));
        &TABLE
    }

    /// The numbers that the probe computes, so that they take no flash: MurmurHash3's finaliser of
    /// a Weyl sequence. Each step can be undone, so no number comes twice.
    pub fn computed() -> Table {
        let number = |index: u32| {
            let x = index.wrapping_mul(0x9E37_79B9);
            let x = (x ^ x >> 16).wrapping_mul(0x85EB_CA6B);
            let x = (x ^ x >> 13).wrapping_mul(0xC2B2_AE35);
            x ^ x >> 16
        };
        Table((1..=Table::LEN as u32).map(number).collect())
    }

    /// Reads a header: one array of any shape, several that add up to 781 values, or a bare list.
    ///
    /// ```
    /// use tabiya_shared::keys::Table;
    ///
    /// assert_eq!(&Table::parse(&Table::polyglot_header()).unwrap(), Table::polyglot());
    /// ```
    pub fn parse(source: &str) -> Result<Table, TableError> {
        let tokens = c_source::tokens(source).map_err(|cause| TableError::Source { cause })?;
        let definitions = c_source::definitions(&tokens);
        if let Some(cut) = definitions.iter().find(|definition| !definition.is_whole) {
            return Err(TableError::Cut { array: cut.name.into() });
        }
        let mut lists: Vec<_> = definitions.iter().map(|d| c_source::numbers(d.value)).collect();
        // A lone small number is a size. Taking it for a value would shift all that follow.
        lists.retain(|list| !matches!(list[..], [0..=0xFFFF]));
        let mut whole = lists.iter().filter(|list| list.len() == Table::LEN);
        let values = match (whole.next(), whole.next()) {
            (Some(_), Some(_)) => return Err(TableError::Several),
            (Some(list), None) => list.clone(),
            (None, _) if lists.is_empty() => c_source::numbers(&tokens),
            (None, _) => lists.concat(),
        };
        values.into_iter().map(|value| value as u32).collect::<Vec<_>>().try_into()
    }

    /// A `zobrist_table.h` with the Polyglot numbers.
    pub fn polyglot_header() -> String {
        let numbers = polyglot_numbers().map(|n| format!("(uint32_t)0x{n:016X}ULL"));
        format!(include_str!("zobrist_table.h.in"), rows = c_source::rows(numbers, 3))
    }

    /// The values, in order.
    pub fn values(&self) -> &[u32] {
        &self.0
    }

    /// The value at `index`, which a scheme that was not checked may put past the end.
    #[inline]
    pub(super) fn value(&self, index: usize) -> u32 {
        self.0.get(index).copied().unwrap_or(0)
    }
}

impl TryFrom<Vec<u32>> for Table {
    type Error = TableError;

    fn try_from(values: Vec<u32>) -> Result<Table, TableError> {
        match values.len() {
            Table::LEN => Ok(Table(values)),
            length => Err(TableError::Length { length }),
        }
    }
}

fn polyglot_numbers() -> impl Iterator<Item = u64> {
    let pieces =
        Role::ALL.into_iter().flat_map(|role| [role.of(Color::Black), role.of(Color::White)]);
    let rights = [Color::White, Color::Black].into_iter().flat_map(|color| {
        [CastlingSide::KingSide, CastlingSide::QueenSide]
            .map(|side| Zobrist64::zobrist_for_castling_right(color, side))
    });
    pieces
        .flat_map(|piece| Square::ALL.map(|square| Zobrist64::zobrist_for_piece(square, piece)))
        .chain(rights)
        .chain(File::ALL.map(Zobrist64::zobrist_for_en_passant_file))
        .chain([Zobrist64::zobrist_for_white_turn()])
        .map(u64::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(range: std::ops::Range<usize>, spell: fn(u64) -> String) -> String {
        polyglot_numbers().map(spell).collect::<Vec<_>>()[range].join(",\r\n")
    }

    #[test]
    fn numbers_are_read_however_they_are_spelt() {
        let spellings: [fn(u64) -> String; 9] = [
            |n| format!("{n:#x}"),
            |n| format!("0X{n:016X}ull /* 12, 0x5 */"),
            |n| format!("// 7 {{\n{}U", n as u32),
            |n| format!("{n}ULL"),
            |n| format!("{}LL", n as i64),
            |n| format!("UINT64_C({n:#x})"),
            |n| format!("{n:#x}ui64"),
            |n| format!("0{n:o}"),
            |n| format!("0x{:X}'{:08X}", n >> 32, n as u32),
        ];
        for spell in spellings {
            let source = format!(
                "#pragma once\n#define N 781 /* all\n 2 */\nextern \"C\" {{\nconst int n = 781;\n\
                 const uint64_t z[781] PROGMEM = {{ {} }};\n}}",
                list(0..781, spell)
            );
            assert_eq!(&Table::parse(&source).unwrap(), Table::polyglot(), "{}", spell(9));
        }
    }

    #[test]
    fn tables_of_other_shapes() {
        let hex = |range| list(range, |n| format!("{n:#x}"));
        for source in [
            hex(0..781),
            format!("TABLE = [{}]", hex(0..781)),
            format!("#define TABLE {{ \\\n{} }}", hex(0..781)),
            format!(
                "int n = 12; u64 p[2][384] = {{{{{}}}, {{{}}}}}; u64 r[] = {{{}}}; u64 t = {};",
                hex(0..384),
                hex(384..768),
                hex(768..780),
                hex(780..781)
            ),
        ] {
            assert_eq!(&Table::parse(&source).unwrap(), Table::polyglot());
        }
    }

    #[test]
    fn the_computed_numbers_are_pinned_and_cancel_no_more_than_random_ones() {
        let Table(values) = Table::computed();
        assert_eq!([values[0], values[780]], [0x92CA_2F0E, 0x3DEC_C93F]);
        let mut seen = rustc_hash::FxHashSet::from_iter([0]);
        assert!(values.iter().all(|&value| seen.insert(value)));
        // Among random numbers, the 304,590 pairs would give 11 equal sums.
        let pairs = (0..Table::LEN).flat_map(|i| (0..i).map(move |j| (i, j)));
        assert!(pairs.filter(|&(i, j)| !seen.insert(values[i] ^ values[j])).count() < 30);
    }

    #[test]
    fn faults_are_named() {
        let fault = |source: &str| Table::parse(source).unwrap_err().to_string();
        assert!(fault("int z[] = {1, 2};").ends_with("this has 2"));
        assert!(fault("int z[] = {1,\n 0xZZ};").starts_with("line 2: `0xZZ`"));
        assert!(fault("int z[] = {1, 2").contains("cut short"));
        assert!(fault(&Table::polyglot_header().repeat(2)).contains("more than one"));
    }
}
