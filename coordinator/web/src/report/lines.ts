// The book as a tree of lines. It grows only where it is looked at, so a large book opens quickly.
import { INITIAL_FEN, makeFen } from 'chessops/fen';
import type { Color } from 'chessops/types';

import type { Line, ReportedTrap } from '../api/generated';
import {
  epdOf,
  numberOf,
  parseMove,
  pathTo,
  play,
  repliesOf,
  rootAt,
  wordsOf,
  type Node,
} from '../chess/tree';
import { byPosition, deviceMoves, entries, report, starts, traps, type Entry } from './data';

const MAIN_LINES = 20;

/** One turn of the book's side: its move, or a gap where it has none. */
export interface Branch {
  /** The position after the move, or that of the gap. */
  node: Node;
  kind: 'entry' | 'device' | 'gap';
  entry?: Entry;
  /** The share of games that come here. */
  reach: number;
}

const roots = new Map<string, Node>();

function rootOf(fen = INITIAL_FEN): Node {
  const root = roots.get(fen) ?? rootAt(fen);
  roots.set(fen, root);
  return root;
}

export const playAll = (from: Node, moves: string) => wordsOf(moves).reduce(play, from);
const endOf = ({ fen, moves }: Line) => playAll(rootOf(fen), moves);

const startNodes = [...new Set([rootOf(), ...starts.map(endOf)])];
const entriesAt = byPosition(entries);
const trapsAt = byPosition(traps);
const gapsAt = byPosition(report.gaps);
const deviceMovesAt = byPosition(deviceMoves);

const madeAt = <T extends { uci: string }>(at: (fen: string) => T[], node: Node) =>
  node.parent && at(node.parent.fen).find(({ uci }) => uci === node.uci);

/** What is known of the move that leads to `node`. */
export const entryOf = (node: Node): Entry | undefined => madeAt(entriesAt, node);
export const trapOf = (node: Node): ReportedTrap | undefined => madeAt(trapsAt, node);
export const isDeviceMove = (node: Node) => !!madeAt(deviceMovesAt, node);

const sum = (branches: Branch[]) => branches.reduce((total, { reach }) => total + reach, 0);

/** What the book does in a position in which it is to move. */
export function answersAt(node: Node): Branch[] {
  const own = entriesAt(node.fen).map((entry): Branch => ({
    node: play(node, entry.uci),
    kind: 'entry',
    entry,
    reach: entry.reach,
  }));
  if (own[0]) return own;
  const [left] = deviceMovesAt(node.fen);
  if (!left) return gapsAt(node.fen).map(({ reach }) => ({ node, kind: 'gap', reach }));
  const next = play(node, left.uci);
  // The report has no share for such a move, so it gets that of the games known to go on behind it.
  return [{ node: next, kind: 'device', reach: sum(branchesAfter(next)) }];
}

const isKnown = (fen: string) => entriesAt(fen)[0] ?? deviceMovesAt(fen)[0] ?? gapsAt(fen)[0];
const likeliestFirst = (a: Branch, b: Branch) => b.reach - a.reach;
const grown = new WeakMap<Node, Branch[]>();

/** The book's turns after each of the opponent's moves. A repetition ends a line. */
export function branchesAfter(node: Node): Branch[] {
  let branches = grown.get(node);
  if (!branches) {
    const earlier = new Set(pathTo(node).map(({ fen }) => epdOf(fen)));
    branches = repliesOf(node.fen)
      .filter(({ fen }) => isKnown(fen) && !earlier.has(epdOf(fen)))
      .flatMap(({ uci }) => answersAt(play(node, uci)))
      .sort(likeliestFirst);
    grown.set(node, branches);
  }
  return branches;
}

export const childrenOf = ({ node, kind }: Branch) => (kind === 'gap' ? [] : branchesAfter(node));

/** The next turns of a book that plays `color`. */
export const branchesFrom = (node: Node, color: Color) =>
  node.position.turn === color ? answersAt(node) : branchesAfter(node);

const trunks: Partial<Record<Color, Branch[]>> = {};

/** The book's first turns, from all the positions that its games start in. */
export function firstBranches(color: Color): Branch[] {
  if (trunks[color]) return trunks[color];
  const all = startNodes.flatMap((start) => branchesFrom(start, color));
  const distinct = new Map(all.map((branch) => [branch.node, branch]));
  return (trunks[color] = [...distinct.values()].sort(likeliestFirst));
}

/** The likeliest entries that no other of them follows on from. */
export function mainLines(color: Color): Branch[] {
  const waiting = firstBranches(color).map((branch) => ({ branch, after: [] as Branch[] }));
  const [lines, seen] = [new Set<Branch>(), new Set<Entry>()];
  for (let next = waiting.shift(); next; next = waiting.shift()) {
    const { branch, after } = next;
    if (branch.entry) {
      if (seen.has(branch.entry)) continue;
      seen.add(branch.entry);
      after.forEach((earlier) => lines.delete(earlier));
      if (lines.size === MAIN_LINES) break;
      lines.add(branch);
    }
    waiting.push(...childrenOf(branch).map((one) => ({ branch: one, after: [...after, branch] })));
    waiting.sort((a, b) => likeliestFirst(a.branch, b.branch));
  }
  return [...lines].sort(likeliestFirst);
}

/** The position `fen`, by way of `moves` if they lead to it from one of the book's starts. */
export function nodeAt(fen: string, moves: string[] = []): Node {
  const leadsThere = (root: Node) => {
    const position = root.position.clone();
    for (const word of moves) {
      const move = parseMove(position, word);
      if (!move) return false;
      position.play(move);
    }
    return epdOf(makeFen(position.toSetup())) === epdOf(fen);
  };
  const root = [...roots.values()].find(leadsThere);
  return root ? moves.reduce(play, root) : rootOf(fen);
}

/** The moves to `node` as people write them, less those up to `from`. */
export function movesTo(node: Node, from?: Node): string {
  const path = pathTo(node);
  const numbered = (one: Node, place: number) =>
    place === 0 || one.position.turn === 'black' ? `${numberOf(one)}\u00a0${one.san}` : one.san;
  return path
    .slice(from ? path.indexOf(from) + 1 : 1)
    .map(numbered)
    .join(' ');
}
