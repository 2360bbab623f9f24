// The moves on the board, with their variations.
import { castlingSide, Chess, normalizeMove } from 'chessops/chess';
import { INITIAL_FEN, makeFen, parseFen } from 'chessops/fen';
import { makeSanAndPlay, parseSan } from 'chessops/san';
import { isNormal, type NormalMove } from 'chessops/types';
import { kingCastlesTo, makeUci, parseUci } from 'chessops/util';

import type { PgnGame } from '../api/explorer';
import { t } from '../text/translate';

/** As the API spells it: moves in UCI with spaces between, from `fen` or the initial position. */
export interface Line {
  fen?: string;
  moves: string;
}

export interface Node {
  position: Chess;
  fen: string;
  /** The move that leads here, with castling as e1g1. Empty at the root. */
  uci: string;
  san: string;
  comment?: string;
  parent?: Node;
  /** The main line first. */
  children: Node[];
}

export function rootAt(text = INITIAL_FEN): Node {
  const setup = parseFen(text.trim().replace(/\s+/g, ' '));
  const position = setup.chain((setup) => Chess.fromSetup(setup));
  if (position.isErr) throw new Error(t('badFen', { fen: text.slice(0, 90) }));
  const fen = makeFen(position.value.toSetup());
  return { position: position.value, fen, uci: '', san: '', children: [] };
}

/** A legal move in UCI or SAN, also as people mistype it: `nf3`, `0-0`. */
export function parseMove(position: Chess, word: string): NormalMove | undefined {
  const uci = parseUci(word.toLowerCase());
  const san = word.replace(/[!?]+$/, '').replace(/[0o]/g, 'O');
  const move =
    uci && position.isLegal(uci)
      ? normalizeMove(position, uci)
      : (parseSan(position, san) ?? parseSan(position, san.charAt(0).toUpperCase() + san.slice(1)));
  return move && isNormal(move) ? move : undefined;
}

/** The node after a move, which is added to the tree if it is new. */
export function play(parent: Node, word: string): Node {
  const move = parseMove(parent.position, word);
  if (!move) throw new Error(t('badMove', { move: word.slice(0, 20) }));
  const castling = castlingSide(parent.position, move);
  const to = castling ? kingCastlesTo(parent.position.turn, castling) : move.to;
  const uci = makeUci({ ...move, to });
  const known = parent.children.find((child) => child.uci === uci);
  if (known) return known;
  const position = parent.position.clone();
  const san = makeSanAndPlay(position, move);
  const node = { position, fen: makeFen(position.toSetup()), uci, san, parent, children: [] };
  parent.children.push(node);
  return node;
}

/** The moves in a text, without their numbers. */
export const wordsOf = (moves: string) =>
  moves.split(/[\s,.…]+/).filter((word) => !/^\d*$/.test(word));

/** From the root to `node`. */
export function pathTo(node: Node): [Node, ...Node[]] {
  const moves: Node[] = [];
  let at = node;
  for (; at.parent; at = at.parent) moves.push(at);
  return [at, ...moves.reverse()];
}

export function lineTo(node: Node): Line {
  const [root, ...moves] = pathTo(node);
  const fen = root.fen === INITIAL_FEN ? undefined : root.fen;
  return { fen, moves: moves.map((move) => move.uci).join(' ') };
}

export const lineThen = (line: Line, uci: string): Line => ({
  ...line,
  moves: `${line.moves} ${uci}`.trim(),
});

/** The number before a move, as "3." or "3…". */
export function numberOf({ position }: Node): string {
  return position.turn === 'black' ? `${position.fullmoves}.` : `${position.fullmoves - 1}…`;
}

/** The same for every way to reach a position. */
export const epdOf = (fen: string) => fen.split(' ').slice(0, 4).join(' ');

export function treeOf(game: PgnGame): Node {
  const root = rootAt(game.fen);
  const nodes: Node[] = [];
  for (const { parent, uci, comment } of game.moves) {
    const node = play(nodes[parent ?? -1] ?? root, uci);
    node.comment = comment?.replace(/\[%[^\]]*\]/g, '').trim();
    nodes.push(node);
  }
  return root;
}

/** The line to the end of each variation, cut off after `plies`. */
export function linesOf(game: PgnGame, plies: number): Line[] {
  const ways: (string[] | undefined)[] = [];
  const ends = new Set<string[]>();
  for (const { parent, uci } of game.moves) {
    const before = parent === null ? [] : ways[parent];
    const way = before && before.length < plies ? [...before, uci] : undefined;
    ways.push(way);
    if (before && way) ends.add(way).delete(before);
  }
  return [...ends].map((way) => ({ fen: game.fen, moves: way.join(' ') }));
}
