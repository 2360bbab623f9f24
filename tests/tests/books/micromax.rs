//! The Micro-Max adapter's rules of chess, and the whole firmware on an emulated Arduino Uno.

use std::{fs::File, process::Command};

use tabiya_shared::{
    book::{Document, Format, Lookup},
    keys::Keys,
    line::Line,
    shakmaty::Position,
};
use tabiya_tests::Sandbox;

use crate::{
    board::{Case, x88},
    firmware::{SPECIAL, as_played, cases, pick},
    samples::{fixture, header, output, publish, real_book, small},
};

pub const WARNINGS: [&str; 7] =
    ["-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"];

fn write_cases(sandbox: &Sandbox, cases: &[Case]) {
    sandbox.write("out/cases.bin", cases.iter().flat_map(Case::bytes).collect::<Vec<_>>());
}

/// Positions that try every rule, the special ones first.
pub fn rule_cases() -> Vec<Case> {
    let mut lines = vec![Line::default(), "c2c4 a7a6 d1a4".parse().unwrap()];
    // Castling out of check, through it, into it, and past a square that only the rook crosses.
    for rook in ["4r3", "5r2", "6r1", "3r4", "2r5", "1r6"] {
        lines.push(Line::parse(Some(&format!("1k6/{rook}/8/8/8/8/8/R3K2R w KQ -")), "").unwrap());
    }
    let mut random = fastrand::Rng::with_seed(1);
    let starts = SPECIAL.iter().map(|(fen, moves)| Line::parse(Some(fen), moves).unwrap());
    for mut line in starts.chain(vec![Line::default(); 5]) {
        line.moves.pop();
        let plies = if line == Line::default() { 150 } else { 15 };
        for _ in 0..plies {
            lines.push(line.clone());
            line.moves.extend(random.choice(line.end().legal_moves()));
        }
    }
    lines.into_iter().map(|line| Case { line, random: 0 }).collect()
}

pub fn legal_codes(line: &Line) -> Vec<u16> {
    let mut codes: Vec<u16> =
        line.end().legal_moves().into_iter().map(|m| as_played(m).0).collect();
    codes.sort();
    codes
}

#[test]
fn the_probe_knows_just_the_legal_moves_and_the_adapter_notices_a_reversed_side() {
    let (cases, sandbox) = (rule_cases(), small(&[]));
    write_cases(&sandbox, &cases);
    let sources =
        ["tabiya_probe.c", "tabiya_micromax.c", "debut_book.c", "-I.", "-O1", "-olegality"];
    let mut compiler = Command::new("cc");
    output(
        compiler
            .args(WARNINGS)
            .args(sources)
            .arg(fixture("legality.c"))
            .current_dir(sandbox.path("out")),
    );
    let input = File::open(sandbox.path("out/cases.bin")).unwrap();
    let answers = output(Command::new(sandbox.path("out/legality")).stdin(input));

    assert_eq!(answers.lines().count(), cases.len());
    for (Case { line, .. }, answer) in cases.iter().zip(answers.lines()) {
        let found: Vec<u16> = answer.split(' ').map(|number| number.parse().unwrap()).collect();
        assert_eq!(found[2..], legal_codes(line), "{line}");
        assert_eq!(found[..2], if *line == Line::default() { [0, 3] } else { [4, 4] }, "{line}");
    }
}

#[test]
fn on_an_avr_the_book_and_the_table_stay_in_flash() {
    let book = real_book(400, 3);
    let cases: Vec<_> = cases(&book, 1).into_iter().step_by(13).collect();
    let (c, cpp) = (["avr-gcc", "-std=c99"], ["avr-g++", "-std=c++11"]);
    for ([compiler, standard], flags, file) in [
        (c, "--format array", "debut_book.c"),
        (cpp, "--format packed --zobrist mine.h --key-scheme literal", "debut_book_packed.c"),
        (cpp, "--format array --name easy", "easy_book.c"),
        (c, "--format packed --name easy", "easy_book_packed.c"),
    ] {
        let sandbox = Sandbox::default();
        sandbox.write("mine.h", header(1));
        publish(&sandbox, &book, &flags.split(' ').collect::<Vec<_>>());
        sandbox.ok(&["book", "verify", &format!("out/{file}")]);
        write_cases(&sandbox, &cases);
        let run = |program: &str, args: &[&str]| {
            let output = Command::new(program).args(args).current_dir(sandbox.path("out")).output();
            let output = output.unwrap_or_else(|cause| panic!("{program}: {cause}"));
            let text =
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            assert!(output.status.success(), "{flags}: {text}");
            text
        };
        let harness = fixture("avr.c").display().to_string();
        let probe = ["tabiya_probe.c", "tabiya_table.c", "tabiya_self_test.c", "tabiya_micromax.c"];
        let rest = ["-mmcu=atmega328p", "-Os", "-I.", "-ouno.elf", standard, &harness, file];
        run(compiler, &[&WARNINGS[..], &probe, &rest].concat());
        let sizes = run("avr-size", &["uno.elf"]);
        let ram: usize =
            sizes.split_whitespace().skip(7).take(2).map(|n| n.parse::<usize>().unwrap()).sum();
        println!("{flags}: {ram} bytes of RAM besides the stack");
        assert!(ram < 64, "{flags}: {sizes}");

        let said =
            run("timeout", &["300", "simavr", "-m", "atmega328p", "-f", "16000000", "uno.elf"]);
        let number = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
        let found: Vec<u32> = said.split('=').skip(1).filter_map(number).collect();
        let polyglot = Document::parse(Format::Polyglot, &sandbox.read("out/book.bin")).unwrap();
        let lookup = Lookup::new(&polyglot.book, &Keys::default());
        let expected = cases.iter().map(|case| {
            let m = pick(&lookup.moves(&case.line.end()), case.random, |_| true).map(as_played);
            m.map_or(0, |m| u32::from(x88(m.origin())) << 8 | u32::from(x88(m.target())))
        });
        assert_eq!(found, [0].into_iter().chain(expected).collect::<Vec<_>>(), "{flags}");
        assert!(found.iter().filter(|&&m| m > 0).count() > cases.len() / 3);
    }
}
