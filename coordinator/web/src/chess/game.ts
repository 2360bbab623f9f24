// What is on the board. All views share it.
import { batch, computed, signal } from '@preact/signals';
import type { Color } from 'chessops/types';
import { opposite } from 'chessops/util';

import type { PgnGame } from '../api/explorer';
import { lineTo, pathTo, play, rootAt, treeOf, wordsOf, type Line, type Node } from './tree';

export const cursor = signal(rootAt());
export const line = computed(() => lineTo(cursor.value));
export const orientation = signal<Color>('white');
/** The games of the last PGN, and which of them is on the board. */
export const pgn = signal<{ games: PgnGame[]; index: number } | undefined>(undefined);
/** A move that is pointed at in a list. */
export const hovered = signal('');

export function go(node: Node | undefined): void {
  batch(() => {
    cursor.value = node ?? cursor.value;
    hovered.value = '';
  });
}

export const playMoves = (words: string[]) => go(words.reduce(play, cursor.value));

/** Puts a line on the board. It replaces the moves there, unless they already hold it. */
export function showLine({ fen, moves }: Line): void {
  const [fresh, [old]] = [rootAt(fen), pathTo(cursor.peek())];
  const end = wordsOf(moves).reduce(play, fresh);
  const find = (at: Node | undefined, { uci }: Node) => at?.children.find((c) => c.uci === uci);
  const known = old.fen === fresh.fen ? pathTo(end).slice(1).reduce(find, old) : undefined;
  go(known ?? end);
}

export function showGame(games: PgnGame[], index: number): void {
  const game = games[index];
  if (!game) return;
  pgn.value = { games, index };
  go(treeOf(game));
}

export function clear(): void {
  pgn.value = undefined;
  go(rootAt());
}

export function flip(): void {
  orientation.value = opposite(orientation.value);
}

export const step = {
  back: () => go(cursor.value.parent),
  forward: () => go(cursor.value.children[0]),
  first: () => go(pathTo(cursor.value)[0]),
  last: () => {
    let node = cursor.value;
    while (node.children[0]) node = node.children[0];
    go(node);
  },
  /** To the next or the previous variation. */
  aside: (by: number) => {
    const siblings = cursor.value.parent?.children ?? [];
    go(siblings.at((siblings.indexOf(cursor.value) + by) % siblings.length));
  },
};
