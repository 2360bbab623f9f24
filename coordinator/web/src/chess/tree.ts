// The moves on the board, with their variations.
import { castlingSide, Chess, normalizeMove } from 'chessops/chess';
import { INITIAL_FEN, makeFen, parseFen } from 'chessops/fen';
import { makeSanAndPlay, parseSan } from 'chessops/san';
import { isNormal, type NormalMove } from 'chessops/types';
import { kingCastlesTo, makeUci, parseUci } from 'chessops/util';

import type { Game, Line } from '../api/generated';
import { t } from '../text/translate';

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
  /** The child that stepping forward leads to, if not the first. */
  next?: Node;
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
  if (!move) throw new Error(whyNot(parent, word));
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

function whyNot({ fen }: Node, word: string): string {
  const plain = (san: string) => san.replace(/[x+#!?]/g, '').toLowerCase();
  const meant = repliesOf(fen).filter(
    ({ san }) =>
      plain(san.replace(/^([NBRQ])[a-h]?[1-8]?(?=x?[a-h][1-8])|=\w/, '$1')) === plain(word),
  );
  const move = word.slice(0, 20);
  return meant[1]
    ? t('ambiguousMove', { move, choices: meant.map(({ san }) => san).join(', ') })
    : t('badMove', { move });
}

/** Every legal move from a position, in a tree of their own. */
export function repliesOf(fen: string): Node[] {
  const root = rootAt(fen);
  for (const [from, targets] of root.position.allDests()) {
    for (const to of targets) {
      const uci = makeUci({ from, to });
      const pieces = parseMove(root.position, uci) ? [''] : ['q', 'r', 'b', 'n'];
      pieces.forEach((piece) => play(root, uci + piece));
    }
  }
  return root.children;
}

/** The moves in a text, without their numbers. */
export const wordsOf = (moves: string) =>
  moves.split(/[\s,.…]+/).filter((word) => !/^\d*$/.test(word));

/** Plays a line from `root`, which by default is a new tree. */
export function endOf({ fen, moves }: Line, root = rootAt(fen)): Node {
  const next = (node: Node, word: string) =>
    node.children.find(({ uci }) => uci === word) ?? play(node, word);
  return wordsOf(moves).reduce(next, root);
}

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

/** A move with its number, as "3… cxd4". */
export const numbered = (node: Node) => `${numberOf(node)} ${node.san}`;

/** A line as people read it, with the FEN that it starts from. */
export function describe({ fen, moves }: Line): string {
  try {
    const [, ...played] = pathTo(endOf({ fen, moves }));
    const written = (node: Node, place: number) =>
      place === 0 || node.position.turn === 'black' ? numbered(node) : node.san;
    return [fen ?? [], played.map(written)].flat().join(' ');
  } catch {
    return `${fen ?? ''} ${moves}`;
  }
}

/** The same for every way to reach a position. */
export const epdOf = (fen: string) => fen.split(' ').slice(0, 4).join(' ');

export function treeOf(game: Game): Node {
  const root = rootAt(game.fen);
  const nodes: Node[] = [];
  for (const { parent, uci, comment } of game.moves) {
    const node = play(nodes[parent ?? -1] ?? root, uci);
    node.comment = comment?.replace(/\[%[^\]]*\]/g, '').trim();
    nodes.push(node);
  }
  return root;
}

/** The reverse of `treeOf`, less the moves from `without` on. */
export function gameOf(root: Node, without?: Node): Game {
  const nodes: [Node, number | null][] = [];
  const add = (node: Node, place: number | null) =>
    node.children.forEach((child) => child !== without && nodes.push([child, place]));
  add(root, null);
  for (const [place, [node]] of nodes.entries()) add(node, place);
  const moves = nodes.map(([{ uci, comment }, parent]) => ({ parent, uci, comment }));
  return { tags: [], fen: root.fen, moves };
}

/** The line to the end of each variation, cut off after `plies`. */
export function linesOf(game: Game, plies: number): Line[] {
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
