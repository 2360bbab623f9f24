// The book that is open. The coordinator has the truth, and every tab follows it.
import { effect, signal } from '@preact/signals';

import { bookId } from '../address';
import {
  bookApi,
  listBooks,
  type Probe,
  type Shelved,
  type Side,
  type Summary,
} from '../api/books';
import { ApiError, offline } from '../api/client';
import { useAnswer } from '../api/useAnswer';
import type { Arrow } from '../board/Board';
import { line } from '../chess/game';
import { token } from '../settings';

const POLL_MS = 2000;

/** Undefined until the coordinator has answered. */
export const books = signal<Shelved[] | undefined>(undefined);
export const book = signal<Summary | undefined>(undefined);
/** Why the book cannot be shown. */
export const trouble = signal('');
/** Whose moves are added, if the user has said. */
export const chosenSide = signal<Side | undefined>(undefined);

export const sideOf = (summary: Summary) => chosenSide.value ?? summary.side;

/** Takes a summary, unless a later one has overtaken it. */
export function adopt(summary: Summary): void {
  const old = book.peek();
  const isBehind = old?.id === summary.id && old.revision > summary.revision;
  if (summary.id !== bookId.peek() || isBehind) return;
  if (JSON.stringify(old) !== JSON.stringify(summary)) book.value = summary;
}

/** Gives false if there is no use in asking again with this token. */
export async function refresh(): Promise<boolean> {
  try {
    const asked = bookId.peek();
    const all = await listBooks();
    if (JSON.stringify(all) !== JSON.stringify(books.peek())) books.value = all;
    if (asked !== bookId.peek()) return true;
    if (all.some(({ id }) => id === asked)) adopt(await bookApi(asked).summary());
    else bookId.value = all[0]?.id ?? '';
    trouble.value = '';
  } catch (error) {
    if (!offline.peek()) trouble.value = error instanceof Error ? error.message : String(error);
    return !(error instanceof ApiError && ['unauthenticated', 'denied'].includes(error.kind));
  }
  return true;
}

export function followBook(): void {
  effect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let following = true;
    const poll = async () => {
      const goesOn = document.hidden || (await refresh());
      if (goesOn && following) timer = setTimeout(poll, POLL_MS);
    };
    if (book.peek()?.id !== bookId.value) book.value = chosenSide.value = undefined;
    void token.value;
    void poll();
    return () => {
      following = false;
      clearTimeout(timer);
    };
  });
  addEventListener('focus', () => books.peek() && void refresh());
}

/** What the book says of the position on the board. */
export function useProbe(): Probe | undefined {
  const open = book.value;
  const { data, stale } = useAnswer(
    [open?.id, open?.revision, line.value],
    open && ((signal) => bookApi(open.id).probe(line.value, signal)),
  );
  return stale ? undefined : data;
}

export const bookArrows = (probe?: Probe): Arrow[] =>
  probe?.moves.filter((move) => move.id !== null).map(({ uci }) => ({ uci, brush: 'green' })) ?? [];
