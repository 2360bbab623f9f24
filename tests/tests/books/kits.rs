//! Each kit plays seeded games as Tabiya does, with the memory of losses.

use std::{fs::File, process::Command};

use tabiya_shared::{
    book::{DeviceBook, Document, Format, Memory},
    keys::Keys,
    line::Line,
    position::after,
    shakmaty::{Chess, Move, Position},
};
use tabiya_tests::Sandbox;

use crate::{
    board::Case,
    firmware::{as_played, cases, special_book},
    micromax::{WARNINGS, legal_codes, rule_cases},
    samples::{fixture, header, output, publish, small},
};

/// Both layouts, and keys that differ in every part.
const FLAGS: [&str; 2] = [
    "--format packed",
    "--format array --zobrist mine.h --key-first-square a8 --key-en-passant legal --castling-move e8g8",
];

/// A look-up, after which the game goes on (0), ends (1) or is lost (2).
struct Step(Case, u8);

/// A kit in the folder `out`, and what to ask of it.
struct Trial {
    sandbox: Sandbox,
    book: DeviceBook,
    steps: Vec<Step>,
    /// Tabiya's own answers.
    moves: Vec<u16>,
}

impl Trial {
    fn new(kit: &str, flags: &str) -> Trial {
        // One book mostly has another move to turn to, and the other has none.
        let choices = if flags == FLAGS[0] { 3 } else { 1 };
        let (sandbox, book) = (Sandbox::default(), special_book(choices));
        sandbox.write("mine.h", header(1));
        publish(&sandbox, &book, &format!("--kit {kit} {flags}").split(' ').collect::<Vec<_>>());
        let note: serde_json::Value = sandbox.text("out/book_keys.json").parse().unwrap();
        let keys: Keys = serde_json::from_value(note["keys"].clone()).unwrap();
        let session = Document::parse(Format::Session, &sandbox.read("out/book_session.json"));
        let device = DeviceBook::of(&session.unwrap(), &keys);
        let mut trial = Trial { sandbox, book: device, steps: vec![], moves: vec![] };
        let mut memory = Memory::default();
        trial.play_games(&mut memory);
        for case in cases(&book, 1) {
            trial.ask(&mut memory, case);
        }
        trial
    }

    fn ask(&mut self, memory: &mut Memory, case: Case) -> Option<Move> {
        let chosen = memory.choose(&self.book, &case.line.end(), case.random);
        self.moves.push(chosen.map_or(0, |m| as_played(m).0));
        self.steps.push(Step(case, 0));
        chosen
    }

    /// Against someone who mostly stays in the book, and repeats the last game now and then.
    fn play_games(&mut self, memory: &mut Memory) {
        let (mut random, mut last, mut avoided) = (fastrand::Rng::with_seed(1), Line::default(), 0);
        for game in 0..90 {
            let (mut line, repeats) = (Line::default(), random.bool());
            for _ in 0..if game % 8 == 0 { 12 } else { 6 } {
                let at = line.end();
                let mut replies = at.legal_moves().to_vec();
                if random.u8(..8) > 0 {
                    replies.sort_by_key(|&m| self.book.moves(&after(&at, m)).is_empty());
                    replies.truncate(1 + usize::from(random.u8(..4) == 0));
                }
                let again = last.moves.strip_prefix(&line.moves[..]).filter(|_| repeats);
                let reply = again.and_then(|rest| rest.first().copied()).or(random.choice(replies));
                line.moves.extend(reply);
                let known = self.book.moves(&line.end());
                let chosen = self.ask(memory, Case { line: line.clone(), random: random.u32(..) });
                avoided += usize::from(chosen.is_none() && !known.is_empty());
                line.moves.extend(chosen.or(self.own_move(&line.end())));
            }
            // One game in ten is abandoned.
            if let then @ 1.. = [0, 1, 1, 1, 2, 2, 2, 2, 2, 2][random.usize(..10)] {
                self.steps.last_mut().unwrap().1 = then;
                memory.game_over(then == 2);
            }
            last = line;
        }
        assert!(avoided > 5, "the memory took the device out of its book only {avoided} times");
    }

    /// It is always the same, and in half of the book's positions it is the book's.
    fn own_move(&self, position: &Chess) -> Option<Move> {
        let known = self.book.moves(position).first().map(|&(m, _)| m);
        known.filter(|_| self.book.keys().key(position).0 & 1 == 0).or(position.legal_moves().pop())
    }

