// The book that is open. The coordinator has the truth, and every tab follows it.
import { effect, signal } from '@preact/signals';

import { bookId, view } from '../address';
import { bookApi, listBooks, type Shelved } from '../api/books';
import { kindOf } from '../api/client';
import type { Probe, Summary } from '../api/generated';
import { useAnswer } from '../api/useAnswer';
import type { Arrow } from '../board/Board';
import { line } from '../chess/game';
import { token } from '../settings';
import { t } from '../text/translate';
import { tell } from '../ui/notices';

const POLL_MS = 2000;
/** Reading a large book anew takes seconds. */
const PATIENCE_MS = 120_000;

/** Undefined until the coordinator has answered. */
export const books = signal<Shelved[] | undefined>(undefined);
export const book = signal<Summary | undefined>(undefined);
/** Why the book cannot be shown. */
export const trouble = signal<unknown>(undefined);

export const titleOf = ({ name, folder, copy }: Shelved) =>
  `${folder ? `${folder}/` : ''}${name}${copy > 1 ? ` (${copy})` : ''}`;

/** Takes a summary, unless a later one has overtaken it. */
export function adopt(summary: Summary): void {
  const old = book.peek()?.id === summary.id ? book.peek() : undefined;
  if (summary.id !== bookId.peek() || (old && old.revision > summary.revision)) return;
  if (old && old.generation < summary.generation && view.peek() === 'edit') {
    tell(t('fileChanged', { name: summary.name }), 'warn');
  }
  if (JSON.stringify(old) !== JSON.stringify(summary)) book.value = summary;
}

/** Gives false if there is no use in asking again with this token. */
export async function refresh(): Promise<boolean> {
  try {
    const [asked, patience] = [bookId.peek(), AbortSignal.timeout(PATIENCE_MS)];
    const all = await listBooks(patience);
    if (JSON.stringify(all) !== JSON.stringify(books.peek())) books.value = all;
    if (asked !== bookId.peek()) return true;
    if (all.some(({ id }) => id === asked)) adopt(await bookApi(asked).summary(patience));
    else bookId.value = all[0]?.id ?? '';
    trouble.value = undefined;
  } catch (error) {
    if (kindOf(error) !== 'offline') trouble.value = error;
    return !['unauthenticated', 'denied'].includes(kindOf(error) ?? '');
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
    if (book.peek()?.id !== bookId.value) book.value = undefined;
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
