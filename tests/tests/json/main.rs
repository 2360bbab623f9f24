//! The JSON of every command, route and operation is held in `tests/fixtures/json/`, since programs
//! are written against it. `UPDATE_GOLDEN=1` writes those files anew.

mod commands;
mod golden;
mod routes;

use tabiya_tests::{Sandbox, synthetic};

/// A folder with games, names of openings, a small book, positions and a recipe.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", synthetic::pgn(1, 600));
    sandbox.write(
        "openings.tsv",
        "eco\tname\tpgn\nB00\tKing's Pawn\t1. e4\nB20\tSicilian\t1. e4 c5\n",
    );
    sandbox.write("a.pgn", "1. e4 c5 2. Nf3 d6 *\n\n1. d4 Nf6 *\n");
    sandbox.write("b.pgn", "1. e4 e5 *\n\n1. c4 e5 *\n");
    sandbox.write("own.pgn", OWN_GAMES);
    sandbox.write(
        "positions.epd",
        "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - id \"a\";\n",
    );
    sandbox.write(
        "recipes.toml",
        "[recipes.small]\nschedule = '0 3 1 1 *'\nbudget = 3\nnodes = 300\n",
    );
    sandbox
}

const OWN_GAMES: &str = "[White \"Bob\"]\n[Black \"Ann\"]\n[Result \"1-0\"]\n\n1. e4 c5 2. Nf3 h5 1-0\n\n\
    [White \"Bob\"]\n[Black \"Ann\"]\n[Result \"0-1\"]\n\n1. e4 c5 2. a3 g5 0-1\n\n\
    [White \"Bob\"]\n[Black \"Ann\"]\n[Result \"0-1\"]\n\n1. e4 Ke7 0-1\n";
