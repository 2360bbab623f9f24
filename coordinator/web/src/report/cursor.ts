// What is on the board, and which branches of the tree are open.
import { batch, signal } from '@preact/signals';
import { INITIAL_FEN } from 'chessops/fen';
import type { Color } from 'chessops/types';

import { pathTo, type Node } from '../chess/tree';
import { report } from './data';
import { branchesFrom, firstBranches, nodeAt, playAll, trapOf } from './lines';

/** The side whose lines are shown. */
export const color = signal<Color>(report.side === 'black' ? 'black' : 'white');

const firstNode = () => firstBranches(color.value)[0]?.node ?? nodeAt(INITIAL_FEN);

export const cursor = signal(firstNode());
/** The end of the line that the cursor is on. */
export const end = signal(cursor.value);
/** The trap whose refutation that line is, if it is one. */
export const refuted = signal<Node | undefined>(undefined);
export const opened = signal<ReadonlySet<Node>>(new Set([cursor.value]));

/** Goes to `node`, and keeps the moves after it if it is on the line already. */
export function go(node: Node | undefined): void {
  if (!node) return;
  if (pathTo(end.value).includes(node)) cursor.value = node;
  else showLine(node);
}

export function showLine(node: Node): void {
  batch(() => {
    cursor.value = end.value = node;
    refuted.value = undefined;
    opened.value = new Set([...opened.value, ...pathTo(node)]);
  });
}

/** Stands on a trap's move, with its refutation still to be played. */
export function showRefutation(node: Node): void {
  batch(() => {
    showLine(node);
    end.value = playAll(node, trapOf(node)?.refutation ?? '');
    refuted.value = node;
  });
}

export function showColor(side: Color): void {
  batch(() => {
    color.value = side;
    showLine(firstNode());
  });
}

export function toggle(node: Node): void {
  const nodes = new Set(opened.value);
  if (!nodes.delete(node)) nodes.add(node);
  opened.value = nodes;
}

/** The next move of the line or, after its end, the likeliest in the book. */
export function nextNode(): Node | undefined {
  const here = cursor.value;
  if (here === end.value && refuted.value) return undefined;
  const ahead = here === end.value ? branchesFrom(here, color.value)[0]?.node : end.value;
  return ahead && pathTo(ahead).find(({ parent }) => parent === here);
}

export const step = {
  first: () => go(pathTo(cursor.value)[0]),
  back: () => go(cursor.value.parent),
  forward: () => go(nextNode()),
  last: () =>
    batch(() => {
      for (let next = nextNode(); next; next = nextNode()) go(next);
    }),
};
