//! Several books in one firmware, and the flash that a firmware needs.

use std::process::Command;

use tabiya_tests::Sandbox;

use crate::{
    board,
    samples::{SMALL, fixture, header, output},
};

fn link(sandbox: &Sandbox, files: &str) -> Command {
    let mut gcc = board::gcc(sandbox);
    gcc.args(files.split_whitespace()).args(["-o", "firmware.elf", "-T"]);
    gcc.arg(fixture("stm32f405.ld"));
    gcc
}

#[test]
fn named_books_share_one_probe_and_one_table() {
    let sandbox = Sandbox::default();
    let publish = |line: &str, flags: &str| {
        sandbox.write("in.pgn", line);
        sandbox.ok(&format!("book convert in.pgn {flags}").split(' ').collect::<Vec<_>>());
    };
    publish("1. d4 *", "out/white/ --name white");
    publish("1. e4 c5 *", "out/black/ --name black --side black --format packed");
    publish("1. e4 a6 *", "out/easy/ --name easy");
    publish("1. e4 e6 *", "out/plain/");
    sandbox.ok(&["book", "verify", "out/black/black_book_packed.c"]);
    sandbox.ok(&["book", "trim", "out/easy/easy_book.c", "--budget", "2", "--out", "out/easy.c"]);

    let files = "-Iwhite white/tabiya_probe.c white/tabiya_table.c white/tabiya_micromax.c \
                 white/white_book.c black/black_book_packed.c easy.c";
    output(link(&sandbox, files).arg(fixture("several.c")));
    assert_eq!(board::emulate(&sandbox), "d2d4 none none c7c5 e2e4 a7a6 ");
    let with_plain = format!("{files} -DTABIYA_DEBUT_BOOK=1 plain/debut_book.c");
    output(link(&sandbox, &with_plain).arg(fixture("several.c")));
    assert!(board::emulate(&sandbox).ends_with("a7a6 e7e6 "));

    sandbox.write("mine.h", header(1));
    publish("1. d4 *", "out/other/ --name other --zobrist mine.h --key-scheme literal");
    let failed = link(&sandbox, &format!("{files} other/other_book.c")).output().unwrap();
    assert!(
        String::from_utf8_lossy(&failed.stderr).contains("undefined reference to `tabiya_find")
    );
    sandbox.fails(&["book", "convert", "in.pgn", "out/", "--name", "a;b"], "C symbol");
}

#[test]
fn a_book_with_computed_keys_and_a_probe_with_a_table_do_not_link_nor_the_reverse() {
    let sandbox = Sandbox::default();
    sandbox.write("in.pgn", "1. e4 c5 *");
    for keys in ["computed", "polyglot"] {
        let folder = format!("out/{keys}/");
        sandbox.ok(&[
            "book",
            "convert",
            "in.pgn",
            &folder,
            "--format",
            "packed",
            "--zobrist",
            keys,
        ]);
    }
    for (packed, book) in [(0, "debut_book.c"), (1, "debut_book_packed.c")] {
        for (probe, other) in [("computed", "polyglot"), ("polyglot", "computed")] {
            let files = format!(
                "-O0 -DTABIYA_PACKED={packed} {probe}/tabiya_probe.c {probe}/tabiya_table.c {other}/{book}"
            );
            let said = String::from_utf8(link(&sandbox, &files).output().unwrap().stderr).unwrap();
            assert!(said.contains("undefined reference to `debut_book_"), "{files}: {said}");
        }
    }
}

#[test]
fn a_packed_book_compiles_only_with_a_probe_of_its_own_table_and_scheme_or_with_none() {
    let sandbox = Sandbox::default();
    sandbox.write("in.pgn", "1. e4 c5 *");
    sandbox.write("one.h", header(1));
    sandbox.write("two.h", header(2));
    for (folder, table, scheme) in [
        ("ours", "one.h", "literal"),
        ("table", "two.h", "literal"),
        ("scheme", "one.h", "polyglot"),
    ] {
        let args = format!(
            "book convert in.pgn out/{folder}/ --format packed --zobrist {table} --key-scheme {scheme}"
        );
        sandbox.ok(&args.split(' ').collect::<Vec<_>>());
    }
    let is_refused = |files: String| {
        let compiled = board::gcc(&sandbox).arg("-c").args(files.split(' ')).output().unwrap();
        let said = String::from_utf8(compiled.stderr).unwrap();
        assert_eq!(compiled.status.success(), !said.contains("have different keys"), "{said}");
        !compiled.status.success()
    };
    sandbox.write("out/alone/polyglot.h", sandbox.read("out/ours/polyglot.h"));
    let book = "debut_book_packed.c";
    for (folder, differs) in [("ours", false), ("table", true), ("scheme", true)] {
        assert_eq!(is_refused(format!("-Iours {folder}/{book}")), differs);
        sandbox.write("out/ours/copy.c", sandbox.read(&format!("out/{folder}/{book}")));
        assert_eq!(is_refused("ours/copy.c".into()), differs);
    }
    sandbox.write("out/alone/copy.c", sandbox.read(&format!("out/table/{book}")));
    assert!(!is_refused("alone/copy.c".into()));
}