    /// The numbers on each line that `program` prints for a memory and some steps.
    fn run<'a>(
        &self,
        program: &mut Command,
        memory: [u8; 64],
        steps: impl Iterator<Item = &'a Step>,
    ) -> Vec<Vec<u16>> {
        self.sandbox.write("steps.bin", [memory.to_vec(), bytes(steps)].concat());
        let input = File::open(self.sandbox.path("steps.bin")).unwrap();
        let answers = output(program.stdin(input).current_dir(self.sandbox.path("out")));
        let numbers = |line: &str| line.split_whitespace().map(|n| n.parse().unwrap()).collect();
        answers.lines().map(numbers).collect()
    }

    fn check(&self, program: &mut Command) {
        for erased in [0, 0xFF] {
            assert_eq!(self.run(program, [erased; 64], self.steps.iter()).concat(), self.moves);
        }
        // With any bytes, in the middle of a lost game, it gives a move of the book or none.
        let start = self.steps.iter().position(|step| step.1 == 2).unwrap();
        let steps = &self.steps[start..start + 40];
        for seed in 0..4 {
            let mut memory = [0xFF; 64];
            fastrand::Rng::with_seed(seed).fill(&mut memory[..21 * seed as usize]);
            let answers = self.run(program, memory, steps.iter()).concat();
            assert_eq!(answers.len(), steps.len());
            for (Step(case, _), code) in steps.iter().zip(answers) {
                let known = self.book.moves(&case.line.end());
                assert!(code == 0 || known.iter().any(|&(m, _)| as_played(m).0 == code));
            }
        }
    }

    fn check_rules(&self, program: &mut Command) {
        // The special positions, each of them as it begins, and a sample of the rest.
        let is_wanted =
            |(index, case): &(usize, Case)| case.line.moves.len() < 3 || index % 16 == 0;
        let cases = rule_cases().into_iter().enumerate().filter(is_wanted);
        let steps: Vec<_> = cases.map(|(_, case)| Step(case, 0)).collect();
        let expected: Vec<_> = steps.iter().map(|step| legal_codes(&step.0.line)).collect();
        assert_eq!(self.run(program.arg("rules"), [0; 64], steps.iter()), expected);
    }

    fn tool(&self, command: &str) -> Command {
        let mut words = command.split_whitespace();
        let mut tool = Command::new(words.next().unwrap());
        tool.args(words).current_dir(self.sandbox.path("out"));
        tool
    }
}

fn bytes<'a>(steps: impl Iterator<Item = &'a Step>) -> Vec<u8> {
    steps.flat_map(|Step(case, then)| [&case.bytes()[..71], &[*then]].concat()).collect()
}

#[test]
fn the_c_kit_as_cpp_and_as_c() {
    for (flags, compiler) in FLAGS.into_iter().zip(["g++ debut_book_packed.c", "gcc debut_book.c"])
    {
        let trial = Trial::new("c", flags);
        let files = "tabiya_probe.c tabiya_table.c tabiya_micromax.c tabiya_self_test.c";
        let checks = "-fsanitize=undefined -fno-sanitize-recover";
        let mut build = trial.tool(&format!("{compiler} {files} {checks} -I. -o steps"));
        output(build.args(WARNINGS).arg(fixture("steps.c")));
        trial.check(&mut Command::new(trial.sandbox.path("out/steps")));
    }
}

#[test]
fn the_micropython_kit() {
    for flags in FLAGS {
        let trial = Trial::new("micropython", flags);
        std::fs::copy(fixture("steps.py"), trial.sandbox.path("out/steps.py")).unwrap();
        trial.check(&mut trial.tool("micropython steps.py"));
        if flags == FLAGS[0] {
            trial.check_rules(&mut trial.tool("micropython steps.py"));
        }
    }
}

#[test]
fn the_rust_kit_needs_no_std() {
    for flags in FLAGS {
        let trial = Trial::new("rust", flags);
        trial.sandbox.write("out/book.rs", "#![no_std]\npub mod debut_book;\n");
        output(&mut trial.tool("rustc --edition 2021 -D warnings --crate-type rlib book.rs"));
        output(
            trial.tool("rustc --edition 2021 --extern book=libbook.rlib").arg(fixture("steps.rs")),
        );
        let mut program = Command::new(trial.sandbox.path("out/steps"));
        trial.check(&mut program);
        if flags == FLAGS[0] {
            trial.check_rules(&mut program);
        }
    }
}

