//! Every file of a folder is of one book.

use std::process::Stdio;

use crate::{QUICK, refused, reply, run, sandbox};

#[test]
fn two_writers_leave_one_book() {
    let sandbox = sandbox();
    for _ in 0..15 {
        let convert = |book| {
            let mut command = sandbox.command(&["book", "convert", book, "out/"]);
            command.stdout(Stdio::null()).spawn().unwrap()
        };
        for mut writer in ["a.pgn", "b.pgn"].map(convert) {
            assert!(writer.wait().unwrap().success());
        }
        let [array, session, polyglot] = ["debut_book.c", "book_session.json", "book.bin"]
            .map(|name| reply(&sandbox, &format!("out/{name}"), "e4"));
        assert!(array == session && session == polyglot);
        assert!(!sandbox.path("out/debut_book.c.bak").exists());
    }
}

#[test]
fn nothing_of_an_earlier_book_stays_and_nothing_of_the_users_goes() {
    let sandbox = sandbox();
    run(&sandbox, &format!("build --out out --format packed {QUICK}"));
    sandbox.write("out/report.html", "my notes");
    sandbox.write("out/main.c", "mine");
    run(&sandbox, "book convert a.pgn out/");
    for name in ["debut_book_packed.c", "report.json", "report.html", "recipe.toml"] {
        assert!(!sandbox.path("out").join(name).exists(), "{name}");
    }
    assert_eq!(sandbox.text("out/report.html.bak") + &sandbox.text("out/main.c"), "my notesmine");
}

#[test]
fn named_books_share_a_folder_while_its_probe_reads_them() {
    let sandbox = sandbox();
    run(&sandbox, "book convert a.pgn out/ --name one");
    run(&sandbox, "book convert b.pgn out/ --name two");
    assert_eq!(reply(&sandbox, "out/one_book.c", "e4"), "e5");
    run(&sandbox, "book convert b.pgn out/ --name two --key-scheme polyglot");
    assert!(!sandbox.path("out/one_book.c").exists());
    assert!(sandbox.path("out/one_book.c.bak").exists());
}

#[test]
fn a_conversion_that_would_lose_entries_writes_nothing() {
    let sandbox = sandbox();
    run(&sandbox, "book convert a.pgn a.bin");
    let stray = 0x0000_0000_0000_0009_0CEB_0002_0000_0000_u128.to_be_bytes();
    sandbox.write("a.bin", [&stray[..], &sandbox.read("a.bin")].concat());
    for command in ["convert a.bin out/", "convert a.bin out/a.pgn", "merge a.bin b.pgn --out out/"]
    {
        refused(&sandbox, &format!("book {command}"), "--allow-loss");
        assert!(!sandbox.path("out").exists());
    }
    assert_eq!(run(&sandbox, "book convert a.bin out/ --allow-loss")["lost"], 1);
    sandbox.write("cut.pgn", "1. e4 e5 *\n\n1. d4 Ke3 *");
    refused(&sandbox, "book convert cut.pgn cut.bin", "--allow-loss");
}
