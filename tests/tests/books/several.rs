//! Several books in one firmware, and the flash that a firmware needs.

use std::process::Command;

use tabiya_tests::Sandbox;

use crate::{
    board,
    samples::{fixture, header, output},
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
fn the_total_flash_is_the_linkers() {
    for (flags, book) in [
        ("", "debut_book.c"),
        ("--format packed", "debut_book_packed.c"),
        ("--name a --key-en-passant always", "a_book.c"),
        ("--name a --format packed --key-en-passant adjacent", "a_book_packed.c"),
        ("--key-en-passant legal --key-first-square a8 --key-first-color black", "debut_book.c"),
    ] {
        let sandbox = Sandbox::default();
        let args =
            format!("build --out out --strategy staged --depth 2 --total-flash 4.1k {flags}");
        let report = sandbox.json(&args.split_whitespace().collect::<Vec<_>>());
        output(&mut link(&sandbox, &format!("tabiya_probe.c tabiya_table.c {book}")));
        let (linked, total) = (board::size(&sandbox, "firmware.elf"), &report["total_bytes"]);
        println!("{flags}: the build says {total} bytes, and the linker {linked}");
        let total = total.as_u64().unwrap() as usize;
        assert!((4150..=4198).contains(&total), "{flags}: {total}");
        assert!((total - 8..=total).contains(&linked), "{flags}: {linked} of {total}");
    }
    Sandbox::default().fails(&["build", "--out", "out", "--total-flash", "3k"], "take 3544 bytes");
}
