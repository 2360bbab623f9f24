//! The stream against the faults that other PGN readers have had.

use super::*;
use crate::{
    games::{Counting, Filter, GameCounts, GameId, GameRow, GameRows, Index},
    line::Line,
    side::Side,
};

const FIRST: &str = "[Event \"A\"]\n[White \"Müller\"]\n[Result \"1-0\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 1-0\n\n";
const SECOND: &str = "[Event \"B\"]\n[Result \"1/2-1/2\"]\n\n1. h4 g5 2. hxg5 h6 3. gxh6 Nf6 4. h7 Rg8 5. hxg8=Q e6 1/2-1/2\n\n";

impl Index {
    /// Indexes the first [`MAX_GAMES`](Index::MAX_GAMES) games of one source, to 30 plies.
    pub(crate) fn from_pgn(pgn: &[u8]) -> Index {
        let mut stream = GameStream::new(Selection::default());
        stream.push(pgn);
        stream.end(Ending::EndOfInput);
        let parsed = stream.take().rows;
        let mut rows = GameRows::new(parsed.plies());
        let mut copies = rustc_hash::FxHashMap::<GameId, u32>::default();
        for game in parsed.iter().take(Index::MAX_GAMES) {
            let nth = *copies.entry(game.id).and_modify(|nth| *nth += 1).or_default();
            if nth == 0 || game.id.allows_copies() {
                rows.add(GameRow { id: game.id.copy(nth), ..game });
            }
        }
        Index::build(&rows)
    }
}

impl ParsedGames {
    /// For each game in order, why it was skipped, if it was.
    fn skips(&self) -> Vec<Option<Skip>> {
        let mut skips = vec![None; self.games() as usize];
        self.skipped.iter().for_each(|it| skips[it.game as usize - 1] = Some(it.reason));
        skips
    }
}

fn parse_with(selection: Selection, pgn: &[u8]) -> ParsedGames {
    parse_pieces(selection, &[pgn])
}

fn parse_pieces(selection: Selection, pieces: &[&[u8]]) -> ParsedGames {
    let mut stream = GameStream::new(selection);
    pieces.iter().for_each(|piece| stream.push(piece));
    stream.end(Ending::EndOfInput);
    stream.take()
}

fn parse_to(plies: usize, pgn: impl AsRef<[u8]>) -> ParsedGames {
    parse_with(Selection { plies, ..Selection::default() }, pgn.as_ref())
}

fn parse(pgn: impl AsRef<[u8]>) -> ParsedGames {
    parse_with(Selection::default(), pgn.as_ref())
}

fn clean() -> String {
    [FIRST, SECOND, FIRST].concat()
}