/// The bytes of stack of the deepest calls, by the compiler's own account of each frame.
fn stack(sandbox: &Sandbox, has_adapter: bool) -> u64 {
    let entries = match has_adapter {
        true => "tabiya_micromax_probe tabiya_micromax_probe_book tabiya_micromax_choose",
        false => "tabiya_probe tabiya_probe_book",
    };
    let chain =
        format!("{entries} tabiya_choose tabiya_is_legal can_castle keeps_king_safe attacks");
    let files = std::fs::read_dir(sandbox.path("out")).unwrap().map(|file| file.unwrap().path());
    let files = files.filter(|path| path.extension().is_some_and(|ending| ending == "su"));
    let frames: String = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let frame = |line: &str| {
        let mut fields = line.rsplit(':').next()?.split('\t');
        let function = fields.next()?.split('.').next()?;
        chain.split(' ').any(|one| one == function).then(|| fields.next()?.parse::<u64>().ok())?
    };
    frames.lines().filter_map(frame).sum()
}

/// Links what a folder's README lists, and compares that with the figures that Tabiya `stated`.
fn compare(sandbox: &Sandbox, target: &str, flags: &str, book: &str, stated: &serde_json::Value) {
    let (tools, chip) = match target {
        "avr" => ("avr", "-mmcu=atmega328p".into()),
        _ => ("arm-none-eabi", format!("-mthumb -mcpu={target}")),
    };
    let has_adapter = flags.contains("--adapter");
    let adapter = if has_adapter { "tabiya_micromax.c" } else { "" };
    let args = format!(
        "{chip} -Os -ffreestanding -nostdlib -fstack-usage -Wl,-e,0 tabiya_probe.c tabiya_table.c {adapter} {book} -lgcc"
    );
    let run = |tool: &str, args: &str| {
        output(
            Command::new(format!("{tools}-{tool}"))
                .args(args.split_whitespace())
                .current_dir(sandbox.path("out")),
        )
    };
    run("gcc", &args);
    let text_and_data = run("size", "a.out");
    let linked: u64 =
        text_and_data.split_whitespace().skip(6).take(2).map(|n| n.parse::<u64>().unwrap()).sum();
    let used = stack(sandbox, has_adapter);
    let [total, stack] =
        ["total_bytes", "stack_bytes"].map(|field| stated[field].as_u64().unwrap());
    let said = format!("{target} {flags}: flash {linked} of {total}, stack {used} of {stack}");
    println!("{said}");
    assert!(
        (total - total / 100..=total).contains(&linked) && (stack - 24..=stack).contains(&used),
        "{said}"
    );
}

#[test]
fn the_flash_and_the_stack_are_those_of_each_chips_compiler() {
    let cases = [
        ("--adapter", "debut_book.c"),
        ("--format packed", "debut_book_packed.c"),
        ("--name a --format packed --key-scheme literal", "a_book_packed.c"),
        ("--name a --key-en-passant always", "a_book.c"),
        ("--key-scheme polyglot", "debut_book.c"),
        ("--key-en-passant legal --key-first-square a8 --key-first-color black", "debut_book.c"),
    ];
    for (first, target) in ["cortex-m0", "cortex-m4", "avr"].into_iter().enumerate() {
        for (flags, book) in [cases[0], cases[1], cases[2], cases[3 + first]] {
            let sandbox = Sandbox::default();
            sandbox.write("in.pgn", SMALL);
            let args = format!("book convert in.pgn out/ --target {target} {flags}");
            let stated = sandbox.json(&args.split_whitespace().collect::<Vec<_>>());
            compare(&sandbox, target, flags, book, &stated);
        }
    }
}

#[test]
fn a_build_fills_the_total_flash_of_its_chip_and_its_recipe_says_so() {
    let sandbox = Sandbox::default();
    let args =
        "build --out out --strategy staged --depth 2 --total-flash 5.1k --kit arduino --adapter";
    let report = sandbox.json(&args.split(' ').collect::<Vec<_>>());
    compare(&sandbox, "avr", "--adapter", "debut_book.c", &report);
    assert!(
        (5214..=5222).contains(&report["total_bytes"].as_u64().unwrap()),
        "{}",
        report["total_bytes"]
    );
    sandbox.ok(&["build", "--config", "out/recipe.toml", "--out", "again"]);
    for name in ["debut_book.c", "README.md", "library.properties"] {
        assert_eq!(sandbox.text(&format!("again/{name}")), sandbox.text(&format!("out/{name}")));
    }
    sandbox.fails(&["build", "--out", "new", "--total-flash", "1k"], "leaves no room");
}
