// What is on the board. All views share it.
import { batch, computed, signal } from '@preact/signals';
import type { Color } from 'chessops/types';
import { opposite } from 'chessops/util';

import type { Game, Line } from '../api/generated';
import { keep, load } from '../storage';
import { addTreeText } from './movetext';
import { endOf, gameOf, lineTo, pathTo, play, rootAt, treeOf, wordsOf, type Node } from './tree';

interface Games {
  games: Game[];
  index: number;
}

export const cursor = signal(rootAt());
export const line = computed(() => lineTo(cursor.value));
export const orientation = signal<Color>('white');
/** The games of the last PGN, and which of them is on the board. */
export const pgn = signal<Games | undefined>(undefined);
/** A move that is pointed at in a list. */
export const hovered = signal('');

/** The first move that a list put on the board. It goes again unless the user plays on from it. */
let guest: Node | undefined;
let stepped = false;

/** Whether the cursor came where it is along moves that were there already. */
export const hasOnlyStepped = () => stepped;

export function go(node: Node | undefined, isStep = false): void {
  if (!node) return;
  stepped = isStep;
  batch(() => {
    cursor.value = node;
    hovered.value = '';
  });
}

/** Goes to a move that the user has made. */
export function goPlayed(node: Node): void {
  if (guest && pathTo(node).includes(guest)) guest = undefined;
  lead(node);
  go(node);
}

export const playMoves = (words: string[]) => goPlayed(words.reduce(play, cursor.value));

/** Has stepping forward lead to `node`, though it be in a variation. */
function lead(node: Node): void {
  for (const one of pathTo(node)) if (one.parent) one.parent.next = one;
}

export const nextOf = (node: Node) => node.next ?? node.children[0];

function dropGuest(): void {
  const parent = guest?.parent;
  if (parent) parent.children = parent.children.filter((child) => child !== guest);
  if (parent && parent.next === guest) parent.next = undefined;
  guest = undefined;
}

/** The board's own tree if it starts from `fen`, and otherwise a new one. */
function rootFor(fen?: string): Node {
  const [fresh, [old]] = [rootAt(fen), pathTo(cursor.peek())];
  return old.fen === fresh.fen ? old : fresh;
}

/** Puts a line on the board beside the moves there, and goes to its end or to its move `at`. */
export function showLine({ fen, moves }: Line, at?: number): void {
  const words = wordsOf(moves);
  endOf({ fen, moves });
  dropGuest();
  let end = rootFor(fen);
  for (const word of words) {
    const known = end.children.length;
    end = play(end, word);
    if (end.parent && end.parent.children.length > known) guest ??= end;
  }
  lead(end);
  go(pathTo(end)[at ?? words.length]);
}

/** The game on the board with the user's own moves, and without those that a list put there. */
export const gameOnBoard = () => gameOf(pathTo(cursor.peek())[0], guest);

export function showGame(games: Game[], index: number): void {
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

/** Shows what an address says. What a list has put on the board since then goes again. */
export function restore({ fen, moves }: Line, tree = ''): void {
  const addTo = (root: Node) => {
    addTreeText(root, tree);
    return endOf({ moves }, root);
  };
  let named: Node | undefined = pathTo(addTo(rootAt(fen)))[0];
  for (const { uci } of guest ? pathTo(guest).slice(1) : [])
    named = named?.children.find((child) => child.uci === uci);
  if (!named) dropGuest();
  go(addTo(rootFor(fen)));
}

/** Comments, other games and large trees do not fit the address, so the tab keeps them. */
export function keepGameOverReloads(): void {
  const kept = load<{ address: string; game: Game; pgn?: Games }>('sessionStorage', 'game');
  // The old page lives on while a reload begins, and may have changed its address in that time.
  const [visit] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  if (kept && (visit?.type === 'reload' || kept.address === location.hash)) {
    pgn.value = kept.pgn;
    go(treeOf(kept.game));
  }
  addEventListener('pagehide', () => {
    const game = { address: location.hash, game: gameOnBoard() };
    if (!keep('sessionStorage', 'game', { ...game, pgn: pgn.value }))
      keep('sessionStorage', 'game', game);
  });
}

export const step = {
  back: () => go(cursor.value.parent, true),
  forward: () => go(nextOf(cursor.value), true),
  first: () => go(pathTo(cursor.value)[0], true),
  last: () => {
    let node = cursor.value;
    for (let next = nextOf(node); next; next = nextOf(node)) node = next;
    go(node, true);
  },
  to: (node: Node) => {
    lead(node);
    go(node, true);
  },
  /** To the next or the previous variation. */
  aside: (by: number) => {
    const siblings = cursor.value.parent?.children ?? [];
    step.to(siblings.at((siblings.indexOf(cursor.value) + by) % siblings.length) ?? cursor.value);
  },
};