#[test]
fn layout_and_spelling_leave_the_games_the_same() {
    let clean = clean();
    let expected = parse(&clean);
    assert_eq!(expected.skips(), [None; 3]);
    let changes = [
        ("[Event", "\u{FEFF}[Event"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("]\n\n", "]\n\n\n"),
        ("]\n", "]\n\n"),
        ("\n\n[Event", "\n[Event"),
        ("\n\n[Event", "[Event"),
        ("\n", " "),
        ("[Event \"A\"]", "My games (2025)\n=====\n\n[Event \"A\"]"),
        ("[Event", "; a remark 1-0\n%escaped\n{ before } [Event"),
        ("[Result", "[RESULT"),
        ("O-O", "0-0"),
        ("O-O", "o-o"),
        ("=Q", "Q"),
        (". ", "."),
        (" e5", " 1...e5"),
        (" e5", " 1…\u{A0}e5!? $1 $14 +/- ±"),
        ("Nf3", "Ng1-f3"),
        ("Nf3", "♘f3"),
        ("Nf3", "g1f3"),
        (" Nc6", " ; 0-1 { d5\n\nNc6"),
        (" Nc6", " Nc6 (2... d6 3. d4 (3. Bc4 {)} Sf6 0-1) exd4) (2... f5)"),
        (" Nc6", " { as in\n\n[Event \"C\"]\n[Site \"D\"]\n\n } Nc6"),
        (" 1/2-1/2\n", " ½–½ { agreed }\n"),
        (" 1/2-1/2\n", "\n"),
        (" 1-0\n", " {1-0}\n"),
        (" 1-0\n\n", "\n"),
        (" 1-0\n", "#1-0\n"),
        (" 1/2-1/2\n", "1/2-1/2\n"),
        ("1-0", "1 : 0"),
        ("1/2-1/2", "1/2"),
        ("1/2-1/2", "½"),
        ("1/2-1/2", "0.5-0.5"),
        ("1/2-1/2", "0,5 – 0,5"),
        ("1/2-1/2", "=-="),
        ("\"1/2-1/2", "\"Draw"),
        ("1/2-1/2", "Remis"),
        ("1/2-1/2", ".5-.5"),
        (" 1/2-1/2\n", " draw \r\n"),
        (" 1/2-1/2\n", "\nDrawn\n"),
        (" e", " \u{435}"),
        ("Bc", "B\u{441}"),
        ("hxg", "h\u{445}g"),
        ("Nf3", "Nf3±"),
        ("Nf3", "Nf3+/="),
        ("Nf3", "Nf3!N ="),
        ("Nf3", "Nf3 N"),
        ("Nf3", "Nf3N TN D"),
        ("hxg5", "h4×g5"),
        ("=Q", "(Q)"),
        ("[White \"Müller\"]", "[White Müller]"),
        ("[White \"Müller\"]", "[White \"Müller]"),
        ("[White \"Müller\"]", "[White \"Müller\""),
        ("[Result \"1-0\"]", "[Result “1-0”]"),
        (" \"", "\u{A0}\""),
        (" Nc6", "\u{A0}Nc6\u{2009}"),
        (" Nc6", " { see { d6 { and } f5 } too (or not } Nc6"),
        (" e5", " { :-{ } e5 { fine }"),
        (" 1-0\n", " 1-0 (forfeit)\n"),
    ];
    for (old, new) in changes {
        let text = clean.replace(old, new);
        let (latin, _, is_lossy) = encoding_rs::WINDOWS_1252.encode(&text);
        for bytes in [text.as_bytes()].into_iter().chain((!is_lossy).then_some(&*latin)) {
            let parsed = parse(bytes);
            // A game is known by its tags, so another spelling of its draw gives it another id.
            let has_other_id = old.ends_with("1/2");
            let games = |parsed: &ParsedGames| -> Vec<_> {
                let game = |it: GameRow| {
                    ((!has_other_id).then_some(it.id), it.meta, it.moves().collect::<Vec<_>>())
                };
                parsed.rows.iter().map(game).collect()
            };
            assert_eq!(parsed.skips(), expected.skips(), "{old:?} as {new:?}");
            assert_eq!(games(&parsed), games(&expected), "{old:?} as {new:?}");
            assert_eq!(main_lines(bytes), main_lines(clean.as_bytes()), "{old:?} as {new:?}");
        }
    }
}

fn main_lines(pgn: &[u8]) -> Vec<Line> {
    Collection::read(pgn).unwrap().trees.iter().filter_map(|tree| tree.lines().next()).collect()
}

#[test]
fn a_bad_game_is_skipped_by_reason_and_the_next_is_read() {
    let long_line = format!("1. e4 {{ {} }} 1-0", "x".repeat(3 * MAX_GAME_BYTES));
    let deep = format!("1. e4 {}{} 1-0", "(".repeat(MAX_NESTING + 1), ")".repeat(MAX_NESTING + 1));
    let cases = [
        ("1. e4 *", Skip::NoResult),
        ("1. e4", Skip::NoResult),
        ("1-0", Skip::NoMoves),
        ("", Skip::NoMoves),
        ("[Variant \"Chess960\"] 1. e4 1-0", Skip::Variant),
        ("[FEN \"4k3/8/8/8/8/8/4P3/4K3 w - - 0 1\"] 1. e4 1-0", Skip::FenStart),
        ("1. e4 e5 2. O-O 1-0", Skip::IllegalMove),
        ("1. e4 -- 2. d4 1-0", Skip::NullMove),
        ("1. Sf3 d5 1-0", Skip::UnreadableMove),
        ("1. d4 d5 2. Nf3 Nf6 3. Nd2 1-0", Skip::AmbiguousMove),
        ("1. e4 { oops e5 1-0", Skip::UnclosedComment),
        ("1. e4 ( 1. d4 1-0", Skip::UnbalancedVariation),
        ("[Result \"0-1\"] 1. e4 1-0", Skip::ConflictingResult),
        ("1. e4 [best] e5 1-0", Skip::BrokenTag),
        ("[Variant Atomic]\n1. e4 1-0", Skip::Variant),
        ("1. N f3 1-0", Skip::UnreadableMove),
        ("1. e4 draw offered e5 1-0", Skip::UnreadableMove),
        ("[Result \"1-0\"] 1. e4 draw", Skip::ConflictingResult),
        ("1. e4 { oops e5 ½-½", Skip::UnclosedComment),
        ("[BlackTitle \"BOT\"] 1. e4 1-0", Skip::Bot),
        (&long_line, Skip::TooLarge),
        (&deep, Skip::TooDeep),
    ];
    for (game, reason) in cases {
        let parsed = parse(format!("{FIRST}[Event \"bad\"]\n{game}\n\n{SECOND}"));
        assert_eq!(parsed.skips(), [None, Some(reason), None], "{reason}");
        assert_eq!(parsed.skipped[0].line, 7, "{reason}");
    }
}

#[test]
fn a_number_on_a_line_of_its_own_is_a_title_wherever_the_text_is_cut() {
    let pgn = b"2025\n\n1. e5 1-0\n";
    for cut in 0..pgn.len() {
        let parsed = parse_pieces(Selection::default(), &[&pgn[..cut], &pgn[cut..]]);
        assert_eq!(parsed.skipped[0].line, 3, "{cut}");
    }
}

#[test]
fn a_word_for_a_draw_must_end_its_line_wherever_the_text_is_cut() {
    let pgn = b"1. e4 draw  offered 1-0\n1. d4 draw  \n1. c4 .5-.5";
    for cut in 0..pgn.len() {
        let parsed = parse_pieces(Selection::default(), &[&pgn[..cut], &pgn[cut..]]);
        assert_eq!(parsed.skips(), [Some(Skip::UnreadableMove), None, None], "{cut}");
    }
}

#[test]
fn a_game_that_is_known_to_be_cut_does_not_count() {
    for cut in 12..SECOND.rfind(" 1/2").unwrap() {
        let mut stream = GameStream::new(Selection::default());
        stream.push([FIRST, &SECOND[..cut]].concat().as_bytes());
        stream.end(Ending::Loss);
        assert_eq!(stream.take().skips(), [None, Some(Skip::Truncated)], "{cut}");
    }
}

#[test]
fn a_last_game_with_no_result_after_its_moves_counts_unless_it_looks_cut() {
    let skips = |tags: &str, moves: &str| parse(format!("{FIRST}{tags}\n\n1. e4 {moves}")).skips();
    let result = "[Result \"0-1\"]";
    for moves in ["e5\n", "e5", "e5 {0-1}", "e5 (1... c5)", "e5 $1 \r\n\r\n"] {
        assert_eq!(skips(result, moves), [None, None], "{moves}");
    }
    for moves in ["", "e", "e5 2.", "e5 {so", "e5 {so\n", "e5 0-"] {
        assert_eq!(skips(result, moves), [None, Some(Skip::Truncated)], "{moves}");
    }
    let lichess = format!("{result} [Site \"https://lichess.org/abcd1234\"]");
    assert_eq!(skips(&lichess, "e5"), [None, Some(Skip::Truncated)]);
    assert_eq!(skips("", "e5\n"), [None, Some(Skip::Truncated)]);
}

#[test]
fn moves_past_the_limit_are_unchecked_but_tell_games_apart() {
    let parsed = parse_with(
        Selection { plies: 2, ..Selection::default() },
        b"1. e4 e5 2. Ke3 1-0 1. e4 e5 2. Ke2 1-0",
    );
    assert_eq!(parsed.skips(), [None, None]);
    assert_ne!(parsed.rows.get(0).id, parsed.rows.get(1).id);
}

#[test]
fn a_game_has_the_id_that_stores_know_it_by_however_its_late_moves_are_written() {
    for moves in [
        "Nf3 Nc6 3. O-O 1/2-1/2",
        "Nf3!? +- $1 Nc6 (2... d6± N) 3. O–O± ½-½",
        "Nf3± N { new } Nc6 3. O-O 1/2",
        "Nf3 { a { b } c } Nc6 3. O-O Draw",
    ] {
        let parsed = parse_to(2, format!("[Result \"1/2-1/2\"]\n1. e4 e5 2. {moves}\n"));
        assert_eq!(parsed.rows.get(0).id.0, 12_282_945_049_163_939_446, "{moves}");
    }
}

#[test]
fn every_skipped_game_is_located() {
    let parsed = parse(format!("{FIRST}1. e5 1-0\n1. e4 *\n1. Sf3 1-0\n1. Sf3 1-0\n"));
    assert_eq!(
        Vec::from_iter(parsed.skipped.iter().map(|game| game.message().to_string())),
        [
            "line 7: game 2 is skipped as illegal_move: e5",
            "line 8: game 3 is skipped as no_result",
            "line 9: game 4 is skipped as unreadable_move: Sf3",
            "line 10: game 5 is skipped as unreadable_move: Sf3"
        ]
    );
}

#[test]
fn a_tag_that_says_nothing_or_has_a_longer_name_changes_nothing() {
    let pgn = b"[White \"Ann\"] [White Elo \"2000\"] [FEN \"?\"] 1. e4 1-0";
    let player = Some(Player { name: "Ann".into(), side: Side::White });
    assert_eq!(parse_with(Selection { player, ..Selection::default() }, pgn).skips(), [None]);
    assert_eq!((players(pgn), main_lines(pgn).len()), (vec![("Ann".into(), 1)], 1));
}

#[test]
fn names_and_comments_are_read_as_they_were_written() {
    use encoding_rs::{UTF_8, WINDOWS_1252};
    for (name, encoding) in [("Таль, М.", UTF_8), ("Émile à Gonçalves Conceição", WINDOWS_1252)]
    {
        let pgn = format!("[White \"{name}\"] 1. e4 {{ {name} }} 1-0");
        let pgn = encoding.encode(&pgn).0;
        let player = Some(Player { name: name.to_uppercase(), side: Side::White });
        assert_eq!(parse_with(Selection { player, ..Selection::default() }, &pgn).skips(), [None]);
        let written = Tree::read(&pgn).unwrap()[0].to_string();
        assert_eq!(written.matches(name).count(), 2, "{written}");
    }
}

#[test]
fn a_player_is_found_in_either_encoding_and_by_colour() {
    let games = |side, pgn: &[u8]| {
        let player = Some(Player { name: "müller".into(), side });
        parse_with(Selection { player, ..Selection::default() }, pgn).rows.len()
    };
    assert_eq!(games(Side::White, clean().as_bytes()), 2);
    assert_eq!(games(Side::Both, &encoding_rs::WINDOWS_1252.encode(&clean()).0), 2);
    assert_eq!(games(Side::Black, clean().as_bytes()), 0);
}

#[test]
fn an_unreadable_tag_leaves_its_field_unknown() {
    let index = Index::from_pgn(
        b"[WhiteElo \"?\"] [TimeControl \"3+x\"] [Date \"????.??.??\"] 1. e4 1-0
          [WhiteElo \"1500\"] [BlackElo \"1701\"] [TimeControl \"-\"] [Date \"25/05/2025\"] 1. e4 1-0
          [WhiteElo \"99999999999\"] [TimeControl \"120+2\"] [Date \"01/02/2025\"] 1. e4 1-0",
    );
    let games = |filter: &str| {
        let filter: Filter = serde_json::from_str(filter).unwrap();
        let start = Line::default().end();
        let mut counting = Counting::new(&start, &filter);
        counting.add(&index);
        counting.finish().games.total()
    };
    assert_eq!((games("{}").games(), games("{}").average_rating()), (3, Some(1500)));
    assert_eq!(games(r#"{"ratings": [1600]}"#).expected_milli, 239);
    assert_eq!(games(r#"{"speeds": ["blitz", "correspondence"]}"#).games(), 2);
    assert_eq!(games(r#"{"until": "2025-05"}"#).games(), 1);
    assert_eq!(games(r#"{"since": "2025-06"}"#).games(), 0);
}

#[test]
fn a_repeated_position_counts_once_and_en_passant_parts_positions() {
    let index = Index::from_pgn(b"1. Nf3 Nf6 2. Ng1 Ng8 3. e4 1-0  1. e4 e6 2. e5 d5 1-0  1. e4 d6 2. e5 e6 3. Nf3 Be7 4. Ng1 Bf8 1-0  1. e3 d6 2. e4 e6 3. e5 d5 0-1");
    let counts = |line: &str| index.counts(&line.parse::<Line>().unwrap().end());
    assert_eq!(counts("").games.total().games(), 4);
    assert_eq!(
        counts("").moves.iter().map(|m| m.games.total().games()).collect::<Vec<_>>(),
        [2, 1, 1]
    );
    assert_eq!(counts("1. e4 d6 2. e5 e6").games.total().games(), 1);
    let [with, without] =
        ["1. e4 e6 2. e5 d5", "1. e3 d6 2. e4 e6 3. e5 d5"].map(|line| counts(line).games.total());
    assert_eq!([(with.white, with.black), (without.white, without.black)], [(1, 0), (0, 1)]);
}

/// Mutates games at random, and checks that nothing panics and that cutting the text changes
/// nothing. `FUZZ_ROUNDS` sets a longer run.
#[test]
fn fuzzed_text_reads_the_same_however_it_is_cut() {
    let pieces = [
        "{",
        "}",
        "(",
        ")",
        "[",
        "\"]",
        "\"",
        "\\",
        "\n",
        "\n\n",
        ";",
        "%",
        " 1-0\n",
        "*",
        " 1/2",
        " - ",
        "½",
        "0.5",
        " N ",
        "(Q)",
        "--",
        "]",
        "\u{FEFF}",
        "é",
        "…",
        "e.p.",
        "$",
        "1.",
        "Nf3 ",
        "±",
        " { { } ",
        "[Site \"https://lichess.org/abcd1234\"]\n",
        FIRST,
    ];
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap());
    let selection = Selection { plies: 4, ..Selection::default() };
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = clean().repeat(2).into_bytes();
        for _ in 0..random.usize(..8) {
            let at = random.usize(..text.len());
            let end = text.len().min(at + random.usize(..6));
            let piece = if random.u8(..8) == 0 {
                vec![random.u8(..)]
            } else {
                random.choice(pieces).unwrap().into()
            };
            text.splice(at..end, piece);
        }
        // Random bytes are in no code page, so a piece and the whole may suggest different ones.
        parse_to(selection.plies, &text);
        let text = crate::text::decode(&text).as_bytes().to_vec();
        let mut stream = GameStream::new(selection.clone());
        let mut rest = &text[..];
        while !rest.is_empty() {
            let piece = rest.split_off(..random.usize(1..=rest.len().min(400))).unwrap();
            let mut reader = SliceReader::new(selection.clone());
            piece.chunks(random.usize(1..300)).for_each(|step| reader.push(step));
            stream.splice(reader.finish());
        }
        stream.end(Ending::EndOfInput);
        let whole = parse_to(selection.plies, &text);
        assert_eq!(stream.take(), whole, "seed {seed}: {:?}", String::from_utf8_lossy(&text));
        assert!(whole.rows.iter().all(|game| game.is_legal()));

        let trees = Collection::read(&text).unwrap_or_default().trees;
        let lines = Vec::from_iter((1..).zip(text.split(|&c| c == b'\n')));
        let mut cutter = GameCutter::default();
        let games = [cutter.push(&lines), cutter.end()].concat();
        let cut = games.iter().flat_map(|game| game.read().unwrap_or_default().trees);
        assert_eq!(
            Vec::from_iter(cut.map(|tree| tree.to_string())),
            Vec::from_iter(trees.iter().map(Tree::to_string)),
            "seed {seed}: {:?}",
            String::from_utf8_lossy(&text)
        );
        for tree in trees {
            assert!(
                Tree::read(tree.to_string().as_bytes()).unwrap()[0].lines().eq(tree.lines()),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn an_index_keeps_its_bytes_and_damage_never_panics() {
    let index = Index::from_pgn(clean().repeat(400).as_bytes());
    assert_eq!(xxhash_rust::xxh3::xxh3_64(index.as_bytes()), 3_876_350_777_265_516_805);
    let mut random = fastrand::Rng::with_seed(4);
    let position = "1. e4".parse::<Line>().unwrap().end();
    for _ in 0..2000 {
        let mut bytes = index.as_bytes().to_vec();
        let from = if random.bool() { 8 } else { bytes.len() - 2000 };
        bytes[random.usize(from..index.as_bytes().len())] ^= random.u8(1..);
        if let Ok(damaged) = Index::open(bytes) {
            damaged.counts(&position);
            damaged.games().count();
            assert!(damaged.verify().is_err());
        }
    }
}

#[test]
fn a_name_matches_in_any_case() {
    use crate::side::Side;

    assert!(Player { name: "таль".into(), side: Side::Both }.is_named(" Таль"));
    assert!(Player { name: "Smith, Ann".into(), side: Side::Both }.is_named("Smith,Ann"));
}

#[test]
fn players_come_commonest_first() {
    let pgn = b"[White \"Ann\"][Black \"Max\"] 1. e4 1-0 [White \"MAX\"][Black \"?\"] 1. d4 0-1";
    assert_eq!(players(pgn), [("Max".into(), 2), ("Ann".into(), 1)]);
}

#[test]
fn pgn_is_told_from_boards_and_json() {
    let board = "4k3/8/8/8/8/8/8/R3K3 w Q -";
    let remark = format!("1. e4 {{\n{board} }}");
    for text in ["Title\n[White Max]", "1. Sf3", "e2e4 e7e5", "{ As in\n", &remark] {
        assert!(is_pgn(text.as_bytes()), "{text}");
    }
    let titled = format!("1. e4\n{board} 1-0");
    for text in ["Title", "[{\"a\": 1}]", "{\n\"a\": 1}", "[a\0 b", &titled] {
        assert!(!is_pgn(text.as_bytes()), "{text}");
    }
}

#[test]
fn a_game_may_span_two_pieces() {
    let mut stream = GameStream::new(Selection::default());
    stream.push(b"1. e4 e5 1-0\n1. d4 ");
    stream.push(b"d4 0-1\n");
    stream.end(Ending::EndOfInput);
    let parsed = stream.take();
    assert_eq!(parsed.rows.len(), 1);
    assert_eq!(parsed.skipped[0].line, 2);
}

#[test]
fn a_tree_keeps_variations_and_comments() {
    let trees = Tree::read(b"1. e4 e5 (1... c5 {sharp} 2. Nf3) 2. Bc4 *").unwrap();
    let lines: Vec<_> = trees[0].lines().map(|line| line.to_string()).collect();
    assert_eq!(lines, ["1. e4 e5 2. Bc4", "1. e4 c5 2. Nf3"]);
    assert!(trees[0].to_string().ends_with("1. e4 e5 (1... c5 { sharp } 2. Nf3) 2. Bc4 *\n"));
}

#[test]
fn transposed_games_count_together() {
    use crate::{
        games::{GameCounts, Index},
        line::Line,
    };

    let index = Index::from_pgn(b"1. d4 d5 2. c4 e6 1-0  1. c4 d5 2. d4 c6 0-1");
    let counts = index.counts(&"1. d4 d5 2. c4".parse::<Line>().unwrap().end());
    assert_eq!((counts.games.total().games(), counts.moves.len()), (2, 2));
}
