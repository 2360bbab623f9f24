//! A build that cannot be done says why, and leaves the last book alone.

use tabiya_tests::{Sandbox, synthetic};

use crate::build;

#[test]
fn each_fault_is_named_and_harms_no_file() {
    let sandbox = Sandbox::default();
    build(&sandbox, "book", &["--budget", "2"]);
    let before = sandbox.read("book/debut_book.c");
    sandbox.write("games.pgn", synthetic::pgn(1, 20));
    sandbox.write("junk.json", "{\"book\": 3");
    sandbox.write("empty.epd", "");
    sandbox.write("mate.pgn", "1. f3 e5 2. g4 Qh4# 0-1");
    let faults: &[(&[&str], &str)] = &[
        (&["--budget", "0"], "--budget must be"),
        (&["--budget", "100001"], "--budget must be"),
        (&["--budget", "5", "--flash", "1k"], "cannot be used with"),
        (&["--flash", "7"], "--flash must"),
        (&["--flash", "99999m", "--format", "packed"], "--flash must"),
        (&["--flash", "lots"], "such as 12000 or 12k"),
        (&["--nodes", "0"], "--nodes must"),
        (&["--depth", "98"], "--depth must"),
        (&["--bonus", "NaN"], "--bonus must"),
        (&["--variety", "25"], "--variety must"),
        (&["--variety", "--strategy", "staged"], "--variety needs"),
        (&["--level", "3"], "--level must be a rating"),
        (&["--level", "900", "--variety"], "does not go with"),
        (&["--level", "900", "--strategy", "staged"], "need the hybrid"),
        (&["--name", "easy-white"], "such as easy_white"),
        (&["--total-flash", "8k", "--flash", "4k"], "cannot be used with"),
        (&["--player", "Ann"], "--focus"),
        (&["--focus", "junk.json"], "no finished game"),
        (&["--stages", "2,0"], "--stages"),
        (&["--strategy", "hybrid"], "no games"),
        (&["--strategy", "almanac"], "no games"),
        (&["--games", "absent.pgn"], "absent.pgn"),
        (&["--keep", "junk.json"], "junk.json"),
        (&["--model", "junk.json"], "fit-model"),
        (&["--zobrist", "junk.json"], "junk.json"),
        (&["--roots", "empty.epd"], "no position"),
        (&["--roots", "mate.pgn"], "no move could enter"),
        (&["--pin", "1. e4 e4"], "not legal"),
        (&["--pin", "e4 e5", "--ban", "e4 e5"], "both pinned and banned"),
        (&["--engine", "no-such-engine"], "no-such-engine"),
        (&["--games", "games.pgn", "--since", "2030-01"], "no game passes"),
    ];
    for (flags, cause) in faults {
        sandbox.fails(&[&["build", "--out", "book"], *flags].concat(), cause);
    }
    sandbox.fails(&["build", "--out", "games.pgn"], "cannot write into games.pgn");
    sandbox.fails(&["fit-model", "--out", "m", "--store", "empty"], "too few games");
    assert!(sandbox.read("book/debut_book.c") == before);
}
