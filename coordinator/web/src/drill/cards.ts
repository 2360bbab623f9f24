// What the player remembers. A card is a move in a position, so it outlasts any one repertoire, and
// FSRS says when it is due.
import { signal } from '@preact/signals';
import { createEmptyCard, fsrs, Rating, type CardInput } from 'ts-fsrs';

import type { Line } from '../api/generated';
import { epdOf } from '../chess/tree';
import { keep, load } from '../storage';
import { movesAt, type Repertoire } from './repertoire';

export interface Card {
  fen: string;
  uci: string;
  /** The way by which the player last came to it. */
  line: Line;
  /** Whether they missed it then. */
  missed: boolean;
  memory: CardInput;
}

type Cards = Record<string, Card>;

const scheduler = fsrs();
const stored = () => load<Cards>('localStorage', 'cards');

const cards = signal(stored() ?? {});
/** Whether the browser refuses to keep them. */
export const isForgetful = signal(false);

addEventListener('storage', () => (cards.value = stored() ?? {}));

const keyOf = (fen: string, uci: string) => `${epdOf(fen)} ${uci}`;

export const dueOf = (card: Card) => new Date(card.memory.due).getTime();

/** The cards of a repertoire, the soonest due first. */
export const cardsOf = (repertoire: Repertoire) =>
  Object.values(cards.value)
    .filter(({ fen, uci }) => movesAt(repertoire, fen).includes(uci))
    .sort((a, b) => dueOf(a) - dueOf(b));

/** Notes an answer in a position where any of `moves` is right. They share one card. */
export function grade(fen: string, moves: string[], line: Line, missed: boolean): void {
  const now = new Date();
  const old = moves.map((uci) => cards.value[keyOf(fen, uci)]).find(Boolean);
  // A move that is only passed on the way to another was no test of memory.
  if (old && !old.missed && !missed && dueOf(old) > now.getTime()) return;
  const { card } = scheduler.next(
    old?.memory ?? createEmptyCard(now),
    now,
    missed ? Rating.Again : Rating.Good,
  );
  const uci = old?.uci ?? moves[0] ?? '';
  const others = Object.entries(cards.value).filter(([key]) =>
    moves.every((one) => key !== keyOf(fen, one)),
  );
  cards.value = {
    ...Object.fromEntries(others),
    [keyOf(fen, uci)]: { fen, uci, line, missed, memory: card },
  };
  isForgetful.value = !keep('localStorage', 'cards', cards.value);
}
