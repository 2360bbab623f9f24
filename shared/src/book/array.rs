//! `debut_book.c`: the sorted array of the Python tools, byte for byte.

use std::fmt::Write;

use super::{
    BookError, Entry, MAX_ENTRIES, StoredKey,
    flash::{Contents, FlashFormat},
    records::Record,
};
use crate::{
    c_source::{Definition, SourceError, Token},
    keys::DeviceKey,
    packed_move::PackedMove,
};

pub(super) const FORMAT: FlashFormat = FlashFormat {
    name: "array",
    file_name: "debut_book.c",
    symbol: None,
    read,
    write: |records| Ok(write(records)),
    size: |records| Some(records.len() * ROW_BYTES),
    capacity: |bytes, _| bytes / ROW_BYTES,
    likely_capacity: |bytes| bytes / ROW_BYTES,
};

const ROW_BYTES: usize = 8;
/// C has no empty arrays, so an empty book holds this row and has the size 0.
const PLACEHOLDER: Record<DeviceKey> =
    Record { key: DeviceKey(0), code: PackedMove::NONE, weight: 0 };

fn write(records: &[Record<DeviceKey>]) -> String {
    let mut text =
        "#include \"polyglot.h\"\n\nconst polyglot_entry_t debut_book[] = {\n".to_owned();
    for Record { key, code, weight } in
        records.iter().chain(records.is_empty().then_some(&PLACEHOLDER))
    {
        writeln!(text, "\t{{{key}U, 0x{:04X}U, {weight}}},", code.0).expect("strings take writes");
    }
    text + &format!("}};\n\nconst int debut_book_size = {};\n", records.len())
}

fn read(definitions: &[Definition]) -> Result<Contents, BookError> {
    let has_rows = |d: &&Definition| {
        matches!(d.value, [(_, Token::Sign('{')), (_, Token::Sign('{' | '}')), ..])
    };
    let array = (definitions.iter().find(|d| d.name == "debut_book" && d.is_array()))
        .or_else(|| definitions.iter().find(has_rows))
        .ok_or_else(|| BookError::malformed("it has no array of {key, move, weight} rows"))?;
    if !array.is_whole {
        return Err(BookError::malformed("its array is never closed; is the file cut short?"));
    }
    let size = definitions.iter().find_map(|definition| match definition.value {
        [(_, Token::Number(size))] if definition.name == format!("{}_size", array.name) => {
            Some(*size)
        }
        _ => None,
    });

    let mut entries = Vec::new();
    let (mut fields, mut depth) = (Vec::new(), 0);
    for &(line, token) in array.value {
        let fault = |cause: &str| SourceError { line, cause: cause.into() };
        match (token, depth) {
            (Token::Sign('{'), 0 | 1) => depth += 1,
            (Token::Sign('}'), 1) => depth -= 1,
            (Token::Sign('}'), 2) if entries.len() == MAX_ENTRIES => {
                return Err(BookError::TooManyEntries);
            }
            (Token::Sign('}'), 2) => {
                entries.push(row(&fields).map_err(fault)?);
                fields.clear();
                depth -= 1;
            }
            (Token::Number(value), 2) => fields.push(value),
            (Token::Word(_) | Token::Sign('(' | ')' | '.' | '='), 2) => {}
            (Token::Sign('#'), _) => {
                return Err(fault("#if is not followed inside the array; comment rows out").into());
            }
            _ => return Err(fault("a row is {key, move, weight}, each a plain number").into()),
        }
    }
    if size == Some(0) && matches!(&entries[..], [only] if only.code == PLACEHOLDER.code) {
        entries.clear();
    }
    Ok((entries, size))
}

fn row(fields: &[u64]) -> Result<Entry, &'static str> {
    let &[key, code, weight] = fields else {
        return Err("a row has three numbers: key, move and weight");
    };
    Ok(Entry::stored(
        StoredKey::Device(DeviceKey(key.try_into().map_err(|_| "the key has more than 32 bits")?)),
        PackedMove(code.try_into().map_err(|_| "the move has more than 16 bits")?),
        weight.try_into().map_err(|_| "the weight has more than 16 bits")?,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::c_source;

    fn parse(source: &str) -> Result<Contents, BookError> {
        read(&c_source::definitions(&c_source::tokens(source)?))
    }

    const ROW: Record<DeviceKey> =
        Record { key: DeviceKey(0x010C_55AB), code: PackedMove(0x1234), weight: 1 };

    #[test]
    fn the_text_is_that_of_the_python_tools() {
        assert_eq!(
            write(&[ROW]),
            "#include \"polyglot.h\"\n\nconst polyglot_entry_t debut_book[] = {\n\
             \t{0x010C55ABU, 0x1234U, 1},\n};\n\nconst int debut_book_size = 1;\n"
        );
    }

    #[test]
    fn rows_read_back_in_any_spelling() {
        let expected = vec![Entry::stored(StoredKey::Device(ROW.key), ROW.code, 1)];
        assert_eq!(parse(&write(&[ROW])).unwrap(), (expected.clone(), Some(1)));
        let edited = "entry book[N] PROGMEM = {\r\n/* {1,2,3}, */ { 17585579ul,0X1234 , 1u } // e4\r\n};\
                      int book_size = sizeof book / 8;";
        assert_eq!(parse(edited).unwrap(), (expected, None));
        assert_eq!(parse(&write(&[])).unwrap(), (vec![], Some(0)));
    }

    #[test]
    fn faults_name_their_line() {
        let fault = |source| parse(source).unwrap_err().to_string();
        assert!(fault("x b[] = {{1, 2, 3},\n{1, 2}};").starts_with("line 2: a row has three"));
        assert!(fault("x b[] = {{0x100000000, 2, 3}};").contains("32 bits"));
        assert!(fault("x b[] = {{1, 2, 3}, {1,").contains("cut short"));
        assert!(fault("int main() {}").contains("no array"));
    }
}
