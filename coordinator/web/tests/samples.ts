// Games and books for the tests. Keys are worked out here, apart from the code under test.
import { createHash } from 'node:crypto';

import { Chess } from 'chessops/chess';
import { makeSanAndPlay, parseSan } from 'chessops/san';
import { ROLES, type NormalMove } from 'chessops/types';
import { makeUci } from 'chessops/util';

/** Moves, and the games that White won, that were drawn and that Black won. */
const LINES: [string, number, number, number][] = [
  ['e4 e5 Nf3 Nc6 Bb5 a6', 60, 30, 60],
  ['e4 e5 Nf3 Nc6 Nxe5 d6', 90, 0, 10],
  ['e4 c5 Nf3 d6', 40, 20, 90],
  ['d4 d5 c4 e6', 30, 40, 30],
];

/** 500 games. Those that begin 1. d4 are rapid and rated 2100, and the rest blitz and 1500. */
export function games(): string {
  let number = 0;
  const game = (moves: string, result: string) => {
    const [elo, clock] = moves.startsWith('d4') ? [2100, '600+5'] : [1500, '180+2'];
    const tags = {
      White: `Player ${++number}`,
      Black: 'Other',
      Result: result,
      UTCDate: '2025.05.01',
    };
    const all = Object.entries({ ...tags, WhiteElo: elo, BlackElo: elo, TimeControl: clock });
    return `${all.map(([name, value]) => `[${name} "${value}"]\n`).join('')}\n${moves} ${result}\n\n`;
  };
  return LINES.flatMap(([moves, ...counts]) =>
    ['1-0', '1/2-1/2', '0-1'].flatMap((result, kind) =>
      Array.from({ length: counts[kind] ?? 0 }, () => game(moves, result)),
    ),
  ).join('');
}

export const OPENINGS = 'eco\tname\tpgn\nB20\tSicilian <b>Defence</b>\t1. e4 c5\n';

const TABLE = Array.from({ length: 781 }, (_, index) =>
  createHash('sha256').update(`${index}`).digest().readUInt32BE(),
);

export const TABLE_HEADER = `const uint32_t zobrist_table[781] = {${TABLE.map((value) => `0x${value.toString(16)}U`).join(',\n')}};\n`;

export function keyOf(position: Chess): number {
  const indices = [...position.board].map(
    ([square, { role, color }]) =>
      (ROLES.indexOf(role) * 2 + (color === 'white' ? 0 : 1)) * 64 + square,
  );
  const rights = [7, 0, 63, 56].map((rook) => position.castles.castlingRights.has(rook));
  rights.forEach((has, place) => has && indices.push(777 + place));
  if (position.turn === 'black') indices.push(780);
  return indices.reduce((key, index) => key ^ (TABLE[index] ?? 0), 0) >>> 0;
}

export const hex = (key: number) => `0x${key.toString(16).toUpperCase().padStart(8, '0')}`;

/** As the Python editor writes it. */
export interface Session {
  version: string;
  book: [number, string, string, number][];
  lines: [string, string[], number][];
}

/** Puts `move` in the session, and plays it. */
function record(session: Session, position: Chess, way: string[], label: string, move: NormalMove) {
  const key = keyOf(position);
  session.book.push([key, makeUci(move), makeSanAndPlay(position, move), move.from * 64 + move.to]);
  session.lines.push([`${label} [${hex(key)}]`, way, key]);
}

/** A book of the last move of each line, keyed with the table above. */
export function sessionOf(...lines: string[]): Session {
  const session: Session = { version: '4.9', book: [], lines: [] };
  for (const line of lines) {
    const [position, words, way] = [Chess.default(), line.split(' '), [] as string[]];
    for (const [ply, word] of words.entries()) {
      const move = parseSan(position, word) as NormalMove;
      if (ply === words.length - 1)
        record(session, position, [...way], words.slice(0, -1).join(' '), move);
      else position.play(move);
      way.push(makeUci(move));
    }
  }
  return session;
}

/** A connected book for Black, with a pawn's move in answer to every move of White's. */
export function largeSession(entries: number): Session {
  const session: Session = { version: '4.9', book: [], lines: [] };
  const waiting: [Chess, string[]][] = [[Chess.default(), []]];
  const keys = new Set<number>();
  const movesOf = (position: Chess) =>
    [...position.allDests()].flatMap(([from, all]) => [...all].map((to) => ({ from, to })));
  for (const [before, way] of waiting) {
    for (const move of movesOf(before)) {
      const position = before.clone();
      position.play(move);
      const from = [...position.board.pieces('black', 'pawn')].find((pawn) =>
        position.dests(pawn).nonEmpty(),
      );
      const to = from && position.dests(from).last();
      const key = keyOf(position);
      if (!to || keys.has(key) || before.board.king.has(move.from)) continue;
      const line = [...way, makeUci(move)];
      record(session, position, line, line.join(' '), { from, to });
      if (keys.add(key).size === entries) return session;
      waiting.push([position, [...line, makeUci({ from, to })]]);
    }
  }
  return session;
}
