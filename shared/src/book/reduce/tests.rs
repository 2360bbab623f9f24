use super::*;
use crate::{
    book::{Document, Format, tests::book_of},
    keys::{EnPassant, Scheme, Table},
    line::Line,
};

const ALL: Limit = Limit::Entries(usize::MAX);

fn end(line: &str) -> Chess {
    line.parse::<Line>().unwrap().end()
}

fn lines(book: &Book) -> Vec<String> {
    book.entries.iter().map(Entry::to_string).collect()
}

fn causes(casualties: &[AffectedEntry]) -> Vec<(&str, Cause)> {
    casualties.iter().map(|affected| (affected.entry.as_str(), affected.cause)).collect()
}

/// Keys under which 1. e4 and 1. d4 collide.
fn colliding() -> Keys {
    let mut values = Table::polyglot().values().to_vec();
    let [d2, e2, d4, e4] = [11, 12, 27, 28];
    values[d4] = values[d2] ^ values[e2] ^ values[e4];
    let keys = Keys { table: values.try_into().ok(), ..Keys::default() };
    assert_eq!(keys.key(&end("e4")), keys.key(&end("d4")));
    keys
}

fn faults(book: &Book, keys: &Keys) -> usize {
    let bytes = book.write(Format::Session, keys).unwrap().bytes;
    Document::read(Format::Session, &bytes, keys, &Default::default())
        .unwrap()
        .verify(keys)
        .faults
        .len()
}

#[test]
fn a_collision_drops_the_later_position_and_what_hangs_on_it() {
    let book = book_of(&["e4 c5", "d4 d5", "c4 d5", "d4 d5 Nf3 Nf6", "d4 d5 c4 e6"]);
    let Reduced { book, report } = reduce(book, &colliding(), &[], ALL);
    assert_eq!(lines(&book), ["1. e4 c5", "1. c4 d5", "1. d4 d5 2. c4 e6"]);
    assert_eq!(
        causes(&report.dropped),
        [("1. d4 d5", Cause::Collision), ("1. d4 d5 2. Nf3 Nf6", Cause::Stranded)]
    );
    assert_eq!((report.warnings().len(), faults(&book, &colliding())), (2, 0));
}

#[test]
fn no_writer_puts_two_positions_under_one_key() {
    let written = book_of(&["e4 c5", "d4 d5"]).write(Format::Array, &colliding()).unwrap();
    assert_eq!((written.entries, written.collided), (1, 1));
}

#[test]
fn positions_that_differ_only_in_en_passant_collide_unless_the_scheme_has_it() {
    let book = book_of(&["e4 e6 e5 d5 exd6", "e4 d5 e5 e6 d4"]);
    assert_eq!(reduce(book.clone(), &Keys::default(), &[], ALL).book.entries.len(), 1);
    let polyglot = Keys { scheme: Scheme::POLYGLOT, ..Keys::default() };
    assert_eq!(reduce(book, &polyglot, &[], ALL).book.entries.len(), 2);
}

#[test]
fn a_likely_outsider_drops_a_leaf_and_is_reported_for_a_stem() {
    let outsiders = [end("d4"), end("e4"), end("c4")];
    let leaf = reduce(book_of(&["e4 c5", "Nf3 d5"]), &colliding(), &outsiders, ALL);
    assert_eq!(causes(&leaf.report.dropped), [("1. e4 c5", Cause::SharedKey)]);
    assert_eq!(lines(&leaf.book), ["1. Nf3 d5"]);
    let stem = reduce(book_of(&["e4 c5", "e4 c5 Nf3 d6"]), &colliding(), &outsiders, ALL);
    assert_eq!(causes(&stem.report.at_risk), [("1. e4 c5", Cause::SharedKey)]);
    assert_eq!(stem.book.entries.len(), 2);
}

#[test]
fn a_scheme_that_counts_every_double_push_gets_an_entry_for_each_way() {
    let keys = Keys {
        scheme: Scheme { en_passant: EnPassant::Always, ..Scheme::default() },
        ..Keys::default()
    };
    let reduced = reduce(book_of(&["d4 d5", "c4 d5", "d4 d5 c4 e6"]), &keys, &[], ALL);
    assert_eq!((reduced.report.transpositions, faults(&reduced.book, &keys)), (1, 0));
    let array = reduced.book.write(Format::Array, &keys).unwrap().bytes;
    let lookup = Lookup::new(&Document::parse(Format::Array, &array).unwrap().book, &keys);
    assert_eq!(["d4 d5 c4", "c4 d5 d4"].map(|line| lookup.moves(&end(line)).len()), [1, 1]);
    assert_eq!(reduced.book.write(Format::Polyglot, &keys).unwrap().entries, 3);
}

#[test]
fn trimming_meets_the_limit_and_strands_nothing() {
    let book = book_of(&["e4 c5", "d4 d5 c4 e6", "e4 c5 Nf3 d6", "d4 d5"]);
    let keys = Keys::default();
    for limit in [Limit::Entries(3), Limit::Bytes(Layout::Array, 31)] {
        let reduced = reduce(book.clone(), &keys, &[], limit);
        assert_eq!(lines(&reduced.book), ["1. e4 c5", "1. e4 c5 2. Nf3 d6"]);
        assert_eq!(reduced.report.trimmed, 2);
    }
    let bytes = Layout::Packed.size(&book, &keys);
    let kept = |bytes| {
        reduce(book.clone(), &keys, &[], Limit::Bytes(Layout::Packed, bytes)).book.entries.len()
    };
    assert_eq!([kept(bytes), kept(bytes - 1), kept(0)], [4, 2, 0]);
}
