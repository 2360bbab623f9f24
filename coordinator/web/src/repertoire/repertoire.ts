// The moves that a player is to know. They need not form whole lines: one may lie behind a turn at
// which the repertoire has no move, and which it so leaves to the player.
import type { Color } from 'chessops/types';

import type { Line } from '../api/generated';
import { endOf, epdOf, lineTo, pathTo, play, rootAt, type Node } from '../chess/tree';

export interface Repertoire {
  name: string;
  side: Color;
  /** Each ends in a move to know. They are learnt in this order. */
  lines: Line[];
}

/** A position in which the repertoire has a move. Any of several is right. */
export interface Question {
  /** At the end of the first line that leads to it. */
  node: Node;
  answers: [Node, ...Node[]];
}

/** A repertoire by position, so that every move order finds its moves. */
export interface Outline {
  side: Color;
  roots: Node[];
  /** The end of each line. */
  ends: Node[];
  questions: Map<string, Question>;
  /** For each position on a line, the next move of the first such line. */
  onward: Map<string, Node>;
}

type Moves = Pick<Repertoire, 'side' | 'lines'>;

const outlines = new WeakMap<Moves, Outline>();

export function outlineOf(repertoire: Moves): Outline {
  const outline = outlines.get(repertoire) ?? trace(repertoire);
  outlines.set(repertoire, outline);
  return outline;
}

/** Lines that end in the other side's move, and moves that are known already, are left out. */
function trace({ side, lines }: Moves): Outline {
  const roots = new Map<string | undefined, Node>();
  const outline: Outline = { side, roots: [], ends: [], questions: new Map(), onward: new Map() };
  for (const line of lines) {
    const root = roots.get(line.fen) ?? rootAt(line.fen);
    roots.set(line.fen, root);
    const end = endOf(line, root);
    if (end.parent?.position.turn !== side || teaches(outline, end)) continue;
    const known = questionAt(outline, end.parent);
    if (known) known.answers.push(play(known.node, end.uci));
    else outline.questions.set(epdOf(end.parent.fen), { node: end.parent, answers: [end] });
    outline.ends.push(end);
    for (const step of pathTo(end)) {
      const from = step.parent && epdOf(step.parent.fen);
      if (from && !outline.onward.has(from)) outline.onward.set(from, step);
    }
  }
  return { ...outline, roots: [...roots.values()] };
}

/** The same with each move once, and in UCI. Throws if a line cannot be played. */
export const tidied = (repertoire: Repertoire): Repertoire => ({
  name: repertoire.name,
  side: repertoire.side,
  lines: outlineOf(repertoire).ends.map(lineTo),
});

export const questionAt = ({ questions }: Outline, { fen }: { fen: string }) =>
  questions.get(epdOf(fen));

/** Whether the move that leads to `node` is one to know. */
export const teaches = (outline: Outline, { parent, uci }: Node) =>
  Boolean(parent && questionAt(outline, parent)?.answers.some((one) => one.uci === uci));

/** Whether it is the player's turn, with no move to know here but some further on. */
export const isLeftToPlayer = (outline: Outline, at: { fen: string }) =>
  at.fen.split(' ')[1] === outline.side[0] &&
  outline.onward.has(epdOf(at.fen)) &&
  !questionAt(outline, at);

/** The player's moves up to `end` that the repertoire lacks. One that it leaves open stays so. */
export const lackedOn = (outline: Outline, end: Node) =>
  pathTo(end).filter(
    (node) =>
      node.parent?.position.turn === outline.side &&
      !teaches(outline, node) &&
      (node === end || !isLeftToPlayer(outline, node.parent)),
  );

export const withMoves = (repertoire: Repertoire, moves: Node[]) =>
  tidied({ ...repertoire, lines: [...repertoire.lines, ...moves.map(lineTo)] });

/** The repertoire without a move, and without those on the lines that go through it. */
export function withoutMove(repertoire: Repertoire, move: Node): Repertoire {
  const rest = outlineOf(repertoire).ends.filter((end) => !pathTo(end).includes(move));
  return { ...repertoire, lines: rest.map(lineTo) };
}
