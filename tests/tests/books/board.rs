//! An emulated STM32F405 that runs `tests/fixtures/books/harness.c`.

use std::process::Command;

use tabiya_shared::{
    line::Line,
    shakmaty::{Bitboard, Color, Move, Position, Role, Square},
};
use tabiya_tests::Sandbox;

use crate::samples::{fixture, output};

const FLAGS: &str = "-mcpu=cortex-m4 -mthumb -Os -std=c99 -ffreestanding -nostdlib -pedantic \
                     -Wall -Wextra -Wconversion -Wshadow -Wcast-qual -Wundef -Werror -I.";

/// A position to probe, with the random number to pick by.
pub struct Case {
    pub line: Line,
    pub random: u32,
}

/// The cross-compiler, in the folder `out`.
pub fn gcc(sandbox: &Sandbox) -> Command {
    let mut gcc = Command::new("arm-none-eabi-gcc");
    gcc.args(FLAGS.split_whitespace()).current_dir(sandbox.path("out"));
    gcc
}

fn compiler(sandbox: &Sandbox, packed: bool) -> Command {
    let mut gcc = gcc(sandbox);
    gcc.arg(format!("-DTABIYA_PACKED={}", u8::from(packed)));
    gcc
}

/// The bytes of flash that one source file of `out` takes.
pub fn flash(sandbox: &Sandbox, file: &str, packed: bool) -> usize {
    output(compiler(sandbox, packed).args(["-c", file, "-o", "one.o"]));
    size(sandbox, "one.o")
}

/// The same for a file that is compiled already.
pub fn size(sandbox: &Sandbox, file: &str) -> usize {
    let sizes = output(Command::new("arm-none-eabi-size").arg(sandbox.path("out").join(file)));
    sizes.lines().nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

/// Runs `out/firmware.elf`, for what it prints.
pub fn emulate(sandbox: &Sandbox) -> String {
    let qemu = "300 qemu-system-arm -M netduinoplus2 -display none -monitor none -serial none -icount shift=0 \
                -chardev file,id=answers,path=answers.txt -semihosting-config enable=on,chardev=answers -kernel firmware.elf";
    output(Command::new("timeout").args(qemu.split_whitespace()).current_dir(sandbox.path("out")));
    sandbox.text("out/answers.txt")
}

/// Links the firmware in `out` with no library at all, and runs it. Gives the numbers of the
/// self-test's row, and of each case's.
pub fn run(sandbox: &Sandbox, packed: bool, cases: &[Case]) -> (Vec<u32>, Vec<Vec<u32>>) {
    sandbox.write("out/cases.bin", cases.iter().flat_map(Case::bytes).collect::<Vec<_>>());
    output(
        compiler(sandbox, packed)
            .args(["tabiya_probe.c", "tabiya_table.c", "tabiya_self_test.c", "tabiya_micromax.c"])
            .arg(if packed { "debut_book_packed.c" } else { "debut_book.c" })
            .arg(fixture("harness.c"))
            .args(["-o", "firmware.elf", "-T"])
            .arg(fixture("stm32f405.ld")),
    );
    let answers = emulate(sandbox);
    let mut rows =
        answers.lines().map(|row| row.split(' ').map(|number| number.parse().unwrap()).collect());
    (rows.next().unwrap(), rows.collect())
}

/// A square of Micro-Max's board.
pub fn x88(square: Square) -> u8 {
    (7 - u8::from(square.rank())) * 16 + u8::from(square.file())
}

impl Case {
    pub fn bytes(&self) -> Vec<u8> {
        let position = self.line.end();
        let rooks = position.castles().castling_rights();
        let corners = [Square::H1, Square::A1, Square::H8, Square::A8];
        let mut bytes = self.random.to_le_bytes().to_vec();
        bytes.extend(Square::ALL.map(|square| {
            position
                .board()
                .piece_at(square)
                .map_or(0, |piece| u8::from(piece.role) + piece.color.fold_wb(0, 8))
        }));
        bytes.push(position.turn().fold_wb(0, 1));
        bytes.push((0..4).map(|right| u8::from(rooks.contains(corners[right])) << right).sum());
        bytes.push(position.maybe_ep_square().map_or(0, u8::from));
        bytes.push(match self.line.moves.last() {
            None => 0,
            Some(&m @ Move::Castle { king, .. }) => {
                x88(m.castling_side().unwrap().rook_to(Color::from_white(king == Square::E1)))
            }
            Some(_) => position.maybe_ep_square().map_or(128, x88),
        });
        bytes.extend(self.micromax());
        bytes
    }

    /// The board as Micro-Max would have it: with marks on pieces that have moved, a bonus on
    /// advanced pawns, and a table of its own in the half that is off the board.
    fn micromax(&self) -> [u8; 128] {
        let (start, position) = (&self.line.start, self.line.end());
        let touched: Bitboard =
            self.line.moves.iter().flat_map(|m| [m.from().unwrap(), m.to()]).collect();
        let unmoved = (!start.board().rooks() | start.castles().castling_rights())
            & start.board().occupied()
            & !touched;
        let mut board = std::array::from_fn(|at| if at & 8 == 0 { 0 } else { at as u8 % 29 });
        for (square, piece) in position.board().clone() {
            let kind = match piece.role {
                Role::Pawn
                    if Bitboard(0x00FF_FF00_00FF_FF00).contains(square)
                        && !unmoved.contains(square) =>
                {
                    0xC0 + piece.color.fold_wb(1, 2)
                }
                Role::Pawn => piece.color.fold_wb(1, 2),
                Role::Knight => 3,
                Role::King => 4,
                Role::Bishop => 5,
                Role::Rook => 6,
                Role::Queen => 7,
            };
            board[usize::from(x88(square))] =
                kind + piece.color.fold_wb(8, 16) + if unmoved.contains(square) { 0 } else { 32 };
        }
        board
    }
}
