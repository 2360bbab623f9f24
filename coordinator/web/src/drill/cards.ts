// What the player remembers. A card is a move in a position, so it outlasts any one repertoire, and
// FSRS says when it is due.
import { createEmptyCard, fsrs, Rating, type CardInput } from 'ts-fsrs';

import type { Line } from '../api/generated';
import { epdOf, lineTo } from '../chess/tree';
import type { Question } from '../repertoire/repertoire';
import { kept } from '../storage';
import { endOfToday } from './days';

export interface Card {
  fen: string;
  uci: string;
  /** The way by which the player last came to it. */
  line: Line;
  /** Whether they missed it then. */
  missed: boolean;
  /** When Drill first asked it as a new move. */
  since?: number;
  memory: CardInput;
}

/** Intervals are whole days, so that a day's work has an end. */
const scheduler = fsrs({ enable_short_term: false });

export const cards = kept<Record<string, Card>>('localStorage', 'cards', {});

export const keyOf = (fen: string, uci: string) => `${epdOf(fen)} ${uci}`;

const keysOf = ({ node, answers }: Question) => answers.map(({ uci }) => keyOf(node.fen, uci));

/** A question's answers share one card. */
export const cardOf = (question: Question) =>
  keysOf(question)
    .map((key) => cards.value[key])
    .find(Boolean);

export const dueOf = ({ memory }: Card) => new Date(memory.due).getTime();

export const seenOf = ({ memory }: Card) => new Date(memory.last_review ?? 0).getTime();

/** A card that was last seen in the future has a wrong date, as the clock has gone back. */
export const isDue = (card: Card) =>
  card.missed || dueOf(card) < endOfToday() || seenOf(card) >= endOfToday();

/** Notes an answer in the drill, or a move that was `forgotten` in a game. */
export function grade(question: Question, outcome: 'right' | 'missed' | 'forgotten'): void {
  const [now, old, missed] = [new Date(), cardOf(question), outcome !== 'right'];
  // An early right answer is no test of memory, and a second miss in a row is no news.
  if (old && (missed ? old.missed : !isDue(old))) return;
  const memory = old
    ? { ...old.memory, last_review: Math.min(seenOf(old), now.getTime()) }
    : createEmptyCard(now);
  const next = scheduler.next(memory, now, missed ? Rating.Again : Rating.Good).card;
  const { fen } = question.node;
  const card: Card = {
    fen,
    uci: old?.uci ?? question.answers[0].uci,
    line: lineTo(question.node),
    missed,
    since: old || outcome === 'forgotten' ? old?.since : now.getTime(),
    // What was put right just now is asked again tomorrow.
    memory: old?.missed ? { ...next, due: endOfToday() } : next,
  };
  cards.value = { ...cards.value, [keyOf(fen, card.uci)]: card };
}