#[test]
fn the_arduino_kit_and_its_example_on_an_uno() {
    const STEPS: usize = 250;
    let trial = Trial::new("arduino", FLAGS[0]);
    let sandbox = &trial.sandbox;
    sandbox.write("libraries/empty", "");
    sandbox.write("build/empty", "");
    std::fs::rename(sandbox.path("out"), sandbox.path("libraries/Book")).unwrap();
    // Sketches of one name share the core's objects. Debian 12's core needs DECIMAL_DIG, which its
    // compiler does not define for C++.
    let run = |sketch: &str| {
        sandbox.write("out/out.ino", sketch);
        let mut builder = trial.tool(
            "arduino-builder -hardware /usr/share/arduino/hardware -hardware /usr/share/arduino-builder \
             -tools /usr/bin -fqbn arduino:avr:uno -libraries ../libraries -warnings all \
             -prefs compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__ -build-path",
        );
        println!("{}", output(builder.arg(sandbox.path("build")).arg("out.ino")));
        let mut simavr =
            trial.tool("timeout 300 simavr -m atmega328p -f 16000000 ../build/out.ino.elf");
        let said = simavr.output().unwrap();
        String::from_utf8_lossy(&[said.stdout, said.stderr].concat()).into_owned()
    };

    let steps = format!("{:?}", bytes(trial.steps.iter().take(STEPS))).replace(['[', ']'], "");
    sandbox.write("out/steps.h", format!("const uint8_t steps[] PROGMEM = {{{steps}}};"));
    std::fs::copy(fixture("step.h"), sandbox.path("out/step.h")).unwrap();
    let said = run(&std::fs::read_to_string(fixture("steps.ino")).unwrap());
    let number = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    assert_eq!(
        said.split('=').skip(1).filter_map(number).collect::<Vec<u16>>(),
        trial.moves[..STEPS]
    );

    let example = sandbox.text("libraries/Book/examples/TryBook/TryBook.ino");
    let stop = "void loop() {\n  Serial.flush();\n  cli();\n  asm(\"sleep\");";
    let said = run(&example.replace("void loop() {", stop));
    let readme = sandbox.text("libraries/Book/README.md");
    let fen = readme.split("In the position `").nth(1).unwrap().split('`').next().unwrap();
    let known = trial.book.moves(&Line::parse(Some(fen), "").unwrap().end());
    let is_said = |&(m, _): &(Move, u32)| said.contains(&tabiya_shared::notation::uci(m));
    assert!(known.iter().any(is_said) && !said.contains("book"), "{said}");
}

#[test]
fn a_folder_has_one_kit_and_a_readme_for_its_own_book() {
    let sandbox = small(&["--kit", "arduino"]);
    sandbox.write("one.pgn", "1. d4 f5 *");
    let convert = ["book", "convert", "one.pgn", "out/", "--side", "black", "--name", "dutch"];
    sandbox.ok(&[&convert[..], &["--kit", "micropython"]].concat());
    let readme = sandbox.text("out/README.md");
    for words in ["import dutch_book as book", "after 1. d4", "f5 (`f7f5`)"] {
        assert!(readme.contains(words), "{readme}");
    }
    assert!(sandbox.path("out/dutch_book.py").exists());
    for gone in ["tabiya_probe.c", "library.properties", "examples/TryBook/TryBook.ino"] {
        assert!(!sandbox.path("out").join(gone).exists(), "{gone}");
    }
    sandbox.fails(&["book", "convert", "one.pgn", "a.c", "--kit", "rust"], "is not a folder");
}

#[test]
fn an_entry_whose_key_fits_but_whose_move_is_illegal_is_not_played() {
    // These keys ignore en passant, so both orders of the moves have one key.
    let sandbox = Sandbox::default();
    sandbox.write("in.pgn", "1. e4 e5 2. Nf3 Nc6 3. d4 exd4 4. c4 dxc3 *");
    sandbox.ok(&["book", "convert", "in.pgn", "out/", "--key-scheme", "literal"]);
    let trial = Trial { sandbox, book: DeviceBook::default(), steps: vec![], moves: vec![] };
    let steps = ["e4 e5 Nf3 Nc6 d4 exd4 c4", "e4 e5 c4 Nc6 d4 exd4 Nf3"]
        .map(|line| Step(Case { line: line.parse().unwrap(), random: 0 }, 1));
    output(
        trial
            .tool("gcc -I. -o steps tabiya_probe.c tabiya_table.c debut_book.c")
            .arg(fixture("steps.c")),
    );
    let answers =
        trial.run(&mut Command::new(trial.sandbox.path("out/steps")), [0; 64], steps.iter());
    assert_eq!(answers.concat(), [27 * 64 + 18, 0]);
}
