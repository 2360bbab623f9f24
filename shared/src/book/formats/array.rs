//! `debut_book.c`: the sorted array of the Python tools, byte for byte.

use std::fmt::Write;

use crate::{
    book::{Book, BookError, Entry, StoredKey, error::check_count, records::Record},
    c_source::{self, Definition, Token},
    keys::{DeviceKey, Keys},
    message,
    message::Message,
    packed_move::PackedMove,
    text::{self, at_line},
};

pub(super) const ROW_BYTES: usize = 8;
/// C has no empty arrays, so an empty book holds this row and has the size 0.
const PLACEHOLDER: Record<DeviceKey> =
    Record { key: DeviceKey(0), code: PackedMove::NONE, weight: 0 };

pub(super) fn write(records: &[Record<DeviceKey>], keys: &Keys) -> String {
    let mut text =
        "#include \"polyglot.h\"\n\nconst polyglot_entry_t debut_book[] = {\n".to_owned();
    for Record { key, code, weight } in
        records.iter().chain(records.is_empty().then_some(&PLACEHOLDER))
    {
        writeln!(text, "\t{{{key}U, 0x{:04X}U, {weight}}},", code.0).expect("strings take writes");
    }
    let guard = c_source::guard("debut_book_size", keys.is_computed());
    text + &format!("}};\n\n{guard}const int debut_book_size = {};\n", records.len())
}

/// With the size that the source declares.
pub(super) fn read(bytes: &[u8]) -> Result<(Book, Option<u64>), BookError> {
    let source = text::decode(bytes);
    let tokens = c_source::tokens(&source)?;
    let definitions = c_source::definitions(&tokens);
    let is_named =
        |d: &&Definition| d.name == "debut_book" && matches!(d.value, [(_, Token::Sign('{')), ..]);
    let has_rows = |d: &&Definition| {
        matches!(d.value, [(_, Token::Sign('{')), (_, Token::Sign('{' | '}')), ..])
    };
    let array = definitions.iter().find(is_named).or_else(|| definitions.iter().find(has_rows));
    let array = array.ok_or_else(|| message!("array-missing"))?;
    if !array.is_whole {
        return Err(message!("array-cut").into());
    }
    let declared_size = definitions.iter().find_map(|definition| match definition.value {
        [(_, Token::Number(size))] if definition.name == format!("{}_size", array.name) => {
            Some(*size)
        }
        _ => None,
    });

    let mut book = Book::default();
    let entries = &mut book.entries;
    let (mut fields, mut depth) = (Vec::new(), 0);
    for &(line, token) in array.value {
        match (token, depth) {
            (Token::Sign('{'), 0 | 1) => depth += 1,
            (Token::Sign('}'), 1) => depth -= 1,
            (Token::Sign('}'), 2) => {
                check_count(entries.len() + 1)?;
                entries.push(row(&fields).map_err(|cause| at_line(line, cause))?);
                fields.clear();
                depth -= 1;
            }
            (Token::Number(value), 2) => fields.push(value),
            (Token::Word(_) | Token::Sign('(' | ')' | '.' | '='), 2) => {}
            (Token::Sign('#'), _) => return Err(at_line(line, message!("array-if")).into()),
            _ => return Err(at_line(line, message!("array-not-plain")).into()),
        }
    }
    if declared_size == Some(0) && matches!(&entries[..], [only] if only.code == PLACEHOLDER.code) {
        entries.clear();
    }
    Ok((book, declared_size))
}

fn row(fields: &[u64]) -> Result<Entry, Message> {
    let &[key, code, weight] = fields else {
        return Err(message!("array-row"));
    };
    let key = key.try_into().map_err(|_| message!("array-wide-key"))?;
    let code = code.try_into().map_err(|_| message!("array-wide-move"))?;
    let weight = weight.try_into().map_err(|_| message!("array-wide-weight"))?;
    Ok(Entry::stored(StoredKey::Device(DeviceKey(key)), PackedMove(code), weight))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> Result<(Vec<Entry>, Option<u64>), BookError> {
        read(source.as_bytes()).map(|(book, size)| (book.entries, size))
    }

    const ROW: Record<DeviceKey> =
        Record { key: DeviceKey(0x010C_55AB), code: PackedMove(0x1234), weight: 1 };

    #[test]
    fn the_text_is_that_of_the_python_tools() {
        assert_eq!(
            write(&[ROW], &Keys::default()),
            "#include \"polyglot.h\"\n\nconst polyglot_entry_t debut_book[] = {\n\
             \t{0x010C55ABU, 0x1234U, 1},\n};\n\nconst int debut_book_size = 1;\n"
        );
    }

    #[test]
    fn rows_read_back_in_any_spelling() {
        let expected = vec![Entry::stored(StoredKey::Device(ROW.key), ROW.code, 1)];
        assert_eq!(parse(&write(&[ROW], &Keys::default())).unwrap(), (expected.clone(), Some(1)));
        let edited = "entry book[N] PROGMEM = {\r\n/* {1,2,3}, */ { 17585579ul,0X1234 , 1u } // e4\r\n};\
                      int book_size = sizeof book / 8;";
        assert_eq!(parse(edited).unwrap(), (expected, None));
        assert_eq!(parse(&write(&[], &Keys::default())).unwrap(), (vec![], Some(0)));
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
